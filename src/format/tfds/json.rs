//! What the two JSON files have in common.

use serde_json::Value;

use crate::error;
use crate::error::Result;

/// Counts and sizes reach JavaScript as numbers, which are exact up to this one.
pub const MAX_SIZE: u64 = (1 << 53) - 1;

pub fn parse(text: &str) -> Result<Value> {
    serde_json::from_str(text).map_err(|cause| {
        if text.starts_with("version https://git-lfs") {
            error!(Malformed, "this is not valid JSON: it is a Git LFS pointer. Run git lfs pull")
        } else {
            error!(Malformed, "this is not valid JSON ({cause})")
        }
    })
}

/// Protobuf's JSON writes a 64-bit integer as a string, and older releases of TFDS wrote a number.
pub fn integer(value: &Value) -> Option<i64> {
    value.as_i64().or_else(|| value.as_str()?.parse().ok())
}

pub fn size(value: &Value) -> Option<u64> {
    u64::try_from(integer(value)?).ok().filter(|size| *size <= MAX_SIZE)
}

/// In protobuf, an empty string is the same as none.
pub fn text(value: &Value) -> Option<String> {
    value.as_str().filter(|text| !text.is_empty()).map(str::to_owned)
}

pub fn texts(value: &Value) -> Vec<String> {
    value.as_array().into_iter().flatten().filter_map(text).collect()
}
