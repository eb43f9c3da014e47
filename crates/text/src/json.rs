//! Reads ProtoJSON.

use prost_reflect::{DeserializeOptions, DynamicMessage, Kind, MessageDescriptor};
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::limits::{MAX_DEPTH, too_deep};
use crate::negative_zero::restore_negative_zeros;
use crate::source::{Punctuation, check_limits, without_bom};
use crate::{Error, Result};

// Each level of messages, including the root, can also open an array.
const PUNCTUATION: Punctuation =
    Punctuation { opening: b"{[", closing: b"}]", max_open_brackets: 2 * (MAX_DEPTH + 1), value_marks: b",[" };

const MAX_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;

pub fn parse(descriptor: MessageDescriptor, source: &str, ignore_unknown: bool) -> Result<DynamicMessage> {
    let source = without_bom(source);
    check_limits(source, &PUNCTUATION)?;
    let mut parser = serde_json::Deserializer::from_str(source);
    parser.disable_recursion_limit();
    let mut json =
        Value::deserialize(&mut parser).and_then(|json| parser.end().map(|()| json)).map_err(syntax_error)?;

    let mut path = Vec::new();
    prepare(&mut json, &Kind::Message(descriptor.clone()), 0, ignore_unknown, &mut path)
        .map_err(|error| error.in_field(path.concat().trim_start_matches('.').to_owned()))?;

    let mut track = serde_path_to_error::Track::new();
    let options = DeserializeOptions::new().deny_unknown_fields(!ignore_unknown);
    let mut message = DynamicMessage::deserialize_with_options(
        descriptor,
        serde_path_to_error::Deserializer::new(&json, &mut track),
        &options,
    )
    .map_err(|cause| Error::malformed(cause).in_field(track.path().to_string().trim_start_matches('.').to_owned()))?;
    if source.contains("-0") {
        restore_negative_zeros(&mut message, &json);
    }
    Ok(message)
}

fn syntax_error(error: serde_json::Error) -> Error {
    let text = error.to_string();
    let cause = text.rsplit_once(" at line ").map_or(text.as_str(), |(cause, _)| cause);
    Error::malformed(cause).at(&format!("line {}, column {}", error.line(), error.column().max(1)))
}

/// Rejects the values that prost-reflect would silently round or drop, and rewrites the valid ones that it would
/// reject. After an error, `path` holds the steps to the value.
fn prepare(json: &mut Value, kind: &Kind, depth: usize, ignore_unknown: bool, path: &mut Vec<String>) -> Result<()> {
    match (json, kind) {
        // The well-known types have forms of their own, and a wrapper is written as the value that it holds.
        (json, Kind::Message(message)) if message.package_name() == "google.protobuf" => {
            if let Some(field) =
                message.get_field(1).filter(|_| message.parent_file().name().ends_with("/wrappers.proto"))
            {
                prepare(json, &field.kind(), depth, ignore_unknown, path)?;
            }
        }
        (Value::Array(items), _) => {
            for (index, item) in items.iter_mut().enumerate() {
                with_step(path, format!("[{index}]"), |path| prepare(item, kind, depth, ignore_unknown, path))?;
            }
        }
        (Value::Object(members), Kind::Message(message)) => {
            prepare_members(members, message, depth, ignore_unknown, path)?
        }
        (json, Kind::Float | Kind::Double) => prepare_float(json, *kind == Kind::Float)?,
        (_, Kind::Message(_) | Kind::Enum(_) | Kind::String | Kind::Bytes | Kind::Bool) => {}
        // The remaining kinds are integers.
        (Value::String(text), _) if text.contains(['.', 'e', 'E']) || text.starts_with("-0") => {
            *text = exact_integer(text)
                .ok_or_else(|| Error::malformed("the string is not an integer in range"))?
                .to_string();
        }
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
    ignore_unknown: bool,
    path: &mut Vec<String>,
) -> Result<()> {
    if depth > MAX_DEPTH && !(message.is_map_entry() && members.is_empty()) {
        return Err(too_deep());
    }
    let mut seen = Vec::new();
    for (key, member) in members {
        with_step(path, format!(".{key}"), |path| {
            if message.is_map_entry() {
                return prepare(member, &message.map_entry_value_field().kind(), depth + 1, ignore_unknown, path);
            }
            if let Some(extension) = message.get_extension_by_json_name(key) {
                return prepare(member, &extension.kind(), depth + 1, ignore_unknown, path);
            }
            let field = message.get_field_by_json_name(key).or_else(|| message.get_field_by_name(key));
            let Some(field) = field else {
                let error = Error::malformed(format!("{} has no such field", message.name()));
                return if ignore_unknown { Ok(()) } else { Err(error) };
            };
            if seen.contains(&field.number()) {
                return Err(Error::malformed(format!("the field is given twice, also as {}", field.json_name())));
            }
            seen.push(field.number());
            prepare(member, &field.kind(), depth + 1, ignore_unknown, path)
        })?;
    }
    Ok(())
}

/// Evaluates a number such as `1.5e3`, if it is an integer. It works on the digits, since a double would round them.
fn exact_integer(text: &str) -> Option<i128> {
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (sign, mantissa) = mantissa.strip_prefix('-').map_or((1, mantissa), |unsigned| (-1, unsigned));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, "0"));
    if [whole, fraction].iter().any(|part| part.is_empty() || !part.bytes().all(|byte| byte.is_ascii_digit())) {
        return None;
    }
    let exponent = i64::from(exponent.parse::<i32>().ok()?);
    let digits = [whole, fraction].concat();
    let significant = digits.trim_end_matches('0');
    if significant.is_empty() {
        return Some(0);
    }
    let zeros = u32::try_from(exponent + whole.len() as i64 - significant.len() as i64).ok()?;
    significant.parse::<i128>().ok()?.checked_mul(sign * 10_i128.checked_pow(zeros)?)
}

/// prost-reflect would reject the shortest digits of the largest float, which are slightly above it, and would read
/// a quoted number that is too large as infinity.
fn prepare_float(json: &mut Value, is_float: bool) -> Result<()> {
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

fn with_step(path: &mut Vec<String>, step: String, visit: impl FnOnce(&mut Vec<String>) -> Result<()>) -> Result<()> {
    path.push(step);
    visit(path)?;
    path.pop();
    Ok(())
}
