//! The statistics that a summary has only on request: quantiles, and those of each position of the last axis.

use std::ops::Range;

use arrow_buffer::Buffer;

use super::column::FieldColumn;
use super::numbers::Numbers;
use super::quantiles::{Quantiles, key_of};
use super::report::{DimensionSummary, FieldSummary};
use super::totals::Size;
use crate::batch::Values;
use crate::error;
use crate::error::Result;
use crate::tensor::{Class, DType};

/// All the fields and dimensions share this many counters for their quantiles. Each takes about 32 bytes at the peak.
const COUNTERS: usize = 1 << 22;
/// A dimension's exact sums take about 2 kB.
const MAX_DIMENSIONS: u64 = 1 << 14;
const MAX_DIMENSIONS_OF_ALL_FIELDS: usize = 1 << 17;

#[derive(Default)]
pub struct Options {
    /// Each is from 0 to 1.
    pub quantiles: Option<Vec<f64>>,
    pub per_dimension: bool,
}

#[derive(Default)]
pub struct Distributions {
    options: Options,
    /// By the number of the field. One that has no numbers has none.
    fields: Vec<Option<Distribution>>,
    field_count: usize,
    dimension_count: usize,
    is_first_pass: bool,
}

struct Distribution {
    quantiles: Quantiles,
    last_size: Size,
    dimensions: Vec<(Numbers, Quantiles)>,
}

impl Distributions {
    pub fn new(options: Options) -> Self {
        Self { options, is_first_pass: true, ..Self::default() }
    }

    pub fn add(&mut self, number: usize, dtype: DType, columns: &[&FieldColumn]) -> Result<()> {
        let is_wanted = self.options.per_dimension || self.options.quantiles.is_some();
        if !is_wanted || matches!(dtype.class(), Class::Bytes | Class::Complex) {
            return Ok(());
        }
        for (column, (values, runs)) in columns.iter().filter_map(|column| Some((column, column.values()?))) {
            if self.is_first_pass {
                self.prepare(number, column)?;
            }
            let (counters, is_first_pass) = (self.counters(), self.is_first_pass);
            let Some(Some(Distribution { quantiles, dimensions, .. })) = self.fields.get_mut(number) else { continue };
            let add_keys = |quantiles: &mut Quantiles, bytes: &[u8]| {
                let Some(counters) = counters else { return Ok(()) };
                let mut keys = bytes.chunks_exact(dtype.size()).filter_map(|each| key_of(dtype.read(each), dtype));
                keys.try_for_each(|key| quantiles.add(key, counters))
            };
            runs.iter().try_for_each(|run| add_keys(quantiles, values.slice(run.clone())))?;
            let size = dimensions.len();
            for (position, (numbers, quantiles)) in dimensions.iter_mut().enumerate() {
                let values = dimension_of(values, &runs, position, size)?;
                if is_first_pass {
                    numbers.add(&values, std::slice::from_ref(&(0..values.len())), &|_| 0);
                }
                add_keys(quantiles, &values.bytes)?;
            }
        }
        Ok(())
    }

    /// Gives the field a dimension for each position of its last axis, for as long as that has one size.
    fn prepare(&mut self, number: usize, column: &FieldColumn) -> Result<()> {
        self.fields.resize_with(self.fields.len().max(number + 1), || None);
        self.field_count += usize::from(self.fields[number].is_none());
        let new = || Distribution { quantiles: Quantiles::default(), last_size: Size::Unseen, dimensions: Vec::new() };
        let field = self.fields[number].get_or_insert_with(new);
        if self.options.per_dimension {
            field.last_size = field.last_size.merge(column.last_size());
        }
        let size = if let Size::Fixed(size @ ..=MAX_DIMENSIONS) = field.last_size { size as usize } else { 0 };
        self.dimension_count = self.dimension_count - field.dimensions.len() + size;
        if self.dimension_count > MAX_DIMENSIONS_OF_ALL_FIELDS {
            let error = error!(Limit, "the fields have more than {MAX_DIMENSIONS_OF_ALL_FIELDS} dimensions in all");
            return Err(error.with_advice("Choose some of them with `select`").with_option("select"));
        }
        field.dimensions.resize_with(size, Default::default);
        Ok(())
    }

    /// The share of each field and dimension, if quantiles are wanted.
    fn counters(&self) -> Option<usize> {
        let share = COUNTERS / (self.field_count + self.dimension_count).max(1);
        Some(Quantiles::counters(self.options.quantiles.as_ref()?, share))
    }

    /// Returns whether all the quantiles are exact, so that no further pass is needed.
    pub fn end_pass(&mut self) -> Result<bool> {
        self.is_first_pass = false;
        let (Some(counters), Some(wanted)) = (self.counters(), &self.options.quantiles) else { return Ok(true) };
        let mut are_exact = true;
        for Distribution { quantiles, dimensions, .. } in self.fields.iter_mut().flatten() {
            for quantiles in dimensions.iter_mut().map(|(_, quantiles)| quantiles).chain([quantiles]) {
                are_exact &= quantiles.end_pass(wanted, counters)?;
            }
        }
        Ok(are_exact)
    }

    pub fn describe(&self, summary: &mut FieldSummary) {
        let (Some(Some(field)), Some(dtype)) = (self.fields.get(summary.number), summary.dtype) else { return };
        let result = |quantiles: &Quantiles| quantiles.result(self.options.quantiles.as_deref().unwrap_or(&[]), dtype);
        let describe = |(numbers, quantiles): &(Numbers, Quantiles)| {
            let (quantiles, quantile_error) = result(quantiles);
            DimensionSummary { quantiles, quantile_error, ..DimensionSummary::new(numbers, dtype) }
        };
        (summary.quantiles, summary.quantile_error) = result(&field.quantiles);
        summary.dimensions = (!field.dimensions.is_empty()).then(|| field.dimensions.iter().map(describe).collect());
        summary.too_many_dimensions = matches!(field.last_size, Size::Fixed(size) if size > MAX_DIMENSIONS);
    }
}

/// The values at one position of a last axis that has `size` positions.
fn dimension_of(values: &Values, runs: &[Range<usize>], position: usize, size: usize) -> Result<Values> {
    let mut bytes = Vec::new();
    for run in runs {
        let first = run.start + (position + size - run.start % size) % size;
        let positions = (first..run.end).step_by(size);
        bytes.try_reserve(positions.len() * values.leaf.dtype.size())?;
        positions.for_each(|position| bytes.extend_from_slice(values.get(position)));
    }
    Ok(Values { bytes: Buffer::from_vec(bytes), leaf: values.leaf, offsets: None })
}
