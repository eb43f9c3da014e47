//! Has prost write the structs, each with one more field for what the schema does not know.

use prost_types::field_descriptor_proto::{Label, Type};
use prost_types::{DescriptorProto, FieldDescriptorProto, FileDescriptorSet};

use super::schema::{is_interleaved, is_map_entry};

/// `UNKNOWN_FIELDS` in `src/message/prost_wrapper.rs`.
const UNKNOWN_FIELDS: i32 = 1 << 29;

pub fn generate(mut files: FileDescriptorSet) -> std::io::Result<()> {
    for file in &mut files.file {
        file.message_type.iter_mut().for_each(adapt);
        file.source_code_info = None;
    }
    prost_build::Config::new()
        .btree_map(["."])
        // These rare members would make every `StructuredValue` several times as large, on the stack too.
        .boxed(".tensorflow.StructuredValue.kind.bounded_tensor_spec_value")
        .boxed(".tensorflow.StructuredValue.kind.tensor_value")
        .boxed(".tensorflow.StructuredValue.kind.numpy_value")
        .prost_path("crate::message::prost_wrapper")
        .include_file("structs.rs")
        .compile_fds(files)
}

fn adapt(message: &mut DescriptorProto) {
    if is_map_entry(message) {
        return;
    }
    message.nested_type.iter_mut().for_each(adapt);
    for index in 0..message.field.len() {
        if message.field[index].oneof_index.is_some_and(|oneof| is_interleaved(message, oneof)) {
            message.field[index].proto3_optional = Some(true);
        }
    }
    // prost leaves out a float that equals 0, which would lose the sign of -0. As its bits, it is written.
    for field in
        message.field.iter_mut().filter(|field| field.label() != Label::Repeated && field.oneof_index.is_none())
    {
        match field.r#type() {
            Type::Float => field.set_type(Type::Fixed32),
            Type::Double => field.set_type(Type::Fixed64),
            _ => {}
        }
    }
    message.field.push(FieldDescriptorProto {
        name: Some("unknown".into()),
        number: Some(UNKNOWN_FIELDS),
        label: Some(Label::Optional.into()),
        r#type: Some(Type::Bytes.into()),
        ..Default::default()
    });
}
