//! Writes each component of an element as one record, and the spec once all the elements are known.

use arrow_array::RecordBatch;

use crate::batch::field::SPEC;
use crate::batch::fit::transpose;
use crate::batch::{BatchExt, Column, FieldExt, Layout, RowResult};
use crate::dataset::Dataset;
use crate::decode::spec_of;
use crate::error;
use crate::error::{Code, Reason, Result};
use crate::format::tfrecord::files::{ShardFiles, has_records};
use crate::format::{Input, Setup, Sink, WriteOptions, Writing};
use crate::source::Pending;
use crate::tensor::DType;
use crate::tensor::spec::Spec;
use crate::write::components::Components;
use crate::write::example::Kind;
use crate::write::infer::SpecInference;
use crate::write::layout::{metadata_files, shard_path};
use crate::write::shards::write_record;
use crate::write::spec::too_deep;
use crate::write::tensor_proto::{write_component, write_dense};

pub fn input(dataset: &Dataset, _: &WriteOptions) -> Result<Input> {
    let Some(spec) = known_spec(dataset)? else { return Ok(Input::SchemaAtEnd) };
    // Encoding the metadata now refuses a spec that TensorFlow cannot load, before anything is read.
    metadata_files(&spec, "", 0, 0)?;
    let description = dataset.source.describe();
    let is_stored = has_records(description.format) && description.records.is_none() || holds_bytes(dataset);
    if holds_bytes(dataset) && !dataset.projection.is_empty() {
        let error = error!(Unsupported, "a saved dataset holds each message whole, as its bytes");
        let error = error.with_advice("Leave out `select`, `drop` and `rename`, or write a TFRecord file");
        return Err(error.with_option("select").with_option("drop").with_option("rename"));
    }
    Ok(if is_stored && dataset.projection.is_empty() { Input::Records } else { Input::Elements })
}

/// Whether the records are plain bytes or messages, each of which becomes a scalar string.
fn holds_bytes(dataset: &Dataset) -> bool {
    let description = dataset.source.describe();
    has_records(description.format) && description.records.map(Kind::from_name) == Some(Kind::Bytes)
}

fn known_spec(dataset: &Dataset) -> Result<Option<Spec>> {
    if holds_bytes(dataset) {
        return Ok(Some(Spec::Tensor(DType::STRING, Some(Vec::new()), String::new())));
    }
    let declared = dataset.declared()?;
    if declared.entry(SPEC).is_some() {
        // Only its depth can keep a spec from being read back.
        return declared.declared_spec().map(Some).ok_or_else(too_deep);
    }
    Ok(spec_of(&declared).filter(|_| dataset.source.describe().has_spec))
}

pub fn create(setup: Setup) -> Result<Box<dyn Sink>> {
    let Setup { options, dataset, input, .. } = &setup;
    // The spec describes the elements as they are written, with each list of objects as an object of lists.
    let inspected = (*input == Input::Schema && setup.is_inferred).then(|| Column::nulls(setup.schema.clone(), 0));
    let inspected = inspected.map(|none| transpose(&none.view())).transpose()?.map(|none| none.field);
    // A key of JSON lines may hold `5` on one line and `[5, 6]` on the next, so each value is a list, as a feature is.
    let inference = SpecInference::new(inspected.as_deref(), dataset.source.describe().kind == "jsonl")?;
    let run_id = options.run_id.clone();
    Ok(Box::new(SavedDataset {
        files: ShardFiles::new(&setup, move |shard| shard_path(&run_id, shard as u32)),
        has_records: *input == Input::Records,
        holds_bytes: holds_bytes(dataset),
        spec: known_spec(dataset)?,
        inference,
        options: setup.options,
    }))
}

struct SavedDataset {
    files: ShardFiles,
    options: WriteOptions,
    has_records: bool,
    holds_bytes: bool,
    /// If it is absent, `inference` finds it.
    spec: Option<Spec>,
    inference: SpecInference,
}

impl SavedDataset {
    fn push(&mut self, batch: &RecordBatch) -> RowResult<()> {
        if self.holds_bytes {
            let mut strings = batch.records()?;
            strings.layout = Layout::Fixed { shape: Vec::new(), size: 1 };
            return self
                .files
                .push(batch.num_rows(), &mut |out, row| write_record(out, |out| write_dense(out, (&strings, row))));
        }
        if self.has_records {
            return self.files.copy(batch);
        }
        let (elements, is_inferred) = (transpose(&batch.elements()?.view())?.view(), self.spec.is_none());
        let lifts_scalars = is_inferred && self.inference.lifts_scalars;
        let spec = match &self.spec {
            Some(spec) => spec,
            None => self.inference.add(&elements)?,
        };
        let (reader, mut components) = (Components::new(spec, Some(&elements), lifts_scalars)?, Vec::new());
        self.files.push(elements.len(), &mut |out, row| {
            components.clear();
            reader.read(row, &mut components).map_err(|error| match error.code {
                Code::InvalidArgument if is_inferred => {
                    error!(InvalidArgument, "{} (the spec was inferred from the earlier elements)", error.cause)
                        .in_field(error.field.as_deref().unwrap_or_default())
                }
                _ => error,
            })?;
            components.iter().try_for_each(|component| write_record(out, |out| write_component(out, component)))
        })
    }
}

impl Sink for SavedDataset {
    fn write<'a>(&'a mut self, batch: &'a RecordBatch) -> Writing<'a> {
        Box::pin(async {
            let outcome = self.push(batch);
            self.files.flush(batch.num_rows(), outcome).await
        })
    }

    fn close(mut self: Box<Self>) -> Pending<'static, ()> {
        Box::pin(async move {
            let Some(spec) = self.spec.as_ref().or(self.inference.spec()) else {
                let error = error!(InvalidArgument, "there are no elements to infer it from, so it must be given");
                return Err(error.in_field("spec").with_reason(Reason::SpecNeeded));
            };
            let microseconds = self.options.milliseconds as i64 * 1000;
            let metadata = metadata_files(spec, &self.options.run_id, self.files.count as i64, microseconds)?;
            // A shard without elements has no file.
            self.files.close(0).await?;
            for (name, mut bytes) in metadata {
                self.files.output.end(name, &mut bytes).await;
            }
            Ok(())
        })
    }
}
