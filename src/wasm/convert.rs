//! Conversions between Rust and JavaScript: serde for small, infrequent data, and a flat buffer for values.

use std::cell::Cell;

use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;

use crate::chunk::buffer::ChunkBuffer;
use crate::error;
use crate::error::Result;
use crate::tensor::Value;

/// 64-bit integers become numbers here, and fail beyond 2^53: this carries sizes and counts, never data.
pub fn to_js(value: &impl Serialize) -> Result<JsValue> {
    serde_wasm_bindgen::to_value(value).map_err(|cause| error!(Limit, "{cause}"))
}

pub fn from_js<T: DeserializeOwned>(value: JsValue) -> Result<T> {
    serde_wasm_bindgen::from_value(value).map_err(|cause| error!(InvalidArgument, "{cause}"))
}

thread_local! {
    static BUFFER: Cell<Option<ChunkBuffer>> = const { Cell::new(None) };
}

/// Serializes `value` and returns the address of its words, which is valid until the next call or `dropBuffer`.
pub fn to_buffer(value: Value) -> *const u32 {
    let buffer = ChunkBuffer::new(value);
    let address = buffer.words().as_ptr();
    BUFFER.set(Some(buffer));
    address
}

#[wasm_bindgen(js_name = dropBuffer)]
pub fn drop_buffer() {
    BUFFER.take();
}
