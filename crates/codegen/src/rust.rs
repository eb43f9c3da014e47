//! Writes what `src/message` needs to know of each struct, as calls of its macros.

use heck::{ToSnakeCase, ToUpperCamelCase};
use prost_types::field_descriptor_proto::Type;

use super::join;
use super::schema::{Field, Message, Name, Schema, Shape};

pub fn generate(schema: &Schema) -> String {
    let names = schema.messages.iter().map(|message| &message.name).chain(schema.enums.iter().map(|item| &item.name));
    let exports = names.filter(|name| name.path.len() == 1).map(|name| format!("pub use {};\n", type_path(name)));
    let messages = schema.messages.iter().enumerate().map(|(index, item)| message(index, item));
    let types = join(&schema.messages, |message| {
        let fields = join(&message.fields, |field| field_descriptor(schema, field));
        format!("\n    MessageType::of::<{}>({:?}, &[{fields}])", type_path(&message.name), message.name.full())
    });
    let table = format!("pub static TYPES: [MessageType; {}] = [{types}\n];\n", schema.messages.len());
    exports.chain(messages).chain([table]).collect()
}

fn message(index: usize, message: &Message) -> String {
    let keys = join(message.fields.iter().flat_map(keys), |key| key.to_string());
    let outside_oneofs = message.fields.iter().filter(|field| field.shape != Shape::Member);
    let fields = join(outside_oneofs, |field| {
        let rivals = message.fields.iter().filter(|other| field.oneof.is_some() && other.oneof == field.oneof);
        let rivals = join(rivals.filter(|other| other.number != field.number), field_name);
        format!("{} {} clears [{rivals}]", field.number, field_name(field))
    });
    let oneofs = join(message.enum_oneofs(), |(name, members)| {
        let mut oneof = message.name.clone();
        oneof.path.push(name.into());
        let members = join(members, |member| format!("{} {}", member.number, member.name.to_upper_camel_case()));
        format!("r#{}: {} {{ {members} }}", name.to_snake_case(), type_path(&oneof))
    });
    format!("message!({index}, {}, keys [{keys}], fields [{fields}], oneofs [{oneofs}]);\n", type_path(&message.name))
}

fn field_name(field: &Field) -> String {
    format!("r#{}", field.name.to_snake_case())
}

fn field_descriptor(schema: &Schema, field: &Field) -> String {
    let kind = match field.kind {
        Type::Message => format!("Message({})", schema.message_index(&field.type_name)),
        Type::String => "String".into(),
        Type::Bytes => "Bytes".into(),
        Type::Enum => format!("Enum(&[{}])", join(&schema.enum_named(&field.type_name).values, |(_, n)| n.to_string())),
        Type::Float | Type::Sfixed32 => "Number(Number::Fixed32)".into(),
        Type::Sfixed64 => "Number(Number::Fixed64)".into(),
        Type::Uint64 => "Number(Number::Int64)".into(),
        kind => format!("Number(Number::{kind:?})"),
    };
    let literal = |number, name: &str, is_repeated, kind: &str| {
        format!("Field {{ number: {number}, name: {name:?}, is_repeated: {is_repeated}, kind: Kind::{kind} }}")
    };
    let entry = format!("Map(&[{}, {}])", literal(1, "", false, "String"), literal(2, "", false, &kind));
    let kind = if field.shape == Shape::Map { entry } else { kind };
    literal(field.number, &field.json_name, matches!(field.shape, Shape::List | Shape::Map), &kind)
}

/// The tags under which a field may arrive: a list of numbers comes packed or not.
fn keys(field: &Field) -> Vec<u32> {
    let mut wire_types = match field.shape {
        Shape::Map => vec![DELIMITED],
        Shape::List => vec![wire_type(field.kind), DELIMITED],
        _ => vec![wire_type(field.kind)],
    };
    wire_types.dedup();
    wire_types.iter().map(|wire_type| (field.number as u32) << 3 | wire_type).collect()
}

const DELIMITED: u32 = 2;

fn wire_type(kind: Type) -> u32 {
    match kind {
        Type::Double | Type::Fixed64 | Type::Sfixed64 => 1,
        Type::String | Type::Bytes | Type::Message => DELIMITED,
        Type::Float | Type::Fixed32 | Type::Sfixed32 => 5,
        _ => 0,
    }
}

/// Where prost puts a type.
fn type_path(name: &Name) -> String {
    let (own, outer) = name.path.split_last().expect("a type has a name");
    let modules = name.package.split('.').chain(outer.iter().map(String::as_str));
    modules.map(|module| format!("r#{}::", module.to_snake_case())).chain([own.to_upper_camel_case()]).collect()
}
