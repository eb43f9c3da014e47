//! Registers the types of a descriptor set, and describes them to `js/schema`.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap, HashSet};

use prost::Message;
use prost_reflect::prost_types::field_descriptor_proto::{Label, Type};
use prost_reflect::prost_types::{FieldDescriptorProto, FileDescriptorSet};
use prost_reflect::{DescriptorPool, Kind as Reflected, MessageDescriptor};
use serde::Serialize;
use tfdata_reflect::allow_similar_names;
use tfdata_wasm::error;
use tfdata_wasm::error::Result;
use tfdata_wasm::message::descriptor::{self, Field, Kind, MessageType, Number};

use crate::check::check_uses_of_map_entries;
use crate::{decode::decode, encode::encode, storage::Storage};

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
    allows_invalid_utf8: bool,
    #[serde(skip)]
    kind: Reflected,
}

thread_local! {
    /// The number of types and the memory of each registered schema, by the index of its first type.
    static SCHEMAS: RefCell<BTreeMap<usize, (usize, Storage)>> = const { RefCell::new(BTreeMap::new()) };
}

/// The types stay in memory until [`unregister`]. They take the first free indexes, unless `first_index` is given.
pub fn register(descriptor_set: &[u8], first_index: Option<usize>) -> Result<Description> {
    let mut set = FileDescriptorSet::decode(descriptor_set).map_err(|cause| error!(Malformed, "{cause}"))?;
    let proto3_files: HashSet<_> =
        set.file.iter().filter(|file| file.syntax() == "proto3").map(|file| file.name().to_owned()).collect();
    set.file.iter_mut().for_each(|file| _ = allow_similar_names(file));
    let pool = DescriptorPool::from_file_descriptor_set(set).map_err(|cause| error!(Malformed, "{cause}"))?;
    check_uses_of_map_entries(&pool)?;
    // A file comes after its imports, and the user's own types should be listed before those.
    let file_order: HashMap<_, _> = pool.files().zip(0..).map(|(file, at)| (file.name().to_owned(), -at)).collect();
    let mut messages: Vec<_> = pool.all_messages().filter(|message| !message.is_map_entry()).collect();
    messages.sort_by_key(|message| file_order[message.parent_file().name()]);
    let first_index = first_index.unwrap_or_else(|| descriptor::free_indexes(messages.len()));
    let indexes = messages.iter().map(MessageDescriptor::full_name).zip(first_index..).collect();

    let described: Vec<_> =
        messages.iter().map(|message| (message.full_name().to_owned(), fields_of(message, &proto3_files))).collect();
    let mut builder = TypeBuilder { indexes, storage: Storage::default() };
    let types: Vec<_> = described.iter().map(|(name, fields)| builder.message_type(name, fields)).collect();
    // A schema with no types takes no index, so another schema may have the same first one.
    if !types.is_empty() {
        descriptor::register(first_index, builder.keep(types).as_slice());
        SCHEMAS.with_borrow_mut(|schemas| schemas.insert(first_index, (messages.len(), builder.storage)));
    }
    let enums = pool.all_enums().map(|declared| {
        let values = declared.enum_descriptor_proto().value.iter();
        (declared.full_name().to_owned(), values.map(|value| (value.name().to_owned(), value.number())).collect())
    });
    Ok(Description { first_index, messages: described, enums: enums.collect() })
}

/// Frees the types of the schema whose first type has this index.
///
/// # Safety
/// No reference to one of those types, from `type_at`, may be in use.
pub unsafe fn unregister(first_index: usize) {
    if let Some((count, _storage)) = SCHEMAS.with_borrow_mut(|schemas| schemas.remove(&first_index)) {
        descriptor::unregister(first_index..first_index + count);
    }
}

fn fields_of(message: &MessageDescriptor, proto3_files: &HashSet<String>) -> Vec<FieldDescription> {
    let declared = message.fields().map(|field| FieldDescription {
        oneof: field.containing_oneof().filter(|oneof| !oneof.is_synthetic()).map(|oneof| oneof.name().to_owned()),
        ..describe(field.field_descriptor_proto(), field.kind(), proto3_files.contains(field.parent_file().name()))
    });
    let extensions = message.extensions().map(|extension| FieldDescription {
        name: format!("[{}]", extension.full_name()),
        json_name: format!("[{}]", extension.full_name()),
        has_presence: !extension.is_list(),
        ..describe(
            extension.field_descriptor_proto(),
            extension.kind(),
            proto3_files.contains(extension.parent_file().name()),
        )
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

/// Presence and packing are not taken from prost-reflect, which `allow_similar_names` may have told another syntax.
fn describe(field: &FieldDescriptorProto, kind: Reflected, is_proto3: bool) -> FieldDescription {
    let entry = kind.as_message().filter(|message| message.is_map_entry());
    let item = entry.map_or(kind.clone(), |entry| entry.map_entry_value_field().kind());
    let is_single = field.label() != Label::Repeated;
    let can_be_packed = !is_single && !matches!(kind, Reflected::String | Reflected::Bytes | Reflected::Message(_));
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
        repeated: !is_single && entry.is_none(),
        key_type: entry.map(|entry| keyword(&entry.map_entry_key_field().kind())),
        oneof: None,
        group: field.r#type() == Type::Group,
        default: field.default_value.clone(),
        has_presence: is_single
            && (!is_proto3 || field.proto3_optional() || field.oneof_index.is_some() || kind.as_message().is_some()),
        is_packed: can_be_packed && field.options.as_ref().and_then(|options| options.packed).unwrap_or(is_proto3),
        allows_invalid_utf8: !is_proto3 && item == Reflected::String,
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
pub(crate) fn lower_camel_case(name: &str) -> String {
    let capitalized = |(position, word): (usize, &str)| match word.split_at_checked(1) {
        Some((first, rest)) if position > 0 => first.to_ascii_uppercase() + rest,
        _ => word.to_owned(),
    };
    name.split('_').enumerate().map(capitalized).collect()
}

/// Makes the types of one schema.
struct TypeBuilder<'a> {
    /// The index of each message type, by its full name.
    indexes: HashMap<&'a str, usize>,
    storage: Storage,
}

impl TypeBuilder<'_> {
    fn keep<T: 'static>(&mut self, value: T) -> &'static T {
        // SAFETY: the references go only into the registered types, which `unregister` removes before the storage.
        unsafe { self.storage.keep(value) }
    }

    fn message_type(&mut self, name: &str, fields: &[FieldDescription]) -> MessageType {
        let fields: Vec<_> = fields.iter().map(|field| self.field(field)).collect();
        MessageType { name: self.keep(name.to_owned()).as_str(), fields: self.keep(fields).as_slice(), decode, encode }
    }

    fn field(&mut self, field: &FieldDescription) -> Field {
        let kind = match self.kind(&field.kind, field.allows_invalid_utf8) {
            Kind::Message(index) if field.group => Kind::Group(index),
            kind => kind,
        };
        let is_repeated = field.repeated || field.key_type.is_some();
        Field { number: field.number, name: self.keep(field.json_name.clone()).as_str(), is_repeated, kind }
    }

    fn kind(&mut self, kind: &Reflected, allows_invalid_utf8: bool) -> Kind {
        match kind {
            Reflected::Message(entry) if entry.is_map_entry() => {
                // A key becomes the name of a property, which cannot be bytes.
                let parts =
                    [(entry.map_entry_key_field(), false), (entry.map_entry_value_field(), allows_invalid_utf8)];
                let fields = parts.map(|(part, allows_invalid_utf8)| Field {
                    number: part.number(),
                    name: "",
                    is_repeated: false,
                    kind: self.kind(&part.kind(), allows_invalid_utf8),
                });
                Kind::Map(self.keep(fields))
            }
            Reflected::Message(message) => Kind::Message(self.indexes[message.full_name()]),
            Reflected::Enum(declared) => {
                let numbers: Vec<_> = declared.values().map(|value| value.number()).collect();
                Kind::Enum(self.keep(numbers).as_slice())
            }
            Reflected::String if allows_invalid_utf8 => Kind::StringOrBytes,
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
