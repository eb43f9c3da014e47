//! Summaries, and the content of strings.

use wasm_bindgen::prelude::*;

use crate::content::Content;

#[wasm_bindgen(js_name = contentOf)]
pub fn content_of(bytes: &[u8]) -> String {
    Content::detect(bytes).name().to_owned()
}
