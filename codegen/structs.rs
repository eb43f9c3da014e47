//! Has prost write the structs, each with one more field for what the schema does not know.

use prost_types::field_descriptor_proto::{Label, Type};
use prost_types::{DescriptorProto, FieldDescriptorProto, FileDescriptorSet};

use super::schema::is_map_entry;

/// `UNKNOWN_FIELDS` in `src/message/runtime.rs`.
const UNKNOWN_FIELDS: i32 = 1 << 29;

pub fn generate(mut files: FileDescriptorSet) -> std::io::Result<()> {
    for file in &mut files.file {
        file.message_type.iter_mut().for_each(add_unknown_field);
        file.source_code_info = None;
    }
    prost_build::Config::new()
        .btree_map(["."])
        .prost_path("crate::message::runtime")
        .include_file("structs.rs")
        .compile_fds(files)
}

fn add_unknown_field(message: &mut DescriptorProto) {
    if is_map_entry(message) {
        return;
    }
    message.nested_type.iter_mut().for_each(add_unknown_field);
    message.field.push(FieldDescriptorProto {
        name: Some("unknown".into()),
        number: Some(UNKNOWN_FIELDS),
        label: Some(Label::Optional.into()),
        r#type: Some(Type::Bytes.into()),
        ..Default::default()
    });
}
