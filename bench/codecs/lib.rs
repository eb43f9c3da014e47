//! The package's own codecs and the best crates for the same jobs, in one WebAssembly module.
//!
//! `bench/suites/codecs.js` fills the input and calls one function. Each pair of functions returns the same number.

use std::cell::RefCell;
use std::io::Read;

use tfdata_wasm::codec::decompress::{Decompressor, Progress};
use tfdata_wasm::codec::{Compression, SNAPPY_BLOCK_BYTES, checksum, snappy};
use tfdata_wasm::window::Window;

const OUTPUT_BYTES: usize = 128 << 10;
static CRC32C: crc::Crc<u32, crc::Table<16>> = crc::Crc::<u32, crc::Table<16>>::new(&crc::CRC_32_ISCSI);

thread_local! {
    static INPUT: RefCell<Window> = RefCell::default();
}

#[unsafe(no_mangle)]
pub extern "C" fn input(length: usize) -> *mut u8 {
    INPUT.with_borrow_mut(|input| {
        input.truncate(0);
        let address = input.room(length).unwrap().as_mut_ptr();
        input.commit(length);
        address
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn gzip_ours() -> usize {
    let mut decompressor = Decompressor::new(Compression::Gzip, u64::MAX).unwrap();
    let (mut output, mut total) = (Window::default(), 0);
    INPUT.with_borrow_mut(|input| {
        while !matches!(decompressor.decompress(input, true, &mut output, OUTPUT_BYTES).unwrap(), Progress::End) {
            total += output.len();
            output.consume(output.len());
        }
    });
    total
}

#[unsafe(no_mangle)]
pub extern "C" fn gzip_crate() -> usize {
    INPUT.with_borrow(|input| {
        let (mut decoder, mut output) = (flate2::bufread::GzDecoder::new(&input[..]), vec![0; OUTPUT_BYTES]);
        std::iter::from_fn(|| Some(decoder.read(&mut output).unwrap()).filter(|length| *length > 0)).sum()
    })
}

fn sum_over_snappy_blocks(mut decompress: impl FnMut(&[u8], &mut [u8]) -> usize) -> usize {
    INPUT.with_borrow(|input| {
        let (mut rest, mut output, mut total) = (&input[..], vec![0; 4 * SNAPPY_BLOCK_BYTES], 0);
        while let Some((prefix, blocks)) = rest.split_first_chunk() {
            let block;
            (block, rest) = blocks.split_at(u32::from_be_bytes(*prefix) as usize);
            total += decompress(block, &mut output);
        }
        total
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn snappy_ours() -> usize {
    sum_over_snappy_blocks(|block, output| snappy::decompress_block(block, output).0)
}

#[unsafe(no_mangle)]
pub extern "C" fn snappy_crate() -> usize {
    sum_over_snappy_blocks(|block, output| snap::raw::Decoder::new().decompress(block, output).unwrap())
}

#[unsafe(no_mangle)]
pub extern "C" fn checksum_ours(record_bytes: usize) -> u32 {
    INPUT.with_borrow(|input| input.chunks(record_bytes).map(checksum::masked_crc).fold(0, u32::wrapping_add))
}

#[unsafe(no_mangle)]
pub extern "C" fn checksum_crate(record_bytes: usize) -> u32 {
    let masked = |record: &[u8]| CRC32C.checksum(record).rotate_right(15).wrapping_add(0xa282_ead8);
    INPUT.with_borrow(|input| input.chunks(record_bytes).map(masked).fold(0, u32::wrapping_add))
}
