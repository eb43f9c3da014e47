//! Finds the entries of a record that the declarations need.

use crate::decode::example::wire::{UnknownFields, short_field, sole_field};
use crate::error::Result;
use crate::numbering::Numbering;
use crate::protobuf::reader::Fields;
use crate::short_slices;

/// The encoded values of one feature.
#[derive(Clone, Copy)]
pub enum Stored<'a> {
    Missing,
    /// A `Feature` message, or for a list a `FeatureList` message.
    Value(&'a [u8]),
    /// A map entry whose value is absent or is in several parts.
    Entry(&'a [u8]),
}

/// Where a key's values are in the current record.
#[derive(Clone, Copy, Default)]
struct Span {
    start: usize,
    /// It is 0 for a key that the record lacks.
    end: usize,
    is_entry: bool,
}

/// The entries of one record, by the number of their key.
#[derive(Clone, Copy)]
pub struct Found<'a> {
    record: &'a [u8],
    spans: &'a [Span],
}

impl<'a> Found<'a> {
    /// If a feature is one string or one packed run, gives the tag of its list, those bytes, and the record up to their end.
    #[inline(always)]
    pub fn sole_run(self, key: usize) -> Option<(u8, &'a [u8], &'a [u8])> {
        let Stored::Value(feature @ &[tag, ..]) = self.get(key) else { return None };
        Some((tag, sole_field(0x0a, sole_field(tag, feature)?)?, &self.record[..self.spans[key].end]))
    }

    #[inline(always)]
    pub fn get(self, key: usize) -> Stored<'a> {
        match self.spans[key] {
            Span { end: 0, .. } => Stored::Missing,
            Span { start, end, is_entry: true } => Stored::Entry(&self.record[start..end]),
            Span { start, end, .. } => Stored::Value(&self.record[start..end]),
        }
    }
}

/// The wanted keys of the map of features, or of the map of feature lists.
#[derive(Default)]
struct Map {
    numbers: Numbering,
    first_number: usize,
    /// The key at each position in the previous record, and its number. Records usually keep one order.
    order: Vec<(Vec<u8>, Option<usize>)>,
}

/// Later positions are looked up each time, so that a record with millions of entries does not fill the memory.
const MAX_REMEMBERED_POSITIONS: usize = 1 << 14;

impl Map {
    fn new(keys: &[String], first_number: usize) -> Self {
        let mut numbers = Numbering::default();
        keys.iter().for_each(|key| _ = numbers.number(key.as_bytes()));
        Self { numbers, first_number, order: Vec::new() }
    }

    #[inline(always)]
    fn number_of(&mut self, key: &[u8], position: usize) -> Option<usize> {
        match self.order.get(position) {
            Some((expected, number)) if short_slices::equal(expected, key) => *number,
            _ => self.look_up(key, position),
        }
    }

    fn look_up(&mut self, key: &[u8], position: usize) -> Option<usize> {
        let number = self.numbers.get(key).map(|number| self.first_number + number);
        if position < MAX_REMEMBERED_POSITIONS {
            self.order.resize(self.order.len().max(position + 1), (vec![0xff], None));
            let (expected, expected_number) = &mut self.order[position];
            key.clone_into(expected);
            *expected_number = number;
        }
        number
    }
}

pub struct Keys {
    maps: [Map; 2],
    spans: Vec<Span>,
}

impl Keys {
    pub fn new(features: &[String], lists: &[String]) -> Self {
        let spans = vec![Span::default(); features.len() + lists.len()];
        Self { maps: [Map::new(features, 0), Map::new(lists, features.len())], spans }
    }

    /// Of two entries with one key, the last counts.
    pub fn find_in<'a>(&'a mut self, record: &'a [u8]) -> Result<Found<'a>> {
        self.spans.fill(Span::default());
        let mut fields = Fields(record);
        while let Some((field, map)) = UnknownFields::Skip.next(&mut fields, 2)? {
            let (mut entries, mut position) = (Fields(map), 0);
            while let Some(entry) = next_entry(&mut entries)? {
                let usual = short_field(0x0a, entry).and_then(|(key, rest)| Some((key, sole_field(0x12, rest)?)));
                let (key, value) = match usual {
                    Some(parts) => parts,
                    None => (UnknownFields::Skip.key(entry)?, entry),
                };
                if let Some(number) = self.maps[field as usize - 1].number_of(key, position) {
                    let start = value.as_ptr().addr() - record.as_ptr().addr();
                    self.spans[number] = Span { start, end: start + value.len(), is_entry: usual.is_none() };
                }
                position += 1;
            }
        }
        Ok(Found { record, spans: &self.spans })
    }
}

#[inline(always)]
fn next_entry<'a>(entries: &mut Fields<'a>) -> Result<Option<&'a [u8]>> {
    if let Some((entry, rest)) = short_field(0x0a, entries.0) {
        entries.0 = rest;
        return Ok(Some(entry));
    }
    Ok(UnknownFields::Skip.next(entries, 1)?.map(|(_, entry)| entry))
}

impl<'a> Stored<'a> {
    /// Calls `visit` with each part of the value. Protobuf merges the parts.
    pub fn for_each_part(self, mut visit: impl FnMut(&'a [u8]) -> Result<()>) -> Result<()> {
        match self {
            Self::Missing => Ok(()),
            Self::Value(value) => visit(value),
            Self::Entry(entry) => {
                let mut fields = Fields(entry);
                while let Some((number, value)) = UnknownFields::Skip.next(&mut fields, 2)? {
                    if number == 2 {
                        visit(value)?;
                    }
                }
                Ok(())
            }
        }
    }
}
