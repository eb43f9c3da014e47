//! Conversions between Rust and JavaScript for small and infrequent data, such as options and warnings.

use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;

use crate::error;
use crate::error::Result;

/// 64-bit integers become numbers here, and fail beyond 2^53: this carries sizes and counts, never data.
pub fn to_js(value: &impl Serialize) -> Result<JsValue> {
    serde_wasm_bindgen::to_value(value).map_err(|cause| error!(Limit, "{cause}"))
}

pub fn from_js<T: DeserializeOwned>(value: JsValue) -> Result<T> {
    serde_wasm_bindgen::from_value(value).map_err(|cause| error!(InvalidArgument, "{cause}"))
}
