//! Converts protobuf's binary format to its text format and to ProtoJSON, and back.
//!
//! This is a separate WebAssembly module, because prost-reflect would make the main one much larger.

mod json;
mod limits;
mod negative_zero;
mod print;
mod source;
mod text;
mod types;
#[cfg(target_arch = "wasm32")]
mod wasm;

use prost::Message;
use prost_reflect::{DynamicMessage, MessageDescriptor};

use limits::Output;
pub use types::descriptor;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug)]
pub struct Error {
    /// The `code` of the `TfDataError` that JavaScript throws.
    pub code: &'static str,
    pub reason: Option<&'static str>,
    pub message: String,
    pub field: Option<String>,
}

impl Error {
    fn new(code: &'static str, cause: impl ToString) -> Self {
        Self { code, reason: None, message: cause.to_string(), field: None }
    }

    fn malformed(cause: impl ToString) -> Self {
        Self::new("malformed", cause)
    }

    fn at(self, place: &str) -> Self {
        Self { message: format!("{place}: {}", self.message), ..self }
    }

    fn in_field(self, path: String) -> Self {
        if path.is_empty() { self } else { Self { field: Some(path.clone()), ..self.at(&path) } }
    }
}

/// Runs an action, and if that fails, runs it again for the case that a proto2 string is not valid UTF-8.
fn allowing_invalid_utf8<T>(
    type_name: &str,
    descriptor_set: &[u8],
    action: impl Fn(MessageDescriptor) -> Result<T>,
) -> Result<T> {
    action(descriptor(type_name, descriptor_set)?)
        .or_else(|error| types::with_proto2_strings_as_bytes(type_name, descriptor_set).map_or(Err(error), action))
}

pub fn to_text(type_name: &str, descriptor_set: &[u8], bytes: &[u8]) -> Result<String> {
    let decode = |descriptor| DynamicMessage::decode(descriptor, bytes).map_err(Error::malformed);
    let message = allowing_invalid_utf8(type_name, descriptor_set, decode)?;
    let mut output = Output::default();
    print::print(&message, &mut output).map_err(|_| Output::too_long())?;
    Ok(output.into_text())
}

pub fn from_text(type_name: &str, descriptor_set: &[u8], text: &str) -> Result<Vec<u8>> {
    Ok(allowing_invalid_utf8(type_name, descriptor_set, |descriptor| text::parse(descriptor, text))?.encode_to_vec())
}

/// It fails for a well-known type whose value JSON cannot express, such as a `Timestamp` after the year 9999.
pub fn to_json(descriptor: MessageDescriptor, bytes: &[u8]) -> Result<String> {
    let message = DynamicMessage::decode(descriptor, bytes).map_err(Error::malformed)?;
    let mut output = Output::default();
    serde_json::to_writer(&mut output, &message)
        .map_err(|cause| if cause.is_io() { Output::too_long() } else { Error::new("invalid-argument", cause) })?;
    Ok(output.into_text())
}

pub fn from_json(descriptor: MessageDescriptor, json: &str, ignore_unknown: bool) -> Result<Vec<u8>> {
    Ok(json::parse(descriptor, json, ignore_unknown)?.encode_to_vec())
}
