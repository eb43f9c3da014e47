//! Writes the message objects with their types, and the functions that turn a tape into object literals.

use prost_types::field_descriptor_proto::Type;

use super::join;
use super::schema::{Enum, Field, Message, Schema, Shape};

const HEADER: &str = "// Generated from proto/ by build.rs.\n";

/// What the package exports.
pub fn public(schema: &Schema) -> String {
    let imports = "import { defineEnum, defineMessage } from \"../messages/define.js\";
import type { BytesInit, Int64Init, ListInit, MapInit, MessageType, NumbersInit } from \"../messages/types.js\";
import * as read from \"./message-readers.js\";
";
    let enums: String = schema.enums.iter().map(enumeration).collect();
    let messages: String =
        schema.messages.iter().enumerate().map(|(index, item)| message(schema, index, item)).collect();
    let all = join(&schema.messages, |message| message.name.short());
    let list = format!(
        "/** Every message type in the package. */
export const messageTypes: readonly MessageType[] = Object.freeze([{all}]);\n"
    );
    format!("{HEADER}{imports}{enums}{messages}\n{list}")
}

fn doc(comment: &str, indent: &str) -> String {
    match comment {
        "" => String::new(),
        _ => format!("{indent}/** {} */\n", comment.replace("*/", "*\\/")),
    }
}

fn enumeration(Enum { name, comment, values }: &Enum) -> String {
    let (short, full, doc) = (name.short(), name.full(), doc(comment, ""));
    let values = join(values, |(name, number)| format!("{name}: {number}"));
    format!(
        "\n{doc}export const {short} = defineEnum({full:?}, {{ {values} }});
{doc}export type {short} = keyof typeof {short};\n"
    )
}

fn message(schema: &Schema, index: usize, message: &Message) -> String {
    let (short, full) = (message.name.short(), message.name.full());
    let properties = |property: fn(&Schema, &Field) -> String| -> String {
        let line = |field: &Field| format!("{}  {};\n", doc(&field_comment(field), "  "), property(schema, field));
        message.fields.iter().map(line).collect()
    };
    let (decoded, accepted) = (properties(decoded_property), properties(accepted_property));
    let unknown = doc("The bytes of the fields that the schema lacks.", "  ");
    let fields = join(&message.fields, field_row);
    let doc = doc(&message.comment, "");
    format!(
        "
{doc}export interface {short} {{\n{decoded}{unknown}  $unknown?: Uint8Array;\n}}
/** What may be given for a {{@link {short}}}. */
export interface {short}Init {{\n{accepted}{unknown}  $unknown?: BytesInit | null | undefined;\n}}
{doc}export const {short}: MessageType<{short}, {short}Init> = defineMessage({index}, {full:?}, read.{short}, [{fields}]);
"
    )
}

fn field_comment(field: &Field) -> String {
    match &field.oneof {
        Some(oneof) => format!("{} At most one member of `{oneof}` is set.", field.comment).trim().into(),
        None => field.comment.clone(),
    }
}

/// How values of a kind look in JavaScript: decoded, accepted, and the function of `tape-reader.ts` that reads one.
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
            let named = schema.enums.iter().find(|item| item.name.full() == field.type_name).expect("a resolved name");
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

fn decoded_property(schema: &Schema, field: &Field) -> String {
    let (name, (item, ..)) = (&field.json_name, forms(schema, field));
    match field.shape {
        Shape::Plain => format!("{name}: {item}"),
        Shape::Optional | Shape::Member => format!("{name}?: {item}"),
        Shape::List => format!("{name}: ({item})[]"),
        Shape::Map => format!("{name}: Record<string, {item}>"),
    }
}

fn accepted_property(schema: &Schema, field: &Field) -> String {
    let (_, item, _) = forms(schema, field);
    let accepted = match (&field.shape, field.kind) {
        (Shape::List, Type::String | Type::Bytes | Type::Message) => format!("ListInit<{item}>"),
        (Shape::List, _) => format!("NumbersInit<{item}>"),
        (Shape::Map, _) => format!("MapInit<{item}>"),
        _ => item,
    };
    format!("{}?: {accepted} | null | undefined", field.json_name)
}

/// A `FieldRow` of `js/messages/define.ts`.
fn field_row(field: &Field) -> String {
    let label = match (&field.shape, &field.oneof) {
        (Shape::List, _) => "repeated".into(),
        (Shape::Map, _) => "map".into(),
        (_, Some(oneof)) => format!("oneof {oneof}"),
        _ => String::new(),
    };
    let kind = field.kind.as_str_name().trim_start_matches("TYPE_").to_lowercase();
    let mut texts = vec![&field.name, &field.json_name, &kind, &field.type_name, &label];
    while texts.pop_if(|text| text.is_empty()).is_some() {}
    format!("[{}, {}]", field.number, join(texts, |text| format!("{text:?}")))
}

/// A function for each message and enum, which reads what `src/message/tape.rs` wrote.
pub fn readers(schema: &Schema) -> String {
    let imports =
        "import * as tape from \"../messages/tape-reader.js\";\nimport type * as types from \"./messages.js\";\n\n";
    let enums = schema.enums.iter().map(|Enum { name, .. }| {
        format!("const {0} = tape.enumReader<types.{0}>({1:?});\n", name.short(), name.full())
    });
    let messages = schema.messages.iter().map(|message| reader(schema, message));
    [HEADER.into(), imports.into()].into_iter().chain(enums).chain(messages).collect()
}

fn reader(schema: &Schema, message: &Message) -> String {
    let value = |field: &Field| {
        let (.., read) = forms(schema, field);
        match (&field.shape, read.as_str()) {
            (Shape::List, "tape.int32" | "tape.float") => format!("{read}List()"),
            (Shape::List, _) => format!("tape.list({read})"),
            (Shape::Map, _) => format!("tape.map({read})"),
            _ => format!("{read}()"),
        }
    };
    let assign = |field: &Field| format!("message.{} = {};", field.json_name, value(field));

    let fields: Vec<_> = message.fields.iter().filter(|field| field.shape != Shape::Member).collect();
    let (leading, later) = fields.split_at(fields.iter().take_while(|field| field.shape != Shape::Optional).count());
    let literal = join(leading, |field| format!("{}: {}", field.json_name, value(field)));
    let later = later.iter().map(|field| match field.shape {
        Shape::Optional => format!("  if (tape.bool()) {}\n", assign(field)),
        _ => format!("  {}\n", assign(field)),
    });
    let oneofs = message.enum_oneofs().into_iter().map(|(_, members)| {
        let case = |member: &&Field| format!("    case {}: {} break;\n", member.number, assign(member));
        format!("  switch (tape.int32()) {{\n{}  }}\n", members.iter().map(case).collect::<String>())
    });
    let (short, statements) = (message.name.short(), later.chain(oneofs).collect::<String>());
    format!(
        "
export function {short}(): types.{short} {{
  const message = {{ {literal} }} as types.{short};
{statements}  return tape.withUnknown(message);
}}
"
    )
}
