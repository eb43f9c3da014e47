//! Feeds the sinks of one pass, with other threads decoding and encoding the batches where they can.

use std::rc::Rc;

use arrow_array::RecordBatch;
use futures_lite::StreamExt;

use super::feature_kinds::Widening;
use super::partitions::{Division, Encoding, Reply, Tasks, Work};
use super::schema_file::SchemaFile;
use crate::batch::field_json::FieldJson;
use crate::batch::{self, RowResult};
use crate::dataset::{Batches, Dataset, Pass};
use crate::error::Result;
use crate::format::{EncodedRows, Setup, Sink};
use crate::ops::split::rows_of_part;

/// One dataset's sink, and the number of elements that it has had.
pub struct Destination {
    pub dataset: Rc<Dataset>,
    /// The number that its rows have, if the batches hold all the parts of a split.
    pub part: Option<u32>,
    pub sink: Box<dyn Sink>,
    pub count: u64,
}

pub struct Feed<'a> {
    pub pass: &'a Pass,
    pub destinations: Vec<Destination>,
    pub widening: Widening,
    pub schema: Option<&'a SchemaFile>,
}

impl Feed<'_> {
    /// `setup` is what any one of the sinks was made from.
    pub async fn run(&mut self, division: &Division, setup: &Setup) -> Result<()> {
        let tasks = match self.encoding(setup) {
            Some(encoding) => Tasks::start(division, self.pass, Work::Encode(encoding.into())).await,
            None => None,
        };
        let Some(mut tasks) = tasks else { return self.write_all(division.batches(self.pass)).await };
        while let Some((Reply::Rows { part, .. }, Some(batch))) = tasks.next().await {
            let Destination { dataset, sink, count, .. } = &mut self.destinations[part];
            if let Err(error) = sink.write_encoded(&EncodedRows::of(&batch)?).await {
                return Err(dataset.locate(self.pass, &batch, *count, error).await);
            }
            *count += batch.num_rows() as u64;
        }
        match tasks.finish().await {
            Some(_) => Ok(()),
            None => self.write_all(division.undivided(self.pass)).await,
        }
    }

    /// `batches` has all the elements, also those that other threads have encoded already.
    pub async fn write_all(&mut self, mut batches: Batches) -> Result<()> {
        let mut positions = vec![0; self.destinations.len()];
        while let Some(batch) = batches.try_next().await? {
            for (index, position) in positions.iter_mut().enumerate() {
                let part = self.destinations[index].part;
                let rows = part.map_or(Ok(batch.clone()), |part| batch::filter(&batch, &rows_of_part(&batch, part)))?;
                if let Err(error) = self.write(index, &rows, *position).await {
                    return Err(self.destinations[index].dataset.locate(self.pass, &rows, *position, error).await);
                }
                *position += rows.num_rows() as u64;
            }
        }
        Ok(())
    }

    async fn write(&mut self, index: usize, batch: &RecordBatch, position: u64) -> RowResult<()> {
        let (Destination { sink, count, .. }, rows) = (&mut self.destinations[index], batch.num_rows());
        let written = (*count - position).min(rows as u64) as usize;
        // The sink must learn from these rows what the other threads' sinks did.
        if written > 0 {
            sink.encode(&batch::slice(batch, 0..written)?)?;
        }
        if written < rows {
            let batch = batch::slice(batch, written..rows)?;
            let outcome = async {
                self.schema.iter().try_for_each(|schema| schema.check(&batch))?;
                sink.write(&self.widening.apply(batch)?).await
            };
            outcome.await.map_err(|error| error.map_row(|row| written + row))?;
            *count = position + rows as u64;
        }
        Ok(())
    }

    fn encoding(&self, Setup { options, input, schema, is_inferred, .. }: &Setup) -> Option<Encoding> {
        if self.schema.is_some() || !self.widening.is_empty() {
            return None;
        }
        Some(Encoding {
            settings: self.destinations[0].sink.encoder_settings()?,
            is_cheap: self.destinations[0].sink.encodes_cheaply(),
            options: options.clone(),
            input: *input,
            schema: FieldJson::new(schema).ok()?,
            is_inferred: *is_inferred,
            parts: self.destinations.iter().filter_map(|each| each.part).collect(),
        })
    }
}
