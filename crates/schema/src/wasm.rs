//! The functions that `js/schema` calls. The module also has those of `src/wasm/messages.rs`.

use serde_wasm_bindgen::{from_value, to_value};
use wasm_bindgen::prelude::*;

use crate::{compile, types};

#[wasm_bindgen(js_name = listImports)]
pub fn list_imports(source: JsValue) -> Result<JsValue, JsValue> {
    Ok(to_value(&compile::imports(&from_value(source)?)?)?)
}

#[wasm_bindgen(js_name = isBuiltInFile)]
pub fn is_built_in_file(name: &str) -> bool {
    compile::is_built_in(name)
}

#[wasm_bindgen(js_name = compileSchema)]
pub fn compile_schema(sources: JsValue, descriptor_sets: &[u8]) -> Result<Vec<u8>, JsValue> {
    Ok(compile::compile(from_value(sources)?, descriptor_sets)?)
}

#[wasm_bindgen(js_name = registerTypes)]
pub fn register_types(descriptor_set: &[u8], first_index: Option<usize>) -> Result<JsValue, JsValue> {
    Ok(to_value(&types::register(descriptor_set, first_index)?)?)
}

#[wasm_bindgen(js_name = unregisterTypes)]
pub fn unregister_types(first_index: usize) {
    // SAFETY: a type is borrowed only during another call, and no such call enters JavaScript.
    unsafe { types::unregister(first_index) }
}
