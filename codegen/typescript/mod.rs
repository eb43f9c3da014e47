//! Writes `js/generated`: the public objects and types, and each message's way onto and off a tape.

mod public;
mod readers;
mod writers;

use prost_types::field_descriptor_proto::Type;

use super::schema::{Field, Schema};

/// Each file's name and content.
pub fn generate(schema: &Schema) -> [(&'static str, String); 3] {
    let files = [
        ("messages.ts", public::generate(schema)),
        ("message-readers.ts", readers::generate(schema)),
        ("message-writers.ts", writers::generate(schema)),
    ];
    files.map(|(name, code)| (name, format!("// Generated from proto/ by build.rs.\n{code}")))
}

/// How values of a kind look in JavaScript: decoded, accepted, and the name of the functions that read and write one.
fn forms(schema: &Schema, field: &Field) -> (String, String, String) {
    let (decoded, accepted, reader) = match field.kind {
        Type::Int32 | Type::Sint32 | Type::Sfixed32 => ("number", "number | bigint", "int32"),
        Type::Uint32 | Type::Fixed32 => ("number", "number | bigint", "uint32"),
        Type::Int64 | Type::Sint64 | Type::Sfixed64 => ("bigint", "Int64Init", "int64"),
        Type::Uint64 | Type::Fixed64 => ("bigint", "Int64Init", "uint64"),
        Type::Float => ("number", "number | bigint", "float"),
        Type::Double => ("number", "number | bigint", "double"),
        Type::Bool => ("boolean", "boolean", "bool"),
        Type::String => ("string", "string", "string"),
        Type::Bytes => ("Uint8Array", "BytesInit", "bytes"),
        Type::Enum => {
            let named = schema.enum_named(&field.type_name);
            let either = format!("{} | number", named.name.short());
            return (either.clone(), either, named.name.short());
        }
        Type::Message | Type::Group => {
            let short = schema.messages[schema.message_index(&field.type_name)].name.short();
            return (short.clone(), format!("{short}Init"), short);
        }
    };
    (decoded.into(), accepted.into(), format!("tape.{reader}"))
}
