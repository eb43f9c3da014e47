//! Makes dense and ragged tensors of the nested lists that a table stores. Each function gives `None` if the lists
//! cannot be such tensors, or if a value would change.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, FixedSizeListArray};
use arrow_buffer::{Buffer, NullBuffer, OffsetBuffer};
use arrow_schema::DataType;

use super::{Kind, Part};
use crate::batch::fit::{Rules, cast};
use crate::batch::{Column, FieldExt, Leaf, Role, Values, View};
use crate::tensor::{Class, DType};

type Level = OffsetBuffer<i32>;

/// One level of a column of lists.
pub struct Lists {
    pub offsets: OffsetBuffer<i32>,
    pub nulls: Option<NullBuffer>,
    pub items: Column,
}

impl Lists {
    /// There are none unless the column is a list of either kind.
    pub fn of(column: &Column) -> Option<Self> {
        let (field, offsets, array) = match column.field.data_type() {
            DataType::List(field) => {
                let lists = column.array.as_list::<i32>();
                (field, lists.offsets().clone(), lists.values())
            }
            DataType::FixedSizeList(field, size) => {
                let offsets = OffsetBuffer::from_repeated_length(*size as usize, column.len());
                (field, offsets, column.array.as_fixed_size_list().values())
            }
            _ => return None,
        };
        Some(Self { offsets, nulls: nulls_of(column), items: Column { field: field.clone(), array: array.clone() } })
    }
}

/// Takes `depth` levels of lists off a column, of which only the outermost may have nulls. Returns what was inside.
fn take_levels(column: &Column, depth: usize) -> Option<(Vec<Level>, Column)> {
    let (mut levels, mut inner) = (Vec::new(), column.clone());
    for _ in 0..depth {
        let Lists { offsets, items, .. } = Lists::of(&inner).filter(|lists| lists.items.array.null_count() == 0)?;
        levels.push(offsets);
        inner = items;
    }
    Some((levels, inner))
}

fn nulls_of(column: &Column) -> Option<NullBuffer> {
    column.array.nulls().filter(|nulls| nulls.null_count() > 0).cloned()
}

/// The items of consecutive lists.
fn items_in(level: &Level, lists: &Range<usize>) -> Range<usize> {
    level[lists.start] as usize..level[lists.end] as usize
}

/// Where each row's values begin, below all the levels.
fn row_offsets(levels: &[Level], rows: usize) -> Level {
    OffsetBuffer::new((0..=rows as i32).map(|row| levels.iter().fold(row, |at, level| level[at as usize])).collect())
}

/// With `keeps_text`, strings that are stored as text stay so.
pub fn dense(part: &Part, column: &Column, keeps_text: bool) -> Option<Column> {
    let (levels, inner) = take_levels(column, part.shape.len())?;
    let values = leaf(part, &inner, keeps_text)?;
    let Some((first, sizes)) = part.shape.split_first() else { return Some(values) };
    let (rows, nulls) = (column.len(), nulls_of(column));
    let holds = |level: &Level, size: u64| level.lengths().all(|length| length as u64 == size);
    if !levels[1..].iter().zip(sizes).all(|(level, size)| size.is_none_or(|size| holds(level, size))) {
        return None;
    }
    match (first, sizes.iter().copied().collect::<Option<Vec<_>>>()) {
        (Some(first), Some(sizes)) if nulls.is_none() && holds(&levels[0], *first) => {
            values.into_tensors(&[&[*first], &sizes[..]].concat(), rows).ok()
        }
        (_, Some(sizes)) => {
            values.into_tensors(&sizes, levels[0][rows] as usize).ok()?.into_lists(levels[0].clone(), nulls).ok()
        }
        (_, None) => {
            let shapes = Buffer::from_vec(shapes_of_rows(&levels, &part.shape, rows)?);
            let shapes = Column::from_buffers(DType::INT64.into(), shapes, None, None).ok()?;
            let shapes = shapes.into_tensors(&[levels.len() as u64], rows).ok()?.named("shape");
            let data = values.into_lists(row_offsets(&levels, rows), nulls.clone()).ok()?.named("data");
            Column::structure(Some(Role::Tensor), vec![shapes, data], rows, nulls).ok()
        }
    }
}

/// Whether each row that is not missing has the first size of a dense tensor. [`dense`] also accepts other sizes.
pub fn has_first_size(part: &Part, column: &Column) -> bool {
    let (Kind::Tensor, Some(Some(size)), Some(lists)) = (part.kind, part.shape.first(), Lists::of(column)) else {
        return true;
    };
    lists.offsets.lengths().enumerate().all(|(row, length)| length as u64 == *size || column.array.is_null(row))
}

/// The dimensions of each row in turn. `known` gives those that an empty list hides.
fn shapes_of_rows(levels: &[Level], known: &[Option<u64>], rows: usize) -> Option<Vec<i64>> {
    let mut shapes = Vec::new();
    shapes.try_reserve_exact(rows.checked_mul(levels.len())?).ok()?;
    for row in 0..rows {
        let mut lists = row..row + 1;
        for (level, known) in levels.iter().zip(known) {
            let mut lengths = lists.clone().map(|list| i64::from(level[list + 1] - level[list]));
            let size = lengths.next().or_else(|| i32::try_from(known.unwrap_or(0)).ok().map(i64::from))?;
            shapes.push(lengths.all(|length| length == size).then_some(size)?);
            lists = items_in(level, &lists);
        }
    }
    Some(shapes)
}

/// One value for each row of `column`.
fn leaf(part: &Part, column: &Column, keeps_text: bool) -> Option<Column> {
    let dtype = part.dtype.filter(|dtype| dtype.size() > 0 || *dtype == DType::STRING)?;
    if let Some(half) = dtype.complex_part() {
        return complex(dtype, half, column);
    }
    let stored = column.field.leaf().filter(|leaf| leaf.dtype == part.stored_dtype.unwrap_or(dtype))?;
    let wanted = Leaf { dtype, is_text: stored.is_text && (part.is_text || keeps_text), is_plain: false };
    if wanted == stored {
        return Some(column.clone());
    }
    let values = column.view().tensors()?.values.clone();
    let values = match dtype.name() {
        "bfloat16" if stored.dtype == DType::FLOAT32 => upper_halves(&values, wanted)?,
        _ if dtype.class() == Class::Float && dtype.size() == 1 && stored.dtype == DType::FLOAT32 => {
            small_floats(&values, wanted)?
        }
        // A cast would accept a float64 that a float32 only prints alike.
        "float32" if stored.dtype == DType::FLOAT64 => return None,
        _ => cast(&values, wanted, Rules::default()).ok()?,
    };
    values.into_column(nulls_of(column)).ok()
}

/// A bfloat16 is the upper half of a float32. Copying that is much faster than a cast.
fn upper_halves(floats: &Values, leaf: Leaf) -> Option<Values> {
    let words = floats.bytes.as_chunks::<4>().0;
    let halves = || words.iter().map(|word| u16::from_le_bytes([word[2], word[3]])).collect();
    words.iter().all(|word| word[..2] == [0, 0]).then(|| Values { leaf, bytes: halves(), offsets: None })
}

/// Looks each float32 up among the values that a float of one byte can have. That keeps the bits of a NaN, too.
fn small_floats(floats: &Values, leaf: Leaf) -> Option<Values> {
    let widened = |byte: u8| ((leaf.dtype.read(&[byte]).to_f64() as f32).to_le_bytes(), byte);
    let bytes: BTreeMap<_, _> = (0..=leaf.dtype.low_bits_mask().unwrap_or(u8::MAX)).map(widened).collect();
    let narrow: Option<Vec<u8>> = floats.bytes.as_chunks().0.iter().map(|word| bytes.get(word).copied()).collect();
    Some(Values { leaf, bytes: Buffer::from_vec(narrow?), offsets: None })
}

/// Each number is stored as a list of its two parts.
fn complex(dtype: DType, half: DType, column: &Column) -> Option<Column> {
    let (levels, halves) = take_levels(column, 1)?;
    halves.field.leaf().filter(|leaf| leaf.dtype == half)?;
    let (halves, mut bytes) = (halves.view().tensors()?.values.clone(), Vec::new());
    bytes.try_reserve_exact(column.len().checked_mul(dtype.size())?).ok()?;
    for row in 0..column.len() {
        match items_in(&levels[0], &(row..row + 1)) {
            _ if column.array.is_null(row) => bytes.resize(bytes.len() + dtype.size(), 0),
            pair if pair.len() == 2 => bytes.extend_from_slice(halves.slice(pair)),
            _ => return None,
        }
    }
    Column::from_buffers(dtype.into(), Buffer::from_vec(bytes), None, nulls_of(column)).ok()
}

/// Makes each scalar a list of one value.
pub fn single(part: &Part, column: &Column, keeps_text: bool) -> Option<Column> {
    let values = leaf(part, column, keeps_text)?.view().tensors()?.values.clone();
    let lists = values.into_column(None).ok()?.into_tensors(&[1], column.len()).ok()?;
    let (items, size, array, _) = lists.array.as_fixed_size_list().clone().into_parts();
    let array = FixedSizeListArray::try_new(items, size, array, nulls_of(column)).ok()?;
    Some(Column { field: lists.field, array: Arc::new(array) })
}

pub fn ragged(part: &Part, column: &Column, keeps_text: bool) -> Option<Column> {
    let (levels, inner) = take_levels(column, part.shape.len() + 1)?;
    let (rows, nulls) = (column.len(), nulls_of(column));
    let flat = inner.into_lists(row_offsets(&levels, rows), nulls.clone()).ok()?;
    let values = dense(part.parts.first()?, &flat, keeps_text)?;
    let dtype = part.dtype.filter(|dtype| [DType::INT32, DType::INT64].contains(dtype))?;
    let mut all_splits = Vec::new();
    for depth in 1..levels.len() {
        let (lists, level) = (row_offsets(&levels[..depth], rows), &levels[depth]);
        let mut bytes = Vec::new();
        bytes.try_reserve_exact((level.len() + rows).checked_mul(dtype.size())?).ok()?;
        for bounds in lists.windows(2) {
            let splits = &level[bounds[0] as usize..=bounds[1] as usize];
            for split in splits {
                bytes.extend_from_slice(&i64::from(split - splits[0]).to_le_bytes()[..dtype.size()]);
            }
        }
        let splits = Column::from_buffers(dtype.into(), Buffer::from_vec(bytes), None, None).ok()?;
        let offsets = OffsetBuffer::from_lengths(lists.lengths().map(|length| length + 1));
        all_splits.push(splits.into_lists(offsets, nulls.clone()).ok()?.named(&(depth - 1).to_string()));
    }
    let splits = Column::structure(Some(Role::Tuple), all_splits, rows, nulls.clone()).ok()?;
    Column::structure(Some(Role::Ragged), vec![values.named("values"), splits.named("rowSplits")], rows, nulls).ok()
}

/// Whether each row has one index for each value, and that lies within the dense shape.
pub fn is_sparse(view: &View) -> bool {
    let of_rank = |name, rank| view.child(name).and_then(View::tensors).filter(|tensors| tensors.rank() == rank);
    let (Some(indices), Some(values), Some(shape)) =
        (of_rank("indices", 2), of_rank("values", 1), of_rank("denseShape", 1))
    else {
        return false;
    };
    let is_valid = |row: usize| {
        view.children().iter().all(|child| child.is_valid(row))
            && indices.dimensions(row).eq([values.dimension(row, 0), shape.dimension(row, 0)])
            && shape.sizes(row).all(|size| size <= i64::MAX as u64)
            && indices.sizes(row).zip(shape.sizes(row).cycle()).all(|(index, size)| index < size)
    };
    [indices, shape].iter().all(|tensors| tensors.dtype() == DType::INT64) && view.valid_rows().all(is_valid)
}
