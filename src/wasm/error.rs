//! Passes errors and panics to JavaScript.

use wasm_bindgen::prelude::*;

use crate::error::Error;

#[wasm_bindgen(start)]
fn report_panics_on_the_console() {
    console_error_panic_hook::set_once();
}

/// An error is thrown as its fields and a `message`, of which `js/wasm/instance.ts` makes a `TfDataError`.
impl From<Error> for JsValue {
    fn from(error: Error) -> Self {
        let fields = serde_wasm_bindgen::to_value(&error).unwrap_or_else(|_| js_sys::Object::new().into());
        let _ = js_sys::Reflect::set(&fields, &"message".into(), &error.to_string().into());
        fields
    }
}
