//! Writes the text format as Google's printers do, with a line for each value and with maps in key order.
//! prost-reflect's own printer puts messages in `[…]` lists, and map entries in no fixed order.

use std::io::{Result, Write};

use prost_reflect::{DynamicMessage, Kind, Value};

use crate::limits::Output;

pub fn print(message: &DynamicMessage, output: &mut Output) -> Result<()> {
    Printer { output, indent: String::new() }.fields(message)
}

struct Printer<'a> {
    output: &'a mut Output,
    indent: String,
}

impl Printer<'_> {
    fn fields(&mut self, message: &DynamicMessage) -> Result<()> {
        let mut fields = Vec::new();
        for (field, value) in message.fields() {
            let kind = field.kind();
            // A group is written with the name of its type, which has capitals.
            let name = kind.as_message().filter(|_| field.is_group()).map_or(field.name(), |group| group.name());
            fields.push((field.number(), name.to_owned(), value, kind));
        }
        for (extension, value) in message.extensions() {
            fields.push((extension.number(), format!("[{}]", extension.full_name()), value, extension.kind()));
        }
        fields.sort_unstable_by_key(|(number, ..)| *number);
        fields.iter().try_for_each(|(_, name, value, kind)| self.field(name, value, kind))
    }

    fn field(&mut self, name: &str, value: &Value, kind: &Kind) -> Result<()> {
        match (value, kind) {
            (Value::List(items), _) => items.iter().try_for_each(|item| self.field(name, item, kind)),
            (Value::Map(entries), Kind::Message(entry)) => {
                let mut entries: Vec<_> = entries.iter().collect();
                entries.sort_unstable_by_key(|(key, _)| *key);
                entries.into_iter().try_for_each(|(key, item)| {
                    self.block(name, |printer| {
                        printer.field("key", &key.clone().into(), &entry.map_entry_key_field().kind())?;
                        printer.field("value", item, &entry.map_entry_value_field().kind())
                    })
                })
            }
            (Value::Message(message), _) => self.block(name, |printer| printer.fields(message)),
            _ => {
                write!(self.output, "{}{name}: ", self.indent)?;
                write_scalar(self.output, value, kind)?;
                writeln!(self.output)
            }
        }
    }

    fn block(&mut self, name: &str, content: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        writeln!(self.output, "{}{name} {{", self.indent)?;
        self.indent.push_str("  ");
        content(self)?;
        self.indent.truncate(self.indent.len() - 2);
        writeln!(self.output, "{}}}", self.indent)
    }
}

fn write_scalar(output: &mut Output, value: &Value, kind: &Kind) -> Result<()> {
    match (value, kind) {
        (Value::String(text), _) => write_quoted(output, text.as_bytes(), true),
        (Value::Bytes(bytes), _) => write_quoted(output, bytes, false),
        (Value::EnumNumber(number), Kind::Enum(names)) => match names.get_value(*number) {
            Some(named) => write!(output, "{}", named.name()),
            None => write!(output, "{number}"),
        },
        (Value::F32(float), _) => {
            // Parsers read a float as a double first, which can round its shortest digits to an adjacent float.
            let shortest: f64 = format!("{float:e}").parse().unwrap_or_default();
            write_double(output, if shortest as f32 == *float { shortest } else { f64::from(*float) })
        }
        (Value::F64(double), _) => write_double(output, *double),
        _ => write!(output, "{value}"),
    }
}

/// Writes a number as Python does, with a sign and at least two digits in an exponent.
fn write_double(output: &mut Output, number: f64) -> Result<()> {
    let text = format!("{number:?}").to_ascii_lowercase();
    match text.split_once('e').map(|(digits, exponent)| (digits, exponent.parse::<i32>())) {
        Some((digits, Ok(exponent))) => write!(output, "{digits}e{exponent:+03}"),
        _ => write!(output, "{text}"),
    }
}

/// A string keeps all its printable characters. Bytes keep only those that are printable ASCII.
fn write_quoted(output: &mut Output, bytes: &[u8], is_string: bool) -> Result<()> {
    output.write_all(b"\"")?;
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            let mut buffer = [0; 4];
            let encoded = character.encode_utf8(&mut buffer).as_bytes();
            match character {
                '"' | '\'' | '\\' | '\n' | '\r' | '\t' => write!(output, "{}", character.escape_default()),
                _ if !character.is_control() && (is_string || character.is_ascii()) => output.write_all(encoded),
                _ => write_octal(output, encoded),
            }?;
        }
        write_octal(output, chunk.invalid())?;
    }
    output.write_all(b"\"")
}

fn write_octal(output: &mut Output, bytes: &[u8]) -> Result<()> {
    let digit = |bits: u8| b'0' + (bits & 7);
    bytes.iter().try_for_each(|byte| output.write_all(&[b'\\', digit(byte >> 6), digit(byte >> 3), digit(*byte)]))
}
