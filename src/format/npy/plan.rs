//! Finds the arrays that the elements need, and the size of each in each part of the output.

use arrow_array::RecordBatch;
use arrow_schema::{DataType, Field};

use super::encode::{Item, longest_string};
use super::fields::{Elements, Name, add_runs, in_array, length};
use super::names::FileNames;
use super::sink::{ArrayFiles, Arrays, File};
use crate::batch::foreign::{Foreign, Mark};
use crate::batch::infer::{alternatives, innermost, merge, observe};
use crate::batch::{self, FieldExt, RowError, RowResult, View, batch_of, columns_of, field};
use crate::error::{Error, Reason, Result};
use crate::format::{Outline, Plan, Setup, Sink};
use crate::numbering::Numbering;
use crate::tensor::DType;
use crate::warning::Warning;
use crate::{bail, error};

pub fn new(outline: &Outline) -> Result<Box<dyn Plan>> {
    let elements = Elements::of(&outline.datasets[0]);
    Ok(Box::new(ArrayPlan { elements, ids: Numbering::default(), arrays: Vec::new(), rows: 0, part_rows: Vec::new() }))
}

struct ArrayPlan {
    elements: Elements,
    ids: Numbering,
    arrays: Vec<Array>,
    rows: u64,
    part_rows: Vec<u64>,
}

struct Array {
    name: Name,
    /// The type is inferred for each array apart, because there may be more of them than a schema can have fields.
    inferred: Field,
    /// The number of rows that have a value.
    rows: u64,
    longest_string: usize,
    /// For each part, the sum of its rows' first dimensions.
    lengths: Vec<u64>,
}

/// An inferred type that one array can hold.
struct Dense {
    /// It is unknown while there have been only nulls and empty lists.
    dtype: Option<DType>,
    /// Only the first size can be unknown.
    shape: Vec<Option<u64>>,
}

impl Plan for ArrayPlan {
    fn add(&mut self, batch: &RecordBatch, parts: &[Option<usize>]) -> RowResult<()> {
        let fields = self.elements.fields(batch)?;
        let mut views = vec![None; self.arrays.len() + fields.len()];
        for (name, view) in &fields {
            let position = self.ids.number(name.id.as_bytes());
            if position == self.arrays.len() {
                let (name, inferred) = (name.clone(), field::item(DataType::Null));
                self.arrays.push(Array { name, inferred, rows: 0, longest_string: 0, lengths: Vec::new() });
            }
            views[position] = Some(view);
        }
        let add = |(array, view): (&mut Array, _)| {
            let RowError { row, error } = array.add(view, parts, self.rows).err()?;
            Some(RowError { row, error: in_array(error, &array.name.path) })
        };
        if let Some(earliest) = self.arrays.iter_mut().zip(views).filter_map(add).min_by_key(|error| error.row) {
            return Err(earliest);
        }
        self.rows += parts.len() as u64;
        parts.iter().flatten().for_each(|part| *total_of(&mut self.part_rows, *part) += 1);
        Ok(())
    }

    fn sink(&self, part: usize, setup: Setup) -> Result<Box<dyn Sink>> {
        let rows = self.part_rows.get(part).copied().unwrap_or(0);
        let (mut sink, mut names) = (Arrays::new(setup.output, self.elements.clone(), rows), FileNames::default());
        for Array { name, inferred, longest_string, lengths, rows: present } in &self.arrays {
            let Some(Dense { dtype: Some(dtype), shape }) = dense(inferred) else {
                // A value that is null or empty in one batch may have fields in another.
                if !self.arrays.iter().any(|other| other.name.id != name.id && other.name.id.starts_with(&name.id)) {
                    let message = format!("{} has no values, so it has no file.", name.path);
                    sink.warnings.push(Warning::new(Reason::NoValues, message).about_field(&name.path));
                }
                continue;
            };
            let length = lengths.get(part).copied().unwrap_or(0);
            let is_ragged = shape.first().is_some_and(|size| size.is_none_or(|size| size > 0 && *present < self.rows));
            let sizes = shape.iter().skip(is_ragged.into()).map(|size| size.unwrap_or(0));
            let shape: Vec<_> = [if is_ragged { length } else { rows }].into_iter().chain(sizes).collect();
            let mut file = |ending, item, shape: &[u64]| {
                File::new(names.add(&name.stem, ending), item, shape).map_err(|error| in_array(error, &name.path))
            };
            let item = Item::new(dtype, *longest_string).of_type(Foreign::of(innermost(inferred)));
            let values = file(if is_ragged { ".values" } else { "" }, item, &shape)?;
            let splits = is_ragged.then(|| file(".row_splits", Item::new(DType::INT64, 0), &[rows + 1])).transpose()?;
            sink.add(&name.id, ArrayFiles::new(name.path.clone(), values, splits)?);
        }
        if sink.is_empty() {
            bail!(Unsupported, "the input has no values, so there are no arrays to write");
        }
        Ok(Box::new(sink))
    }
}

fn total_of(totals: &mut Vec<u64>, part: usize) -> &mut u64 {
    totals.resize(totals.len().max(part + 1), 0);
    &mut totals[part]
}

impl Array {
    /// There is no view if the batch lacks the field.
    fn add(&mut self, view: Option<&View>, parts: &[Option<usize>], earlier_rows: u64) -> RowResult<()> {
        let was_complete = self.rows == earlier_rows;
        if let Some(view) = view {
            let merged = merge(&self.inferred, &observe(view));
            if dense(&merged).is_none() {
                return Err(self.find_misfit(view)?);
            }
            self.inferred = merged;
            self.measure(view, parts)?;
        }
        // A missing list can be an empty one, but nothing can stand for a scalar.
        let is_scalar = || alternatives(&self.inferred).first().is_some_and(|each| each.leaf().is_some());
        if self.rows == earlier_rows + parts.len() as u64 || !is_scalar() {
            return Ok(());
        }
        let is_present = |row: usize| view.is_some_and(|view| view.value(row).is_some());
        let row = (0..parts.len()).find(|row| is_present(*row) != was_complete).unwrap_or(0);
        let problem = if was_complete { "is missing" } else { "is missing in the earlier elements" };
        Err(RowError::new(row, cannot_hold(problem)))
    }

    fn measure(&mut self, view: &View, parts: &[Option<usize>]) -> RowResult<()> {
        let mut runs = Vec::new();
        for (row, part) in parts.iter().enumerate().filter(|(row, _)| view.value(*row).is_some()) {
            if !add_runs(view, row, &mut runs) {
                return Err(RowError::new(row, cannot_hold("has a list with a missing value")));
            }
            for (values, positions) in runs.drain(..) {
                let longest = longest_string(values, positions).map_err(|error| RowError::new(row, error))?;
                self.longest_string = self.longest_string.max(longest);
            }
            self.rows += 1;
            part.iter().for_each(|part| *total_of(&mut self.lengths, *part) += length(view, row));
        }
        Ok(())
    }

    /// Infers the type again row by row, to find the first that does not fit.
    #[cold]
    fn find_misfit(&self, view: &View) -> Result<RowError> {
        let mut earlier = self.inferred.clone();
        for (row, value) in (0..view.len()).filter_map(|row| Some((row, view.value(row)?))) {
            let alone = batch::slice(&batch_of(value.len(), [value.column.clone()])?, row..row + 1)?;
            let Some(own) = columns_of(&alone).next().map(|column| observe(&column.view())) else { continue };
            let merged = merge(&earlier, &own);
            let problem = match (dense(&own), dense(&earlier), value.role) {
                _ if dense(&merged).is_some() => {
                    earlier = merged;
                    continue;
                }
                (Some(own), Some(earlier), _) => format!("is {own}, but was {earlier} before"),
                (.., Some(role)) if role.is_wrapper() => format!("is {}", role.name()),
                _ if own.items().is_none() => "is an object only in some elements".to_owned(),
                _ => "has steps of different kinds or lengths".to_owned(),
            };
            return Ok(RowError::new(row, cannot_hold(&problem)));
        }
        Ok(cannot_hold("has values of several types").into())
    }
}

fn cannot_hold(problem: &str) -> Error {
    error!(Unsupported, "it {problem}, which one .npy array cannot hold")
}

fn dense(inferred: &Field) -> Option<Dense> {
    let (mut inner, mut shape) = (inferred, Vec::new());
    while let Some(items) = inner.items() {
        let has_lists = inner.entry(field::LENGTH).is_some();
        if has_lists && inner.common_length().is_none() && !shape.is_empty() {
            return None;
        }
        shape.push(if has_lists { inner.common_length() } else { Some(0) });
        inner = items;
    }
    let dtypes: Vec<_> = alternatives(inner).iter().map(|each| Some(each.leaf()?.dtype)).collect::<Option<_>>()?;
    let dtype = match dtypes[..] {
        [] => None,
        [only] => Some(only),
        // Text has no need to write a whole number with a point.
        [DType::INT64, DType::FLOAT64] | [DType::FLOAT64, DType::INT64] => Some(DType::FLOAT64),
        _ => return None,
    };
    Some(Dense { dtype, shape })
}

impl std::fmt::Display for Dense {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let sizes: Vec<_> = self.shape.iter().map(|size| size.map_or("?".into(), |size| size.to_string())).collect();
        write!(f, "{} [{}]", self.dtype.map_or("empty", DType::name), sizes.join(", "))
    }
}
