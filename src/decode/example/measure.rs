//! Walks an `Example` or a `SequenceExample` without allocating, to check its structure and predict its decoded size.

use super::wire::{UnknownFields, check_packed, name_of};
use crate::decode::selection::Selection;
use crate::error::Result;
use crate::protobuf::reader::{Fields, Payload};
use crate::tensor::budget::OBJECT_BYTES;

// These costs cover the memory in both WebAssembly and JavaScript.
/// A feature's tensor, with its shape and its typed array.
const FEATURE_BYTES: u64 = 256;
/// A feature's columns. They are charged only past `SHARED_COLUMNS`, because the rows of a chunk normally share them.
const COLUMN_BYTES: u64 = 3 << 10;
const SHARED_COLUMNS: u64 = 1000;
/// A step of a feature list, which is a value of its own on both sides, and one that is `null`.
const STEP_BYTES: u64 = 640;
const NULL_STEP_BYTES: u64 = 160;

/// No record decodes to more than this many times its length. The worst case is a map entry of two bytes.
pub const MAX_EXPANSION: u64 = (FEATURE_BYTES + COLUMN_BYTES) / 2;

pub struct Measure<'a> {
    unknown: UnknownFields,
    selection: &'a Selection,
    entries: u64,
    pub bytes: u64,
    /// Whether any feature has a list of values, even an empty one.
    pub has_values: bool,
}

impl<'a> Measure<'a> {
    pub fn of(record: &[u8], sequences: bool, unknown: UnknownFields, selection: &'a Selection) -> Result<Self> {
        let mut measure = Self { unknown, selection, entries: 0, bytes: 0, has_values: false };
        let mut fields = Fields(record);
        while let Some((number, map)) = unknown.next(&mut fields, 1 + u32::from(sequences))? {
            let mut entries = Fields(map);
            while let Some((_, entry)) = unknown.next(&mut entries, 1)? {
                measure.add_entry(entry, number == 2)?;
            }
        }
        Ok(measure)
    }

    fn add_entry(&mut self, entry: &[u8], is_list: bool) -> Result<()> {
        let name = name_of(self.unknown.key(entry)?)?;
        self.entries += 1;
        self.bytes += name.len() as u64 + FEATURE_BYTES + if self.entries > SHARED_COLUMNS { COLUMN_BYTES } else { 0 };
        let mut fields = Fields(if self.selection.includes(name.as_bytes()) { entry } else { &[] });
        while let Some((number, value)) = self.unknown.next(&mut fields, 2)? {
            match number {
                2 if is_list => self.add_steps(value),
                2 => self.add_feature(value),
                _ => Ok(()),
            }
            .map_err(|error| error.in_field(name))?;
        }
        Ok(())
    }

    fn add_steps(&mut self, list: &[u8]) -> Result<()> {
        let mut steps = Fields(list);
        while let Some((_, feature)) = self.unknown.next(&mut steps, 1)? {
            self.bytes += if feature.is_empty() { NULL_STEP_BYTES } else { STEP_BYTES };
            self.add_feature(feature)?;
        }
        Ok(())
    }

    fn add_feature(&mut self, feature: &[u8]) -> Result<()> {
        let mut lists = Fields(feature);
        while let Some((kind, list)) = self.unknown.next(&mut lists, 3)? {
            self.has_values = true;
            let mut values = Fields(list);
            while let Some((number, payload)) = values.read()? {
                self.bytes += match (number, kind, payload) {
                    (1, 1, Payload::Bytes(string)) => string.len() as u64 + OBJECT_BYTES,
                    (1, 2, Payload::Bytes(floats) | Payload::Fixed32(floats)) => check_packed(floats)?.len() as u64,
                    (1, 3, Payload::Varint(_)) => 8,
                    (1, 3, Payload::Bytes(varints)) if varints.last().is_none_or(|byte| *byte < 0x80) => {
                        8 * varints.iter().filter(|byte| **byte < 0x80).count() as u64
                    }
                    _ => self.unknown.handle().map(|()| 0)?,
                };
            }
        }
        Ok(())
    }
}
