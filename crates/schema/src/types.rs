//! Registers the types of a descriptor set, and describes them to `js/schema`.

use std::collections::{HashMap, HashSet};

use prost_reflect::prost_types::FieldDescriptorProto;
use prost_reflect::{DescriptorPool, Kind as Reflected, MessageDescriptor};
use serde::Serialize;
use tfdata_wasm::error;
use tfdata_wasm::error::Result;
use tfdata_wasm::message::descriptor::{self, Field, Kind, MessageType, Number};

use crate::{decode::decode, encode::encode};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Description {
    /// The index of the first message type. The others follow it.
    first_index: usize,
    /// Each type's full name and its fields, in number order.
    messages: Vec<(String, Vec<FieldDescription>)>,
    enums: Vec<(String, Vec<(String, i32)>)>,
}

/// `LoadedField` in `js/schema/fields.ts` describes these members.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct FieldDescription {
    name: String,
    json_name: String,
    number: u32,
    r#type: String,
    type_name: Option<String>,
    repeated: bool,
    key_type: Option<String>,
    oneof: Option<String>,
    group: bool,
    default: Option<String>,
    has_presence: bool,
    is_packed: bool,
    #[serde(skip)]
    kind: Reflected,
}

/// The types stay in memory for as long as the module does.
pub fn register(descriptor_set: &[u8]) -> Result<Description> {
    let pool = DescriptorPool::decode(descriptor_set).map_err(|cause| error!(Malformed, "{cause}"))?;
    // A file comes after its imports, and the user's own types should be listed before those.
    let file_order: HashMap<_, _> = pool.files().zip(0..).map(|(file, at)| (file.name().to_owned(), -at)).collect();
    let mut messages: Vec<_> = pool.all_messages().filter(|message| !message.is_map_entry()).collect();
    messages.sort_by_key(|message| file_order[message.parent_file().name()]);
    let first_index = descriptor::type_count();
    let indexes = Indexes(messages.iter().map(MessageDescriptor::full_name).zip(first_index..).collect());

    let described: Vec<_> =
        messages.iter().map(|message| (message.full_name().to_owned(), fields_of(message))).collect();
    let types = described.iter().map(|(name, fields)| MessageType {
        name: name.clone().leak(),
        fields: Vec::leak(fields.iter().map(|field| indexes.field(field)).collect()),
        decode,
        encode,
    });
    descriptor::register(Vec::leak(types.collect()));
    let enums = pool.all_enums().map(|declared| {
        let values = declared.enum_descriptor_proto().value.iter();
        (declared.full_name().to_owned(), values.map(|value| (value.name().to_owned(), value.number())).collect())
    });
    Ok(Description { first_index, messages: described, enums: enums.collect() })
}

fn fields_of(message: &MessageDescriptor) -> Vec<FieldDescription> {
    let declared = message.fields().map(|field| FieldDescription {
        oneof: field.containing_oneof().filter(|oneof| !oneof.is_synthetic()).map(|oneof| oneof.name().to_owned()),
        repeated: field.is_list(),
        has_presence: field.supports_presence(),
        is_packed: field.is_packed(),
        ..describe(field.field_descriptor_proto(), field.kind())
    });
    let extensions = message.extensions().map(|extension| FieldDescription {
        name: format!("[{}]", extension.full_name()),
        json_name: format!("[{}]", extension.full_name()),
        repeated: extension.is_list(),
        has_presence: !extension.is_list(),
        is_packed: extension.is_packed(),
        ..describe(extension.field_descriptor_proto(), extension.kind())
    });
    let mut fields: Vec<_> = declared.chain(extensions).collect();
    fields.sort_by_key(|field| field.number);
    // Two names, such as `a_b` and `aB`, can have the same lowerCamelCase form.
    let mut taken: HashSet<_> = fields.iter().map(|field| field.name.clone()).collect();
    for field in &mut fields {
        if !taken.insert(field.json_name.clone()) {
            field.json_name = field.name.clone();
        }
    }
    fields
}

fn describe(field: &FieldDescriptorProto, kind: Reflected) -> FieldDescription {
    let entry = kind.as_message().filter(|message| message.is_map_entry());
    let item = entry.map_or(kind.clone(), |entry| entry.map_entry_value_field().kind());
    FieldDescription {
        name: field.name().to_owned(),
        json_name: lower_camel_case(field.name()),
        number: field.number() as u32,
        r#type: keyword(&item),
        type_name: match &item {
            Reflected::Message(message) => Some(message.full_name().to_owned()),
            Reflected::Enum(declared) => Some(declared.full_name().to_owned()),
            _ => None,
        },
        repeated: false,
        key_type: entry.map(|entry| keyword(&entry.map_entry_key_field().kind())),
        oneof: None,
        group: field.r#type() == prost_reflect::prost_types::field_descriptor_proto::Type::Group,
        default: field.default_value.clone(),
        has_presence: false,
        is_packed: false,
        kind,
    }
}

fn keyword(kind: &Reflected) -> String {
    match kind {
        Reflected::Message(_) => "message".to_owned(),
        Reflected::Enum(_) => "enum".to_owned(),
        scalar => format!("{scalar:?}"),
    }
}

/// This is protobuf's rule for a JSON name. The option `json_name` is ignored, since it applies only to ProtoJSON.
fn lower_camel_case(name: &str) -> String {
    let capitalized = |(position, word): (usize, &str)| match word.split_at_checked(1) {
        Some((first, rest)) if position > 0 => first.to_ascii_uppercase() + rest,
        _ => word.to_owned(),
    };
    name.split('_').enumerate().map(capitalized).collect()
}

/// The index of each message type, by its full name.
struct Indexes<'a>(HashMap<&'a str, usize>);

impl Indexes<'_> {
    fn field(&self, field: &FieldDescription) -> Field {
        let kind = match self.kind(&field.kind) {
            Kind::Message(index) if field.group => Kind::Group(index),
            kind => kind,
        };
        let is_repeated = field.repeated || field.key_type.is_some();
        Field { number: field.number, name: field.json_name.clone().leak(), is_repeated, kind }
    }

    fn kind(&self, kind: &Reflected) -> Kind {
        match kind {
            Reflected::Message(entry) if entry.is_map_entry() => {
                let parts = [entry.map_entry_key_field(), entry.map_entry_value_field()];
                Kind::Map(Box::leak(Box::new(parts.map(|part| Field {
                    number: part.number(),
                    name: "",
                    is_repeated: false,
                    kind: self.kind(&part.kind()),
                }))))
            }
            Reflected::Message(message) => Kind::Message(self.0[message.full_name()]),
            Reflected::Enum(declared) => Kind::Enum(Vec::leak(declared.values().map(|value| value.number()).collect())),
            Reflected::String => Kind::String,
            Reflected::Bytes => Kind::Bytes,
            Reflected::Bool => Kind::Number(Number::Bool),
            Reflected::Int32 => Kind::Number(Number::Int32),
            Reflected::Uint32 => Kind::Number(Number::Uint32),
            Reflected::Sint32 => Kind::Number(Number::Sint32),
            Reflected::Int64 | Reflected::Uint64 => Kind::Number(Number::Int64),
            Reflected::Sint64 => Kind::Number(Number::Sint64),
            Reflected::Fixed32 | Reflected::Sfixed32 | Reflected::Float => Kind::Number(Number::Fixed32),
            Reflected::Fixed64 | Reflected::Sfixed64 => Kind::Number(Number::Fixed64),
            Reflected::Double => Kind::Number(Number::Double),
        }
    }
}
