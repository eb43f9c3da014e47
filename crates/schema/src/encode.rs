//! Encodes the fields that `js/schema/writer.ts` has checked, sorted and put in the buffer.
//!
//! Each field is its position plus one, and then its value. A repeated field has the count of its items in front, and
//! before that whether it is packed. An item of a map is a key and a value. A message ends with 0.

use prost::encoding::encode_varint;
use tfdata_wasm::message::buffer::{BufferReader, END_OF_MESSAGE};
use tfdata_wasm::message::descriptor::{Field, Kind, MessageType, Number, type_at};
use tfdata_wasm::message::prost_wrapper::UNKNOWN_FIELDS;
use tfdata_wasm::protobuf::cursor::{DELIMITED, GROUP_END};
use tfdata_wasm::protobuf::writer::Buffer;

pub fn encode(message_type: &MessageType, input: &mut BufferReader, bytes: &mut Vec<u8>) -> Option<()> {
    let mut output = Buffer(std::mem::take(bytes));
    write_message(message_type.fields, input, &mut output).map(|()| *bytes = output.0)
}

fn write_message(fields: &[Field], input: &mut BufferReader, output: &mut Buffer) -> Option<()> {
    loop {
        let field = match input.word()? {
            END_OF_MESSAGE => return Some(()),
            UNKNOWN_FIELDS => {
                output.raw(input.bytes()?).ok()?;
                continue;
            }
            position => fields.get(position as usize - 1)?,
        };
        let (is_packed, count) = if field.is_repeated { (input.word()? != 0, input.count()?) } else { (false, 1) };
        if is_packed && count > 0 {
            write_tag(field, DELIMITED, output)?;
            with_length(output, |output| (0..count).try_for_each(|_| write_value(field, input, output)))?;
        } else {
            (0..count).try_for_each(|_| write_field(field, input, output))?;
        }
    }
}

fn write_tag(field: &Field, wire_type: u32, output: &mut Buffer) -> Option<()> {
    output.reserve(0).ok().map(|()| encode_varint((field.number << 3 | wire_type).into(), &mut output.0))
}

fn write_field(field: &Field, input: &mut BufferReader, output: &mut Buffer) -> Option<()> {
    write_tag(field, field.kind.wire_type(), output)?;
    write_value(field, input, output)
}

fn write_value(field: &Field, input: &mut BufferReader, output: &mut Buffer) -> Option<()> {
    match field.kind {
        Kind::Number(number) => write_number(number, input, output),
        Kind::Enum(_) => write_number(Number::Int32, input, output),
        Kind::String | Kind::StringOrBytes | Kind::Bytes => {
            let bytes = input.bytes()?;
            output.varint(bytes.len() as u64);
            output.raw(bytes).ok()
        }
        Kind::Message(index) => with_length(output, |output| write_message(type_at(index).fields, input, output)),
        Kind::Group(index) => {
            write_message(type_at(index).fields, input, output)?;
            write_tag(field, GROUP_END, output)
        }
        Kind::Map(entry) => {
            with_length(output, |output| entry.iter().try_for_each(|part| write_field(part, input, output)))
        }
    }
}

fn write_number(kind: Number, input: &mut BufferReader, output: &mut Buffer) -> Option<()> {
    let zigzag = |number: i64| (number << 1 ^ number >> 63) as u64;
    let varint = match kind {
        Number::Fixed32 => return output.raw(&input.word()?.to_le_bytes()).ok(),
        Number::Fixed64 | Number::Double => return output.raw(&input.wide()?.to_le_bytes()).ok(),
        Number::Bool | Number::Uint32 => input.word()?.into(),
        Number::Int32 => i64::from(input.word()? as i32) as u64,
        Number::Sint32 => zigzag((input.word()? as i32).into()),
        Number::Int64 => input.wide()?,
        Number::Sint64 => zigzag(input.wide()? as i64),
    };
    output.reserve(0).ok().map(|()| output.varint(varint))
}

fn with_length(output: &mut Buffer, content: impl FnOnce(&mut Buffer) -> Option<()>) -> Option<()> {
    let start = output.0.len();
    output.0.push(0);
    content(output)?;
    output.reserve(0).ok().map(|()| output.fill_in_length(start, start + 1))
}
