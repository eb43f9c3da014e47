//! Decodes one declared feature of one record.
//!
//! A feature consists of items, each of which has the declared shape. Most features are one item. A feature list has
//! one for each step, and a sequence of encoded tensors has one for each byte string.

use std::mem::{swap, take};

use arrow_schema::Field;
use serde::{Deserialize, Serialize};

use super::keys::{Found, Stored};
use super::{convert, float_image};
use crate::batch::FieldExt;
use crate::batch::field::{DECLARATION, FROM_TFDS, SPEC, TEXT};
use crate::decode::example::wire::{FeatureBuilder, KINDS, UnknownFields, append_short, varint_at_end};
use crate::decode::tensors::column::Column;
use crate::error::{Code, Error, NamedOption, Result};
use crate::protobuf::reader::Fields;
use crate::tensor::budget::{Budget, OBJECT_BYTES};
use crate::tensor::proto::{TensorView, append_raw, count_of};
use crate::tensor::spec::Shape;
use crate::tensor::{DType, Items, Tensor};
use crate::window::Window;
use crate::{bail, error, short_slices};

const STRINGS: usize = 0;
const FLOATS: usize = 1;
const INTEGERS: usize = 2;

/// `js/features/declarations.ts` describes the fields.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Declaration {
    pub name: String,
    pub dtype: DType,
    pub dense_shape: Shape,
    shape: Vec<Option<u64>>,
    encoding: Encoding,
    /// The kind of list in the record, as an index into [`KINDS`].
    kind: usize,
    key: usize,
    shape_key: Option<usize>,
    length_keys: Vec<usize>,
    is_list: bool,
    is_repeated: bool,
    ragged_axes: usize,
    is_from_tfds: bool,
    /// The bytes, the ends of the strings, and the shape.
    default: Option<(Vec<u8>, Vec<u64>, Vec<u64>)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Encoding {
    /// The values are in a list of their own dtype, or of one with the same bits.
    Plain,
    /// The values are in a list of another dtype.
    Converted,
    Utf8,
    Raw,
    Zlib,
    Tensor,
    Png,
}

const ENCODINGS: [(Encoding, &str); 7] = [
    (Encoding::Plain, "plain"),
    (Encoding::Converted, "converted"),
    (Encoding::Utf8, "utf8"),
    (Encoding::Raw, "raw"),
    (Encoding::Zlib, "zlib"),
    (Encoding::Tensor, "tensor"),
    (Encoding::Png, "png"),
];

impl Encoding {
    pub fn from_name(name: &str) -> Option<Self> {
        ENCODINGS.iter().find(|(_, known)| *known == name).map(|(encoding, _)| *encoding)
    }

    /// Whether a whole tensor is stored as one byte string.
    pub fn is_of_bytes(self) -> bool {
        !matches!(self, Self::Plain | Self::Converted | Self::Utf8)
    }
}

/// Buffers that are used again for each feature.
#[derive(Default)]
pub struct Scratch {
    lists: [Items; 3],
    inflated: Window,
    /// The shape of the latest item.
    shape: Vec<u64>,
}

/// The items of a feature so far, which are joined along a new first dimension, or if ragged along their own.
struct Stack {
    /// The first dimension so far, and the others.
    shape: Vec<u64>,
    count: u64,
    /// For each ragged dimension, where its rows end.
    ends: Vec<Vec<i64>>,
}

impl Declaration {
    /// The numbers of the stored features that hold this one.
    pub fn keys(&self) -> impl Iterator<Item = usize> {
        [self.key].into_iter().chain(self.shape_key).chain(self.length_keys.iter().copied())
    }

    /// Adds what the declaration says to the field of its column. `spec` is the feature's, as JSON.
    pub fn describe(&self, field: Field, spec: &str) -> Field {
        let field = if field.entry(SPEC).is_some() { field.with_entry(SPEC, spec) } else { field };
        let field = if self.encoding == Encoding::Utf8 { field.with_entry(TEXT, "") } else { field };
        let field = if self.is_from_tfds { field.with_entry(FROM_TFDS, "") } else { field };
        let is_whole = !self.is_repeated && self.keys().count() == 1;
        field.with_entry(DECLARATION, if is_whole { ENCODINGS[self.encoding as usize].1 } else { "" })
    }

    /// Takes the usual features straight from the record: a scalar that needs no conversion, and one encoded tensor.
    #[inline]
    pub fn push(&self, found: Found, column: &mut Column, scratch: &mut Scratch, budget: &mut Budget) -> Result<()> {
        let is_one_item = !self.is_list && !self.is_repeated && self.shape_key.is_none() && self.length_keys.is_empty();
        let Some((tag, run, record)) = found.sole_run(self.key).filter(|_| is_one_item) else {
            return self.push_any(found, column, scratch, budget);
        };
        let (items, is_scalar) = (column.items(), self.shape.is_empty());
        match (tag, self.kind, self.encoding) {
            (0x12, FLOATS, Encoding::Plain) if is_scalar && let Ok(float) = <&[u8; 4]>::try_from(run) => {
                budget.spend(4)?;
                short_slices::append(&mut items.bytes, float)?;
            }
            (0x1a, INTEGERS, Encoding::Plain) if is_scalar && let Some(integer) = varint_at_end(record, run.len()) => {
                budget.spend(8)?;
                short_slices::append(&mut items.bytes, &integer.to_le_bytes())?;
            }
            (0x0a, STRINGS, Encoding::Plain | Encoding::Utf8)
                if is_scalar && (self.encoding == Encoding::Plain || str::from_utf8(run).is_ok()) =>
            {
                budget.spend(run.len() as u64 + OBJECT_BYTES)?;
                items.push_string(run)?;
            }
            (0x0a, STRINGS, encoding) if encoding.is_of_bytes() => {
                self.append_encoded(run, None, items, scratch, budget)?;
                return column.end_declared_row(&scratch.shape, Vec::new());
            }
            _ => return self.push_any(found, column, scratch, budget),
        }
        if column.has_fixed_shape() { Ok(()) } else { column.end_declared_row(&[], Vec::new()) }
    }

    #[inline(never)]
    fn push_any(&self, found: Found, column: &mut Column, scratch: &mut Scratch, budget: &mut Budget) -> Result<()> {
        let mut splits = Vec::new();
        let sizes = self.shape_key.map(|key| scratch.sizes(found.get(key))).transpose()?;
        let count = if self.is_list || self.is_repeated {
            let stack = self.append_items(found.get(self.key), sizes.as_deref(), column.items(), scratch, budget)?;
            splits.extend(stack.ends.into_iter().map(row_splits));
            scratch.shape = stack.shape;
            stack.count
        } else {
            self.append_item(found.get(self.key), sizes.as_deref(), column.items(), scratch, budget)?;
            scratch.shape.first().copied().unwrap_or(1)
        };
        if !self.length_keys.is_empty() {
            self.add_outer_splits(found, count, &mut splits, scratch)?;
        }
        if self.is_repeated
            && let Some(shape) = &self.dense_shape
            && !is_compatible(&scratch.shape, shape)
        {
            return Err(shape_mismatch(&scratch.shape, shape));
        }
        column.end_declared_row(&scratch.shape, splits)
    }

    /// Appends the values of a feature that is one item, and sets `scratch.shape`.
    #[inline]
    fn append_item(
        &self,
        stored: Stored,
        sizes: Option<&[u64]>,
        items: &mut Items,
        scratch: &mut Scratch,
        budget: &mut Budget,
    ) -> Result<()> {
        let in_place = matches!(self.encoding, Encoding::Plain | Encoding::Utf8);
        let (bytes_before, strings_before) = (items.bytes.len(), items.ends.len());
        if !scratch.read(stored, self.kind, in_place.then_some(items))? {
            return self.append_default(items, scratch, budget);
        }
        match self.encoding {
            Encoding::Plain => {}
            Encoding::Utf8 => check_utf8(items, bytes_before, strings_before)?,
            Encoding::Converted if self.kind == FLOATS => {
                convert::append_floats(&scratch.lists[FLOATS].bytes, self.dtype, items)?
            }
            Encoding::Converted => convert::append_integers(&scratch.lists[INTEGERS].bytes, self.dtype, items)?,
            _ => {
                let strings = take(&mut scratch.lists[STRINGS]);
                let outcome = match strings.ends.len() {
                    1 => self.append_encoded(&strings.bytes, sizes, items, scratch, budget),
                    count => {
                        Err(error!(Mismatch, "{count} byte strings were found, but the declared encoding needs one"))
                    }
                };
                scratch.lists[STRINGS] = strings;
                return outcome;
            }
        }
        let (bytes, strings) = (items.bytes.len() - bytes_before, items.ends.len() - strings_before);
        budget.spend(bytes as u64 + strings as u64 * OBJECT_BYTES)?;
        self.infer_shape(bytes.checked_div(self.dtype.size()).unwrap_or(strings) as u64, &mut scratch.shape)
    }

    #[inline(never)]
    fn append_default(&self, items: &mut Items, scratch: &mut Scratch, budget: &mut Budget) -> Result<()> {
        if let Some((bytes, ends, shape)) = &self.default {
            budget.spend(bytes.len() as u64 + ends.len() as u64 * OBJECT_BYTES)?;
            shape.clone_into(&mut scratch.shape);
            return items.append(&Items { bytes: bytes.clone(), ends: ends.iter().map(|end| *end as u32).collect() });
        }
        if !self.shape.contains(&None) {
            return Err(self.absent());
        }
        scratch.shape = self.shape.iter().map(|size| size.unwrap_or(0)).collect();
        Ok(())
    }

    #[cold]
    fn absent(&self) -> Error {
        let declared = format!("{} {}", self.dtype, format_shape(&self.shape));
        if !self.is_from_tfds {
            return error!(Mismatch, "the record lacks this feature, which was declared as {declared} with no default");
        }
        // TFDS does not record that a `Text` is optional, so its own loader fails on such a folder too.
        let as_stored = NamedOption::set_to("records", "example", None);
        error!(Mismatch, "the record lacks this feature, which features.json gives as {declared} and not as optional")
            .with_advice(&format!(
                "Read the records as they are stored with {}, or leave it out with `select`",
                as_stored.text
            ))
            .with_option(as_stored)
            .with_option("select")
    }

    fn append_encoded(
        &self,
        bytes: &[u8],
        sizes: Option<&[u64]>,
        items: &mut Items,
        scratch: &mut Scratch,
        budget: &mut Budget,
    ) -> Result<()> {
        let Scratch { inflated, shape, .. } = scratch;
        if self.encoding == Encoding::Tensor {
            let undecodable = |error| as_mismatch(error, "a serialized tensor");
            let view = TensorView::parse(bytes, shape).map_err(undecodable)?;
            if view.dtype != self.dtype {
                bail!(Mismatch, "a tensor of {} was found, but {} was declared", view.dtype, self.dtype);
            }
            self.check_shape(shape)?;
            return view.append_to(items, budget).map_err(undecodable);
        }
        if self.encoding == Encoding::Png {
            let sizes = float_image::append(bytes, items, budget);
            *shape = sizes.map_err(|error| as_mismatch(error, "a PNG of floats"))?.into();
            return self.check_shape(shape);
        }
        let mut raw = bytes;
        if self.encoding == Encoding::Zlib {
            convert::inflate(bytes, inflated, budget).map_err(|error| as_mismatch(error, "a zlib stream"))?;
            raw = inflated;
        }
        let (length, value_bytes) = (raw.len() as u64, self.dtype.size() as u64);
        budget.spend(length)?;
        if !length.is_multiple_of(value_bytes) {
            bail!(
                Mismatch,
                "{length} bytes were found, but each value of the declared {} takes {value_bytes}",
                self.dtype
            );
        }
        match sizes {
            Some(sizes) => {
                sizes.clone_into(shape);
                self.check_shape(shape)?;
            }
            None => self.infer_shape(length / value_bytes, shape)?,
        }
        append_raw(self.dtype, raw, count_of(shape).saturating_mul(value_bytes), items)
            .map_err(|error| as_mismatch(error, "raw values"))
    }

    #[inline(never)]
    fn append_items(
        &self,
        stored: Stored,
        sizes: Option<&[u64]>,
        items: &mut Items,
        scratch: &mut Scratch,
        budget: &mut Budget,
    ) -> Result<Stack> {
        let inner = self.shape.iter().skip(self.ragged_axes).map(|size| size.unwrap_or(0));
        let mut stack = Stack {
            shape: std::iter::once(0).chain(inner).collect(),
            count: 0,
            ends: vec![Vec::new(); self.ragged_axes],
        };
        if self.is_list {
            stored.for_each_part(|list| {
                let mut steps = Fields(list);
                while let Some((_, step)) = UnknownFields::Skip.next(&mut steps, 1)? {
                    self.append_item(Stored::Value(step), None, items, scratch, budget)?;
                    stack.add(&scratch.shape, budget)?;
                }
                Ok(())
            })?;
            return Ok(stack);
        }
        scratch.read(stored, STRINGS, None)?;
        let rank = self.shape.len();
        for (index, string) in take(&mut scratch.lists[STRINGS]).strings().enumerate() {
            let sizes = sizes.map(|sizes| sizes.get(index * rank..(index + 1) * rank).unwrap_or_default());
            self.append_encoded(string, sizes, items, scratch, budget)?;
            stack.add(&scratch.shape, budget)?;
        }
        Ok(stack)
    }

    /// Puts the splits of a nested sequence in front of `splits`. The innermost must cover `count` items.
    #[inline(never)]
    fn add_outer_splits(
        &self,
        found: Found,
        mut count: u64,
        splits: &mut Vec<Tensor>,
        scratch: &mut Scratch,
    ) -> Result<()> {
        for key in self.length_keys.iter().rev() {
            let (mut total, mut ends) = (0_u64, Vec::new());
            for length in scratch.sizes(found.get(*key))? {
                total = total.saturating_add(length);
                ends.push(total as i64);
            }
            if total != count {
                bail!(Mismatch, "the row lengths add up to {total}, but {count} items were found");
            }
            count = ends.len() as u64;
            splits.insert(0, row_splits(ends));
        }
        Ok(())
    }

    /// Works out the unknown dimension, if there is one, from the number of values.
    #[inline]
    fn infer_shape(&self, count: u64, shape: &mut Vec<u64>) -> Result<()> {
        let known = self.shape.iter().flatten().fold(1_u64, |product, size| product.saturating_mul(*size));
        shape.clear();
        for size in &self.shape {
            shape.push(size.unwrap_or_else(|| count.checked_div(known).unwrap_or(0)));
        }
        if count != count_of(shape) {
            let values = if count == 1 { "value was" } else { "values were" };
            bail!(Mismatch, "{count} {values} found, but {} {} was declared", self.dtype, format_shape(&self.shape));
        }
        Ok(())
    }

    fn check_shape(&self, found: &[u64]) -> Result<()> {
        if is_compatible(found, &self.shape) { Ok(()) } else { Err(shape_mismatch(found, &self.shape)) }
    }
}

impl Scratch {
    /// Reads a list of the given kind, and appends it to `target` or else puts it in `self.lists`.
    /// Returns false if the feature is absent or has no kind.
    #[inline(always)]
    fn read(&mut self, stored: Stored, kind: usize, mut target: Option<&mut Items>) -> Result<bool> {
        for list in &mut self.lists {
            list.bytes.clear();
            list.ends.clear();
        }
        target.iter_mut().for_each(|target| swap(*target, &mut self.lists[kind]));
        let found = append_lists(stored, &mut self.lists);
        target.iter_mut().for_each(|target| swap(*target, &mut self.lists[kind]));
        match found? {
            Some(STRINGS) if kind != STRINGS && !self.lists[STRINGS].ends.is_empty() => {
                let error = error!(Mismatch, "byte strings were found, but numbers were declared with no encoding");
                Err(error.with_advice("If the bytes hold the numbers, declare the encoding raw, zlib or tensor"))
            }
            Some(other) if other != kind && self.lists[other] != Items::default() => {
                bail!(
                    Mismatch,
                    "a list of {} was found, but the declaration needs a list of {}",
                    KINDS[other],
                    KINDS[kind]
                )
            }
            found => Ok(found.is_some()),
        }
    }

    /// Reads a list of dimensions or row lengths.
    #[inline(never)]
    fn sizes(&mut self, stored: Stored) -> Result<Vec<u64>> {
        self.read(stored, INTEGERS, None)?;
        let size = |bytes: &[u8; 8]| match i64::from_le_bytes(*bytes) {
            size @ 0..0x20_0000_0000_0000 => Ok(size as u64),
            size => Err(error!(Mismatch, "{size} was found as a size")),
        };
        self.lists[INTEGERS].bytes.as_chunks().0.iter().map(size).collect()
    }
}

fn append_lists(stored: Stored, lists: &mut [Items; 3]) -> Result<Option<usize>> {
    if let Stored::Value(value) = stored
        && let Some((kind, _)) = append_short(value, lists)?
    {
        return Ok(Some(kind));
    }
    let mut builder = FeatureBuilder::default();
    stored.for_each_part(|feature| builder.merge(feature, lists, UnknownFields::Skip))?;
    Ok(builder.kind)
}

impl Stack {
    fn add(&mut self, shape: &[u64], budget: &mut Budget) -> Result<()> {
        let (ragged, inner) = shape.split_at(self.ends.len());
        if self.count == 0 {
            self.shape[1..].copy_from_slice(inner);
        } else if self.shape[1..] != *inner {
            let error = error!(Unsupported, "its items differ in shape, so they cannot be stacked into one tensor");
            return Err(error.with_advice("Leave this feature out with `select`").with_option("select"));
        }
        let mut rows = 1_u64;
        for (ends, size) in self.ends.iter_mut().zip(ragged) {
            budget.spend(rows.saturating_mul(8))?;
            ends.try_reserve(rows as usize)?;
            for _ in 0..rows {
                ends.push(ends.last().unwrap_or(&0).saturating_add_unsigned(*size));
            }
            rows = rows.saturating_mul(*size);
        }
        self.shape[0] = self.shape[0].saturating_add(rows);
        self.count += 1;
        Ok(())
    }
}

fn row_splits(ends: Vec<i64>) -> Tensor {
    Tensor::from_integers(DType::INT64, std::iter::once(0).chain(ends))
}

fn check_utf8(items: &Items, mut start: usize, first_string: usize) -> Result<()> {
    for end in &items.ends[first_string..] {
        if str::from_utf8(&items.bytes[start..*end as usize]).is_err() {
            bail!(Mismatch, "bytes that are not UTF-8 were found, but text was declared");
        }
        start = *end as usize;
    }
    Ok(())
}

fn is_compatible(found: &[u64], declared: &[Option<u64>]) -> bool {
    found.len() == declared.len()
        && found.iter().zip(declared).all(|(size, declared)| declared.is_none_or(|declared| declared == *size))
}

fn format_shape(shape: &[Option<u64>]) -> String {
    let sizes: Vec<_> = shape.iter().map(|size| size.map_or("?".to_owned(), |size| size.to_string())).collect();
    format!("[{}]", sizes.join(", "))
}

#[cold]
fn shape_mismatch(found: &[u64], declared: &[Option<u64>]) -> Error {
    let found: Vec<_> = found.iter().copied().map(Some).collect();
    error!(Mismatch, "the shape {} was found, but {} was declared", format_shape(&found), format_shape(declared))
}

/// The record is intact, so bytes that do not decode show that the declaration is wrong.
#[cold]
fn as_mismatch(error: Error, declared: &str) -> Error {
    if error.code == Code::Limit {
        return error;
    }
    error!(Mismatch, "the bytes are not {declared}, as was declared: {}", error.cause)
}
