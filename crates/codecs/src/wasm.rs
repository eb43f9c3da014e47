//! The exports, which `js/entries/array-record.ts` calls.

use std::cell::RefCell;

use wasm_bindgen::prelude::*;

use crate::{Compressor, Decompressor};

thread_local! {
    static COMPRESSOR: RefCell<Compressor> = RefCell::default();
    static DECOMPRESSOR: RefCell<Decompressor> = RefCell::default();
    /// The input, followed by the room for the output.
    static BUFFER: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

#[wasm_bindgen(start)]
fn report_panics_on_the_console() {
    console_error_panic_hook::set_once();
}

/// Returns the address of `length` bytes for the input and the output together, or 0 if they do not fit in memory.
#[wasm_bindgen]
pub fn reserve(length: usize) -> *mut u8 {
    BUFFER.with_borrow_mut(|buffer| {
        if buffer.len() < length {
            *buffer = Vec::new();
            if buffer.try_reserve_exact(length).is_err() {
                return std::ptr::null_mut();
            }
            buffer.resize(length, 0);
        }
        buffer.as_mut_ptr()
    })
}

#[wasm_bindgen]
pub fn decompress(codec: u8, input_length: usize, output_length: usize) -> bool {
    BUFFER.with_borrow_mut(|buffer| {
        let (input, output) = buffer[..input_length + output_length].split_at_mut(input_length);
        DECOMPRESSOR.with_borrow_mut(|decompressor| decompressor.decompress(codec, input, output))
    })
}

/// Returns the length of the zstd frame, which follows the input, or 0 if it needs more than `room` bytes.
#[wasm_bindgen]
pub fn compress(input_length: usize, room: usize) -> usize {
    BUFFER.with_borrow_mut(|buffer| {
        let (input, output) = buffer[..input_length + room].split_at_mut(input_length);
        COMPRESSOR.with_borrow_mut(|compressor| compressor.compress(input, output)).unwrap_or(0)
    })
}
