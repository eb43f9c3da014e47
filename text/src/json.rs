//! Reads ProtoJSON.

use prost_reflect::{DynamicMessage, Kind, MessageDescriptor};
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::source::{check_depth, without_bom};
use crate::{Error, MAX_DEPTH, Result};

const MAX_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;

pub fn parse(descriptor: MessageDescriptor, source: &str) -> Result<DynamicMessage> {
    let source = without_bom(source);
    // Each level of messages, the root's too, may bring an array with it.
    check_depth(source, b"{[", b"}]", 2 * (MAX_DEPTH + 1))?;
    let mut parser = serde_json::Deserializer::from_str(source);
    parser.disable_recursion_limit();
    let mut json =
        Value::deserialize(&mut parser).and_then(|json| parser.end().map(|()| json)).map_err(syntax_error)?;

    let mut path = Vec::new();
    prepare(&mut json, &Kind::Message(descriptor.clone()), 0, &mut path)
        .map_err(|error| error.in_field(path.concat().trim_start_matches('.').to_owned()))?;

    let mut track = serde_path_to_error::Track::new();
    DynamicMessage::deserialize(descriptor, serde_path_to_error::Deserializer::new(&json, &mut track))
        .map_err(|cause| Error::malformed(cause).in_field(track.path().to_string().trim_start_matches('.').to_owned()))
}

fn syntax_error(error: serde_json::Error) -> Error {
    let text = error.to_string();
    let cause = text.rsplit_once(" at line ").map_or(text.as_str(), |(cause, _)| cause);
    Error::malformed(cause).at(&format!("line {}, column {}", error.line(), error.column().max(1)))
}

/// Refuses what prost-reflect would round or drop in silence, and mends what it would wrongly refuse.
/// After an error, `path` leads to it.
fn prepare(json: &mut Value, kind: &Kind, depth: usize, path: &mut Vec<String>) -> Result<()> {
    match (json, kind) {
        (Value::Array(items), _) => {
            for (index, item) in items.iter_mut().enumerate() {
                within(path, format!("[{index}]"), |path| prepare(item, kind, depth, path))?;
            }
        }
        (Value::Object(members), Kind::Message(message)) => prepare_members(members, message, depth, path)?,
        (json, Kind::Float | Kind::Double) => prepare_real(json, *kind == Kind::Float)?,
        (Value::Number(number), Kind::Int64 | Kind::Sint64 | Kind::Sfixed64 | Kind::Uint64 | Kind::Fixed64)
            if number.is_f64() && number.as_f64().is_some_and(|real| real.abs() > MAX_SAFE_INTEGER) =>
        {
            return Err(Error::malformed(format!("{number} may have been rounded. Write the integer in quotes")));
        }
        _ => {}
    }
    Ok(())
}

fn prepare_members(
    members: &mut Map<String, Value>,
    message: &MessageDescriptor,
    depth: usize,
    path: &mut Vec<String>,
) -> Result<()> {
    if depth > MAX_DEPTH && !(message.is_map_entry() && members.is_empty()) {
        return Err(Error::too_deep());
    }
    let mut seen = Vec::new();
    for (key, member) in members {
        within(path, format!(".{key}"), |path| {
            if message.is_map_entry() {
                return prepare(member, &message.map_entry_value_field().kind(), depth + 1, path);
            }
            let field = message.get_field_by_json_name(key).or_else(|| message.get_field_by_name(key));
            let field = field.ok_or_else(|| Error::malformed(format!("{} has no such field", message.name())))?;
            if seen.contains(&field.number()) {
                return Err(Error::malformed(format!("{} is the same field, and is given too", field.json_name())));
            }
            seen.push(field.number());
            prepare(member, &field.kind(), depth + 1, path)
        })?;
    }
    Ok(())
}

/// The greatest float's shortest digits lie above it, and digits in quotes would overflow to infinity.
fn prepare_real(json: &mut Value, is_float: bool) -> Result<()> {
    let digits = json.as_str().filter(|text| text.contains(|character: char| character.is_ascii_digit()));
    if let Some(real) = json.as_f64().or_else(|| digits?.parse().ok()) {
        let nearest = if is_float { f64::from(real as f32) } else { real };
        if nearest.is_infinite() {
            return Err(Error::malformed(format!("{json} is out of range")));
        }
        *json = nearest.into();
    }
    Ok(())
}

fn within(path: &mut Vec<String>, step: String, visit: impl FnOnce(&mut Vec<String>) -> Result<()>) -> Result<()> {
    path.push(step);
    visit(path)?;
    path.pop();
    Ok(())
}
