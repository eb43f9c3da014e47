//! What the package exports: an object and two types for each message, and the enums.

use prost_types::field_descriptor_proto::Type;

use super::forms;
use crate::join;
use crate::schema::{Enum, Field, Message, Schema, Shape};

pub fn generate(schema: &Schema) -> String {
    let imports = "import { defineEnum, defineMessage } from \"../messages/define.js\";
import type { BytesInit, Int64Init, ListInit, MapInit, MessageType, NumbersInit } from \"../messages/types.js\";
import * as read from \"./message-readers.js\";
import * as write from \"./message-writers.js\";
";
    let enums: String = schema.enums.iter().map(enumeration).collect();
    let messages: String =
        schema.messages.iter().enumerate().map(|(index, item)| message(schema, index, item)).collect();
    let all = join(&schema.messages, |message| message.name.short());
    let list = format!(
        "/** Every message type in the package. */
export const messageTypes: readonly MessageType[] = Object.freeze([{all}]);\n"
    );
    format!("{imports}{enums}{messages}\n{list}")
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
{doc}export const {short}: MessageType<{short}, {short}Init> = defineMessage({index}, {full:?}, read.{short}, write.{short}, [{fields}]);
"
    )
}

fn field_comment(field: &Field) -> String {
    match &field.oneof {
        Some(oneof) => format!("{} At most one member of `{oneof}` is set.", field.comment).trim().into(),
        None => field.comment.clone(),
    }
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
