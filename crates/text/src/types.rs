//! Finds the descriptor of a built-in or a loaded type.

use std::cell::RefCell;

use prost::Message;
use prost_reflect::prost_types::field_descriptor_proto::{Label, Type};
use prost_reflect::prost_types::{DescriptorProto, FieldDescriptorProto, FileDescriptorSet};
use prost_reflect::{DescriptorPool, MessageDescriptor};
use tfdata_reflect::{BUILT_IN_DESCRIPTORS, allow_similar_names, for_each_message};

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
    let encoded = if descriptor_set.is_empty() { BUILT_IN_DESCRIPTORS } else { descriptor_set };
    let mut set = FileDescriptorSet::decode(encoded).map_err(Error::malformed)?;
    for file in &mut set.file {
        // The true syntax does not matter here, because the loaded type encodes each input and decodes each output.
        allow_similar_names(file);
        for_each_message(file, keep_negative_zero);
    }
    DescriptorPool::from_file_descriptor_set(set).map_err(Error::malformed)
}

/// prost-reflect takes -0 for a default and leaves it out, unless the field is `optional`. The messages that it gets
/// here never have a 0 in such a field, so nothing else changes.
fn keep_negative_zero(message: &mut DescriptorProto) {
    for field in &mut message.field {
        if matches!(field.r#type(), Type::Float | Type::Double) && field.label() != Label::Repeated {
            field.proto3_optional = Some(true);
        }
    }
}

/// Looks a type up with bytes in place of proto2's strings, unless it has no such strings. They need not be
/// valid UTF-8, but prost-reflect's strings must be.
pub fn with_proto2_strings_as_bytes(type_name: &str, descriptor_set: &[u8]) -> Option<MessageDescriptor> {
    let mut set = FileDescriptorSet::decode(descriptor_set).ok()?;
    // prost-reflect reads the options of the other files with the types of descriptor.proto.
    let files = set.file.iter_mut().filter(|file| file.name() != "google/protobuf/descriptor.proto");
    let mut is_changed = false;
    for file in files.filter(|file| file.syntax() != "proto3") {
        let mut change = |fields: &mut [FieldDescriptorProto]| {
            for field in fields.iter_mut().filter(|field| field.r#type() == Type::String) {
                (field.r#type, field.default_value, is_changed) = (Some(Type::Bytes.into()), None, true);
            }
        };
        change(&mut file.extension);
        for_each_message(file, |message| {
            // The first field of a map's entry is its key, which cannot be bytes.
            let is_entry = message.options.as_ref().is_some_and(|options| options.map_entry());
            change(message.field.get_mut(usize::from(is_entry)..).unwrap_or_default());
            change(&mut message.extension);
        });
    }
    is_changed.then(|| load(&set.encode_to_vec()).ok()?.get_message_by_name(type_name))?
}
