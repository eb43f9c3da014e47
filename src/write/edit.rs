//! Drops, renames and replaces features of stored `Example`s and `SequenceExample`s, and copies all their other bytes.

use std::rc::Rc;

use arrow_schema::Field;

use super::feature_map::{FeatureOptions, Map};
use crate::batch::field::{DECLARATION, FROM_TFDS};
use crate::batch::{FieldExt, RowResult, View};
use crate::dataset::{FieldPath, Projection};
use crate::decode::PARTS;
use crate::error::Result;
use crate::numbering::Numbering;
use crate::protobuf::reader::{Fields, Payload};
use crate::protobuf::writer::Buffer;

/// The numbers of a map's only field, and of an entry's key.
const ENTRY: u32 = 1;
const KEY: u32 = 1;

/// Whether the user declared this field when the dataset was opened.
pub fn is_declared_by_user(field: &Field) -> bool {
    field.entry(DECLARATION).is_some() && field.entry(FROM_TFDS).is_none()
}

pub struct Edits {
    projection: Rc<Projection>,
    is_sequence: bool,
    /// For each leaf and dict of TensorFlow Datasets, its keys joined with `/`, and the keys themselves.
    leaves: Vec<(String, FieldPath)>,
}

impl Edits {
    /// `stored` is the type that the source declares, before the projection.
    pub fn new(projection: Rc<Projection>, stored: &Field, is_sequence: bool) -> Self {
        fn add(leaves: &mut Vec<(String, FieldPath)>, group: &Field, path: &[String]) {
            for field in group.children() {
                let path = [path, std::slice::from_ref(field.name())].concat();
                let count = leaves.len();
                if field.entry(FROM_TFDS).is_none() {
                    add(leaves, field, &path);
                }
                // A feature of an unknown class is given as a dict, and may have keys that its sample did not show.
                if field.entry(FROM_TFDS).is_some() || leaves.len() > count {
                    leaves.push((path.join("/"), path));
                }
            }
        }
        let mut leaves = Vec::new();
        add(&mut leaves, stored, &[]);
        Self { projection, is_sequence, leaves }
    }

    /// The features that are declared are encoded afresh from `elements`.
    pub fn editor(&self, elements: &View, options: &FeatureOptions) -> RowResult<Editor<'_>> {
        let fresh = Map::all(elements, self.is_sequence, options, &|field, storage| {
            storage.declared.is_some() || is_declared_by_user(&field.column.field)
        })?;
        Ok(Editor { fresh, ..self.key_editor() })
    }

    /// Only drops and renames the features of `Example`s, and so needs no elements.
    pub fn key_editor(&self) -> Editor<'_> {
        Editor { edits: self, fresh: vec![Map::default()], names: Default::default(), is_written: Vec::new() }
    }

    /// All the fields of `elements` are encoded afresh, in the way in which they were stored.
    pub fn replacing(&self, elements: &View, options: &FeatureOptions) -> RowResult<Editor<'_>> {
        let fresh = Map::all(elements, self.is_sequence, options, &|_, _| true)?;
        Ok(Editor { fresh, ..self.key_editor() })
    }

    /// TFDS may store one leaf of an element as several features, whose names all start with its keys.
    fn name_for(&self, map: usize, stored: &str) -> Option<String> {
        if self.is_sequence {
            return self.projection.path_for(&[PARTS[map].to_owned(), stored.to_owned()])?.pop();
        }
        let holds = |(leaf, _): &&(String, FieldPath)| {
            stored.strip_prefix(leaf).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        match self.leaves.iter().filter(holds).max_by_key(|(leaf, _)| leaf.len()) {
            Some((leaf, path)) => Some(self.projection.path_for(path)?.join("/") + &stored[leaf.len()..]),
            None => self.projection.name_for(stored),
        }
    }
}

/// Edits the records of one batch.
pub struct Editor<'a> {
    edits: &'a Edits,
    fresh: Vec<Map>,
    /// For each map, its stored names and what becomes of each.
    names: [(Numbering, Vec<Option<String>>); 2],
    /// Which of a map's fresh entries the current record has been given.
    is_written: Vec<bool>,
}

impl Editor<'_> {
    /// A map that is stored in several parts is written as one, as protobuf would merge them.
    pub fn write(&mut self, out: &mut Buffer, record: &[u8], row: usize) -> Result<()> {
        let (maps, mut is_done) = (self.fresh.len(), [false; 2]);
        for_each_field(record, &mut |number, payload, whole| match (number as usize - 1, payload) {
            (map, Some(_)) if map < maps && std::mem::replace(&mut is_done[map], true) => Ok(()),
            (map, Some(payload)) if map < maps => self.write_map(out, map, record, row, payload.len()),
            _ => out.raw(whole),
        })?;
        for map in (0..maps).filter(|map| !is_done[*map]) {
            if self.fresh[map].entries.iter().any(|entry| entry.has(row)) {
                self.write_map(out, map, record, row, 0)?;
            }
        }
        Ok(())
    }

    fn write_map(&mut self, out: &mut Buffer, map: usize, record: &[u8], row: usize, estimate: usize) -> Result<()> {
        self.is_written.clear();
        self.is_written.resize(self.fresh[map].entries.len(), false);
        out.nested(map as u8 + 1, estimate, |out| {
            for_each_field(record, &mut |number, part, _| {
                let part = part.filter(|_| number as usize == map + 1).unwrap_or_default();
                for_each_field(part, &mut |number, entry, whole| match entry.filter(|_| number == ENTRY) {
                    Some(entry) => self.write_entry(out, map, entry, whole, row),
                    None => out.raw(whole),
                })
            })?;
            // A feature that the record lacks may have a default.
            let mut others =
                self.fresh[map].entries.iter().zip(&self.is_written).filter(|(_, is_written)| !**is_written);
            others.try_for_each(|(entry, _)| entry.write(out, row))
        })
    }

    fn write_entry(&mut self, out: &mut Buffer, map: usize, entry: &[u8], whole: &[u8], row: usize) -> Result<()> {
        let mut key = &[][..];
        for_each_field(entry, &mut |number, payload, _| {
            key = payload.filter(|_| number == KEY).unwrap_or(key);
            Ok(())
        })?;
        let (stored_names, names) = &mut self.names[map];
        let name = stored_names.item(key, names, || self.edits.name_for(map, &String::from_utf8_lossy(key)));
        let Some(name) = name else { return Ok(()) };
        let fresh = &self.fresh[map].entries;
        let mut named =
            (fresh.partition_point(|each| each.name < *name)..fresh.len()).take_while(|at| fresh[*at].name == *name);
        match named.find(|at| fresh[*at].has(row)) {
            Some(at) if std::mem::replace(&mut self.is_written[at], true) => Ok(()),
            Some(at) => fresh[at].write(out, row),
            None if name.as_bytes() == key => out.raw(whole),
            None => out.nested(ENTRY as u8, entry.len(), |out| {
                out.bytes(KEY as u8, name.as_bytes())?;
                for_each_field(entry, &mut |number, payload, whole| match payload {
                    Some(_) if number == KEY => Ok(()),
                    _ => out.raw(whole),
                })
            }),
        }
    }
}

/// Takes a field's number, its payload if it is length-delimited, and all its bytes.
type Visit<'a, 'b> = &'b mut dyn FnMut(u32, Option<&'a [u8]>, &'a [u8]) -> Result<()>;

fn for_each_field<'a>(message: &'a [u8], visit: Visit<'a, '_>) -> Result<()> {
    let (mut fields, mut start) = (Fields(message), message);
    while let Some((number, payload)) = fields.read()? {
        let payload = if let Payload::Bytes(bytes) = payload { Some(bytes) } else { None };
        visit(number, payload, &start[..start.len() - fields.0.len()])?;
        start = fields.0;
    }
    Ok(())
}
