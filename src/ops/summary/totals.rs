//! What has been found so far, as plain data that can be merged and sent to another thread.

use serde::{Deserialize, Serialize};

use super::extremes::Extremes;
use super::numbers::Numbers;
use crate::content::Content;
use crate::numbering::Numbering;
use crate::tensor::DType;

// These limits bound the memory for files whose feature names never repeat, or are very long.
const MAX_FIELDS: usize = 10_000;
const MAX_PATH_CHARACTERS: usize = 1 << 22;

/// The dtype of the [`Extremes`] of lengths.
pub const LENGTH: DType = DType::INT64;

/// A summary lists the sections in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Section(u32);

impl Section {
    /// The features of an `Example` or a context, and the fields of a message. They are sorted by name.
    pub const FEATURES: Self = Self(0);
    /// So are these.
    pub const FEATURE_LISTS: Self = Self(1);

    /// A component or a column. It has several fields if it is a variant, or holds objects.
    pub fn component(position: u32) -> Self {
        Self(2 + position)
    }

    pub fn is_component(self) -> bool {
        self > Self::FEATURE_LISTS
    }
}

/// A path alone is not unique, because the key `a.b` and the key `b` inside `a` have the same path.
#[derive(Clone, Serialize, Deserialize)]
pub struct Key {
    pub section: Section,
    pub path: String,
    /// A feature with no kind has none, and neither does a list with no values.
    pub dtype: Option<DType>,
}

impl Key {
    fn to_bytes(&self) -> Vec<u8> {
        let dtype = self.dtype.map_or(0, |dtype| dtype.number() as u8);
        [&self.section.0.to_le_bytes()[..], &[dtype], self.path.as_bytes()].concat()
    }
}

/// The size of one dimension. It is unseen inside a ragged tensor or a list that has no rows.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Size {
    Unseen,
    Fixed(u64),
    Varying,
}

impl Size {
    #[inline]
    pub fn merge(self, other: Self) -> Self {
        match (self, other) {
            (Self::Unseen, size) | (size, Self::Unseen) => size,
            _ if self == other => self,
            _ => Self::Varying,
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct FieldTotals {
    pub key: Key,
    /// The index at which the field appeared, unless it was declared. With `position`, it orders a component's fields.
    pub first: Option<u64>,
    pub position: u32,
    pub present: u64,
    /// It is `None` if the rank varies. Until a shape has been seen, it is the declared one.
    pub shape: Option<Vec<Size>>,
    has_seen_shape: bool,
    pub lengths: Extremes,
    pub numbers: Numbers,
    /// What the strings that are not empty hold. It means nothing once they are mixed.
    content: Option<Content>,
    pub is_mixed: bool,
}

impl FieldTotals {
    pub fn new(key: Key, first: Option<u64>, position: u32, shape: Option<Vec<Size>>) -> Self {
        let (lengths, numbers) = Default::default();
        Self {
            key,
            first,
            position,
            present: 0,
            shape,
            has_seen_shape: false,
            lengths,
            numbers,
            content: None,
            is_mixed: false,
        }
    }

    pub fn add_shape(&mut self, shape: Option<&[Size]>) {
        match (&mut self.shape, shape) {
            _ if !self.has_seen_shape => (self.shape, self.has_seen_shape) = (shape.map(<[_]>::to_vec), true),
            (Some(known), Some(shape)) if known.len() == shape.len() => {
                known.iter_mut().zip(shape).for_each(|(known, size)| *known = known.merge(*size));
            }
            _ => self.shape = None,
        }
    }

    pub fn add_content(&mut self, content: Content) {
        match (*self.content.get_or_insert(content), content) {
            // Binary values are sometimes valid text by chance.
            (Content::Text, Content::Binary) | (Content::Binary, Content::Text) => self.content = Some(Content::Binary),
            (known, _) => self.is_mixed |= known != content,
        }
    }

    pub fn content_name(&self) -> &'static str {
        if self.is_mixed { "mixed" } else { self.content.unwrap_or(Content::Text).name() }
    }

    /// Adds the totals of other elements.
    pub fn merge(&mut self, other: &Self) {
        (self.first, self.position) = (self.first, self.position).min((other.first, other.position));
        self.present += other.present;
        if other.has_seen_shape {
            self.add_shape(other.shape.as_deref());
        }
        self.lengths.merge(LENGTH, other.lengths);
        self.key.dtype.into_iter().for_each(|dtype| self.numbers.merge(dtype, &other.numbers));
        other.content.into_iter().for_each(|content| self.add_content(content));
        self.is_mixed |= other.is_mixed;
    }

    /// Every index of an element that the totals hold.
    pub fn indexes(&mut self) -> impl Iterator<Item = &mut u64> {
        self.first.iter_mut().chain(self.lengths.indexes()).chain(self.numbers.extremes.indexes())
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Totals {
    pub(super) count: u64,
    /// A field's position here is its number.
    pub(super) fields: Vec<FieldTotals>,
    pub(super) has_more_fields: bool,
    #[serde(skip)]
    numbering: Numbering,
    #[serde(skip)]
    path_characters: usize,
}

impl Totals {
    pub fn path_of(&self, number: usize) -> &str {
        &self.fields[number].key.path
    }

    pub(super) fn number_of(&self, key: &Key) -> Option<usize> {
        self.numbering.get(&key.to_bytes())
    }

    /// Adds a field that has no number yet, unless a limit has been reached.
    pub(super) fn insert(&mut self, field: FieldTotals) -> Option<usize> {
        let characters = self.path_characters + field.key.path.encode_utf16().count();
        if self.fields.len() == MAX_FIELDS || characters > MAX_PATH_CHARACTERS {
            self.has_more_fields = true;
            return None;
        }
        self.path_characters = characters;
        Some(self.numbering.number(&self.fields.push_mut(field).key.to_bytes()))
    }
}
