//! Reads single tensors, elements and specs from their messages.

use wasm_bindgen::prelude::*;

use super::batch_buffer::to_buffer;
use super::convert::{from_js, to_js};
use crate::batch::{Builder, ELEMENT, batch_of};
use crate::error::Result;
use crate::tensor::budget::Budget;
use crate::tensor::spec::Spec;
use crate::tensor::stored::Stored;
use crate::tensor::{Value, compressed, interpret};

#[wasm_bindgen(js_name = readTensor)]
pub fn read_tensor(message: &[u8]) -> Result<*const u32> {
    let budget = &mut Budget::default();
    as_batch(interpret::component(Stored::parse(message, budget)?, None, budget)?)
}

#[wasm_bindgen(js_name = readCompressed)]
pub fn read_compressed(message: &[u8], spec: JsValue) -> Result<*const u32> {
    let (spec, budget): (Option<Spec>, _) = (from_js(spec)?, &mut Budget::default());
    as_batch(interpret::element(compressed::uncompress(message, budget)?, spec.as_ref(), budget)?)
}

#[wasm_bindgen(js_name = readSpec)]
pub fn read_spec(message: &[u8]) -> Result<JsValue> {
    to_js(&Spec::parse(message)?)
}

fn as_batch(value: Value) -> Result<*const u32> {
    let mut builder = Builder::default();
    builder.value(0, value)?;
    Ok(to_buffer(&batch_of(1, [builder.finish(1)?.named(ELEMENT)])?))
}
