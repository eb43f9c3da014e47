//! Encodes single values as messages, for `js/write/messages.ts`. A value arrives in the form of `hosted::values`.

use wasm_bindgen::prelude::*;

use super::convert::from_js;
use crate::error::Result;
use crate::hosted::values::{self, ValueReader};
use crate::protobuf::writer::Buffer;
use crate::tensor::spec::Spec;
use crate::write::components::Components;
use crate::write::infer::SpecInference;
use crate::write::{spec, tensor_proto};

/// Returns a `CompressedElement`, or else the `TensorProto` of a value that is one component.
#[wasm_bindgen(js_name = encodeValue)]
pub fn encode_value(words: &[u32], bytes: &[u8], spec: JsValue, compresses: bool) -> Result<Vec<u8>> {
    let (given, mut inference): (Option<Spec>, _) = (from_js(spec)?, SpecInference::default());
    let value = values::read(ValueReader { words, bytes }, 1)?[0].view();
    let spec = given.as_ref().map_or_else(|| inference.add(&value), Ok)?;
    let (reader, mut components) = (Components::new(spec, Some(&value), false).map_err(|each| each.error)?, Vec::new());
    reader.read(0, &mut components)?;
    if compresses {
        return tensor_proto::compressed_element(&components);
    }
    let mut out = Buffer::default();
    components.iter().try_for_each(|component| tensor_proto::write_component(&mut out, component))?;
    Ok(out.0)
}

#[wasm_bindgen(js_name = encodeSpec)]
pub fn encode_spec(spec: JsValue) -> Result<Vec<u8>> {
    spec::encode(&from_js(spec)?)
}
