//! Copies stored records, edits them, or encodes elements, whichever changes the fewest bytes.

use arrow_array::RecordBatch;
use arrow_schema::Field;

use super::files::{ShardFiles, has_records};
use crate::batch::fit::transpose;
use crate::batch::{BatchExt, FieldExt, Role, RowError, RowResult, Values};
use crate::dataset::{Dataset, to_json};
use crate::error::Result;
use crate::format::shard_path::shard_path;
use crate::format::tfds::annotations::stored_tensors;
use crate::format::{Encoded, EncodedRows, Input, Setup, Sink, WriteOptions, Writing};
use crate::protobuf::writer::Buffer;
use crate::source::Pending;
use crate::write::edit::{Edits, is_declared_by_user};
use crate::write::example::{Kind, Records, with_items_in_context};
use crate::write::feature_map::FeatureOptions;
use crate::write::stored_tensor::StoredTensor;

pub fn input(dataset: &Dataset, options: &WriteOptions) -> Result<Input> {
    fn any(field: &Field, test: fn(&Field) -> bool) -> bool {
        test(field) || field.children().iter().any(|child| any(child, test))
    }
    let description = dataset.source.describe();
    let stored = description.records.filter(|_| has_records(description.format)).map(Kind::from_name);
    let is_projected = !dataset.projection.is_empty();
    match stored.filter(|stored| options.records.is_none_or(|wanted| wanted == *stored)) {
        None => Ok(Input::Elements),
        Some(Kind::Bytes) => Ok(if is_projected { Input::Elements } else { Input::Records }),
        Some(_) => {
            let declared = dataset.source.declared(None)?;
            let keeps_others = any(&declared, |field| field.role() == Some(Role::Features));
            Ok(match any(&declared, is_declared_by_user) {
                true if !keeps_others => Input::Elements,
                false if !is_projected && options.declarations.is_empty() => Input::Records,
                _ => Input::ElementsAndRecords,
            })
        }
    }
}

pub fn create(setup: Setup) -> Result<Box<dyn Sink>> {
    let shards = setup.options.shards;
    let files = ShardFiles::new(&setup, move |shard| shard_path(shard, shards, "tfrecord"));
    with_files(setup, files)
}

/// The sink for files of any container.
pub fn with_files(setup: Setup, files: ShardFiles) -> Result<Box<dyn Sink>> {
    let Setup { options, dataset, input, .. } = &setup;
    let (description, shards) = (dataset.source.describe(), options.shards);
    let own = description.records.filter(|_| has_records(description.format)).map(Kind::from_name);
    // Messages that have been projected are no longer bytes.
    let kind = options.records.or(own.filter(|own| *own != Kind::Bytes));
    let edits = match input {
        Input::ElementsAndRecords => {
            let is_sequence = kind == Some(Kind::SequenceExample);
            Some(Edits::new(dataset.projection.clone(), &*dataset.source.declared(None)?, is_sequence))
        }
        _ => None,
    };
    let mut declared = options.declarations.clone();
    declared.sort_by(|a, b| a.name.cmp(&b.name));
    // A field that the annotations describe may have been given other values, among them missing ones.
    let stored = stored_tensors(&dataset.annotations())
        .into_iter()
        .map(|(path, tensor)| (path.join("/"), StoredTensor { is_optional: true, ..tensor }));
    Ok(Box::new(TfRecord {
        files,
        shards: shards.unwrap_or(1) as usize,
        copies: *input == Input::Records,
        edits,
        kind,
        features: FeatureOptions {
            declared,
            stored: stored.collect(),
            rules: options.rules(),
            flatten: options.flatten,
            has_spec: description.has_spec,
            kinds: (description.kind == "jsonl").then(Default::default),
        },
        has_rows: description.kind.is_empty(),
    }))
}

struct TfRecord {
    files: ShardFiles,
    shards: usize,
    copies: bool,
    edits: Option<Edits>,
    /// Unless it is given, the first element decides it.
    kind: Option<Kind>,
    features: FeatureOptions,
    /// Whether the source is an iterable, whose items `writeTfRecord` calls rows.
    has_rows: bool,
}

/// Appends the record of a row.
type RecordWriter<'a> = &'a mut dyn FnMut(&mut Buffer, usize) -> Result<()>;

impl TfRecord {
    /// Gives `take` the files, and the means to make each of the batch's records.
    fn with_records<T>(
        &mut self,
        batch: &RecordBatch,
        take: &dyn Fn(&mut ShardFiles, RecordWriter) -> RowResult<T>,
    ) -> RowResult<T> {
        if self.copies {
            let stored = batch.records()?;
            return take(&mut self.files, &mut |out, row| out.raw(stored.values.get(stored.start(row))));
        }
        let elements = transpose(&with_items_in_context(batch.elements()?)?.view())?.view();
        if let Some(edits) = &self.edits {
            let (mut editor, stored) = (edits.editor(&elements, &self.features)?, batch.records()?);
            return take(&mut self.files, &mut |out, row| editor.write(out, stored.values.get(stored.start(row)), row));
        }
        let records = Records::new(&elements, *self.kind.get_or_insert_with(|| Kind::of(&elements)), &self.features)?;
        take(&mut self.files, &mut |out, row| records.write(out, row))
    }
}

impl Sink for TfRecord {
    fn write<'a>(&'a mut self, batch: &'a RecordBatch) -> Writing<'a> {
        Box::pin(async {
            let outcome = self.with_records(batch, &|files, write| files.push_records(batch.num_rows(), write));
            let outcome = outcome.map_err(|RowError { row, error }| RowError {
                row,
                error: if self.has_rows { error.about_row() } else { error },
            });
            self.files.flush(batch.num_rows(), outcome).await
        })
    }

    fn encoder_settings(&self) -> Option<String> {
        Some(String::new())
    }

    fn encodes_cheaply(&self) -> bool {
        self.copies && !self.files.writer.compresses_records()
    }

    fn encode(&mut self, batch: &RecordBatch) -> RowResult<Encoded> {
        let rows = self.with_records(batch, &|files, write| {
            EncodedRows::new(batch.num_rows(), &mut |out, row| files.writer.encode_record(out, |out| write(out, row)))
        })?;
        Ok(Encoded { rows, decisions: vec![("records".to_owned(), to_json(&self.kind)?)] })
    }

    fn write_encoded<'a>(&'a mut self, rows: &'a Values) -> Writing<'a> {
        Box::pin(self.files.write_encoded(rows))
    }

    /// The names state the number of shards, so a shard without rows must exist too.
    fn close(mut self: Box<Self>) -> Pending<'static, ()> {
        Box::pin(async move { self.files.close(self.shards).await })
    }
}
