//! The statistics of each field, in memory that does not grow with the data.
//!
//! For each batch, `find` lists the fields with their columns, and `column` adds those to the [`Totals`]. The totals of
//! several partitions can go into a [`Merger`], and then give exactly the [`Summary`] of one pass. Quantiles and the
//! statistics of each dimension are kept apart, in `distribution`, and only if the [`Options`] ask for them.

mod column;
mod distribution;
mod exact_sum;
mod extremes;
mod find;
mod merge;
mod numbers;
mod quantiles;
mod report;
#[cfg(test)]
mod tests;
mod totals;

use std::cmp::Ordering;
use std::rc::Rc;

use column::{FieldColumn, add_columns};
use distribution::Distributions;
pub use distribution::Options;
use find::{Found, Listed, find_fields};
use futures_lite::StreamExt;
pub use merge::Merger;
pub use report::{DimensionSummary, FieldSummary, Scalar, Summary};
use totals::FieldTotals;
pub use totals::Totals;

use crate::batch::{BatchExt, Column, View, offsets_of_rows};
use crate::dataset::{self, Batches, Dataset, Pass};
use crate::error::Result;
use crate::tensor::{DType, Items};

/// Receives a field's number, its dtype and its columns in one batch.
type Visit<'a> = &'a mut dyn FnMut(usize, DType, &[&FieldColumn]) -> Result<()>;

/// The summary of the first `limit` elements. Quantiles of very many values take further passes, unless the dataset is
/// a stream.
pub async fn summarize(dataset: &Rc<Dataset>, pass: Pass, limit: u64, options: Options) -> Result<Summary> {
    let mut distributions = Distributions::new(options);
    loop {
        let visit: Visit = &mut |number, dtype, columns| distributions.add(number, dtype, columns);
        let batches = dataset::slice(dataset.read(pass.clone(), None), 0..limit, pass.clone());
        let totals = read(dataset, batches, visit).await?;
        if distributions.end_pass()? || dataset.source.properties().is_stream {
            let mut summary = totals.summary();
            summary.fields.iter_mut().for_each(|field| distributions.describe(field));
            return Ok(summary);
        }
    }
}

/// The totals of some of the dataset's decoded batches, to be merged with others.
pub async fn totals(dataset: &Dataset, batches: Batches) -> Result<Totals> {
    read(dataset, batches, &mut |_, _, _| Ok(())).await
}

async fn read(dataset: &Dataset, mut batches: Batches, visit: Visit<'_>) -> Result<Totals> {
    let mut totals = Totals::default();
    while let Some(batch) = batches.try_next().await? {
        totals.add_elements(dataset, &batch.elements()?.view(), visit)?;
    }
    Ok(totals)
}

impl Totals {
    /// Adds the dataset's next elements. It returns a column for each of their fields, which is named by the field's
    /// number, and has all its values in one row.
    pub fn add(&mut self, dataset: &Dataset, elements: &View) -> Result<Vec<Column>> {
        let mut values = Vec::new();
        self.add_elements(dataset, elements, &mut |number, dtype, columns| {
            let mut items = Items::default();
            columns.iter().try_for_each(|column| column.copy_values(&mut items))?;
            let (offsets, _) = offsets_of_rows(1, [(0, items.count(dtype) as u32)].into_iter());
            values.push(Column::leaf(dtype, items)?.into_lists(offsets, None)?.named(&number.to_string()));
            Ok(())
        })?;
        Ok(values)
    }

    fn add_elements(&mut self, dataset: &Dataset, elements: &View, visit: Visit) -> Result<()> {
        let messages = dataset.has_messages().then_some(dataset);
        self.add_fields(&find_fields(messages, elements), elements.len(), visit)
    }

    fn add_fields(&mut self, found: &[Found], rows: usize, visit: Visit) -> Result<()> {
        let (numbers, indexes) = (self.number_fields(found, rows), self.count..self.count + rows as u64);
        let order = sorted_positions(found.len(), &|a, b| numbers[a].cmp(&numbers[b]));
        for same in order.chunk_by(|a, b| numbers[*a] == numbers[*b]) {
            let Some(number) = numbers[same[0]] else { continue };
            let columns: Vec<&FieldColumn> =
                same.iter().filter_map(|position| found[*position].column.as_ref()).collect();
            add_columns(&mut self.fields[number], &columns, indexes.clone());
            self.fields[number].key.dtype.into_iter().try_for_each(|dtype| visit(number, dtype, &columns))?;
        }
        self.count = indexes.end;
        Ok(())
    }

    /// New fields are added in the order of their first elements, so that those of the earliest are within the limits.
    fn number_fields(&mut self, found: &[Found], rows: usize) -> Vec<Option<usize>> {
        let mut numbers: Vec<_> = found.iter().map(|each| self.number_of(&each.key)).collect();
        let first_row = |(each, number): (&Found, &Option<usize>)| match (&each.listed, &each.column) {
            _ if number.is_some() => None,
            (Listed::WhenPresent, Some(column)) => (0..rows).find(|row| column.is_present(*row)),
            _ => Some(0),
        };
        let first_rows: Vec<_> = found.iter().zip(&numbers).map(first_row).collect();
        for new in sorted_positions(found.len(), &|a, b| first_rows[a].cmp(&first_rows[b])) {
            let (Some(row), Found { key, position, listed, .. }) = (first_rows[new], &found[new]) else { continue };
            let (first, shape) = match listed {
                Listed::Always(shape) => (None, shape.clone()),
                _ => (Some(self.count + row as u64), None),
            };
            numbers[new] =
                self.number_of(key).or_else(|| self.insert(FieldTotals::new(key.clone(), first, *position, shape)));
        }
        numbers
    }
}

/// Sorts the numbers below `count`, and keeps equal ones in order. All sorts share it, as each takes kilobytes of code.
fn sorted_positions(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut positions: Vec<_> = (0..count).collect();
    positions.sort_unstable_by(|a, b| compare(*a, *b).then(a.cmp(b)));
    positions
}
