//! Finds the feature that each entry of a `Features` message belongs to, mostly by its place in the record before.

use super::feature::Feature;
use crate::dataset::example::{Strictness, name_of, short_field, sole_field};
use crate::error::Result;
use crate::numbering::Numbering;
use crate::small;
use crate::tensor::Value;
use crate::wire::Fields;

/// A feature, and how a short entry of it starts, in a form that compares at once.
#[derive(Clone, Copy)]
struct Expected {
    index: usize,
    selected: bool,
    key_bytes: usize,
    /// The entry's tag and the key's field, as far as they fit, and the bits of that which count.
    start: u128,
    mask: u128,
}

/// The entry's tag and length, and the key's.
const BEFORE_KEY: usize = 4;
/// How much of a key fits into [`Expected::start`].
const SHORT_KEY: usize = 16 - BEFORE_KEY;
/// A tag and a length each for the feature, its list and the list's one field.
const BEFORE_VALUE: usize = 6;

impl Expected {
    fn new(index: usize, feature: &Feature) -> Self {
        let (key, mut start) = (feature.name.as_bytes(), [0; 16]);
        let compared = key.len().min(SHORT_KEY);
        start[..BEFORE_KEY].copy_from_slice(&[0x0a, 0, 0x0a, key.len() as u8]);
        start[BEFORE_KEY..][..compared].copy_from_slice(&key[..compared]);
        // Of the entry's length, only that it has one byte is fixed.
        let mask = u128::MAX >> (8 * (SHORT_KEY - compared)) & !0x7f00;
        Self { index, selected: feature.selected, key_bytes: key.len(), start: u128::from_le_bytes(start), mask }
    }

    /// Takes the entry that `message` starts with, if it is short and this feature's, and gives what follows it.
    #[inline(always)]
    fn take<'a>(&self, message: &'a [u8], features: &mut [Feature], row: u32) -> Option<&'a [u8]> {
        let start = message.first_chunk().filter(|start| u128::from_le_bytes(**start) & self.mask == self.start)?;
        let (entry, rest) = message.split_at_checked(2 + usize::from(start[1]))?;
        let (key, after_key) = entry.get(BEFORE_KEY..)?.split_at_checked(self.key_bytes)?;
        let (&[a, b, c, d, e, f], value) = after_key.split_first_chunk::<BEFORE_VALUE>()?;
        let feature = features.get_mut(self.index)?;
        if self.key_bytes > SHORT_KEY && !small::equal(key, feature.name.as_bytes()) {
            return None;
        }
        let length = value.len() as u32;
        if u32::from(u16::from_le_bytes([a, b])) != 0x0412 + (length << 8) {
            return None;
        }
        if self.selected {
            let is_one_field = u32::from_le_bytes([c, d, e, f]) >> 8 == 0x0a02 + length * 0x01_0001;
            is_one_field.then(|| feature.push_single(c, entry, value.len(), row))??;
        }
        Some(rest)
    }
}

pub struct Features {
    features: Vec<Feature>,
    by_name: Numbering,
    /// What stood at each place in the record before. The next usually has the same order.
    order: Vec<Expected>,
    select: Option<Vec<String>>,
    strictness: Strictness,
}

impl Features {
    pub fn new(select: Option<&[String]>, strictness: Strictness) -> Self {
        let select = select.map(<[_]>::to_vec);
        Self { features: Vec::new(), by_name: Numbering::default(), order: Vec::new(), select, strictness }
    }

    pub fn is_selected(&self, name: &str) -> bool {
        self.select.as_ref().is_none_or(|names| names.iter().any(|selected| selected == name))
    }

    /// Adds the entries of a `Features` message to `row`.
    #[inline]
    pub fn merge(&mut self, mut message: &[u8], row: u32) -> Result<()> {
        let mut place = 0;
        while !message.is_empty() {
            (message, place) = self.take_expected(message, place, row);
            if !message.is_empty() {
                message = self.take_any(message, place, row)?;
                place += 1;
            }
        }
        Ok(())
    }

    /// Apart and free of calls, so that V8 keeps its values in registers.
    #[inline(never)]
    fn take_expected<'a>(&mut self, mut message: &'a [u8], mut place: usize, row: u32) -> (&'a [u8], usize) {
        for expected in self.order.get(place..).unwrap_or_default() {
            let Some(rest) = expected.take(message, &mut self.features, row) else { break };
            (message, place) = (rest, place + 1);
        }
        (message, place)
    }

    /// Takes one entry of any form, and gives what follows it.
    #[inline(never)]
    fn take_any<'a>(&mut self, message: &'a [u8], place: usize, row: u32) -> Result<&'a [u8]> {
        let (entry, rest) = match short_field(0x0a, message) {
            Some(parts) => parts,
            None => {
                let mut rest = Fields(message);
                let Some((_, entry)) = self.strictness.next(&mut rest, 1)? else { return Ok(&[]) };
                (entry, rest.0)
            }
        };
        let (key, value) = match short_field(0x0a, entry).and_then(|(key, after)| Some((key, sole_field(0x12, after)?)))
        {
            Some(parts) => parts,
            None => (self.strictness.key(entry)?, &entry[..0]),
        };
        let index = match self.order.get(place) {
            Some(expected) if small::equal(self.features[expected.index].name.as_bytes(), key) => expected.index,
            _ => self.expect(key, place)?,
        };
        let feature = &mut self.features[index];
        if feature.selected {
            feature.push(entry, value, row, self.strictness).map_err(|error| error.in_field(&feature.name))?;
        }
        Ok(rest)
    }

    /// Finds or adds the feature, and expects it at this place from now on.
    #[inline(never)]
    fn expect(&mut self, key: &[u8], place: usize) -> Result<usize> {
        let index = self.by_name.get(key).map_or_else(|| self.add(key), Ok)?;
        let expected = Expected::new(index, &self.features[index]);
        self.order.resize(self.order.len().max(place + 1), expected);
        self.order[place] = expected;
        Ok(index)
    }

    fn add(&mut self, key: &[u8]) -> Result<usize> {
        let name = name_of(key)?;
        self.features.try_reserve(1)?;
        self.features.push(Feature::new(name.to_owned(), self.is_selected(name)));
        Ok(self.by_name.number(key))
    }

    /// Takes out all that `row`, the last, has added.
    pub fn drop_row(&mut self, row: u32) {
        self.features.iter_mut().for_each(|feature| feature.drop_row(row));
    }

    /// The columns of `size` rows by name, where a name stands once for each of its kinds.
    pub fn take(&mut self, size: usize) -> Value {
        let mut columns = Vec::new();
        self.features.iter_mut().for_each(|feature| feature.take(size, &mut columns));
        // Names that never come again must not pile up.
        if self.features.len() > 2 * self.order.len() {
            *self = Self::new(self.select.as_deref(), self.strictness);
        }
        Value::Dict(columns)
    }
}
