//! The type of the elements that a message type gives.

use arrow_schema::{DataType, Field};
use serde::Deserialize;

use crate::batch::field::{self, list_of, struct_of};
use crate::batch::{FieldExt, Leaf, Role};
use crate::dataset::{DefaultValue, MessagePath};
use crate::layout::text_metadata::unescape;
use crate::tensor::DType;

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
    /// The `default_value` of its `FieldDescriptorProto`.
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
            None => value,
        };
        field.with_name(&declared.name)
    });
    struct_of(Some(Role::Object), fields)
}

pub fn look_up(types: &[Vec<MessageField>], path: &str) -> MessagePath {
    let field_named = |message: Option<usize>, name: &str| types.get(message?)?.iter().find(|field| field.name == name);
    let mut exists = (!types.is_empty()).then_some(true);
    let (mut steps, mut message) = (path.split('.').peekable(), Some(0));
    let (mut walked, mut holder) = (Vec::new(), 0);
    while let Some(step) = steps.next()
        && let Some(field) = field_named(message, step)
    {
        walked.push(step);
        message = field.message;
        if field.key_dtype.is_some() {
            let Some(key) = steps.next() else { return MessagePath { exists, ..MessagePath::default() } };
            // A key may have dots, so it lasts until a step names a field of the map's values.
            walked.push(key);
            walked.extend(std::iter::from_fn(|| steps.next_if(|step| field_named(message, step).is_none())));
            exists = None;
        }
        if steps.peek().is_none() {
            let default = field.default_bytes();
            let default =
                default.map(|bytes| DefaultValue { dtype: field.dtype, bytes, holder: walked[..holder].join(".") });
            return MessagePath { exists, dtype: message.is_none().then_some(field.dtype), default };
        }
        if field.repeated || field.key_dtype.is_some() {
            holder = walked.len();
        }
    }
    MessagePath { exists: exists.map(|_| false), ..MessagePath::default() }
}

impl MessageField {
    fn default_bytes(&self) -> Option<Vec<u8>> {
        let text = self.default.as_deref()?;
        Some(match self.dtype {
            DType::STRING if self.is_text => text.into(),
            DType::STRING => unescape(text.as_bytes()).ok()?,
            DType::BOOL => vec![u8::from(text == "true")],
            DType::FLOAT32 => (text.parse::<f64>().ok()? as f32).to_le_bytes().into(),
            DType::FLOAT64 => text.parse::<f64>().ok()?.to_le_bytes().into(),
            integer => text.parse::<i128>().ok()?.to_le_bytes().get(..integer.size())?.into(),
        })
    }
}
