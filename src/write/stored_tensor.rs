//! Encodes one field as TensorFlow Datasets (TFDS) stores it. `decode::declared` is the way back.
//!
//! A field is a tensor inside any number of sequences. Its values are one feature. The lengths of the inner sequences,
//! and shapes that do not follow from the number of bytes, are further features.

use arrow_buffer::{Buffer as ArrowBuffer, OffsetBuffer};
use serde::{Deserialize, Serialize};

use super::feature::{Features, encode};
use super::feature_map::Entry;
use super::format_shape;
use crate::batch::field::list_of;
use crate::batch::fit::{self, Expected, Rules, nest};
use crate::batch::infer::innermost;
use crate::batch::{Form, Layout, Leaf, Role, RowError, RowResult, Tensors, Values, View};
use crate::decode::Encoding;
use crate::error;
use crate::error::{Error, Result};
use crate::protobuf::writer::Buffer;
use crate::tensor::{Class, DType};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StoredTensor {
    /// The feature that holds the values.
    pub key: String,
    pub dtype: DType,
    /// The length of each sequence around the tensor, with the outermost first.
    pub lengths: Vec<Option<u64>>,
    pub shape: Vec<Option<u64>>,
    /// It is set if each tensor is one byte string.
    pub encoding: Option<Encoding>,
    pub shape_key: Option<String>,
    /// There is one for each sequence but the outermost.
    pub length_keys: Vec<String>,
    /// Whether a record may lack it.
    pub is_optional: bool,
}

impl StoredTensor {
    /// A feature that is one flat list, which a record may lack.
    pub fn list(key: String, dtype: DType) -> Self {
        let (lengths, shape, length_keys) = (Vec::new(), vec![None], Vec::new());
        Self { key, dtype, lengths, shape, encoding: None, shape_key: None, length_keys, is_optional: true }
    }

    pub fn keys(&self) -> impl Iterator<Item = &String> {
        [&self.key].into_iter().chain(&self.shape_key).chain(&self.length_keys)
    }

    /// Whether a column has this dtype and rank, as far as its values show them.
    pub fn suits(&self, view: &View) -> bool {
        match view.role {
            Some(Role::Choice) => view.children().iter().all(|each| self.suits(each)),
            Some(Role::Ragged) => true,
            _ => plain_type(view).map_or(innermost(&view.column.field).data_type().is_null(), |found| {
                found == (self.dtype, self.rank())
            }),
        }
    }

    fn rank(&self) -> usize {
        self.lengths.len() + self.shape.len()
    }

    /// Whether the two differ only in their keys.
    pub fn is_stored_as(&self, other: &Self) -> bool {
        (self.dtype, &self.lengths, &self.shape, self.encoding)
            == (other.dtype, &other.lengths, &other.shape, other.encoding)
    }

    /// `view` has the sequences as lists of the field's values, as `fit::transpose` gives them.
    pub fn entries(&self, view: &View, rules: Rules) -> RowResult<Vec<Entry>> {
        let mut items = self.fitted(view, rules)?;
        let present = items.nulls.clone();
        if let Some(row) = first_missing(&items, self.is_optional) {
            return Err(RowError::new(row, missing_value()));
        }
        let mut entries = Vec::new();
        let mut add = |key: &str, offsets, values| {
            let lists = Tensors { values, layout: Layout::Varying { offsets, inner: Vec::new(), size: 1 } };
            entries.push(Entry::feature(key, present.clone(), Features::of_lists(lists)));
        };
        // Where the items of each row begin, at the depth that has been reached.
        let mut starts = OffsetBuffer::from_repeated_length(1, view.len());
        for (depth, length) in self.lengths.iter().enumerate() {
            let (offsets, inner) = outermost(&items)?;
            if let Some(length) = length
                && let Some(list) = items.valid_rows().find(|at| (offsets[at + 1] - offsets[*at]) as u64 != *length)
            {
                let found = offsets[list + 1] - offsets[list];
                let error = error!(InvalidArgument, "has {found} items, but its sequence has the length {length}");
                return Err(RowError::new(row_of(&starts, list), error));
            }
            if depth > 0 {
                add(&self.length_keys[depth - 1], starts.clone(), integers(offsets.lengths().map(|n| n as u64)));
            }
            (starts, items) = (mapped(&starts, |list| offsets[list] as usize)?, inner);
        }
        let tensors = self.tensors(&items, rules).map_err(|error| error.map_row(|item| row_of(&starts, item)))?;
        if let Some(key) = &self.shape_key {
            let sizes = integers((0..items.len()).flat_map(|item| tensors.dimensions(item)));
            add(key, mapped(&starts, |item| item * self.shape.len())?, sizes);
        }
        let in_row = |error: RowError| error.map_row(|item| row_of(&starts, item));
        match self.encoding {
            Some(encoding) => add(&self.key, starts.clone(), encoded(&tensors, &items, encoding).map_err(in_row)?),
            None => {
                let values = self.list_values(&tensors.values, rules);
                let values = values.map_err(|error| in_row(error.map_row(|at| tensors.row_of(at, items.len()))))?;
                add(&self.key, mapped(&starts, |item| tensors.start(item))?, values);
            }
        }
        Ok(entries)
    }

    /// Leaves only lists and tensors, whose dimensions add up to the field's rank.
    fn fitted(&self, view: &View, rules: Rules) -> RowResult<View> {
        let is_number = |dtype: DType| matches!(dtype.class(), Class::Signed | Class::Unsigned | Class::Float);
        let is_convertible = |dtype: DType| dtype == self.dtype || is_number(dtype) && is_number(self.dtype);
        if plain_type(view).is_some_and(|(dtype, rank)| rank == self.rank() && is_convertible(dtype)) {
            return Ok(view.clone());
        }
        let target = (0..self.rank()).fold(Leaf::from(self.dtype).field(), |items, _| list_of(items));
        let rules = Rules { converts_numbers: is_number(self.dtype) && !has_booleans(view), ..rules };
        Ok(fit::fit(view, &target.into(), rules)?.view())
    }

    fn tensors(&self, items: &View, rules: Rules) -> RowResult<Tensors> {
        let tensors = fit::stack(items, Expected { name: &self.key, dtype: Some(self.dtype), shape: &self.shape })?;
        let differs = |item: &usize| {
            tensors.dimensions(*item).zip(&self.shape).any(|(size, wanted)| wanted.is_some_and(|wanted| wanted != size))
        };
        if let Some(item) = items.valid_rows().find(differs) {
            let [found, wanted] = [format_shape(tensors.dimensions(item), ""), format_shape(self.shape.clone(), "?")];
            let error = error!(InvalidArgument, "has the shape {found}, but its feature has the shape {wanted}");
            return Err(RowError::new(item, error));
        }
        let values = fit::cast(&tensors.values, self.dtype.into(), rules);
        Ok(Tensors { values: values.map_err(|error| error.map_row(|at| tensors.row_of(at, items.len())))?, ..tensors })
    }

    fn list_values(&self, values: &Values, rules: Rules) -> RowResult<Values> {
        let kind = match self.dtype.class() {
            // Its bits are stored as those of an int64.
            _ if self.dtype == DType::UINT64 => self.dtype,
            Class::Bytes => DType::STRING,
            Class::Float => DType::FLOAT32,
            _ => DType::INT64,
        };
        fit::cast(values, kind.into(), rules)
    }
}

/// The dtype and the rank of a column that has nothing but lists and tensors.
fn plain_type(view: &View) -> Option<(DType, usize)> {
    match &view.form {
        Form::Tensors(tensors) => Some((tensors.dtype(), tensors.rank())),
        Form::List(_, items) => plain_type(items).map(|(dtype, rank)| (dtype, rank + 1)),
        _ => None,
    }
}

fn has_booleans(view: &View) -> bool {
    match &view.form {
        Form::Tensors(tensors) => tensors.dtype() == DType::BOOL && view.valid_rows().next().is_some(),
        Form::List(_, items) => has_booleans(items),
        _ => view.role != Some(Role::Ragged) && view.children().iter().any(has_booleans),
    }
}

/// The first row that has a null at any depth. With `is_optional`, the row itself may be null.
fn first_missing(view: &View, is_optional: bool) -> Option<usize> {
    let nulls = view.nulls.as_ref().filter(|nulls| !is_optional && nulls.null_count() > 0);
    let own = nulls.and_then(|nulls| nulls.iter().position(|is_valid| !is_valid));
    let Form::List(offsets, items) = &view.form else { return own };
    own.into_iter().chain(first_missing(items, false).map(|item| row_of(offsets, item))).min()
}

#[cold]
fn missing_value() -> Error {
    error!(Unsupported, "a value is missing here, which a feature of TFDS cannot hold")
        .with_advice("Leave the field out with `drop`, or give `filter` a condition such as has(FIELD)")
        .with_option("drop")
        .with_option("filter")
}

fn outermost(lists: &View) -> Result<(OffsetBuffer<i32>, View)> {
    match &lists.form {
        Form::List(offsets, items) => Ok((offsets.clone(), View::clone(items))),
        Form::Tensors(tensors) => nest::outermost(lists, tensors).map(|(offsets, items)| (offsets, items.view())),
        _ => Err(error!(InvalidArgument, "is not a sequence")),
    }
}

fn row_of(offsets: &OffsetBuffer<i32>, item: usize) -> usize {
    offsets.partition_point(|offset| *offset as usize <= item) - 1
}

fn mapped(offsets: &OffsetBuffer<i32>, new_offset: impl Fn(usize) -> usize) -> Result<OffsetBuffer<i32>> {
    let offsets: Option<Vec<_>> = offsets.iter().map(|at| i32::try_from(new_offset(*at as usize)).ok()).collect();
    Ok(OffsetBuffer::new(offsets.ok_or_else(too_large)?.into()))
}

fn too_large() -> Error {
    error!(Limit, "the encoded values do not fit in one Arrow batch")
}

fn integers(numbers: impl Iterator<Item = u64>) -> Values {
    Values { leaf: DType::INT64.into(), bytes: ArrowBuffer::from_vec(numbers.collect::<Vec<_>>()), offsets: None }
}

/// Makes one byte string of each item.
fn encoded(tensors: &Tensors, items: &View, encoding: Encoding) -> RowResult<Values> {
    let leaf = DType::STRING.into();
    if encoding == Encoding::Raw {
        let each = OffsetBuffer::from_repeated_length(1, items.len());
        let offsets = mapped(&each, |item| tensors.start(item) * tensors.dtype().size())?;
        return Ok(Values { leaf, bytes: tensors.values.bytes.clone(), offsets: Some(offsets) });
    }
    let (mut out, mut offsets) = (Buffer::default(), vec![0]);
    for item in 0..items.len() {
        if items.is_valid(item) {
            encode(&mut out, tensors, item, encoding).map_err(|error| RowError::new(item, error))?;
        }
        offsets.push(i32::try_from(out.0.len()).map_err(|_| too_large())?);
    }
    Ok(Values { leaf, bytes: out.0.into(), offsets: Some(OffsetBuffer::new(offsets.into())) })
}
