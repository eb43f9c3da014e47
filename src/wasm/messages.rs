//! Messages are passed through buffers that stay allocated, so that a call passes only numbers.
//!
//! JavaScript fills the buffer of `messageInput`, and calls one function on it. Each gives the address of its
//! answer, valid until the next call, or 0 to say that `throwMessageError` knows why.

use std::cell::RefCell;

use wasm_bindgen::prelude::*;

use crate::error::{Error, Result};
use crate::message::buffer::BufferWriter;
use crate::message::inspect::inspect;
use crate::message::{descriptor::type_at, guess_types};

struct Buffers {
    /// Never shortened but by `releaseMessageBuffers`, so that it is not cleared for each call.
    input: Vec<u8>,
    buffer: BufferWriter,
    encoded: Vec<u8>,
    error: Option<Error>,
}

thread_local! {
    static BUFFERS: RefCell<Buffers> =
        const { RefCell::new(Buffers { input: Vec::new(), buffer: BufferWriter::new(), encoded: Vec::new(), error: None }) };
}

#[inline]
fn answer(action: impl FnOnce(&mut Buffers) -> Result<usize>) -> usize {
    BUFFERS.with_borrow_mut(|buffers| {
        buffers.buffer.clear();
        action(buffers).unwrap_or_else(|error| {
            buffers.error = Some(error);
            0
        })
    })
}

fn address_of(buffer: &BufferWriter) -> Result<usize> {
    buffer.check().map(|()| buffer.words().as_ptr().addr())
}

#[wasm_bindgen(js_name = messageInput)]
pub fn message_input(length: usize) -> usize {
    answer(|Buffers { input, .. }| {
        if length > input.len() {
            *input = Vec::new();
            input.try_reserve_exact(length.next_multiple_of(1 << 16))?;
            input.resize(input.capacity(), 0);
        }
        Ok(input.as_mut_ptr().addr())
    })
}

/// Answers with a buffer.
#[wasm_bindgen(js_name = decodeMessage)]
pub fn decode_message(length: usize, index: usize) -> usize {
    answer(|Buffers { input, buffer, .. }| {
        type_at(index).bytes_to_buffer(&input[..length], buffer)?;
        address_of(buffer)
    })
}

/// Takes a buffer, and answers with the address and length of the bytes.
#[wasm_bindgen(js_name = encodeMessage)]
pub fn encode_message(length: usize, index: usize) -> usize {
    answer(|Buffers { input, buffer, encoded, .. }| {
        encoded.clear();
        type_at(index).buffer_to_bytes(&input[..length], encoded)?;
        buffer.word(encoded.as_ptr().addr() as u32);
        buffer.word(encoded.len() as u32);
        address_of(buffer)
    })
}

#[wasm_bindgen(js_name = checkUnknownFields)]
pub fn check_unknown_fields(length: usize, index: usize, depth: u32) -> usize {
    answer(|Buffers { input, buffer, .. }| {
        type_at(index).check_unknown(&input[..length], depth).and_then(|()| address_of(buffer))
    })
}

#[wasm_bindgen(js_name = checkDelimitedSize)]
pub fn check_delimited_size(length: usize, index: usize) -> usize {
    answer(|Buffers { input, buffer, .. }| {
        type_at(index).check_delimited_size(&input[..length]).and_then(|()| address_of(buffer))
    })
}

/// Answers with a count, then each type's index and unknown bytes.
#[wasm_bindgen(js_name = guessTypes)]
pub fn guess(length: usize, first_index: usize, count: usize) -> usize {
    answer(|Buffers { input, buffer, .. }| {
        let guesses = guess_types(&input[..length], first_index..first_index + count)?;
        buffer.word(guesses.len() as u32);
        for guess in guesses {
            buffer.word(guess.index as u32);
            buffer.word(guess.unknown_bytes as u32);
        }
        address_of(buffer)
    })
}

/// Answers with a count and the fields. `throwMessageError` then throws what stopped the reading, if anything did.
#[wasm_bindgen(js_name = inspectFields)]
pub fn inspect_fields(length: usize) -> usize {
    answer(|Buffers { input, buffer, error, .. }| {
        let (fields, problem) = inspect(&input[..length]);
        buffer.word(fields.len() as u32);
        for field in fields {
            let offsets = [field.tag.start, field.tag.end, field.payload.start, field.payload.end];
            let words = [field.depth, field.number, field.wire_type, field.is_incomplete.into(), field.is_text.into()];
            words.into_iter().chain(offsets.map(|offset| offset as u32)).for_each(|word| buffer.word(word));
            buffer.wide(field.varint);
        }
        *error = problem;
        address_of(buffer)
    })
}

/// `start` is the place of the call's input within the user's.
#[wasm_bindgen(js_name = throwMessageError)]
pub fn throw_message_error(start: f64) -> Result<()> {
    BUFFERS.with_borrow_mut(|buffers| buffers.error.take()).map_or(Ok(()), |error| match error.offset {
        Some(offset) => Err(error.at_offset(start as u64 + offset)),
        None => Err(error),
    })
}

/// After a large message, so that a dataset can use the memory.
#[wasm_bindgen(js_name = releaseMessageBuffers)]
pub fn release_message_buffers() {
    BUFFERS.with_borrow_mut(|buffers| {
        (buffers.input, buffers.buffer, buffers.encoded) = Default::default();
    });
}
