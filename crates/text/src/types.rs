//! Finds the descriptor of a built-in or a loaded type.

use std::cell::RefCell;

use prost::Message;
use prost_reflect::prost_types::field_descriptor_proto::{Label, Type};
use prost_reflect::prost_types::{DescriptorProto, FileDescriptorSet, OneofDescriptorProto};
use prost_reflect::{DescriptorPool, MessageDescriptor};

use crate::{Error, Result};

thread_local! {
    /// The descriptor set that was used last, and its types.
    static POOL: RefCell<Option<(Vec<u8>, DescriptorPool)>> = const { RefCell::new(None) };
}

/// Looks a type up in the descriptor set of a loaded schema, or among the built-in types if that is empty.
pub fn descriptor(type_name: &str, descriptor_set: &[u8]) -> Result<MessageDescriptor> {
    let pool = match POOL.take().filter(|(set, _)| set == descriptor_set) {
        Some(same) => same,
        None => (descriptor_set.to_vec(), load(descriptor_set)?),
    };
    let found = pool.1.get_message_by_name(type_name);
    POOL.set(Some(pool));
    found.ok_or_else(|| Error::new("invalid-argument", format!("no message type is named {type_name}")))
}

fn load(descriptor_set: &[u8]) -> Result<DescriptorPool> {
    let built_in: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));
    let encoded = if descriptor_set.is_empty() { built_in } else { descriptor_set };
    let mut set = FileDescriptorSet::decode(encoded).map_err(Error::malformed)?;
    for file in set.file.iter_mut().filter(|file| file.syntax() == "proto3") {
        file.message_type.iter_mut().for_each(keep_negative_zero);
    }
    DescriptorPool::from_file_descriptor_set(set).map_err(Error::malformed)
}

/// prost-reflect takes -0 for a default and leaves it out, unless the field is `optional`. The messages that it gets
/// here never have a 0 in such a field, so nothing else changes.
fn keep_negative_zero(message: &mut DescriptorProto) {
    if message.options.as_ref().is_some_and(|options| options.map_entry()) {
        return;
    }
    message.nested_type.iter_mut().for_each(keep_negative_zero);
    for field in &mut message.field {
        let is_float = matches!(field.r#type(), Type::Float | Type::Double);
        if is_float && field.label() != Label::Repeated && field.oneof_index.is_none() {
            (field.proto3_optional, field.oneof_index) = (Some(true), Some(message.oneof_decl.len() as i32));
            message.oneof_decl.push(OneofDescriptorProto { name: Some(format!("_{}_", field.name())), options: None });
        }
    }
}
