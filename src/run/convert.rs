//! Writes datasets in a format: infers their schema if the format needs one, and then feeds its sinks.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::FieldRef;
use futures_lite::StreamExt;

use super::classes::with_common_classes;
use super::feature_kinds::Widening;
use super::left_out;
use super::plan::{Planner, Reading};
use crate::batch::infer::{self, Inference};
use crate::batch::{self, BatchExt};
use crate::dataset::{Batches, Dataset, Pass, look_ahead};
use crate::error::Result;
use crate::format::{self, Input, Outline, Output, Setup, WriteOptions, Writer};
use crate::ops::split::rows_of_part;

/// One output, whose datasets all get the same schema.
pub struct Conversion {
    writer: &'static Writer,
    options: WriteOptions,
    datasets: Vec<Rc<Dataset>>,
    splits: Vec<String>,
    /// The type of the datasets that have been inspected, and whether their elements decided it.
    inspected: RefCell<Option<(Inference, bool)>>,
    /// For an output of records, the type that the source of each dataset has found for itself.
    own_types: RefCell<BTreeMap<usize, FieldRef>>,
    planner: Option<Planner>,
    /// What the format has no place for, and the notes of the sinks so far, each once.
    pub notes: RefCell<Vec<String>>,
}

impl Conversion {
    /// `splits` has a name for each of the datasets, and `folder` is the last part of the output's path.
    pub fn new(
        options: WriteOptions,
        datasets: Vec<Rc<Dataset>>,
        splits: Vec<String>,
        folder: Option<&str>,
    ) -> Result<Self> {
        let writer = format::writer_named(&options.format)?;
        let datasets = with_common_classes(datasets)?;
        let outline = Outline { options: &options, datasets: &datasets, splits: &splits, folder };
        let planner = writer.plan.map(|start| start(&outline)).transpose()?.map(Planner::new);
        let is_noted = !writer.keeps_annotations && options.is_shown != Some(true) && options.repairs != Some(true);
        let notes = is_noted.then(|| left_out::note(&datasets)).flatten().into_iter().collect();
        Ok(Self {
            writer,
            options,
            datasets,
            splits,
            inspected: RefCell::default(),
            own_types: RefCell::default(),
            planner,
            notes: RefCell::new(notes),
        })
    }

    /// The folder inside the target that is written, if the rest of the target stays as it is.
    pub fn subfolder(&self) -> Option<String> {
        self.planner.as_ref()?.plan().subfolder()
    }

    /// Whether an existing file of the format is one that this output may replace.
    pub fn owns(&self, path: &str) -> bool {
        self.planner.as_ref().is_none_or(|planner| planner.plan().owns(path))
    }

    /// Adds a dataset to the schema. If the output has several sources, each is inspected before any is written.
    pub async fn inspect(&self, pass: &Pass, part: usize) -> Result<()> {
        let dataset = &self.datasets[part];
        let pass = &self.pass_for(pass, dataset);
        let input = self.input(dataset, true)?;
        if self.writer.holds_records()
            && input == Input::Elements
            && let Some(own) = dataset.source.clone().schema(pass.clone()).await?
        {
            self.own_types.borrow_mut().insert(part, dataset.project_type(own.into())?);
        }
        self.infer(pass, dataset, std::slice::from_ref(dataset), input, None).await.map(drop)
    }

    /// Writes one dataset, or several parts of one split in a single pass. Returns the number of elements in each.
    /// After the last dataset, it writes the metadata.
    pub async fn write(&self, pass: &Pass, positions: Range<usize>) -> Result<Vec<u64>> {
        let parts = &self.datasets[positions.clone()];
        let numbered = parts[0].part_of.as_ref().filter(|_| parts.len() > 1).map(|(numbered, _)| numbered);
        let rows = numbered.unwrap_or(&parts[0]);
        let pass = &self.pass_for(pass, rows);
        let is_inspected = self.inspected.borrow().is_some();
        let input = self.input(rows, is_inspected || parts[0].whole.is_some())?;
        let read = || match input {
            // A selection is written as it is. A whole dataset is checked, as it would be if it were decoded.
            Input::Records if rows.is_selection() => rows.stored(pass.clone()),
            Input::Records if self.repairs_records(rows) => {
                rows.stored(Pass { keeps_unreadable: true, ..pass.clone() })
            }
            Input::Records => rows.stored(Pass { validates: true, ..pass.clone() }),
            _ if input == Input::ElementsAndRecords || numbered.is_some() => rows.read_with_stored(pass.clone()),
            _ => rows.read(pass.clone(), None),
        };
        let buffered = if is_inspected { None } else { self.infer(pass, rows, parts, input, Some(&read)).await? };
        if self.writer.has_consecutive_shards && self.options.shards > Some(1) {
            // The datasets keep their counts, so the sinks need no pass while this one is open.
            for part in parts {
                part.count(pass).await?;
            }
        }
        let mut batches = buffered.unwrap_or_else(read);

        let (schema, is_inferred) = self.schema(rows);
        let mut sinks = Vec::new();
        for (part, dataset) in positions.clone().zip(parts.iter().cloned()) {
            let (options, split, schema) = (self.options.clone(), self.splits[part].clone(), schema.clone());
            let output = Output { host: pass.host.clone(), part: part as u32 };
            let setup = Setup { options, dataset, split, pass: pass.clone(), input, schema, is_inferred, output };
            sinks.push(match &self.planner {
                Some(planner) => planner.plan().sink(part, setup)?,
                None => (self.writer.create)(setup)?,
            });
        }
        let widening = self.widening(positions.start)?;
        let mut counts = vec![0; parts.len()];
        while let Some(batch) = batches.try_next().await? {
            for ((part, sink), count) in parts.iter().zip(&mut sinks).zip(&mut counts) {
                let batch = match part.part_of.as_ref().filter(|_| numbered.is_some()) {
                    Some((_, number)) => batch::filter(&batch, &rows_of_part(&batch, *number))?,
                    None => batch.clone(),
                };
                if batch.num_rows() > 0
                    && let Err(error) = async { sink.write(&widening.apply(batch.clone())?).await }.await
                {
                    return Err(part.locate(pass, &batch, *count, error).await);
                }
                *count += batch.num_rows() as u64;
            }
        }
        for (sink, count) in sinks.into_iter().zip(&mut counts) {
            *count -= sink.skipped();
            for note in sink.notes() {
                if !self.notes.borrow().contains(&note) {
                    self.notes.borrow_mut().push(note);
                }
            }
            sink.close().await?;
        }
        if let Some(planner) = self.planner.as_ref().filter(|_| positions.end == self.datasets.len()) {
            let finishing = planner.plan().finish(Output { host: pass.host.clone(), part: 0 });
            finishing.await?;
        }
        Ok(counts)
    }

    fn widening(&self, part: usize) -> Result<Widening> {
        let types = self.own_types.borrow();
        types.get(&part).map_or(Ok(Widening::default()), |own| Widening::new(own, types.values()))
    }

    /// `is_shared` says that other outputs must get the same schema.
    fn input(&self, dataset: &Dataset, is_shared: bool) -> Result<Input> {
        if let Some(input) = self.planner.as_ref().and_then(|planner| planner.plan().input()) {
            return Ok(input);
        }
        if self.repairs_records(dataset) {
            return Ok(Input::Records);
        }
        let input = (self.writer.input)(dataset, &self.options)?;
        Ok(if input == Input::SchemaAtEnd && is_shared { Input::Schema } else { input })
    }

    fn repairs_records(&self, dataset: &Dataset) -> bool {
        self.options.repairs == Some(true)
            && self.writer.holds_records()
            && dataset.projection.is_empty()
            && dataset.source.describe().records.is_some()
    }

    fn pass_for(&self, pass: &Pass, dataset: &Dataset) -> Pass {
        let format = format::FORMATS.iter().map(|format| format.name).find(|name| *name == self.options.format);
        let is_shown = self.options.is_shown == Some(true);
        let written = format.filter(|_| !is_shown).map(|name| (name, dataset.projection.clone()));
        Pass { written, is_shown, ..pass.clone() }
    }

    /// `read` makes the batches that are going to be written. If those are what is inspected, and they fit in memory or
    /// cannot be read again, they are returned.
    async fn infer(
        &self,
        pass: &Pass,
        dataset: &Rc<Dataset>,
        parts: &[Rc<Dataset>],
        input: Input,
        read: Option<&dyn Fn() -> Batches>,
    ) -> Result<Option<Batches>> {
        let (declared, properties) = (dataset.declared()?, dataset.source.properties());
        let needs_schema = matches!(input, Input::Schema | Input::SchemaOfStart);
        let settled = if needs_schema { dataset.source.clone().schema(pass.clone()).await? } else { None };
        let is_known = settled.is_some() || infer::is_settled(&declared);
        let planner = self.planner.as_ref().filter(|planner| planner.plan().has_first_pass());
        // All the shards must get one schema, although each task sees only its own.
        let is_kept = !properties.is_stream || planner.is_some();
        let has_first_pass = is_kept && !properties.is_shard || input == Input::SchemaOfStart && read.is_some();
        let reads = needs_schema && !is_known && has_first_pass;

        let empty = match self.writer.is_flat {
            true => Inference::flat(),
            false if needs_schema => Inference::default(),
            false => Inference::unlimited(),
        };
        let (mut inference, is_inferred) = self.inspected.take().unwrap_or((empty, true));
        inference.add_type(&match settled {
            Some(settled) => Arc::unwrap_or_clone(dataset.project_type(settled.into())?),
            // A flat table has columns only for the fields that some message sets.
            None if self.writer.is_flat && dataset.has_messages() => Inference::default().field().clone(),
            None => infer::declared(&declared, reads),
        })?;
        let mut add = |batch: &RecordBatch| inference.add(&batch.elements()?.view());
        let mut buffered = None;
        match (read, &dataset.whole) {
            _ if let Some(planner) = planner => {
                let reading = Reading { pass, input, rows: dataset, parts, read };
                buffered = planner.read(reading, &mut |batch| if reads { add(batch) } else { Ok(()) }).await?;
            }
            _ if !reads => {}
            (Some(read), None) => buffered = look_ahead(read(), !properties.is_stream, add).await?,
            (_, whole) => {
                let mut batches = whole.as_ref().unwrap_or(dataset).read(pass.clone(), None);
                while let Some(batch) = batches.try_next().await? {
                    add(&batch)?;
                }
            }
        }
        self.inspected.replace(Some((inference, is_inferred && (reads || is_known))));
        Ok(buffered)
    }

    fn schema(&self, dataset: &Dataset) -> (FieldRef, bool) {
        let (inference, is_inferred) = self.inspected.borrow().clone().unwrap_or_default();
        let sorts = dataset.source.properties().has_sorted_keys;
        (
            Arc::new(if sorts { infer::with_sorted_features(inference.field()) } else { inference.field().clone() }),
            is_inferred,
        )
    }
}
