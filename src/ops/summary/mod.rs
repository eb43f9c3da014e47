//! The statistics of each field, in memory that does not grow with the data.
//!
//! For each batch, `find` lists the fields with their columns, and `column` adds those to the [`Totals`]. The totals of
//! several partitions can be [`merge`]d, and then give exactly the [`Summary`] of one pass.

mod column;
mod exact_sum;
mod extremes;
mod find;
mod merge;
mod numbers;
mod report;
#[cfg(test)]
mod tests;
mod totals;

use std::cmp::Ordering;
use std::rc::Rc;

use column::{FieldColumn, add_columns};
use find::{Found, Listed, find_fields};
use futures_lite::StreamExt;
pub use merge::merge;
pub use report::{FieldSummary, Scalar, Summary};
use totals::FieldTotals;
pub use totals::Totals;

use crate::batch::{BatchExt, Column, View, offsets_of_rows};
use crate::dataset::{self, Dataset, Pass};
use crate::error::Result;
use crate::tensor::Items;

/// The totals of the first `limit` elements.
pub async fn summarize(dataset: &Rc<Dataset>, pass: Pass, limit: u64) -> Result<Totals> {
    let (mut totals, mut batches) =
        (Totals::default(), dataset::slice(dataset.read(pass.clone(), None), 0..limit, pass));
    while let Some(batch) = batches.try_next().await? {
        totals.add(dataset, &batch.elements()?.view(), None)?;
    }
    Ok(totals)
}

impl Totals {
    /// Adds the dataset's next elements. `values` gets a column for each of their fields, which is named by the field's
    /// number, and has all its values in one row.
    pub fn add(&mut self, dataset: &Dataset, elements: &View, values: Option<&mut Vec<Column>>) -> Result<()> {
        let messages = dataset.has_messages().then_some(dataset);
        self.add_fields(&find_fields(messages, elements), elements.len(), values)
    }

    fn add_fields(&mut self, found: &[Found], rows: usize, mut values: Option<&mut Vec<Column>>) -> Result<()> {
        let (numbers, indexes) = (self.number_fields(found, rows), self.count..self.count + rows as u64);
        let order = sorted_positions(found.len(), &|a, b| numbers[a].cmp(&numbers[b]));
        for same in order.chunk_by(|a, b| numbers[*a] == numbers[*b]) {
            let Some(number) = numbers[same[0]] else { continue };
            let columns: Vec<&FieldColumn> =
                same.iter().filter_map(|position| found[*position].column.as_ref()).collect();
            add_columns(&mut self.fields[number], &columns, indexes.clone());
            if let (Some(values), Some(dtype)) = (&mut values, self.fields[number].key.dtype) {
                let mut items = Items::default();
                columns.iter().try_for_each(|column| column.copy_values(&mut items))?;
                let (offsets, _) = offsets_of_rows(1, [(0, items.count(dtype) as u32)].into_iter());
                values.push(Column::leaf(dtype, items)?.into_lists(offsets, None)?.named(&number.to_string()));
            }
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
