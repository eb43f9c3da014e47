//! Says what the values at each path become: the dtype that the user declared, or else the one that holds them all.

use std::rc::Rc;

use arrow_schema::{DataType, Field};

use super::document::{Json, Token};
use crate::batch::field::{LENGTH, item, list_of};
use crate::batch::infer::{alternatives, merge};
use crate::batch::{FieldExt, Leaf};
use crate::layout::DeclaredField;
use crate::numbering::Numbering;
use crate::short_slices;
use crate::tensor::spec::Shape;
use crate::tensor::{Class, DType};

/// The values of one key. Lists add nothing to a path, so `1` and `[1.5]` get the same dtype.
#[derive(Default)]
pub struct Guide {
    name: String,
    pub path: String,
    pub declared: Option<DType>,
    pub declared_shape: Shape,
    /// The dtype of the first value.
    pub first: Option<DType>,
    /// The dtype that holds all the numbers.
    pub numbers: Option<DType>,
    /// Whether some strings are not UTF-8.
    pub has_binary: bool,
    /// Whether the key is not selected, and whether it is selected but not written.
    pub is_skipped: bool,
    pub is_dropped: bool,
    /// The dtype and the line of the first value that a decoder has met.
    pub first_decoded: Option<DType>,
    pub first_line: Option<u64>,
    pub fields: Vec<Guide>,
    by_name: Numbering,
    /// The field that is likely to be asked for next, since most lines have their keys in one order.
    next: usize,
    declarations: Rc<[DeclaredField]>,
}

impl Guide {
    pub fn new(inferred: &Field, declarations: &[DeclaredField]) -> Self {
        let mut guide = Self { declarations: declarations.into(), ..Self::default() }.named("", String::new());
        guide.learn(inferred);
        guide
    }

    /// Finds or adds the guide for a key.
    #[inline]
    pub fn field(&mut self, name: &str) -> &mut Self {
        let is_next =
            self.fields.get(self.next).is_some_and(|next| short_slices::equal(next.name.as_bytes(), name.as_bytes()));
        let position = if is_next { self.next } else { self.find_or_add(name) };
        self.next = if position + 1 < self.fields.len() { position + 1 } else { 0 };
        &mut self.fields[position]
    }

    pub fn strings(&self) -> Leaf {
        Leaf { is_text: !self.has_binary, ..Leaf::TEXT }
    }

    /// The type that values of the inferred type have once they have been decoded.
    pub fn settle(&mut self, inferred: &Field) -> Field {
        let declared = self.declared.map(|dtype| if dtype == DType::STRING { self.strings() } else { dtype.into() });
        let settled = match (inferred.data_type(), declared, &self.declared_shape) {
            (_, Some(leaf), Some(shape)) => shape.iter().rev().fold(leaf.field(), |items, size| {
                list_of(items).with_entry(LENGTH, size.map_or("?".to_owned(), |size| size.to_string()))
            }),
            (DataType::Null, Some(leaf), _) => leaf.field(),
            _ if alternatives(inferred).len() != 1 => {
                let nothing = item(DataType::Null);
                alternatives(inferred).into_iter().fold(nothing, |all, each| merge(&all, &self.settle(each)))
            }
            (DataType::List(items), ..) => inferred.clone().with_data_type(DataType::List(self.settle(items).into())),
            (DataType::Struct(fields), ..) => {
                let fields = fields.iter().map(|field| self.field(field.name()).settle(field)).collect();
                inferred.clone().with_data_type(DataType::Struct(fields))
            }
            (_, Some(leaf), _) => leaf.field(),
            _ => match (inferred.leaf().map(|leaf| leaf.dtype), self.numbers) {
                (Some(DType::STRING), _) => self.strings().field(),
                (Some(dtype), Some(numbers)) if is_number(dtype) => Leaf::from(numbers).field(),
                _ => inferred.clone(),
            },
        };
        settled.with_name(inferred.name())
    }

    /// A declaration may give a whole path, or a key wherever it is.
    fn named(self, name: &str, path: String) -> Self {
        let find = |wanted: &str| self.declarations.iter().find(|(declared, ..)| declared == wanted);
        let (declared, declared_shape) =
            find(&path).or_else(|| find(name)).map_or((None, None), |(_, dtype, shape)| (Some(*dtype), shape.clone()));
        Self { name: name.to_owned(), path, declared, declared_shape, ..self }
    }

    #[inline(never)]
    fn find_or_add(&mut self, name: &str) -> usize {
        let position = self.by_name.number(name.as_bytes());
        if position == self.fields.len() {
            let path = if self.path.is_empty() { name.to_owned() } else { format!("{}.{name}", self.path) };
            self.fields.push(Self { declarations: self.declarations.clone(), ..Self::default() }.named(name, path));
        }
        position
    }

    fn learn(&mut self, inferred: &Field) {
        for each in alternatives(inferred) {
            each.items().into_iter().for_each(|items| self.learn(items));
            each.children().iter().for_each(|field| self.field(field.name()).learn(field));
            let Some(Leaf { dtype, is_text, .. }) = each.leaf() else { continue };
            self.first.get_or_insert(dtype);
            self.has_binary |= dtype == DType::STRING && !is_text;
            self.numbers = match self.numbers {
                known if !is_number(dtype) || known == Some(dtype) => known,
                None => Some(dtype),
                Some(known) if known.class() == Class::Float || dtype.class() == Class::Float => Some(DType::FLOAT64),
                Some(known) if known == DType::UINT64 || dtype == DType::UINT64 => Some(DType::UINT64),
                Some(_) => Some(DType::INT64),
            };
        }
    }
}

pub fn is_number(dtype: DType) -> bool {
    matches!(dtype.class(), Class::Signed | Class::Unsigned | Class::Float)
}

/// The dtype that a single value or an `$empty` tag has by itself.
#[inline]
pub fn own_dtype(json: Json) -> Option<DType> {
    Some(match json.token() {
        Token::Bool(_) => DType::BOOL,
        Token::Integer(_) => DType::INT64,
        Token::Unsigned(_) => DType::UINT64,
        Token::Float(_) | Token::Huge(_) => DType::FLOAT64,
        Token::Text(_) | Token::Bytes(_) => DType::STRING,
        Token::Empty(_) => json.empty_tensor()?.0,
        Token::Null | Token::List(..) | Token::Object(..) => return None,
    })
}

/// What a value is, for a message.
pub fn describe(json: Json) -> &'static str {
    match (json.token(), own_dtype(json)) {
        (Token::Huge(_), _) => "an integer",
        (_, Some(dtype)) => describe_dtype(dtype),
        (Token::Null, _) => "null",
        (Token::List(..), _) => "a list",
        _ => "an object",
    }
}

pub fn describe_dtype(dtype: DType) -> &'static str {
    match dtype.class() {
        Class::Bool => "true or false",
        Class::Signed | Class::Unsigned => "an integer",
        Class::Float | Class::Complex => "a float",
        Class::Bytes => "text",
    }
}
