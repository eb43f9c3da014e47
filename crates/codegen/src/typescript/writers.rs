//! A function for each message, which checks an input object and puts it in a buffer.
//!
//! It goes by the object's keys, which finds a misspelt one and passes over the many that are absent.

use std::collections::BTreeSet;

use prost_types::field_descriptor_proto::Type;

use super::forms;
use crate::schema::{Enum, Field, Message, Schema, Shape};

pub fn generate(schema: &Schema) -> String {
    let imports = "import * as input from \"../messages/input.js\";
import * as buffer from \"../messages/buffer-writer.js\";\n\n";
    let enums = (schema.enums.iter())
        .map(|Enum { name, .. }| format!("const {} = buffer.enumWriter({:?});\n", name.short(), name.full()));
    let messages = schema.messages.iter().enumerate().map(|(index, message)| writer(schema, index, message));
    [imports.into()].into_iter().chain(enums).chain(messages).collect()
}

fn writer(schema: &Schema, index: usize, message: &Message) -> String {
    let oneofs: BTreeSet<_> = message.fields.iter().filter_map(|field| field.oneof.as_ref()).collect();
    let members: String = oneofs.iter().map(|oneof| format!("\n  let {oneof}Member: string | undefined;")).collect();
    let cases: String = message.fields.iter().map(|field| case(schema, field)).collect();
    // The test of `constructor` stands here, where the engine sees only this message's shapes.
    format!(
        "
export function {}(given: unknown, outerDepth: number): void {{
  const depth = input.deeper(outerDepth);
  const message = (given?.constructor === Object ? given : input.fieldsOf(given, {index})) as Record<string, unknown>;{members}
  for (const key in message) {{
    const value = message[key];
    try {{
      switch (key) {{
{cases}        default: input.otherKey(key, value, {index}, depth);
      }}
    }} catch (thrown) {{
      throw input.fromProperty(thrown, given, key);
    }}
  }}
  input.end();
}}
",
        message.name.short()
    )
}

fn case(schema: &Schema, field: &Field) -> String {
    let (.., write) = forms(schema, field);
    let call = match (&field.shape, field.kind) {
        (Shape::List, Type::Int32) => "input.int32List(value)".into(),
        (Shape::List, Type::Bool) => "input.boolList(value)".into(),
        (Shape::List, _) => format!("input.list(value, {write}, depth)"),
        (Shape::Map, _) => format!("input.map(value, {write}, depth)"),
        (_, Type::Message) => format!("{write}(value, depth)"),
        _ => format!("{write}(value)"),
    };
    let claim = field.oneof.as_ref().map(|name| format!("{name}Member = input.only(key, {name}Member, {name:?}); "));
    let Field { json_name, number, .. } = field;
    let claim = claim.unwrap_or_default();
    // Most strings of a decoded message are empty, and the same as absent.
    let unless_empty =
        if (&field.shape, field.kind) == (&Shape::Plain, Type::String) { "value !== \"\" && " } else { "" };
    format!("        case {json_name:?}: if ({unless_empty}input.begin({number}, value)) {{ {claim}{call}; }} break;\n")
}
