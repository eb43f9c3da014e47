//! The ways across the boundary: serde for what is small and rare, a tape for values.

use std::cell::Cell;

use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;

use crate::error;
use crate::error::{Error, Result};
use crate::tensor::Value;
use crate::tensor::tape::Tape;

/// 64-bit integers become numbers here, and fail beyond 2^53: this carries sizes and counts, never data.
pub fn to_js(value: &impl Serialize) -> Result<JsValue> {
    serde_wasm_bindgen::to_value(value).map_err(|cause| error!(Limit, "{cause}"))
}

pub fn from_js<T: DeserializeOwned>(value: JsValue) -> Result<T> {
    serde_wasm_bindgen::from_value(value).map_err(|cause| error!(InvalidArgument, "{cause}"))
}

/// An error is thrown as its fields and a `message`; `callWasm` makes a `TfDataError` of them.
impl From<Error> for JsValue {
    fn from(error: Error) -> Self {
        let fields = to_js(&error).unwrap_or_else(|_| js_sys::Object::new().into());
        let _ = js_sys::Reflect::set(&fields, &"message".into(), &error.to_string().into());
        fields
    }
}

thread_local! {
    static TAPE: Cell<Option<Tape>> = const { Cell::new(None) };
}

/// The address of a tape of `value`, which stays valid until `dropTape` or the next tape.
pub fn to_tape(value: Value) -> *const u32 {
    let tape = Tape::new(value);
    let address = tape.words().as_ptr();
    TAPE.set(Some(tape));
    address
}

#[wasm_bindgen(js_name = dropTape)]
pub fn drop_tape() {
    TAPE.take();
}
