//! The exports that `js/dataset/record-decoder.ts` calls.

use wasm_bindgen::prelude::*;

use super::convert::{from_js, to_buffer, to_js};
use super::reader::CoreDataset;
use crate::decode;
use crate::error::Result;
use crate::read::record_decoder::RecordDecoder;

#[wasm_bindgen]
pub struct CoreDecoder(RecordDecoder);

#[wasm_bindgen]
impl CoreDecoder {
    #[wasm_bindgen(constructor)]
    pub fn new(dataset: &CoreDataset, select: JsValue, declarations: JsValue) -> Result<CoreDecoder> {
        let select: Option<Vec<String>> = from_js(select)?;
        Ok(Self(RecordDecoder::new(&dataset.0, select.as_deref(), from_js(declarations)?)))
    }

    pub fn push(&mut self, bytes: &[u8], bounds: &[u32], is_batch: bool) -> Result<()> {
        self.0.push(bytes, bounds, is_batch)
    }

    pub fn rows(&self) -> usize {
        self.0.chunk.rows()
    }

    /// Returns the address of the chunk's buffer.
    pub fn take(&mut self) -> *const u32 {
        to_buffer(self.0.chunk.take())
    }

    pub fn warnings(&mut self) -> Result<JsValue> {
        to_js(&self.0.warnings())
    }
}

#[wasm_bindgen(js_name = closestName)]
pub fn closest_name(wanted: &str, names: JsValue) -> Result<Option<String>> {
    Ok(decode::closest_name(wanted, from_js(names)?))
}
