//! The descriptors, flattened into what the two emitters need.

use prost_types::field_descriptor_proto::{Label, Type};
use prost_types::{DescriptorProto, EnumDescriptorProto, FieldDescriptorProto, FileDescriptorProto, FileDescriptorSet};

/// A message's place in `messages` is its number on both sides of the boundary.
#[derive(Default)]
pub struct Schema {
    pub messages: Vec<Message>,
    pub enums: Vec<Enum>,
}

#[derive(Clone)]
pub struct Name {
    pub package: String,
    /// The enclosing messages, then the type itself.
    pub path: Vec<String>,
}

pub struct Message {
    pub name: Name,
    pub comment: String,
    /// In number order.
    pub fields: Vec<Field>,
}

pub struct Enum {
    pub name: Name,
    pub comment: String,
    pub values: Vec<(String, i32)>,
}

pub struct Field {
    pub name: String,
    pub json_name: String,
    pub number: i32,
    pub comment: String,
    pub shape: Shape,
    pub oneof: Option<String>,
    /// Of one item, in a list or a map.
    pub kind: Type,
    /// The full name of a message or an enum.
    pub type_name: String,
}

#[derive(PartialEq)]
pub enum Shape {
    /// Always present, with its default.
    Plain,
    Optional,
    /// In a oneof that is a Rust enum.
    Member,
    List,
    Map,
}

// The numbers of `descriptor.proto`'s own fields, of which a comment's address is made.
const FILE_MESSAGES: i32 = 4;
const FILE_ENUMS: i32 = 5;
const MESSAGE_FIELDS: i32 = 2;
const MESSAGE_MESSAGES: i32 = 3;
const MESSAGE_ENUMS: i32 = 4;

impl Schema {
    pub fn new(files: &FileDescriptorSet) -> Self {
        let mut schema = Self::default();
        for file in &files.file {
            assert_eq!(file.syntax(), "proto3", "{} must be proto3", file.name());
            let name = Name { package: file.package().into(), path: Vec::new() };
            let scope = Scope { file, name, address: Vec::new() };
            schema.add_messages(&scope, FILE_MESSAGES, &file.message_type);
            schema.add_enums(&scope, FILE_ENUMS, &file.enum_type);
        }
        schema
    }

    pub fn message_index(&self, full_name: &str) -> usize {
        self.messages.iter().position(|message| message.name.full() == full_name).expect("protox resolved the name")
    }

    pub fn enum_named(&self, full_name: &str) -> &Enum {
        self.enums.iter().find(|declared| declared.name.full() == full_name).expect("protox resolved the name")
    }

    fn add_messages(&mut self, outer: &Scope, list: i32, messages: &[DescriptorProto]) {
        for (index, message) in messages.iter().enumerate().filter(|(_, message)| !is_map_entry(message)) {
            let scope = outer.enter(list, index, message.name());
            let mut fields: Vec<_> = (message.field.iter().enumerate())
                .map(|(index, field)| Field::new(&scope.enter(MESSAGE_FIELDS, index, field.name()), message, field))
                .collect();
            fields.sort_by_key(|field| field.number);
            self.messages.push(Message { name: scope.name.clone(), comment: scope.comment(), fields });
            self.add_messages(&scope, MESSAGE_MESSAGES, &message.nested_type);
            self.add_enums(&scope, MESSAGE_ENUMS, &message.enum_type);
        }
    }

    fn add_enums(&mut self, outer: &Scope, list: i32, enums: &[EnumDescriptorProto]) {
        for (index, declared) in enums.iter().enumerate() {
            let scope = outer.enter(list, index, declared.name());
            let values = declared.value.iter().map(|value| (value.name().into(), value.number())).collect();
            self.enums.push(Enum { comment: scope.comment(), name: scope.name, values });
        }
    }
}

impl Name {
    /// As JavaScript exports it.
    pub fn short(&self) -> String {
        self.path.join("_")
    }

    pub fn full(&self) -> String {
        format!("{}.{}", self.package, self.path.join("."))
    }
}

impl Message {
    /// The name and members of each oneof that is a Rust enum.
    pub fn enum_oneofs(&self) -> Vec<(&str, Vec<&Field>)> {
        let mut oneofs = std::collections::BTreeMap::<&str, Vec<&Field>>::new();
        for field in &self.fields {
            if let (Some(name), Shape::Member) = (&field.oneof, &field.shape) {
                oneofs.entry(name).or_default().push(field);
            }
        }
        oneofs.into_iter().collect()
    }
}

impl Field {
    fn new(scope: &Scope, message: &DescriptorProto, field: &FieldDescriptorProto) -> Self {
        let is_its_entry = |nested: &&DescriptorProto| {
            is_map_entry(nested) && field.type_name().ends_with(&format!(".{}.{}", message.name(), nested.name()))
        };
        let (shape, item) = match (message.nested_type.iter().find(is_its_entry), field.oneof_index) {
            (Some(entry), _) => {
                let [key, value] = [&entry.field[0], &entry.field[1]];
                let supported = key.r#type() == Type::String && value.r#type() == Type::Message;
                assert!(supported, "{}: a map must lead from strings to messages", scope.name.full());
                (Shape::Map, value)
            }
            _ if field.label() == Label::Repeated => (Shape::List, field),
            (_, Some(oneof)) if !field.proto3_optional() && !is_interleaved(message, oneof) => (Shape::Member, field),
            (_, oneof) if oneof.is_some() || field.r#type() == Type::Message => (Shape::Optional, field),
            _ => (Shape::Plain, field),
        };
        let oneof = field.oneof_index.filter(|_| !field.proto3_optional());
        Self {
            oneof: oneof.map(|index| message.oneof_decl[index as usize].name().into()),
            name: field.name().into(),
            json_name: field.json_name().into(),
            number: field.number(),
            comment: scope.comment(),
            shape,
            kind: item.r#type(),
            type_name: item.type_name().trim_start_matches('.').into(),
        }
    }
}

/// Whether another field's number lies among a oneof's. prost would write such a oneof out of number order, so its
/// members become optional fields that clear one another.
pub fn is_interleaved(message: &DescriptorProto, oneof: i32) -> bool {
    let (members, others): (Vec<_>, Vec<_>) = message.field.iter().partition(|field| field.oneof_index == Some(oneof));
    others.iter().any(|other| {
        members.iter().any(|member| member.number < other.number)
            && members.iter().any(|member| member.number > other.number)
    })
}

pub fn is_map_entry(message: &DescriptorProto) -> bool {
    message.options.as_ref().is_some_and(|options| options.map_entry())
}

/// A declaration's place in its file.
struct Scope<'a> {
    file: &'a FileDescriptorProto,
    name: Name,
    address: Vec<i32>,
}

impl Scope<'_> {
    fn enter(&self, list: i32, index: usize, name: &str) -> Self {
        let mut inner = Self { file: self.file, name: self.name.clone(), address: self.address.clone() };
        inner.name.path.push(name.into());
        inner.address.extend([list, index as i32]);
        inner
    }

    fn comment(&self) -> String {
        let mut locations = self.file.source_code_info.iter().flat_map(|info| &info.location);
        let comment = locations.find(|location| location.path == self.address).map(|found| found.leading_comments());
        comment.unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ")
    }
}
