//! Prepares descriptors for prost-reflect, on behalf of `crates/schema` and `crates/text`.
//!
//! Those two are separate WebAssembly modules, so that a program that prints a message does not load a compiler.

use std::collections::HashSet;

use prost_types::{DescriptorProto, FileDescriptorProto};

/// TensorFlow's messages, as an encoded `FileDescriptorSet`.
pub static BUILT_IN_DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));

/// Visits all the messages of a file, including the nested ones and the entries of maps.
pub fn for_each_message(file: &mut FileDescriptorProto, mut visit: impl FnMut(&mut DescriptorProto)) {
    let mut remaining: Vec<_> = file.message_type.iter_mut().collect();
    while let Some(message) = remaining.pop() {
        visit(message);
        remaining.extend(&mut message.nested_type);
    }
}

/// Relabels a proto3 file as proto2 if a message has names such as `foo_bar` and `foobar`, and says whether it did.
///
/// protoc accepts such names, but prost-reflect refuses them in proto3. For a relabelled file, prost-reflect's answers
/// about presence and packing are those of proto2, so the caller must remember the true syntax.
pub fn allow_similar_names(file: &mut FileDescriptorProto) -> bool {
    let mut has_similar_names = false;
    if file.syntax() == "proto3" {
        for_each_message(file, |message| {
            let names = message.field.iter().map(|field| field.name().replace('_', "").to_ascii_lowercase());
            has_similar_names |= names.collect::<HashSet<_>>().len() < message.field.len();
        });
    }
    if has_similar_names {
        file.syntax = Some("proto2".to_owned());
    }
    has_similar_names
}
