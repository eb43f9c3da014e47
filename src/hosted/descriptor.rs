//! The type of the elements that a message type gives.

use arrow_schema::{DataType, Field, FieldRef};
use serde::Deserialize;

use crate::batch::field::{self, list_of, struct_of};
use crate::batch::{FieldExt, Leaf, Role};
use crate::dataset::{DefaultValue, MessagePath};
use crate::layout::text_metadata::unescape;
use crate::tensor::DType;

/// The dtype of a map's keys, which are the names of its fields.
pub const KEY_DTYPE: &str = "tfdata:key";
/// Marks a field that was left null. It holds the positions of its message's type and of the field in that.
const UNEXPANDED: &str = "tfdata:unexpanded";

/// Types that contain each other expand to a number of fields that grows exponentially.
const MAX_FIELDS: usize = 100_000;
const FIELDS_PER_EXPANSION: usize = 1000;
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
    let own = ancestors[ancestors.len() - 1];
    let fields = types[own].iter().enumerate().map(|(position, declared)| {
        *count += 1;
        let value = match declared.message {
            Some(inner) if ancestors.contains(&inner) || *count > MAX_FIELDS || ancestors.len() > MAX_DEPTH => {
                let unexpanded = field::item(DataType::Null).with_entry(UNEXPANDED, format!("{own}.{position}"));
                return unexpanded.with_name(&declared.name);
            }
            Some(inner) => {
                ancestors.push(inner);
                let nested = message(types, ancestors, count);
                ancestors.pop();
                nested
            }
            None => Leaf { dtype: declared.dtype, is_text: declared.is_text, is_plain: !declared.is_text }.field(),
        };
        declared.holding(value)
    });
    struct_of(Some(Role::Object), fields)
}

/// See [`Source::expand`](crate::dataset::Source::expand).
pub fn expand(types: &[Vec<MessageField>], declared: &Field, found: &Field) -> Field {
    let one_level = |marker: &str| {
        let (own, position) = marker.split_once('.')?;
        let field = types.get(own.parse::<usize>().ok()?)?.get(position.parse::<usize>().ok()?)?;
        Some(field.holding(message(types, &mut vec![field.message?], &mut (MAX_FIELDS - FIELDS_PER_EXPANSION))))
    };
    let expanded = declared.entry(UNEXPANDED).filter(|_| holds_message(found)).and_then(one_level);
    let declared = expanded.map_or_else(|| declared.clone(), |field| field.with_name(declared.name()));
    let inner = |declared: &FieldRef, found: Option<&FieldRef>| {
        found.map_or_else(|| declared.clone(), |found| expand(types, declared, found).into())
    };
    let data_type = match declared.data_type() {
        DataType::List(items) => DataType::List(inner(items, found.items())),
        DataType::Struct(children) => {
            DataType::Struct(children.iter().map(|child| inner(child, found.child(child.name()))).collect())
        }
        other => other.clone(),
    };
    declared.with_data_type(data_type)
}

/// Whether an inferred field is one whose type contains itself, and that no message has set.
pub fn is_unused_recursion(field: &Field) -> bool {
    field.entry(UNEXPANDED).is_some() && !holds_message(field)
}

fn holds_message(field: &Field) -> bool {
    field.role() == Some(Role::Object) || field.children().iter().chain(field.items()).any(|inner| holds_message(inner))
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
    /// The type of this field, given that of one of its values.
    fn holding(&self, value: Field) -> Field {
        let field = match self.key_dtype {
            Some(key) => struct_of(Some(Role::Map), [value.with_name("value")]).with_entry(KEY_DTYPE, key.name()),
            None if self.repeated => list_of(value),
            None => value,
        };
        field.with_name(&self.name)
    }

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
