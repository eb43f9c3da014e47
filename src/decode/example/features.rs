//! Finds the column for each entry of a `Features` message. Records usually list their features in the same order, so
//! an entry is first compared with the one at its position in the previous record.

use super::feature::Feature;
use super::wire::{UnknownFields, name_of, short_field, sole_field};
use crate::batch::{Column, Role, check_empty_slots};
use crate::decode::selection::Selection;
use crate::error;
use crate::error::{Error, Reason, Result};
use crate::numbering::Numbering;
use crate::protobuf::reader::Fields;
use crate::short_slices;
use crate::simd::Simd128;

/// A feature, and the first bytes of a short entry for it, arranged for one SIMD comparison.
#[derive(Clone, Copy)]
struct Expected {
    /// The entry's tag and the key's field, as far as they fit, and the bits of that which count.
    start: Simd128,
    mask: Simd128,
    /// For a key that does not fit, the sixteen bytes that end with the tag after it.
    end: Simd128,
    key_bytes: u8,
    selected: bool,
    index: usize,
}

/// The entry's tag and length, and the key's.
const BEFORE_KEY: usize = 4;

impl Expected {
    fn new(index: usize, feature: &Feature) -> Self {
        let key = feature.name.as_bytes();
        let head = [&[0x0a, 0, 0x0a, key.len() as u8], key, &[0x12]].concat();
        let padded = |bytes: &[u8]| Simd128::new(std::array::from_fn(|at| bytes.get(at).copied().unwrap_or(0)));
        let mut mask = [0xff; 16];
        // Of the entry's length, only that it has one byte is fixed.
        mask[1] = 0x80;
        Self {
            start: padded(&head),
            mask: padded(&mask[..head.len().min(16)]),
            end: padded(&head[head.len().saturating_sub(16)..]),
            // No short entry holds 255, so a key that the two do not cover never matches.
            key_bytes: if head.len() <= 32 { key.len() as u8 } else { u8::MAX },
            selected: feature.selected,
            index,
        }
    }

    /// Takes the entry that `message` starts with, if it is short and this feature's, and returns what follows it.
    #[inline(always)]
    fn take<'a>(&self, message: &'a [u8], features: &mut [Box<Feature>], row: u32) -> Option<&'a [u8]> {
        // The length is read before the comparison, because finding the next entry depends on it.
        let (entry, rest) = message.split_at_checked(2 + usize::from(*message.get(1)?))?;
        message.first_chunk().filter(|start| Simd128::new(**start).matches(self.start, self.mask))?;
        let key_end = BEFORE_KEY + usize::from(self.key_bytes);
        let (&tag_and_length, feature) = entry.get(key_end..)?.split_first_chunk()?;
        let is_other_key = |end: &[u8; 16]| !Simd128::new(*end).matches(self.end, Simd128::new([0xff; 16]));
        if usize::from(u16::from_le_bytes(tag_and_length)) != 0x12 + (feature.len() << 8)
            || entry[2..=key_end].last_chunk().is_some_and(is_other_key)
        {
            return None;
        }
        if self.selected {
            let (&[kind, a, b, c], value) = feature.split_first_chunk()?;
            // The list, and its one field, end with the entry.
            if u32::from_le_bytes([kind, a, b, c]) >> 8 != 0x00_0a_02 + value.len() as u32 * 0x01_00_01 {
                return None;
            }
            features.get_mut(self.index)?.push_single(kind, entry, value, row)?;
        }
        Some(rest)
    }
}

#[cold]
pub fn duplicate_name(name: &str) -> Error {
    error!(Malformed, "the record has this feature name twice. The last value is kept, as in TensorFlow")
        .with_reason(Reason::DuplicateFeature)
        .in_field(name)
}

pub struct Features {
    #[expect(clippy::vec_box, reason = "a pointer is loaded once, where an offset would be multiplied at each use")]
    features: Vec<Box<Feature>>,
    by_name: Numbering,
    /// The feature at each position in the previous record.
    order: Vec<Expected>,
    pub selection: Selection,
    /// The warning for a name that occurs twice in the current record.
    pub duplicate: Option<Error>,
    unknown: UnknownFields,
}

impl Features {
    pub fn new(selection: Selection, unknown: UnknownFields) -> Self {
        Self {
            features: Vec::new(),
            by_name: Numbering::default(),
            order: Vec::new(),
            selection,
            duplicate: None,
            unknown,
        }
    }

    /// Adds the entries of a `Features` message to `row`.
    #[inline]
    pub fn merge(&mut self, mut message: &[u8], row: u32) -> Result<()> {
        let mut position = 0;
        while !message.is_empty() {
            (message, position) = self.take_expected(message, position, row);
            if !message.is_empty() {
                message = self.take_any(message, position, row)?;
                position += 1;
            }
        }
        Ok(())
    }

    /// This is a separate function that makes no calls, so that V8 keeps its values in registers.
    #[inline(never)]
    fn take_expected<'a>(&mut self, mut message: &'a [u8], position: usize, row: u32) -> (&'a [u8], usize) {
        let mut ahead = self.order.get(position..).unwrap_or_default();
        let known = ahead.len();
        while let [next, later @ ..] = ahead
            && let Some(rest) = next.take(message, &mut self.features, row)
        {
            (message, ahead) = (rest, later);
        }
        (message, position + known - ahead.len())
    }

    /// Takes one entry of any form, and returns what follows it.
    #[inline(never)]
    fn take_any<'a>(&mut self, message: &'a [u8], position: usize, row: u32) -> Result<&'a [u8]> {
        let (entry, rest) = match short_field(0x0a, message) {
            Some(parts) => parts,
            None => {
                let mut rest = Fields(message);
                let Some((_, entry)) = self.unknown.next(&mut rest, 1)? else { return Ok(&[]) };
                (entry, rest.0)
            }
        };
        let (key, value) = match short_field(0x0a, entry).and_then(|(key, after)| Some((key, sole_field(0x12, after)?)))
        {
            Some(parts) => parts,
            None => (self.unknown.key(entry)?, &entry[..0]),
        };
        let index = match self.order.get(position) {
            Some(expected) if short_slices::equal(self.features[expected.index].name.as_bytes(), key) => expected.index,
            _ => self.expect(key, position)?,
        };
        let feature = &mut self.features[index];
        if feature.selected {
            if feature.has_row(row) && !std::mem::replace(&mut feature.duplicate_reported, true) {
                self.duplicate.get_or_insert_with(|| duplicate_name(&feature.name));
            }
            feature.push(entry, value, row, self.unknown).map_err(|error| error.in_field(&feature.name))?;
        }
        Ok(rest)
    }

    /// Finds or adds the feature, and expects it at this position from now on.
    #[inline(never)]
    fn expect(&mut self, key: &[u8], position: usize) -> Result<usize> {
        let index = self.by_name.get(key).map_or_else(|| self.add(key), Ok)?;
        let expected = Expected::new(index, &self.features[index]);
        self.order.resize(self.order.len().max(position + 1), expected);
        self.order[position] = expected;
        Ok(index)
    }

    fn add(&mut self, key: &[u8]) -> Result<usize> {
        let name = name_of(key)?;
        self.features.try_reserve(1)?;
        self.features.push(Box::new(Feature::new(name.to_owned(), self.selection.observe(name))));
        Ok(self.by_name.number(key))
    }

    /// Removes everything that was added for `row`, which must be the last.
    pub fn drop_row(&mut self, row: u32) {
        self.features.iter_mut().for_each(|feature| feature.drop_row(row));
    }

    pub fn empty_slots(&self, size: usize) -> u64 {
        self.features.iter().map(|feature| feature.empty_slots(size)).sum()
    }

    /// Removes and returns the features of `size` rows, sorted by name.
    pub fn take(&mut self, size: usize) -> Result<Column> {
        let columns = check_empty_slots(self.empty_slots(size), size).and_then(|()| {
            self.features.iter_mut().filter_map(|feature| feature.take(size).transpose()).collect::<Result<Vec<_>>>()
        });
        // Names that never come again must not pile up.
        if columns.is_err() || self.features.len() > 2 * self.order.len() {
            *self = Self::new(std::mem::take(&mut self.selection), self.unknown);
        }
        sorted_features(columns?, size)
    }
}

pub fn sorted_features(mut columns: Vec<Column>, size: usize) -> Result<Column> {
    columns.sort_by(|a, b| a.name().cmp(b.name()));
    Column::structure(Some(Role::Features), columns, size, None)
}
