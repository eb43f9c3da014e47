//! Encodes one tensor for NumPy.

use wasm_bindgen::prelude::*;

use crate::batch::View;
use crate::error;
use crate::error::Result;
use crate::format::npy;
use crate::hosted::values::{self, ValueReader};

#[wasm_bindgen(js_name = encodeNpy)]
pub fn encode_npy(words: &[u32], bytes: &[u8]) -> Result<Vec<u8>> {
    let view = values::read(ValueReader { words, bytes }, 1)?.pop().map(|column| column.view());
    let tensors = view.as_ref().and_then(View::tensors);
    npy::encode::file_of(tensors.ok_or_else(|| error!(InvalidArgument, "must be a dense tensor"))?, 0)
}
