//! The functions that JavaScript calls.

use wasm_bindgen::prelude::*;

use crate::limits::{check_counts, check_text_length};
use crate::{Error, Result, descriptor};

#[wasm_bindgen(start)]
fn report_panics_on_the_console() {
    console_error_panic_hook::set_once();
}

/// An error is thrown as an object with the fields of a `TfDataError`.
impl From<Error> for JsValue {
    fn from(Error { code, reason, message, field }: Error) -> Self {
        let fields = js_sys::Object::new();
        for (key, value) in
            [("code", Some(code)), ("reason", reason), ("message", Some(&message)), ("field", field.as_deref())]
        {
            _ = js_sys::Reflect::set(&fields, &key.into(), &value.into());
        }
        fields.into()
    }
}

/// JavaScript calls this before `bytesToText` and `bytesToJson`, with the counts for the message.
#[wasm_bindgen(js_name = checkMessageSize)]
pub fn check_message_size(messages: usize, values: usize, content_length: usize) -> Result<()> {
    check_counts(messages, values).and_then(|()| check_text_length(content_length))
}

#[wasm_bindgen(js_name = bytesToText)]
pub fn to_text(type_name: &str, descriptor_set: &[u8], bytes: &[u8]) -> Result<String> {
    crate::to_text(type_name, descriptor_set, bytes)
}

#[wasm_bindgen(js_name = textToBytes)]
pub fn from_text(type_name: &str, descriptor_set: &[u8], text: &str) -> Result<Vec<u8>> {
    crate::from_text(type_name, descriptor_set, text)
}

#[wasm_bindgen(js_name = bytesToJson)]
pub fn to_json(type_name: &str, descriptor_set: &[u8], bytes: &[u8]) -> Result<String> {
    crate::to_json(descriptor(type_name, descriptor_set)?, bytes)
}

#[wasm_bindgen(js_name = jsonToBytes)]
pub fn from_json(type_name: &str, descriptor_set: &[u8], json: &str, ignore_unknown: bool) -> Result<Vec<u8>> {
    crate::from_json(descriptor(type_name, descriptor_set)?, json, ignore_unknown)
}
