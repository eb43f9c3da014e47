//! Turns protobuf's binary form into its text format and ProtoJSON, and back.
//!
//! It is a module of its own, since prost-reflect is larger than all the rest of the package.

mod json;
mod print;
mod source;
mod text;
#[cfg(target_arch = "wasm32")]
mod wasm;

use std::sync::LazyLock;

use prost::Message;
use prost_reflect::{DescriptorPool, DynamicMessage, MessageDescriptor};

/// How many levels of messages may lie below the root, as in Google's parser.
const MAX_DEPTH: usize = 100;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug)]
pub struct Error {
    /// One of `TfDataError`'s.
    pub code: &'static str,
    pub message: String,
    pub field: Option<String>,
}

impl Error {
    fn malformed(cause: impl ToString) -> Self {
        Self { code: "malformed", message: cause.to_string(), field: None }
    }

    fn too_deep() -> Self {
        Self { code: "limit", ..Self::malformed(format!("messages are nested more than {MAX_DEPTH} deep")) }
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
        DescriptorPool::decode(descriptors).expect("the build checked them")
    });
    let unknown =
        || Error { code: "invalid-argument", ..Error::malformed(format!("no message type is named {type_name}")) };
    POOL.get_message_by_name(type_name).ok_or_else(unknown)
}

fn decode(type_name: &str, bytes: &[u8]) -> Result<DynamicMessage> {
    DynamicMessage::decode(descriptor(type_name)?, bytes).map_err(Error::malformed)
}

pub fn to_text(type_name: &str, bytes: &[u8]) -> Result<String> {
    Ok(print::print(&decode(type_name, bytes)?))
}

pub fn from_text(type_name: &str, text: &str) -> Result<Vec<u8>> {
    Ok(text::parse(descriptor(type_name)?, text)?.encode_to_vec())
}

pub fn to_json(type_name: &str, bytes: &[u8]) -> Result<String> {
    serde_json::to_string(&decode(type_name, bytes)?).map_err(Error::malformed)
}

pub fn from_json(type_name: &str, json: &str) -> Result<Vec<u8>> {
    Ok(json::parse(descriptor(type_name)?, json)?.encode_to_vec())
}
