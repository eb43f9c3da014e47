//! Writes the shards of one split, each of which has consecutive elements.

use std::cell::Cell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use arrow_array::RecordBatch;
use arrow_schema::DataType;

use super::features::Features;
use super::observations::dict_in;
use crate::batch::fit::{Rules, transpose};
use crate::batch::infer::innermost;
use crate::batch::{BatchExt, Column, RowError, RowResult, View, field};
use crate::error::{Error, Result};
use crate::format::{Output, Sink, Writing};
use crate::protobuf::writer::Buffer;
use crate::source::Pending;
use crate::write::edit::Edits;
use crate::write::feature_map::Map;
use crate::write::shards::ShardWriter;

/// Where the bytes of the records come from.
pub enum Records {
    Copied,
    /// Only keys are changed or left out.
    Edited(Edits),
    Encoded(Rc<Features>, Rules),
}

/// Appends the record of a row.
pub type RecordWriter<'a> = Box<dyn FnMut(&mut Buffer, usize) -> Result<()> + 'a>;

impl Records {
    pub fn of(&self, batch: &RecordBatch) -> RowResult<RecordWriter<'_>> {
        Ok(match self {
            Self::Copied => {
                let stored = batch.records()?;
                Box::new(move |out, row| out.raw(stored.values.get(stored.start(row))))
            }
            Self::Edited(edits) => {
                let (stored, mut editor) = (batch.records()?, edits.key_editor());
                Box::new(move |out, row| editor.write(out, stored.values.get(stored.start(row)), row))
            }
            Self::Encoded(features, rules) => {
                let map = encode(&transpose(&batch.elements()?.view())?.view(), features, *rules)?;
                Box::new(move |out, row| map.write(out, 1, row))
            }
        })
    }
}

fn encode(elements: &View, features: &Features, rules: Rules) -> RowResult<Map> {
    let mut views = HashMap::new();
    add_views(&mut views, elements, Vec::new());
    let (mut entries, mut errors) = (Vec::new(), Vec::new());
    for (path, tensor) in &features.tensors {
        let keys: Vec<_> = path.iter().map(String::as_str).collect();
        // If all the lists of objects in a batch are empty, they show none of the objects' fields.
        let holder =
            || (0..keys.len()).rev().find_map(|depth| views.get(&keys[..depth])).filter(|view| has_no_values(view));
        let outcome = match views.get(&keys).or_else(holder) {
            Some(view) => tensor.entries(view, rules),
            None => tensor.entries(&Column::nulls(field::item(DataType::Null).into(), elements.len()).view(), rules),
        };
        match outcome {
            Ok(own) => entries.extend(own),
            Err(error) => errors.push(error.in_field(&keys.join("."))),
        }
    }
    // An iterable may give other keys than it did in the first pass.
    let known: HashSet<Vec<_>> =
        features.tensors.iter().map(|(path, _)| path.iter().map(String::as_str).collect()).collect();
    for (keys, view) in views.iter().filter(|(keys, view)| !known.contains(*keys) && dict_in(view).is_none()) {
        let row = view.valid_rows().next().filter(|_| errors.is_empty() && !has_no_values(view));
        errors.extend(row.map(|row| RowError::new(row, Error::file_changed().in_field(&keys.join(".")))));
    }
    errors.into_iter().min_by_key(|error| error.row).map_or_else(|| Ok(Map::new(entries, elements.len())), Err)
}

fn has_no_values(view: &View) -> bool {
    innermost(&view.column.field).data_type().is_null()
}

fn add_views<'a>(views: &mut HashMap<Vec<&'a str>, &'a View>, view: &'a View, path: Vec<&'a str>) {
    for field in dict_in(view).map_or(&[][..], View::children) {
        add_views(views, field, [&path[..], &[field.name()]].concat());
    }
    views.insert(path, view);
}

pub struct SplitSink {
    pub records: Records,
    /// The name of each shard that is not complete, and the number of elements that it lacks. The current one is last.
    pub shards: Vec<(String, u64)>,
    pub writer: ShardWriter,
    pub output: Output,
    /// The size of the records so far, without their framing.
    pub bytes: Rc<Cell<u64>>,
    pub notes: Vec<String>,
}

impl Sink for SplitSink {
    fn write<'a>(&'a mut self, batch: &'a RecordBatch) -> Writing<'a> {
        Box::pin(async {
            let Self { records, shards, writer, output, bytes, .. } = self;
            let (mut write, mut row) = (records.of(batch)?, 0);
            while row < batch.num_rows() {
                let (path, lacking) = shards.last_mut().ok_or_else(Error::file_changed)?;
                while row < batch.num_rows() && *lacking > 0 {
                    let pushed = writer.push_record(|out| {
                        let start = out.0.len();
                        write(out, row).map(|()| bytes.set(bytes.get() + (out.0.len() - start) as u64))
                    });
                    pushed.map_err(|error| RowError::new(row, error))?;
                    (row, *lacking) = (row + 1, *lacking - 1);
                }
                if *lacking > 0 {
                    output.append(path, writer.take(0, false)?).await;
                } else {
                    output.end(path, writer.take(0, true)?).await;
                    shards.pop();
                }
            }
            Ok(())
        })
    }

    fn close(mut self: Box<Self>) -> Pending<'static, ()> {
        Box::pin(async move {
            while let Some((path, lacking)) = self.shards.pop() {
                if lacking > 0 {
                    return Err(Error::file_changed());
                }
                self.output.end(&path, self.writer.take(0, true)?).await;
            }
            Ok(())
        })
    }

    fn notes(&self) -> Vec<String> {
        self.notes.clone()
    }
}
