//! The message crossing, on bytes and tapes that no encoder would make.
#![cfg(not(target_arch = "wasm32"))]

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tfdata_wasm::message::buffer::BufferWriter;
use tfdata_wasm::message::{
    CompressedElement, Message, StructuredValue, TYPES, decode, inspect::inspect, message_type,
};

/// Well-formed fields with the numbers that the schema uses, nested, among some stray bytes.
fn wire() -> impl Strategy<Value = Vec<u8>> {
    vec(any::<u8>(), 0..5).prop_recursive(5, 40, 4, |inner| {
        let number = prop_oneof![4 => 1..8_u32, 1 => 8..57_u32];
        let field = (number, 0..8_u8, inner).prop_map(|(number, kind, content)| {
            let mut field = Vec::new();
            match kind {
                0 => prost::encoding::int64::encode(number, &(content.len() as i64 - 1), &mut field),
                1 => prost::encoding::float::encode(number, &1.5, &mut field),
                2 => prost::encoding::bytes::encode(number, &Vec::new(), &mut field),
                _ => prost::encoding::bytes::encode(number, &content, &mut field),
            }
            field
        });
        vec(field, 0..4).prop_map(|fields| fields.concat())
    })
}

fn tape_of(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_scan_accepts_what_decodes_and_a_refusal_has_a_place(bytes in wire()) {
        for message_type in &TYPES {
            let decoded = message_type.bytes_to_buffer(&bytes, &mut BufferWriter::new());
            prop_assert_eq!(message_type.decoded_size(&bytes).is_ok(), decoded.is_ok());
            match decoded {
                Ok(()) => prop_assert!(inspect(&bytes).1.is_none()),
                Err(error) => prop_assert!(error.offset.is_some_and(|offset| offset < bytes.len() as u64)),
            }
        }
    }

    #[test]
    fn any_tape_is_refused_or_gives_a_sound_message(words in vec(prop_oneof![9 => 0..8_u32, 1 => u32::MAX - 8..], 0..24)) {
        for message_type in &TYPES {
            let mut bytes = Vec::new();
            if message_type.buffer_to_bytes(&tape_of(&words), &mut bytes).is_ok() {
                prop_assert!(message_type.bytes_to_buffer(&bytes, &mut BufferWriter::new()).is_ok());
            }
        }
    }
}

#[test]
fn an_endlessly_nested_tape_is_refused() {
    let (list_value, values) = (51, 1);
    let buffer = tape_of(&[list_value, values, 1].repeat(100_000));
    assert!(message_type("tensorflow.StructuredValue").unwrap().buffer_to_bytes(&buffer, &mut Vec::new()).is_err());
}

#[test]
fn the_deepest_message_fits_the_stack_unoptimised() {
    let mut bytes = Vec::new();
    for number in [1, 51].repeat(50) {
        prost::encoding::bytes::encode(number, &std::mem::take(&mut bytes), &mut bytes);
    }
    assert_eq!(decode::<StructuredValue>(&bytes).unwrap().encode_to_vec(), bytes);
}

#[test]
fn a_struct_keeps_the_older_layouts_size_field() {
    let bytes = [0x12, 4, 0x08, 1, 0x18, 24];
    let element: CompressedElement = decode(&bytes).unwrap();
    assert_eq!(element.component_metadata[0].unknown, [0x18, 24]);
    assert_eq!(element.encode_to_vec(), bytes);
}
