//! The checks of a file that prost-reflect lacks, or reports without naming the cause.

use std::collections::HashMap;

use prost_reflect::prost_types::field_descriptor_proto::{Label, Type};
use prost_reflect::prost_types::{DescriptorProto, EnumDescriptorProto, FileDescriptorProto};
use prost_reflect::{DescriptorPool, Kind};
use tfdata_wasm::{bail, error};

use crate::types::lower_camel_case;

// The field numbers in `descriptor.proto`, of which the path of a source location consists.
const FILE_MESSAGES: i32 = 4;
const FILE_ENUMS: i32 = 5;
const MESSAGE_FIELDS: i32 = 2;
const MESSAGE_MESSAGES: i32 = 3;
const MESSAGE_ENUMS: i32 = 4;
const NAME: i32 = 1;

pub struct Fault {
    pub cause: String,
    /// The path of the declaration in the file's `source_code_info`.
    pub path: Vec<i32>,
}

pub fn check_file(file: &FileDescriptorProto) -> Result<(), Fault> {
    let is_proto3 = file.syntax() == "proto3";
    check_enums(&file.enum_type, &[FILE_ENUMS], is_proto3)?;
    check_messages(&file.message_type, &[FILE_MESSAGES], is_proto3)
}

/// Only a map may have the type of a map's entry, which can be told once the names of types have been resolved.
pub fn check_uses_of_map_entries(pool: &DescriptorPool) -> error::Result<()> {
    let is_entry = |kind: Kind| kind.as_message().is_some_and(|message| message.is_map_entry());
    for message in pool.all_messages() {
        if let Some(field) = message.fields().find(|field| is_entry(field.kind()) && !field.is_map()) {
            let (file, name) = (message.parent_file(), field.full_name());
            bail!(Malformed, "{}: {name} has the type of a map's entry, but is not a map", file.name());
        }
    }
    Ok(())
}

fn check_messages(messages: &[DescriptorProto], path: &[i32], is_proto3: bool) -> Result<(), Fault> {
    for (message, index) in messages.iter().zip(0..) {
        let path_of = |member| [path, &[index, member]].concat();
        check_map_entry(message, &path_of(NAME))?;
        check_json_names(message, &path_of(MESSAGE_FIELDS))?;
        check_enums(&message.enum_type, &path_of(MESSAGE_ENUMS), is_proto3)?;
        check_messages(&message.nested_type, &path_of(MESSAGE_MESSAGES), is_proto3)?;
    }
    Ok(())
}

/// prost-reflect would panic when such a map is used.
fn check_map_entry(message: &DescriptorProto, path: &[i32]) -> Result<(), Fault> {
    let is_entry = message.options.as_ref().is_some_and(|options| options.map_entry());
    let has_key_and_value = matches!(&message.field[..], [key, value]
        if (key.number(), value.number()) == (1, 2)
            && key.type_name.is_none()
            && !matches!(key.r#type(), Type::Float | Type::Double | Type::Bytes)
            && ![key.label(), value.label()].contains(&Label::Repeated));
    if is_entry && !has_key_and_value {
        let cause = format!("the map entry {} must have an integer, bool or string key, and a value", message.name());
        return Err(Fault { cause, path: path.to_vec() });
    }
    Ok(())
}

fn check_json_names(message: &DescriptorProto, path: &[i32]) -> Result<(), Fault> {
    let mut owners = HashMap::new();
    for (field, index) in message.field.iter().zip(0..) {
        let json_name = field.json_name.clone().unwrap_or_else(|| lower_camel_case(field.name()));
        // prost-reflect has a clear error for a name that is declared twice.
        if let Some(first) = owners.insert(json_name.clone(), field.name()).filter(|first| *first != field.name()) {
            let cause = format!(
                "the fields {first} and {} of {} have the same JSON name, \"{json_name}\". \
                Rename one, or give it another json_name",
                field.name(),
                message.name(),
            );
            return Err(Fault { cause, path: [path, &[index, NAME]].concat() });
        }
    }
    Ok(())
}

/// prost-reflect would miss this in a file that `allow_similar_names` has relabelled.
fn check_enums(enums: &[EnumDescriptorProto], path: &[i32], is_proto3: bool) -> Result<(), Fault> {
    for (declared, index) in enums.iter().zip(0..) {
        if is_proto3 && declared.value.first().is_some_and(|first| first.number() != 0) {
            let cause = format!("the first value of the proto3 enum {} must be 0", declared.name());
            return Err(Fault { cause, path: [path, &[index, NAME]].concat() });
        }
    }
    Ok(())
}
