//! A function for each message, which makes an object literal of what `src/message/buffer.rs` wrote.

use super::forms;
use crate::join;
use crate::schema::{Enum, Field, Message, Schema, Shape};

pub fn generate(schema: &Schema) -> String {
    let imports =
        "import * as buffer from \"../messages/buffer-reader.js\";\nimport type * as types from \"./messages.js\";\n\n";
    let enums = schema.enums.iter().map(|Enum { name, .. }| {
        format!("const {0} = buffer.enumReader<types.{0}>({1:?});\n", name.short(), name.full())
    });
    let messages = schema.messages.iter().map(|message| reader(schema, message));
    [imports.into()].into_iter().chain(enums).chain(messages).collect()
}

fn reader(schema: &Schema, message: &Message) -> String {
    let value = |field: &Field| {
        let (.., read) = forms(schema, field);
        match (&field.shape, read.as_str()) {
            (Shape::List, "buffer.int32" | "buffer.float" | "buffer.double") => format!("{read}List()"),
            (Shape::List, _) => format!("buffer.list({read})"),
            (Shape::Map, _) => format!("buffer.map({read})"),
            _ => format!("{read}()"),
        }
    };
    let assign = |field: &Field| format!("message.{} = {};", field.json_name, value(field));

    let fields: Vec<_> = message.fields.iter().filter(|field| field.shape != Shape::Member).collect();
    let certain = fields.iter().take_while(|field| field.shape != Shape::Optional).count();
    // V8 gives an empty literal room for four properties, and any other only for its own.
    let (leading, later) = fields.split_at(if certain < fields.len() && certain < 4 { 0 } else { certain });
    let literal = join(leading, |field| format!("{}: {}", field.json_name, value(field)));
    let later = later.iter().map(|field| match field.shape {
        Shape::Optional => format!("  if (buffer.bool()) {}\n", assign(field)),
        _ => format!("  {}\n", assign(field)),
    });
    let oneofs = message.enum_oneofs().into_iter().map(|(_, members)| {
        let case = |member: &&Field| format!("    case {}: {} break;\n", member.number, assign(member));
        format!("  switch (buffer.int32()) {{\n{}  }}\n", members.iter().map(case).collect::<String>())
    });
    let (short, statements) = (message.name.short(), later.chain(oneofs).collect::<String>());
    format!(
        "
export function {short}(): types.{short} {{
  const message = {{ {literal} }} as types.{short};
{statements}  return buffer.withUnknown(message);
}}
"
    )
}
