//! Copies the fields of an encoded message to the buffer, in wire order. `js/schema/reader.ts` merges them.
//!
//! Each occurrence is its field's position plus one, and then its value. The numbers and enums of a repeated field
//! have their count in front. A message or a map entry is a sequence of occurrences that ends with 0. A proto2
//! string has a bool in front, which says whether it is valid UTF-8.

use prost::encoding::decode_varint;
use tfdata_wasm::error::Result;
use tfdata_wasm::message::buffer::{BufferWriter, END_OF_MESSAGE};
use tfdata_wasm::message::descriptor::{Kind, MessageType, Number};
use tfdata_wasm::message::scan::{Occurrence, Value, Visitor, scan};
use tfdata_wasm::message::size::DecodedSize;

pub fn decode(message_type: &MessageType, bytes: &[u8], buffer: &mut BufferWriter) -> Result<()> {
    scan(message_type, bytes, &mut Decoder { buffer, size: DecodedSize::default() })
}

struct Decoder<'a> {
    buffer: &'a mut BufferWriter,
    size: DecodedSize,
}

impl Visitor for Decoder<'_> {
    #[inline(always)]
    fn visit(&mut self, occurrence: &Occurrence) -> Result<()> {
        // Each unknown field becomes an array of its own, until JavaScript joins them.
        self.size.visit(&Occurrence { is_first: true, ..*occurrence })?;
        let buffer = &mut *self.buffer;
        buffer.word(occurrence.position as u32 + 1);
        match (occurrence.value, occurrence.field.is_some_and(|field| field.is_repeated)) {
            (Value::Numbers { count, .. }, true) => buffer.word(count as u32),
            (Value::Enum { .. }, true) => buffer.word(1),
            _ => {}
        }
        if occurrence.field.is_some_and(|field| matches!(field.kind, Kind::StringOrBytes)) {
            buffer.word(matches!(occurrence.value, Value::String(_)).into());
        }
        match occurrence.value {
            Value::Numbers { kind: Number::Fixed32 | Number::Fixed64 | Number::Double, encoded, .. } => {
                buffer.content(encoded)
            }
            Value::Numbers { kind, encoded, .. } => write_varints(buffer, kind, encoded),
            Value::Enum { number, .. } => buffer.word(number as u32),
            Value::String(text) => buffer.bytes(text.as_bytes()),
            Value::Bytes(bytes) | Value::Unknown(bytes) => buffer.borrowed_bytes(bytes),
            Value::Message(_) => {}
        }
        Ok(())
    }

    fn leave_message(&mut self) {
        self.buffer.word(END_OF_MESSAGE);
    }
}

fn write_varints(buffer: &mut BufferWriter, kind: Number, mut encoded: &[u8]) {
    let zigzag = |bits: u64| (bits >> 1) ^ (bits & 1).wrapping_neg();
    while !encoded.is_empty() {
        let bits = decode_varint(&mut encoded).expect("the scan has checked the varints");
        match kind {
            Number::Bool => buffer.word(u32::from(bits != 0)),
            Number::Sint32 => buffer.word(zigzag(bits & 0xffff_ffff) as u32),
            Number::Sint64 => buffer.wide(zigzag(bits)),
            Number::Int64 => buffer.wide(bits),
            _ => buffer.word(bits as u32),
        }
    }
}
