//! prost-reflect reads the JSON of a `FloatValue` or a `DoubleValue` through prost, which leaves -0 out.

use prost::Message;
use prost_reflect::{DynamicMessage, MapKey, ReflectMessage, Value};
use serde_json::Value as Json;

/// Puts -0 back wherever the JSON from which a message was read has it for such a wrapper.
pub fn restore_negative_zeros(message: &mut DynamicMessage, json: &Json) {
    let descriptor = message.descriptor();
    let is_negative_zero = json.as_f64().is_some_and(|real| real == 0.0 && real.is_sign_negative());
    match descriptor.full_name() {
        "google.protobuf.FloatValue" if is_negative_zero => message.set_field_by_number(1, Value::F32(-0.0)),
        "google.protobuf.DoubleValue" if is_negative_zero => message.set_field_by_number(1, Value::F64(-0.0)),
        "google.protobuf.Any" => restore_in_any(message, json).unwrap_or_default(),
        _ => {
            for (field, value) in message.fields_mut() {
                restore_in_value(value, json.get(field.json_name()).or_else(|| json.get(field.name())));
            }
            for (extension, value) in message.extensions_mut() {
                restore_in_value(value, json.get(extension.json_name()));
            }
        }
    }
}

fn restore_in_value(value: &mut Value, json: Option<&Json>) {
    let Some(json) = json else { return };
    match value {
        Value::Message(message) => restore_negative_zeros(message, json),
        Value::List(items) => {
            items.iter_mut().enumerate().for_each(|(index, item)| restore_in_value(item, json.get(index)));
        }
        Value::Map(entries) => {
            for (key, item) in entries {
                let name = match key {
                    MapKey::String(name) => name.clone(),
                    other => Value::from(other.clone()).to_string(),
                };
                restore_in_value(item, json.get(name));
            }
        }
        _ => {}
    }
}

/// An `Any` holds its message encoded.
fn restore_in_any(any: &mut DynamicMessage, json: &Json) -> Option<()> {
    let type_name = json.get("@type")?.as_str()?.rsplit('/').next()?;
    let descriptor = any.descriptor().parent_pool().get_message_by_name(type_name)?;
    let is_well_known = descriptor.package_name() == "google.protobuf";
    let mut restored = DynamicMessage::decode(descriptor, any.get_field_by_number(2)?.as_bytes()?.clone()).ok()?;
    restore_negative_zeros(&mut restored, json.get("value").filter(|_| is_well_known).unwrap_or(json));
    any.set_field_by_number(2, Value::Bytes(restored.encode_to_vec().into()));
    Some(())
}
