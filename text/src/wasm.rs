//! The only part that knows of JavaScript.

use wasm_bindgen::prelude::*;

use crate::{Error, Result};

/// Thrown as the fields of a `TfDataError`.
impl From<Error> for JsValue {
    fn from(Error { code, message, field }: Error) -> Self {
        let fields = js_sys::Object::new();
        for (key, value) in [("code", Some(code.to_owned())), ("message", Some(message)), ("field", field)] {
            _ = js_sys::Reflect::set(&fields, &key.into(), &value.into());
        }
        fields.into()
    }
}

#[wasm_bindgen(js_name = bytesToText)]
pub fn to_text(type_name: &str, bytes: &[u8]) -> Result<String> {
    crate::to_text(type_name, bytes)
}

#[wasm_bindgen(js_name = textToBytes)]
pub fn from_text(type_name: &str, text: &str) -> Result<Vec<u8>> {
    crate::from_text(type_name, text)
}

#[wasm_bindgen(js_name = bytesToJson)]
pub fn to_json(type_name: &str, bytes: &[u8]) -> Result<String> {
    crate::to_json(type_name, bytes)
}

#[wasm_bindgen(js_name = jsonToBytes)]
pub fn from_json(type_name: &str, json: &str) -> Result<Vec<u8>> {
    crate::from_json(type_name, json)
}
