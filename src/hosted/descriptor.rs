//! The type of the elements that a message type gives.

use arrow_schema::{DataType, Field};
use serde::Deserialize;

use crate::batch::field::{self, list_of, struct_of};
use crate::batch::{FieldExt, Leaf, Role};
use crate::tensor::DType;

/// The default that a proto2 field declares, as the `default_value` of a `FieldDescriptorProto`.
pub const DEFAULT: &str = "tfdata:default";
/// The dtype of a map's keys, which are the names of its fields.
pub const KEY_DTYPE: &str = "tfdata:key";

/// Types that contain each other expand to a number of fields that grows exponentially.
const MAX_FIELDS: usize = 100_000;
const MAX_DEPTH: usize = 100;

/// One field of a message type. `js/dataset/messages.ts` lists the types, with the records' own first.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct MessageField {
    name: String,
    dtype: DType,
    is_text: bool,
    /// The position of its message type in the list.
    message: Option<usize>,
    repeated: bool,
    key_dtype: Option<DType>,
    default: Option<String>,
}

/// A field whose type contains itself is left null, so that only the values decide how deep it goes.
pub fn element_type(types: &[Vec<MessageField>]) -> Field {
    if types.is_empty() {
        struct_of(Some(Role::Object), [] as [Field; 0])
    } else {
        message(types, &mut vec![0], &mut 0)
    }
}

fn message(types: &[Vec<MessageField>], ancestors: &mut Vec<usize>, count: &mut usize) -> Field {
    let fields = types[ancestors[ancestors.len() - 1]].iter().map(|declared| {
        *count += 1;
        let value = match declared.message {
            Some(inner) if ancestors.contains(&inner) || *count > MAX_FIELDS || ancestors.len() > MAX_DEPTH => {
                return field::item(DataType::Null).with_name(&declared.name);
            }
            Some(inner) => {
                ancestors.push(inner);
                let nested = message(types, ancestors, count);
                ancestors.pop();
                nested
            }
            None => Leaf { dtype: declared.dtype, is_text: declared.is_text, is_plain: !declared.is_text }.field(),
        };
        let field = match declared.key_dtype {
            Some(key) => struct_of(Some(Role::Map), [value.with_name("value")]).with_entry(KEY_DTYPE, key.name()),
            None if declared.repeated => list_of(value),
            None => declared.default.iter().fold(value, |field, default| field.with_entry(DEFAULT, default)),
        };
        field.with_name(&declared.name)
    });
    struct_of(Some(Role::Object), fields)
}
