//! Converts the values of one field to the three kinds of list that a `Feature` can hold.

use std::cell::Cell;

use arrow_buffer::NullBuffer;
use serde::{Deserialize, Serialize};

use super::tensor_proto::write_dense;
use super::{describe, format_shape};
use crate::batch::fit::{self, Expected, Rules};
use crate::batch::{Column, Form, Layout, Leaf, RowError, RowResult, Tensors, Values, View, offsets_of_rows};
use crate::codec::Compression;
use crate::codec::compress::{Compressor, StreamState};
use crate::decode::{Encoding, float_image};
use crate::error::{Code, NamedOption, Reason, Result};
use crate::protobuf::writer::{Buffer, varint_of};
use crate::tensor::proto::count_of;
use crate::tensor::{Class, DType};
use crate::{bail, error, short_slices};

/// One entry of the options `features` and `featureLists`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DeclaredFeature {
    pub name: String,
    pub is_list: bool,
    pub dtype: DType,
    /// It is absent for a bare dtype, which only names the kind, for a feature and for a feature list alike.
    pub shape: Option<Vec<Option<u64>>>,
    pub encoding: Option<Encoding>,
}

/// How one field is stored.
#[derive(Clone, Copy)]
pub struct Storage<'a> {
    pub name: &'a str,
    pub declared: Option<&'a DeclaredFeature>,
    /// It is set if the reader has a declaration too, which restores the shape.
    pub encoding: Option<Encoding>,
    pub rules: Rules,
    pub flatten: bool,
    /// It is set if the feature must keep one kind. It holds that kind, once a value has been seen.
    pub kind: Option<&'a Cell<Option<DType>>>,
}

/// A column of `Feature` messages: for each type of value, its rows and their lists. Any other row has no kind.
#[derive(Default)]
pub struct Features(Vec<(Option<NullBuffer>, Tensors)>);

impl Features {
    pub fn new(view: &View, storage: Storage) -> RowResult<Self> {
        let mut lists = Vec::new();
        for each in view.alternatives() {
            let Some(first_row) = each.valid_rows().next() else { continue };
            if let Form::Struct(_) = each.form {
                let error = error!(InvalidArgument, "is {}, but a feature is a flat list", describe(each));
                let error = error.with_advice("Convert to saved-dataset or jsonl, or leave it out with `drop`");
                return Err(RowError::new(first_row, error.with_option("drop")));
            }
            let expected =
                Expected { name: storage.name, dtype: storage.declared.map(|given| given.dtype), shape: &[] };
            let rows = Rows {
                tensors: &stack(each, expected, storage.flatten)?,
                count: each.len(),
                nulls: each.nulls.as_ref(),
            };
            let stored = rows.stored(storage)?;
            let earlier = storage.kind.and_then(|kind| kind.replace(Some(stored.dtype())));
            if let Some(earlier) = earlier.filter(|earlier| *earlier != stored.dtype()) {
                let error = error!(InvalidArgument, "is {} here, but {earlier} earlier", stored.dtype());
                return Err(RowError::new(
                    first_row,
                    error.with_reason(Reason::ChangedType).with_advice("Make them agree"),
                ));
            }
            lists.push((each.nulls.clone(), stored));
        }
        Ok(Self(lists))
    }

    pub fn of_tensors(tensors: &Tensors, count: usize, storage: Storage) -> RowResult<Self> {
        Ok(Self(vec![(None, Rows { tensors, count, nulls: None }.stored(storage)?)]))
    }

    /// The values must be strings, float32 or 64-bit integers.
    pub fn of_lists(lists: Tensors) -> Self {
        Self(vec![(None, lists)])
    }

    pub fn payload_bytes(&self) -> usize {
        self.0.iter().map(|(_, lists)| lists.values.bytes.len()).sum()
    }

    /// Writes a row's entry of the map if it is one short value, as most are, and returns whether it was. All four
    /// lengths are then known at once, and take one byte each.
    #[inline]
    pub fn write_short_entry(&self, out: &mut Buffer, name: &str, row: usize) -> Result<bool> {
        const FRAMING_BYTES: usize = 8;
        let [(rows, lists)] = &self.0[..] else { return Ok(false) };
        let (range, mut varint) = (lists.range(row), [0; 10]);
        if !has_row(rows, row) || range.len() != 1 {
            return Ok(false);
        }
        let (tag, value) = match lists.dtype() {
            DType::STRING => (0x0a, lists.values.slice(range)),
            DType::FLOAT32 => (0x12, &lists.values.bytes[4 * range.start..][..4]),
            _ => (0x1a, varint_of(u64::from_le_bytes(lists.values.bytes.as_chunks().0[range.start]), &mut varint)),
        };
        let Ok(length @ ..0x80) = u8::try_from(FRAMING_BYTES + name.len() + value.len()) else { return Ok(false) };
        let size = value.len() as u8;
        out.raw(&[0x0a, length, 0x0a, name.len() as u8])?;
        short_slices::append(&mut out.0, name.as_bytes())?;
        out.raw(&[0x12, size + 4, tag, size + 2, 0x0a, size])?;
        short_slices::append(&mut out.0, value)?;
        Ok(true)
    }

    /// Returns the values of a row, and about how many bytes they take.
    #[inline]
    pub fn list(&self, row: usize) -> (Option<&Tensors>, usize) {
        let lists = self.0.iter().find(|(rows, _)| has_row(rows, row)).map(|(_, lists)| lists);
        (lists, lists.map_or(0, |lists| lists.values.slice(lists.range(row)).len()))
    }
}

/// With `flatten`, lists of lists lose their shape anyway, and so need not be equally long.
fn stack(view: &View, expected: Expected, flatten: bool) -> RowResult<Tensors> {
    fit::stack(view, expected).or_else(|refusal| match fit::nest::joined(view)? {
        Some(joined) if flatten => stack(&joined.view(), expected, flatten),
        Some(joined) if stack(&joined.view(), expected, true).is_ok() => {
            let error = refusal.error.with_advice("Pass `flatten` to join them, or write TFDS, which keeps them apart");
            Err(RowError { error: error.with_option("flatten"), ..refusal })
        }
        _ => Err(refusal),
    })
}

#[inline]
pub fn has_row(rows: &Option<NullBuffer>, row: usize) -> bool {
    rows.as_ref().is_none_or(|rows| rows.is_valid(row))
}

/// Writes what [`Features::list`] returned as the field `field`.
#[inline]
pub fn write_feature(out: &mut Buffer, field: u8, (lists, size): (Option<&Tensors>, usize), row: usize) -> Result<()> {
    let Some(lists) = lists else { return out.bytes(field, &[]) };
    let (values, mut range, dtype) = (&lists.values, lists.range(row), lists.dtype());
    let kind = match dtype {
        DType::STRING => 1,
        DType::FLOAT32 => 2,
        _ => 3,
    };
    out.nested(field, size, |feature| {
        feature.nested(kind, size, |list| match dtype {
            DType::STRING => range.try_for_each(|position| list.bytes(1, values.get(position))),
            _ if size == 0 => Ok(()),
            DType::FLOAT32 => list.bytes(1, values.slice(range)),
            _ => list.nested(1, size / 4, |packed| {
                packed.reserve(10 * range.len())?;
                values
                    .slice(range)
                    .as_chunks()
                    .0
                    .iter()
                    .for_each(|integer| packed.varint(u64::from_le_bytes(*integer)));
                Ok(())
            }),
        })
    })
}

#[derive(Clone, Copy)]
struct Rows<'a> {
    tensors: &'a Tensors,
    count: usize,
    nulls: Option<&'a NullBuffer>,
}

impl Rows<'_> {
    fn valid(self) -> impl Iterator<Item = usize> {
        (0..self.count).filter(move |row| self.nulls.is_none_or(|nulls| nulls.is_valid(*row)))
    }

    fn stored(self, Storage { name, declared, encoding, rules, flatten, .. }: Storage) -> RowResult<Tensors> {
        let Some(first_row) = self.valid().next() else { return Ok(self.tensors.clone()) };
        if self.tensors.rank() > 1 && !flatten && encoding.is_none() {
            let shape = format_shape(self.tensors.dimensions(first_row), "");
            let error = error!(InvalidArgument, "a feature is a flat list, but {name} has the shape {shape}");
            return Err(RowError::new(
                first_row,
                error.with_advice("Pass `flatten` to drop it").with_option("flatten"),
            ));
        }
        // To declare a narrower float is to accept its rounding.
        let dtype = declared.map_or(self.tensors.dtype(), |declared| declared.dtype);
        let rules =
            Rules { round_floats: rules.round_floats || declared.is_some() && dtype != DType::FLOAT64, ..rules };
        let (shape, mut tensors) = (declared.and_then(|declared| declared.shape.as_deref()), self.tensors.clone());
        if let Some(shape) = shape {
            tensors.values =
                self.cast(Leaf { is_text: encoding == Some(Encoding::Utf8), ..dtype.into() }, name, rules)?;
            tensors.layout = self.fit_shape(shape)?;
        }
        let rows = Rows { tensors: &tensors, ..self };
        let kind = match (encoding, dtype.class()) {
            (Some(Encoding::Plain), _) if dtype == DType::UINT64 => return Ok(tensors),
            (Some(encoding), _) if encoding.is_of_bytes() => return rows.encoded(encoding),
            (_, Class::Complex) => {
                return Err(RowError::new(first_row, error!(InvalidArgument, "a feature cannot hold {dtype} values")));
            }
            (_, Class::Bytes) => DType::STRING,
            (_, Class::Float) => DType::FLOAT32,
            _ => DType::INT64,
        };
        Ok(Tensors { values: rows.cast(kind.into(), name, rules)?, ..tensors })
    }

    fn cast(self, target: Leaf, name: &str, rules: Rules) -> RowResult<Values> {
        let from = self.tensors.dtype();
        let rules = Rules { round_floats: rules.round_floats && from.class() == Class::Float, ..rules };
        fit::cast(&self.tensors.values, target, rules).map_err(|RowError { row: position, error }| {
            let Some(position) = position.filter(|_| error.code == Code::Mismatch) else { return error.into() };
            let mut error = error!(InvalidArgument, "{}", error.cause);
            if from == DType::FLOAT64 && target.dtype == DType::FLOAT32 && !rules.round_floats {
                let option = NamedOption::set_to("features", "float32", Some(name));
                let advice =
                    format!("To allow rounding, pass `roundFloats` or {}. Or leave it out with `drop`", option.text);
                error = error.with_advice(&advice).with_reason(Reason::FeatureKindNeeded);
                error = error.with_option("roundFloats").with_option(option).with_option("drop");
            }
            // A cast between strings and numbers fails at the first value, whichever rows have values.
            let row = self.tensors.row_of(position, self.count).max(self.valid().next().unwrap_or(0));
            let mut rest = position.saturating_sub(self.tensors.start(row)) as u64;
            for size in self.tensors.dimensions(row).rev() {
                error = error.in_field(&format!("[{}]", rest % size.max(1)));
                rest /= size.max(1);
            }
            RowError::new(row, error)
        })
    }

    /// Only a flat list of values is rearranged to fit the declared shape.
    fn fit_shape(self, declared: &[Option<u64>]) -> RowResult<Layout> {
        let (tensors, rank) = (self.tensors, declared.len());
        let known = declared.iter().flatten().fold(1, |product: u64, size| product.saturating_mul(*size));
        let (mut shapes, unknown) = (vec![0; self.count * rank], declared.iter().filter(|size| size.is_none()).count());
        for row in self.valid() {
            let (shape, count) = (&mut shapes[row * rank..][..rank], tensors.range(row).len() as u64);
            let agrees = |(size, declared): (u64, &Option<u64>)| declared.is_none_or(|declared| declared == size);
            let fits = tensors.rank() == rank && tensors.dimensions(row).zip(declared).all(agrees);
            for (axis, size) in shape.iter_mut().enumerate() {
                *size =
                    if fits { tensors.dimension(row, axis) } else { declared[axis].unwrap_or(count / known.max(1)) };
            }
            if !fits && tensors.rank() > 1 {
                let [found, wanted] = [format_shape(tensors.dimensions(row), ""), format_shape(declared.to_vec(), "?")];
                return Err(RowError::new(
                    row,
                    error!(InvalidArgument, "has the shape {found}, but {wanted} was declared"),
                ));
            }
            if !fits && (unknown > 1 || count_of(shape) != count) {
                let wanted = format_shape(declared.to_vec(), "null");
                return Err(RowError::new(
                    row,
                    error!(InvalidArgument, "{count} values cannot be laid out as {wanted}"),
                ));
            }
        }
        let (offsets, _) =
            offsets_of_rows(self.count, (0..self.count).map(|row| (row as u32, tensors.start(row + 1) as u32)));
        Ok(Layout::PerRow { offsets, shapes: shapes.into_iter().map(|size| size as i64).collect(), rank })
    }

    /// Makes one byte string of each row.
    fn encoded(self, encoding: Encoding) -> RowResult<Tensors> {
        let (mut out, mut ends) = (Buffer::default(), Vec::new());
        for row in self.valid() {
            encode(&mut out, self.tensors, row, encoding).map_err(|error| RowError::new(row, error))?;
            ends.push((row as u32, out.0.len() as u32));
        }
        let (offsets, _) = offsets_of_rows(self.count, ends.into_iter());
        let strings = Column::from_buffers(DType::STRING.into(), out.0.into(), Some(offsets), None)?;
        fit::stack(&strings.view(), Expected { name: "", dtype: None, shape: &[] })
    }
}

pub(super) fn encode(out: &mut Buffer, tensors: &Tensors, row: usize, encoding: Encoding) -> Result<()> {
    let bytes = tensors.values.slice(tensors.range(row));
    match encoding {
        Encoding::Tensor => write_dense(out, (tensors, row)),
        Encoding::Zlib => {
            let (mut input, mut stream) = (Buffer::default(), Buffer::default());
            input.raw(bytes)?;
            Compressor::new(Compression::Zlib).compress(
                &mut stream,
                0,
                &mut StreamState::default(),
                &mut input,
                true,
            )?;
            out.raw(&stream.0)
        }
        Encoding::Png => match tensors.shape(row)[..] {
            [height, width, 1] => out.raw(&float_image::encode(bytes, height as u32, width as u32)?),
            _ => bail!(InvalidArgument, "a picture of floats must have the shape [height, width, 1]"),
        },
        _ => out.raw(bytes),
    }
}
