//! Converts protobuf's binary format to its text format and to ProtoJSON, and back.
//!
//! This is a separate WebAssembly module, because prost-reflect would double the size of the main one.

mod json;
mod limits;
mod print;
mod source;
mod text;
#[cfg(target_arch = "wasm32")]
mod wasm;

use std::sync::LazyLock;

use prost::Message;
use prost_reflect::{DescriptorPool, DynamicMessage, MessageDescriptor};

use limits::Output;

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

fn descriptor(type_name: &str) -> Result<MessageDescriptor> {
    static POOL: LazyLock<DescriptorPool> = LazyLock::new(|| {
        let descriptors: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));
        DescriptorPool::decode(descriptors).expect("the build script wrote valid descriptors")
    });
    let unknown = || Error::new("invalid-argument", format!("no message type is named {type_name}"));
    POOL.get_message_by_name(type_name).ok_or_else(unknown)
}

fn decode(type_name: &str, bytes: &[u8]) -> Result<DynamicMessage> {
    DynamicMessage::decode(descriptor(type_name)?, bytes).map_err(Error::malformed)
}

pub fn to_text(type_name: &str, bytes: &[u8]) -> Result<String> {
    let message = decode(type_name, bytes)?;
    Output::collect(|output| print::print(&message, output))
}

pub fn from_text(type_name: &str, text: &str) -> Result<Vec<u8>> {
    Ok(text::parse(descriptor(type_name)?, text)?.encode_to_vec())
}

pub fn to_json(type_name: &str, bytes: &[u8]) -> Result<String> {
    let message = decode(type_name, bytes)?;
    Output::collect(|output| serde_json::to_writer(output, &message))
}

pub fn from_json(type_name: &str, json: &str) -> Result<Vec<u8>> {
    Ok(json::parse(descriptor(type_name)?, json)?.encode_to_vec())
}
