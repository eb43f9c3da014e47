//! Writes the text format as Google's printers lay it out: a line for each value, and maps in key order.
//! prost-reflect's own printer puts messages in `[…]` lists, and map entries in no fixed order.

use std::fmt::Write;

use prost_reflect::{DynamicMessage, Kind, ReflectMessage, Value};

pub fn print(message: &DynamicMessage) -> String {
    let mut printer = Printer { text: String::new(), depth: 0 };
    printer.fields(message);
    printer.text
}

struct Printer {
    text: String,
    depth: usize,
}

impl Printer {
    fn fields(&mut self, message: &DynamicMessage) {
        for field in message.descriptor().fields().filter(|field| message.has_field(field)) {
            self.field(field.name(), &message.get_field(&field), &field.kind());
        }
    }

    fn field(&mut self, name: &str, value: &Value, kind: &Kind) {
        match (value, kind) {
            (Value::List(items), _) => items.iter().for_each(|item| self.field(name, item, kind)),
            (Value::Map(entries), Kind::Message(entry)) => {
                let mut entries: Vec<_> = entries.iter().collect();
                entries.sort_unstable_by_key(|(key, _)| *key);
                for (key, item) in entries {
                    self.block(name, |printer| {
                        printer.field("key", &key.clone().into(), &entry.map_entry_key_field().kind());
                        printer.field("value", item, &entry.map_entry_value_field().kind());
                    });
                }
            }
            (Value::Message(message), _) => self.block(name, |printer| printer.fields(message)),
            _ => self.line(format_args!("{name}: {}", scalar(value, kind))),
        }
    }

    fn block(&mut self, name: &str, content: impl FnOnce(&mut Self)) {
        self.line(format_args!("{name} {{"));
        self.depth += 1;
        content(self);
        self.depth -= 1;
        self.line(format_args!("}}"));
    }

    fn line(&mut self, content: std::fmt::Arguments) {
        _ = writeln!(self.text, "{:1$}{content}", "", self.depth * 2);
    }
}

fn scalar(value: &Value, kind: &Kind) -> String {
    match (value, kind) {
        (Value::String(text), _) => quoted(text.as_bytes(), true),
        (Value::Bytes(bytes), _) => quoted(bytes, false),
        (Value::EnumNumber(number), Kind::Enum(names)) => {
            names.get_value(*number).map_or_else(|| number.to_string(), |named| named.name().to_owned())
        }
        (Value::F32(float), _) => {
            // Parsers read a float by way of a double, which can round the shortest digits to a neighbour.
            let shortest: f64 = format!("{float:e}").parse().unwrap_or_default();
            real(if shortest as f32 == *float { shortest } else { f64::from(*float) })
        }
        (Value::F64(double), _) => real(*double),
        _ => value.to_string(),
    }
}

/// In Python's spelling, with a sign and two digits in an exponent.
fn real(number: f64) -> String {
    let text = format!("{number:?}").to_lowercase();
    match text.split_once('e').map(|(digits, exponent)| (digits, exponent.parse::<i32>())) {
        Some((digits, Ok(exponent))) => format!("{digits}e{exponent:+03}"),
        _ => text,
    }
}

/// A string keeps its printable characters. In anything else, only ASCII is printable.
fn quoted(bytes: &[u8], is_string: bool) -> String {
    let mut text = String::from('"');
    let escape = |text: &mut String, bytes: &[u8]| bytes.iter().for_each(|byte| _ = write!(text, "\\{byte:03o}"));
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            match character {
                '"' | '\'' | '\\' | '\n' | '\r' | '\t' => text.extend(character.escape_default()),
                _ if !character.is_control() && (is_string || character.is_ascii()) => text.push(character),
                _ => escape(&mut text, character.encode_utf8(&mut [0; 4]).as_bytes()),
            }
        }
        escape(&mut text, chunk.invalid());
    }
    text + "\""
}
