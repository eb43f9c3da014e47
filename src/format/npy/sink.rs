//! Writes the values of each field after the header that the plan has made.

use arrow_array::RecordBatch;

use super::encode::{Item, longest_string};
use super::fields::{Elements, add_runs, in_array, length};
use crate::batch::{RowError, RowResult, View};
use crate::error::{Error, Result};
use crate::format::{Output, Sink, Writing};
use crate::numbering::Numbering;
use crate::protobuf::writer::Buffer;
use crate::source::Pending;
use crate::warning::Warning;

/// The files of one part share this much memory, unless their writes would become smaller than the minimum.
const BUFFER_BYTES: usize = 4 << 20;
const MIN_WRITE_BYTES: usize = 4 << 10;
const MAX_NAMED_FIELDS: usize = 10;

pub struct Arrays {
    output: Output,
    elements: Elements,
    ids: Numbering,
    arrays: Vec<ArrayFiles>,
    rows_left: u64,
    pub warnings: Vec<Warning>,
}

pub struct ArrayFiles {
    path: String,
    values: File,
    splits: Option<File>,
    /// The sum of the rows' first dimensions so far.
    length: u64,
}

pub struct File {
    name: String,
    item: Item,
    /// The number of values that the header has promised, and that are still to come.
    values_left: u64,
    buffer: Buffer,
}

impl Arrays {
    pub fn new(output: Output, elements: Elements, rows: u64) -> Self {
        Self { output, elements, ids: Numbering::default(), arrays: Vec::new(), rows_left: rows, warnings: Vec::new() }
    }

    pub fn add(&mut self, id: &str, array: ArrayFiles) {
        self.ids.item(id.as_bytes(), &mut self.arrays, || array);
    }

    pub fn is_empty(&self) -> bool {
        self.arrays.is_empty()
    }
}

impl Sink for Arrays {
    fn write<'a>(&'a mut self, batch: &'a RecordBatch) -> Writing<'a> {
        Box::pin(async {
            self.rows_left = self.rows_left.checked_sub(batch.num_rows() as u64).ok_or_else(Error::file_changed)?;
            let (fields, mut views) = (self.elements.fields(batch)?, vec![None; self.arrays.len()]);
            for (name, view) in &fields {
                self.ids.get(name.id.as_bytes()).into_iter().for_each(|position| views[position] = Some(view));
            }
            let write_bytes = MIN_WRITE_BYTES.max(BUFFER_BYTES / self.arrays.len());
            for (array, view) in self.arrays.iter_mut().zip(views) {
                array.write(view, batch.num_rows(), &self.output, write_bytes).await?;
            }
            Ok(())
        })
    }

    fn close(self: Box<Self>) -> Pending<'static, ()> {
        Box::pin(async move {
            if self.rows_left > 0 || self.arrays.iter().any(|array| array.values.values_left > 0) {
                return Err(Error::file_changed());
            }
            for mut file in self.arrays.into_iter().flat_map(|array| [Some(array.values), array.splits]).flatten() {
                self.output.end(&file.name, &mut file.buffer.0).await;
            }
            for warning in self.warnings {
                self.output.host.warn(warning).await;
            }
            Ok(())
        })
    }

    fn notes(&self) -> Vec<String> {
        let mut ragged = self.arrays.iter().filter(|array| array.splits.is_some());
        let named = ragged.by_ref().take(MAX_NAMED_FIELDS);
        let named: Vec<_> = named.map(|array| if array.path.is_empty() { "value" } else { &array.path }).collect();
        let (list, more) = (named.join(", "), ragged.next().map_or("", |_| " and more"));
        let note = format!("the lengths differ in {list}{more}, so each has two files: its values and its row splits");
        if named.is_empty() { Vec::new() } else { vec![note] }
    }
}

impl ArrayFiles {
    pub fn new(path: String, values: File, mut splits: Option<File>) -> Result<Self> {
        splits.iter_mut().try_for_each(|splits| splits.buffer.raw(&0_u64.to_le_bytes()))?;
        Ok(Self { path, values, splits, length: 0 })
    }

    /// There is no view if the batch lacks the field.
    async fn write(&mut self, view: Option<&View>, rows: usize, output: &Output, write_bytes: usize) -> RowResult<()> {
        let mut runs = Vec::new();
        for row in 0..rows {
            if let Some(view) = view {
                add_runs(view, row, &mut runs);
            }
            if let Some(splits) = &mut self.splits {
                self.length += view.map_or(0, |view| length(view, row));
                splits.buffer.raw(&self.length.to_le_bytes())?;
            }
        }
        let File { name, item, values_left, buffer } = &mut self.values;
        for (values, run) in runs {
            *values_left = values_left.checked_sub(run.len() as u64).ok_or_else(Error::file_changed)?;
            if longest_string(values, run.clone())? > item.width {
                return Err(Error::file_changed().into());
            }
            // One long string makes all the others as long, so they are padded a limited number at a time.
            let step = write_bytes.div_ceil(item.width);
            for start in run.clone().step_by(step) {
                let written = item.write_values(values, start..run.end.min(start + step), buffer);
                written.map_err(|error| RowError::from(in_array(error, &self.path)))?;
                if buffer.0.len() >= write_bytes {
                    output.append(name, &mut buffer.0).await;
                }
            }
        }
        if let Some(splits) = self.splits.as_mut().filter(|splits| splits.buffer.0.len() >= write_bytes) {
            output.append(&splits.name, &mut splits.buffer.0).await;
        }
        Ok(())
    }
}

impl File {
    pub fn new(name: String, item: Item, shape: &[u64]) -> Result<Self> {
        let mut buffer = Buffer::default();
        item.write_header(shape, &mut buffer)?;
        Ok(Self { name, item, values_left: shape.iter().copied().fold(1, u64::saturating_mul), buffer })
    }
}
