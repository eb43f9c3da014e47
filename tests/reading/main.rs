//! The reading core, compared with prost and the `crc` and `snap` crates on seeded random input.
#![cfg(not(target_arch = "wasm32"))]

mod invariants;
mod memory;

use std::io::Write;
use std::path::Path;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tfdata_wasm::codec::checksum::{gzip_crc, masked_crc};
use tfdata_wasm::codec::snappy::decompress_block;

fn varint(value: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    prost::encoding::encode_varint(value, &mut bytes);
    bytes
}

fn number(field: u64, value: u64) -> Vec<u8> {
    [varint(field << 3), varint(value)].concat()
}

fn nested(field: u64, content: &[u8]) -> Vec<u8> {
    [&varint(field << 3 | 2), &varint(content.len() as u64), content].concat()
}

fn joined(parts: impl Strategy<Value = Vec<u8>>, most: usize) -> impl Strategy<Value = Vec<u8>> {
    vec(parts, 0..=most).prop_map(|parts| parts.concat())
}

/// Values in every wire type, packed or not, under one of `fields`.
fn values(fields: std::ops::Range<u64>) -> impl Strategy<Value = Vec<u8>> {
    let integer = || prop_oneof![0..3_u64, any::<u64>()];
    prop_oneof![
        (fields.clone(), integer()).prop_map(|(field, value)| number(field, value)),
        (fields.clone(), joined(integer().prop_map(varint), 4)).prop_map(|(field, run)| nested(field, &run)),
        (fields.clone(), joined(vec(0..0x80_u8, 8), 3)).prop_map(|(field, run)| nested(field, &run)),
        (fields.clone(), vec(any::<u8>(), 4)).prop_map(|(field, value)| [varint(field << 3 | 5), value].concat()),
        (fields, vec(any::<u8>(), 8)).prop_map(|(field, value)| [varint(field << 3 | 1), value].concat()),
    ]
}

/// Names, values and lists that are absent, repeated or out of order.
fn examples() -> impl Strategy<Value = Vec<u8>> {
    let list = (1..4_u64, joined(values(1..2), 3)).prop_map(|(kind, values)| nested(kind, &values));
    let value = joined(list, 2).prop_map(|feature| nested(2, &feature));
    let key = "[abé]?".prop_map(|name| nested(1, name.as_bytes()));
    let entry = joined(prop_oneof![key, value], 3).prop_map(|entry| nested(1, &entry));
    joined(joined(entry, 4).prop_map(|features| nested(1, &features)), 2)
}

/// Rows that mostly hold the same features in the same order, with one value each.
fn like_examples() -> impl Strategy<Value = Vec<Vec<u8>>> {
    let integer = (any::<u64>(), 0..64).prop_map(|(bits, shift)| varint(bits >> shift));
    let feature = move |kind: u64| {
        let single = match kind {
            1 => prop_oneof![vec(any::<u8>(), 0..20), vec(any::<u8>(), 0..140)].boxed(),
            2 => vec(any::<u8>(), 4).boxed(),
            _ => integer.clone().boxed(),
        };
        prop_oneof![
            60 => single.prop_map(move |value| nested(kind, &nested(1, &value))),
            1 => (1..4_u64, joined(values(1..2), 2)).prop_map(|(kind, values)| nested(kind, &values)),
            1 => Just(Vec::new()),
        ]
    };
    let names = [
        "",
        "id",
        "id2",
        "eleven_long",
        "twelve_bytes",
        "twelve_bytes_a",
        "twelve_bytes_b",
        "twelve_bytesa_and_27_in_all",
        "twelve_bytesb_and_27_in_all",
    ];
    let entry = |place: usize| {
        let name = prop_oneof![60 => Just(place), 1 => 0..names.len()];
        (name, feature(1 + place as u64 % 3), prop::bool::weighted(0.98)).prop_map(move |(name, feature, present)| {
            nested(1, &[nested(1, names[name].as_bytes()), nested(2, &feature)].concat()).repeat(present.into())
        })
    };
    let row: Vec<_> = (0..names.len()).map(entry).collect();
    vec(row.prop_map(|entries| nested(1, &entries.concat())), 1..24)
}

fn typed_tensors() -> impl Strategy<Value = Vec<u8>> {
    let shape = joined((0..4_u64).prop_map(|size| nested(2, &number(1, size))), 2);
    (1..34_u64, shape, joined(values(5..19), 12))
        .prop_map(|(dtype, shape, values)| [number(1, dtype), nested(2, &shape), values].concat())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1500, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

    #[test]
    fn examples_read_as_prost_reads_them(record in examples()) {
        invariants::example(&record);
    }

    #[test]
    fn like_examples_read_as_prost_reads_them(records in like_examples()) {
        invariants::examples(&records);
    }

    #[test]
    fn typed_fields_read_as_prost_reads_them(message in typed_tensors()) {
        invariants::tensor_proto(&message);
    }

    #[test]
    fn every_way_of_reading_a_damaged_file_agrees(recipe in vec(any::<u8>(), 2..15)) {
        invariants::framing(&recipe);
    }

    #[test]
    fn a_cut_snappy_block_gives_a_start_of_its_content(plain in vec(0..3_u8, 1..400), cut in 0..40_usize) {
        let block = snap::raw::Encoder::new().compress_vec(&plain).unwrap();
        let mut saved = vec![0; plain.len()];
        let (filled, _) = decompress_block(&block[..block.len().saturating_sub(cut)], &mut saved);
        prop_assert!(plain.starts_with(&saved[..filled]) && (filled == plain.len()) == (cut == 0));
    }
}

/// Stored, fixed and dynamic blocks, with long codes and with matches of every distance, whole and damaged.
#[test]
fn decompression_agrees_with_zlib_rs_and_snap() {
    let mut state = 1_u64;
    let mut random = move |below: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % below
    };
    for case in 0..400 {
        let mut plain = vec![0];
        while plain.len() < if case % 40 == 0 { 300_000 } else { case * 3 } {
            let reach = 1 << random(16);
            let (start, length) = (plain.len() - 1 - random(plain.len().min(reach)), 1 << random(9));
            match random(8) {
                0 => (start..start + random(length) + 3).for_each(|from| plain.push(plain[from])),
                _ => plain.push(random(length) as u8),
            }
        }
        let (mut file, level) = (Vec::new(), flate2::Compression::new(case as u32 % 11 % 10));
        match case % 3 {
            0 => flate2::write::ZlibEncoder::new(&mut file, level).write_all(&plain),
            _ => flate2::GzBuilder::new()
                .filename("a")
                .extra([1; 3])
                .comment("b")
                .write(&mut file, level)
                .write_all(&plain),
        }
        .unwrap();
        invariants::inflate(&file.repeat(1 + case % 2));
        invariants::inflate(&[&file[..], &[0; 3]].concat());
        invariants::inflate(&file[..random(file.len())]);
        let at = random(file.len().min(60));
        file[at] ^= 1 << random(8);
        invariants::inflate(&file);
        let mut block = snap::raw::Encoder::new().compress_vec(&plain).unwrap();
        invariants::snappy(&block);
        let at = random(block.len());
        block[at] ^= 1 << random(8);
        invariants::snappy(&block);
    }
}

#[test]
fn the_checksum_is_the_crc_crates_at_every_length() {
    let reference = crc::Crc::<u32>::new(&crc::CRC_32_ISCSI);
    let gzip = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC);
    let data: Vec<_> = (0..300_000_u32).map(|index| (index.wrapping_mul(2_654_435_761) >> 13) as u8).collect();
    for length in (0..1300).chain((1300..40_000).step_by(127)).chain(16_300..16_600).chain([299_000]) {
        let bytes = &data[length % 13..][..length];
        assert_eq!(gzip_crc(gzip_crc(0, &bytes[..length / 9]), &bytes[length / 9..]), gzip.checksum(bytes), "{length}");
        assert_eq!(masked_crc(bytes), reference.checksum(bytes).rotate_right(15).wrapping_add(0xa282_ead8), "{length}");
    }
}

/// Each fixture, and each input that fuzzing once failed on, is tried as every kind of input.
#[test]
fn the_invariants_hold_for_all_kept_files() {
    fn visit(path: &Path) -> usize {
        if path.is_dir() {
            return path.read_dir().unwrap().map(|entry| visit(&entry.unwrap().path())).sum();
        }
        let bytes = std::fs::read(path).unwrap();
        use invariants::{
            conditions, detection, example, framing, inflate, messages, specs, tensor_proto, tfds_features,
            tfds_slices, variants,
        };
        if bytes.len() < 2000 {
            [
                framing,
                inflate,
                detection,
                example,
                tensor_proto,
                variants,
                specs,
                messages,
                tfds_features,
                tfds_slices,
                conditions,
            ]
            .iter()
            .for_each(|check| check(&bytes));
        }
        1
    }
    assert!(visit(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures")) > 100);
}
