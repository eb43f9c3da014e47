//! Writes datasets in a format: infers their schema if the format needs one, and then feeds its sinks.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::FieldRef;

use super::classes::with_common_classes;
use super::feature_kinds::Widening;
use super::feed::{Destination, Feed};
use super::left_out;
use super::partitions::{self, Division, totals};
use super::plan::{Planner, Reading};
use super::schema_file::{SchemaFile, add_elements};
use crate::batch::BatchExt;
use crate::batch::infer::{self, Inference};
use crate::dataset::{Batches, Dataset, Pass, look_ahead};
use crate::error::Result;
use crate::format::{self, Input, Outline, Output, Setup, WriteOptions, Writer};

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
    /// It takes the place of inference.
    schema_file: Option<SchemaFile>,
    /// For each dataset, whether it has got other classes than the one that the host's threads open.
    is_renumbered: Vec<bool>,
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
        let schema_file = options.schema.as_deref().map(SchemaFile::parse).transpose()?;
        schema_file.iter().try_for_each(|file| datasets.iter().try_for_each(|dataset| file.apply_to(dataset)))?;
        let (given, datasets) = (datasets.clone(), with_common_classes(datasets)?);
        let is_renumbered = given.iter().zip(&datasets).map(|(given, own)| !Rc::ptr_eq(given, own)).collect();
        let schema = schema_file.as_ref().map(|file| &file.elements);
        let outline = Outline { options: &options, datasets: &datasets, splits: &splits, folder, schema };
        let planner = writer.plan.map(|start| start(&outline)).transpose()?.map(Planner::new);
        let is_noted = options.is_shown != Some(true) && options.repairs != Some(true);
        let notes = is_noted.then(|| left_out::note(&datasets, writer)).flatten().into_iter().collect();
        Ok(Self {
            writer,
            options,
            datasets,
            splits,
            inspected: RefCell::default(),
            own_types: RefCell::default(),
            planner,
            schema_file,
            is_renumbered,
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
        let pass = &self.pass_for(pass, part);
        let input = self.input(dataset, true)?;
        self.settle(dataset, pass, input).await;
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
        let pass = &self.pass_for(pass, positions.start);
        let is_inspected = self.inspected.borrow().is_some();
        let input = self.input(rows, is_inspected || parts[0].whole.is_some())?;
        self.settle(rows, pass, input).await;
        let division = Division::new(rows, self.reading(rows, input, numbered.is_some()));
        let read = || division.batches(pass);
        let buffered = if is_inspected { None } else { self.infer(pass, rows, parts, input, Some(&read)).await? };
        if self.writer.has_consecutive_shards && self.options.shards > Some(1) {
            // The datasets keep their counts, so the sinks need no pass while this one is open.
            for part in parts {
                totals::count(part, pass).await?;
            }
        }

        let (schema, is_inferred) = self.schema(rows);
        let setup_of = |part: usize| {
            let (options, split, schema) = (self.options.clone(), self.splits[part].clone(), schema.clone());
            let (dataset, output) =
                (self.datasets[part].clone(), Output { host: pass.host.clone(), part: part as u32 });
            Setup { options, dataset, split, pass: pass.clone(), input, schema, is_inferred, output }
        };
        let mut destinations = Vec::new();
        for (position, dataset) in positions.clone().zip(parts.iter().cloned()) {
            let sink = match &self.planner {
                Some(planner) => planner.plan().sink(position, setup_of(position))?,
                None => (self.writer.create)(setup_of(position))?,
            };
            let part = dataset.part_of.as_ref().filter(|_| numbered.is_some()).map(|(_, number)| *number);
            destinations.push(Destination { dataset, part, sink, count: 0 });
        }
        let widening = self.widening(positions.start)?;
        let mut feed = Feed { pass, destinations, widening, schema: self.schema_file.as_ref() };
        match buffered {
            Some(batches) => feed.write_all(batches).await?,
            None => feed.run(&division, &setup_of(positions.start)).await?,
        }
        let mut counts = Vec::new();
        for Destination { sink, count, .. } in feed.destinations {
            counts.push(count - sink.skipped());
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

    fn reading(&self, rows: &Dataset, input: Input, has_parts: bool) -> partitions::Reading {
        match input {
            Input::Records if self.schema_file.is_none() => {
                // A selection is written as it is. A whole dataset is checked, as it would be if it were decoded.
                let (is_whole, repairs) = (!rows.is_selection(), self.repairs_records(rows));
                partitions::Reading::Stored { validates: is_whole && !repairs, keeps_unreadable: is_whole && repairs }
            }
            Input::Records | Input::ElementsAndRecords => partitions::Reading::ElementsAndStored,
            _ if has_parts => partitions::Reading::ElementsAndStored,
            _ => partitions::Reading::Elements,
        }
    }

    fn widening(&self, part: usize) -> Result<Widening> {
        let types = self.own_types.borrow();
        types.get(&part).map_or(Ok(Widening::default()), |own| Widening::new(own, types.values()))
    }

    /// `is_shared` says that other outputs must get the same schema.
    fn input(&self, dataset: &Dataset, is_shared: bool) -> Result<Input> {
        Ok(match (self.input_of_sink(dataset)?, self.schema_file.is_some()) {
            (Input::SchemaAtEnd | Input::SchemaOfStart, true) => Input::Schema,
            (Input::SchemaAtEnd, _) if is_shared => Input::Schema,
            (input, _) => input,
        })
    }

    fn input_of_sink(&self, dataset: &Dataset) -> Result<Input> {
        if let Some(input) = self.planner.as_ref().and_then(|planner| planner.plan().input()) {
            return Ok(input);
        }
        if self.repairs_records(dataset) {
            return Ok(Input::Records);
        }
        (self.writer.input)(dataset, &self.options)
    }

    fn repairs_records(&self, dataset: &Dataset) -> bool {
        self.options.repairs == Some(true)
            && self.writer.holds_records()
            && dataset.projection.is_empty()
            && dataset.source.describe().records.is_some()
    }

    /// Has threads infer the schema of a source of text, if it is going to be decoded.
    async fn settle(&self, dataset: &Rc<Dataset>, pass: &Pass, input: Input) {
        if input != Input::Records {
            totals::settle(dataset, pass).await;
        }
    }

    fn pass_for(&self, pass: &Pass, part: usize) -> Pass {
        let dataset = &self.datasets[part];
        let format = format::FORMATS.iter().map(|format| format.name).find(|name| *name == self.options.format);
        let is_shown = self.options.is_shown == Some(true);
        let written = format.filter(|_| !is_shown).map(|name| (name, dataset.projection.clone()));
        // What is only shown should come at once.
        Pass { written, is_shown, is_undivided: is_shown || self.is_renumbered[part], ..pass.clone() }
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
        let settled = match &self.schema_file {
            _ if !needs_schema => None,
            Some(file) => Some(file.elements.clone()),
            None => match dataset.source.clone().schema(pass.clone()).await? {
                Some(own) => Some(Arc::unwrap_or_clone(dataset.project_type(own.into())?)),
                None => None,
            },
        };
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
            Some(settled) => settled,
            // A flat table has columns only for the fields that some message sets.
            None if self.writer.is_flat && dataset.has_messages() => Inference::default().field().clone(),
            None => infer::declared(&declared, reads),
        })?;
        let mut buffered = None;
        match (read, &dataset.whole) {
            _ if let Some(planner) = planner => {
                let reading = Reading { pass, input, rows: dataset, parts, read };
                let mut add = |batch: &RecordBatch| inference.add(&batch.elements()?.view());
                buffered = planner.read(reading, &mut |batch| if reads { add(batch) } else { Ok(()) }).await?;
            }
            _ if !reads => {}
            // What a selection leaves may well fit in memory, which saves a second pass.
            (Some(_), None)
                if !dataset.is_selection()
                    && let Some(complete) = totals::infer(dataset, false, pass, &inference).await =>
            {
                inference = complete;
            }
            (Some(read), None) => {
                let add = |batch: &RecordBatch| inference.add(&batch.elements()?.view());
                buffered = look_ahead(read(), !properties.is_stream, add).await?;
            }
            (_, whole) => {
                add_elements(&mut inference, whole.as_ref().unwrap_or(dataset), whole.is_some(), pass).await?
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
