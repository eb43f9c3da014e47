//! Writes the shards of one split, each of which has consecutive elements.

use std::cell::Cell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use arrow_array::RecordBatch;
use arrow_schema::DataType;

use super::observations::dict_in;
use crate::batch::fit::{Rules, transpose};
use crate::batch::infer::innermost;
use crate::batch::{BatchExt, Column, RowError, RowResult, Values, View, field};
use crate::codec::Compression;
use crate::container::array_record::writer::ChunkEncoder;
use crate::dataset::{FieldPath, from_json, to_json};
use crate::error::{Error, Result};
use crate::format::{Encoded, EncodedRows, Output, Setup, Sink, WriteOptions, Writing};
use crate::protobuf::writer::Buffer;
use crate::source::Pending;
use crate::write::edit::Edits;
use crate::write::feature_map::Map;
use crate::write::shards::ShardWriter;
use crate::write::stored_tensor::StoredTensor;

/// Where the bytes of the records come from.
pub enum Records {
    Copied,
    /// Only keys are changed or left out.
    Edited(Edits),
    Encoded(Vec<(FieldPath, StoredTensor)>, Rules),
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
            Self::Encoded(tensors, rules) => {
                let map = encode(&transpose(&batch.elements()?.view())?.view(), tensors, *rules)?;
                Box::new(move |out, row| map.write(out, 1, row))
            }
        })
    }
}

fn encode(elements: &View, tensors: &[(FieldPath, StoredTensor)], rules: Rules) -> RowResult<Map> {
    let mut views = HashMap::new();
    add_views(&mut views, elements, Vec::new());
    let (mut entries, mut errors) = (Vec::new(), Vec::new());
    for (path, tensor) in tensors {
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
    let known: HashSet<Vec<_>> = tensors.iter().map(|(path, _)| path.iter().map(String::as_str).collect()).collect();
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
    pub files: Files,
    pub notes: Vec<String>,
}

pub struct Files {
    /// The name of each shard that is not complete, and the number of elements that it lacks. The current one is last.
    pub shards: Vec<(String, u64)>,
    pub writer: ShardWriter,
    pub output: Output,
    /// The size of the records so far, without their framing.
    pub bytes: Rc<Cell<u64>>,
}

/// Snappy needs no plug-in, and every reader of ArrayRecord has it.
pub fn shard_writer(options: &WriteOptions) -> Result<ShardWriter> {
    Ok(match options.file_format.as_deref() {
        Some("array-record") => ShardWriter::array_record(ChunkEncoder::new(Some("snappy"), None)?, 1),
        _ => ShardWriter::new(Compression::None, 1),
    })
}

pub fn encoder(Setup { options, output, .. }: Setup, tensors: &str) -> Result<Box<dyn Sink>> {
    let (records, writer) = (Records::Encoded(from_json(tensors)?, options.rules()), shard_writer(&options)?);
    let files = Files { shards: Vec::new(), writer, output, bytes: Rc::default() };
    Ok(Box::new(SplitSink { records, files, notes: Vec::new() }))
}

impl Files {
    /// `push` adds the record of a row, and returns its length.
    async fn write(
        &mut self,
        rows: usize,
        push: &mut dyn FnMut(&mut ShardWriter, usize) -> Result<u64>,
    ) -> RowResult<()> {
        let (Self { shards, writer, output, bytes }, mut row) = (self, 0);
        while row < rows {
            let (path, lacking) = shards.last_mut().ok_or_else(Error::file_changed)?;
            while row < rows && *lacking > 0 {
                bytes.set(bytes.get() + push(writer, row).map_err(|error| RowError::new(row, error))?);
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
    }
}

impl Sink for SplitSink {
    fn write<'a>(&'a mut self, batch: &'a RecordBatch) -> Writing<'a> {
        Box::pin(async {
            let mut write = self.records.of(batch)?;
            let mut push = |writer: &mut ShardWriter, row| {
                let mut length = 0;
                writer.push_record(|out| {
                    let start = out.0.len();
                    write(out, row).map(|()| length = out.0.len() - start)
                })?;
                Ok(length as u64)
            };
            self.files.write(batch.num_rows(), &mut push).await
        })
    }

    fn encoder_settings(&self) -> Option<String> {
        if let Records::Encoded(tensors, _) = &self.records { to_json(tensors).ok() } else { None }
    }

    fn encode(&mut self, batch: &RecordBatch) -> RowResult<Encoded> {
        let (mut write, writer) = (self.records.of(batch)?, &mut self.files.writer);
        Ok(EncodedRows::new(batch.num_rows(), &mut |out, row| writer.encode_record(out, |out| write(out, row)))?.into())
    }

    fn write_encoded<'a>(&'a mut self, rows: &'a Values) -> Writing<'a> {
        Box::pin(async { self.files.write(rows.len(), &mut |writer, row| writer.push_encoded(rows.get(row))).await })
    }

    fn close(mut self: Box<Self>) -> Pending<'static, ()> {
        Box::pin(async move {
            while let Some((path, lacking)) = self.files.shards.pop() {
                if lacking > 0 {
                    return Err(Error::file_changed());
                }
                self.files.output.end(&path, self.files.writer.take(0, true)?).await;
            }
            Ok(())
        })
    }

    fn notes(&self) -> Vec<String> {
        self.notes.clone()
    }
}
