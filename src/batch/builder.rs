//! Builds a column from values whose type is not known in advance, such as JSON, variants and JavaScript's objects.

use std::sync::Arc;

use arrow_array::NullArray;
use arrow_buffer::{BooleanBufferBuilder, Buffer, NullBuffer};
use arrow_schema::{DataType, Field};

use super::column::{Column, offsets_of_rows};
use super::field::{self, FieldExt, Leaf, Role};
use super::{USUAL_EMPTY_SLOTS, check_empty_slots, infer};
use crate::error::Result;
use crate::numbering::Numbering;
use crate::short_slices;
use crate::tensor::{DType, Items, Tensor, Value};

/// Takes at most one value for each row, in ascending order of the rows. A row that gets none is missing.
///
/// The column's type grows with the values. If they have several types, or an explicit null is among them, the column is
/// a [`Role::Choice`].
///
/// ```
/// use tfdata_wasm::batch::{Builder, Leaf, Role};
///
/// let mut builder = Builder::default();
/// builder.fields(0, Some(Role::Object)).get("name").scalar(0, Leaf::TEXT, b"cat")?;
/// builder.fields(1, Some(Role::Object)).get("age").null(1);
/// let elements = builder.finish(2)?.view();
/// let name = elements.child("name").unwrap();
/// assert!(name.is_valid(0) && !name.is_valid(1));
/// # Ok::<(), tfdata_wasm::error::Error>(())
/// ```
#[derive(Default)]
pub struct Builder {
    alternatives: Vec<Alternative>,
    explicit_nulls: Rows,
}

/// The values of one type, without gaps.
struct Alternative {
    rows: Rows,
    content: Content,
}

enum Content {
    /// A scalar has rank 0. `ends` is kept from rank 1 on, and `shapes` from rank 2 on.
    Tensors {
        leaf: Leaf,
        rank: usize,
        items: Items,
        ends: Vec<u32>,
        shapes: Vec<u64>,
    },
    List {
        role: Option<Role>,
        /// The length that all the lists are expected to have. If they do, they become tensors of a fixed shape.
        length: Option<u64>,
        ends: Vec<u32>,
        items: Builder,
    },
    Struct {
        role: Option<Role>,
        children: Children,
    },
}

/// Ascending row numbers. Most fields are in every row, which takes no memory.
#[derive(Default)]
struct Rows {
    leading: u32,
    others: Vec<u32>,
}

/// The fields of a struct.
#[derive(Default)]
pub struct Children {
    fields: Vec<Child>,
    by_name: Numbering,
    /// The fields form a linked list in the order of the column, so that a new one can go behind the latest.
    first: Option<usize>,
    latest: Option<usize>,
}

struct Child {
    name: String,
    builder: Builder,
    next: Option<usize>,
}

/// The list of one row.
pub struct ListRow<'a> {
    end: &'a mut u32,
    items: &'a mut Builder,
}

impl ListRow<'_> {
    /// Adds an item, and returns the builder and the row number for its value.
    #[inline]
    pub fn item(&mut self) -> (&mut Builder, usize) {
        *self.end += 1;
        (self.items, *self.end as usize - 1)
    }
}

impl Builder {
    /// A builder whose column has all of an inferred type, even if no row has a value for some of it.
    pub fn of_type(field: &Field) -> Self {
        Self::expecting(field, false)
    }

    fn expecting(field: &Field, is_in_list: bool) -> Self {
        let alternative = |each: &Field| {
            let role = each.role();
            let content = match (each.leaf(), each.items()) {
                (Some(leaf), _) => {
                    Content::Tensors { leaf, rank: 0, items: Items::default(), ends: vec![], shapes: vec![] }
                }
                (_, Some(items)) => {
                    let length = each.common_length().filter(|_| is_in_list);
                    Content::List { role, length, ends: Vec::new(), items: Self::expecting(items, role.is_none()) }
                }
                _ => {
                    let mut children = Children::default();
                    each.children().iter().for_each(|child| *children.get(child.name()) = Self::of_type(child));
                    Content::Struct { role, children }
                }
            };
            Alternative { rows: Rows::default(), content }
        };
        Self { alternatives: infer::alternatives(field).into_iter().map(alternative).collect(), ..Self::default() }
    }

    /// Whether its first type is a list of these values and of no others.
    pub fn is_list_of(&self, wanted: Leaf) -> bool {
        let Some(Content::List { items, .. }) = self.alternatives.first().map(|first| &first.content) else {
            return false;
        };
        matches!(items.alternatives[..], [Alternative { content: Content::Tensors { leaf, rank: 0, .. }, .. }] if leaf == wanted)
    }

    pub fn null(&mut self, row: usize) {
        self.explicit_nulls.push(row);
    }

    /// `bytes` are a string, or one little-endian value.
    #[inline]
    pub fn scalar(&mut self, row: usize, leaf: impl Into<Leaf>, bytes: &[u8]) -> Result<()> {
        let leaf = leaf.into();
        let items = self.tensor(row, leaf, &[]);
        if leaf.dtype == DType::STRING { items.push_string(bytes) } else { items.push_bytes(bytes) }
    }

    /// The caller appends as many values as the shape has to the result.
    #[inline]
    pub fn tensor(&mut self, row: usize, leaf: impl Into<Leaf>, shape: &[u64]) -> &mut Items {
        let (wanted, wanted_rank) = (leaf.into(), shape.len());
        let content = self.alternative(
            row,
            |content| matches!(content, Content::Tensors { leaf, rank, .. } if *leaf == wanted && *rank == wanted_rank),
            || Content::Tensors {
                leaf: wanted,
                rank: wanted_rank,
                items: Items::default(),
                ends: vec![],
                shapes: vec![],
            },
        );
        let Content::Tensors { items, ends, shapes, .. } = content else {
            unreachable!("the content was just matched")
        };
        if wanted_rank > 0 {
            let count = shape.iter().fold(1_u32, |count, size| count.wrapping_mul(*size as u32));
            ends.push(ends.last().copied().unwrap_or(0) + count);
        }
        if wanted_rank > 1 {
            shapes.extend_from_slice(shape);
        }
        items
    }

    #[inline]
    pub fn list(&mut self, row: usize, wanted: Option<Role>) -> ListRow<'_> {
        let content = self.alternative(
            row,
            |content| matches!(content, Content::List { role, .. } if *role == wanted),
            || Content::List { role: wanted, length: None, ends: Vec::new(), items: Self::default() },
        );
        let Content::List { ends, items, .. } = content else { unreachable!("the content was just matched") };
        let start = ends.last().copied().unwrap_or(0);
        ListRow { end: ends.push_mut(start), items }
    }

    /// Makes the row a struct. Its fields take their values under the same row number.
    #[inline]
    pub fn fields(&mut self, row: usize, wanted: Option<Role>) -> &mut Children {
        let content = self.alternative(
            row,
            |content| matches!(content, Content::Struct { role, .. } if *role == wanted),
            || Content::Struct { role: wanted, children: Children::default() },
        );
        let Content::Struct { children, .. } = content else { unreachable!("the content was just matched") };
        children.latest = None;
        children
    }

    pub fn value(&mut self, row: usize, value: Value) -> Result<()> {
        let tuple = |builder: &mut Self, items: &mut dyn Iterator<Item = Value>| {
            let fields = builder.fields(row, Some(Role::Tuple));
            items
                .enumerate()
                .try_for_each(|(index, item)| fields.get(itoa::Buffer::new().format(index)).value(row, item))
        };
        match value {
            Value::None => self.null(row),
            Value::Tensor(Tensor { dtype, shape, items }) => match self.tensor(row, dtype, &shape) {
                earlier if *earlier == Items::default() => *earlier = items,
                earlier => earlier.append(&items)?,
            },
            Value::Ragged { values, row_splits } => {
                let fields = self.fields(row, Some(Role::Ragged));
                fields.get("values").value(row, Value::Tensor(values))?;
                tuple(fields.get("rowSplits"), &mut row_splits.into_iter().map(Value::Tensor))?;
            }
            Value::Sparse(parts) => {
                let fields = self.fields(row, Some(Role::Sparse));
                for (name, part) in ["indices", "values", "denseShape"].into_iter().zip(*parts) {
                    fields.get(name).value(row, Value::Tensor(part))?;
                }
            }
            Value::Optional(held) => {
                let builder = self.fields(row, Some(Role::Optional)).get("value");
                if *held != Value::None {
                    builder.value(row, *held)?;
                }
            }
            Value::List(items) => tuple(self, &mut items.into_iter())?,
            Value::Dict(entries) => {
                let fields = self.fields(row, None);
                entries.into_iter().try_for_each(|(name, value)| fields.get(&name).value(row, value))?;
            }
        }
        Ok(())
    }

    /// Whether `row`, which must be the latest, has a value or an explicit null.
    #[inline]
    pub fn has(&self, row: usize) -> bool {
        self.explicit_nulls.ends_with(row) || self.alternatives.iter().any(|each| each.rows.ends_with(row))
    }

    /// Removes the values of the rows from `rows` on, and the types that only they had.
    pub fn truncate(&mut self, rows: usize) {
        self.explicit_nulls.truncate(rows);
        self.alternatives.retain_mut(|alternative| {
            alternative.rows.truncate(rows);
            let kept = alternative.rows.len();
            match &mut alternative.content {
                Content::Tensors { leaf, rank, items, ends, shapes } => {
                    ends.truncate(kept);
                    shapes.truncate(kept * *rank);
                    items.truncate(leaf.dtype, ends.last().map_or(kept, |end| *end as usize));
                }
                Content::List { ends, items, .. } => {
                    ends.truncate(kept);
                    items.truncate(ends.last().map_or(0, |end| *end as usize));
                }
                Content::Struct { children, .. } => {
                    children.fields.iter_mut().for_each(|child| child.builder.truncate(rows));
                }
            }
            kept > 0
        });
    }

    /// Whether the rows share so few of their fields that the batch should end. It is cheap to ask after every row.
    pub fn is_wide(&self, rows: usize) -> bool {
        rows.is_multiple_of(16) && self.empty_slots(rows) > USUAL_EMPTY_SLOTS
    }

    pub fn finish(self, rows: usize) -> Result<Column> {
        check_empty_slots(self.empty_slots(rows), rows)?;
        self.into_column(rows)
    }

    #[inline(always)]
    fn alternative(
        &mut self,
        row: usize,
        is: impl Fn(&Content) -> bool,
        make: impl FnOnce() -> Content,
    ) -> &mut Content {
        let position = self.alternatives.iter().position(|each| is(&each.content)).unwrap_or_else(|| {
            self.alternatives.push(Alternative { rows: Rows::default(), content: make() });
            self.alternatives.len() - 1
        });
        let alternative = &mut self.alternatives[position];
        alternative.rows.push(row);
        &mut alternative.content
    }

    fn empty_slots(&self, rows: usize) -> u64 {
        let within = |content: &Content| match content {
            Content::Tensors { .. } => 0,
            Content::List { ends, items, .. } => items.empty_slots(ends.last().map_or(0, |end| *end as usize)),
            Content::Struct { children, .. } => {
                children.fields.iter().map(|child| child.builder.empty_slots(rows)).sum()
            }
        };
        let of = |each: &Alternative| (rows - each.rows.len()) as u64 + within(&each.content);
        // A field that has no type takes a bit or two for each row.
        self.alternatives.iter().map(of).sum::<u64>() + if self.alternatives.is_empty() { rows as u64 / 8 } else { 0 }
    }

    fn into_column(mut self, rows: usize) -> Result<Column> {
        if self.explicit_nulls.len() == 0 && self.alternatives.len() <= 1 {
            let nulls = || Ok(Column::new(field::item(DataType::Null), Arc::new(NullArray::new(rows))));
            return self.alternatives.pop().map_or_else(nulls, |only| only.into_column(rows));
        }
        let all = self.alternatives.iter().map(|each| &each.rows).chain([&self.explicit_nulls]);
        let nulls = nulls_outside(all.flat_map(Rows::iter), rows);
        let column = |(index, each): (usize, Alternative)| Ok(each.into_column(rows)?.named(&index.to_string()));
        let children = self.alternatives.into_iter().enumerate().map(column).collect::<Result<_>>()?;
        Column::structure(Some(Role::Choice), children, rows, nulls)
    }
}

impl Alternative {
    fn into_column(self, rows: usize) -> Result<Column> {
        let present = &self.rows;
        let spread = |ends: &[u32]| offsets_of_rows(rows, present.iter().zip(ends.iter().copied()));
        let nulls = || (present.len() < rows).then(|| nulls_outside(present.iter(), rows)).flatten();
        match self.content {
            Content::Tensors { leaf, rank: 0, items, .. } if leaf.dtype == DType::STRING => {
                let (offsets, nulls) = spread(&items.ends);
                Column::from_buffers(leaf, Buffer::from_vec(items.bytes), Some(offsets), nulls)
            }
            Content::Tensors { leaf, rank: 0, items, .. } => {
                let bytes = present.spread(items.bytes, leaf.dtype.size(), rows);
                Column::from_buffers(leaf, Buffer::from_vec(bytes), None, nulls())
            }
            Content::Tensors { leaf, rank, items, ends, shapes } => {
                let (offsets, nulls) = spread(&ends);
                let data = Column::leaf(leaf, items)?.into_lists(offsets, nulls.clone())?;
                if rank == 1 {
                    return Ok(data);
                }
                let shapes = Buffer::from_vec(present.spread(shapes, rank, rows));
                let shapes = Column::from_buffers(DType::INT64.into(), shapes, None, None)?
                    .into_tensors(&[rank as u64], rows)?;
                Column::structure(Some(Role::Tensor), vec![shapes.named("shape"), data.named("data")], rows, nulls)
            }
            Content::List { role, length, ends, items } => {
                let (offsets, nulls) = spread(&ends);
                let items = items.into_column(ends.last().map_or(0, |end| *end as usize))?;
                let is_dense = || {
                    let is_fixed = items.field.leaf().is_some() || items.field.fixed_shape().is_some();
                    is_fixed
                        && items.array.null_count() == 0
                        && nulls.is_none()
                        && offsets.lengths().all(|each| Some(each as u64) == length)
                };
                if let Some(length) = length.filter(|_| is_dense()) {
                    return items.into_tensors(&[length], rows);
                }
                Ok(items.into_lists(offsets, nulls)?.map_field(|field| field.with_role(role)))
            }
            Content::Struct { role, children } => Column::structure(role, children.into_columns(rows)?, rows, nulls()),
        }
    }
}

impl Children {
    /// Finds or adds a field. A new one goes behind the one that was asked for last in this row, so that the column
    /// keeps the order of the keys even if the first row lacks some.
    #[inline]
    pub fn get(&mut self, name: &str) -> &mut Builder {
        let expected = self.latest.map_or(self.first, |latest| self.fields[latest].next);
        let position = match expected {
            Some(position) if short_slices::equal(self.fields[position].name.as_bytes(), name.as_bytes()) => position,
            _ => self.find_or_add(name, expected),
        };
        self.latest = Some(position);
        &mut self.fields[position].builder
    }

    #[inline(never)]
    fn find_or_add(&mut self, name: &str, next: Option<usize>) -> usize {
        let position = self.by_name.number(name.as_bytes());
        if position == self.fields.len() {
            self.fields.push(Child { name: name.to_owned(), builder: Builder::default(), next });
            *self.latest.map_or(&mut self.first, |latest| &mut self.fields[latest].next) = Some(position);
        }
        position
    }

    fn into_columns(mut self, rows: usize) -> Result<Vec<Column>> {
        let (mut columns, mut position) = (Vec::with_capacity(self.fields.len()), self.first);
        while let Some(Child { name, builder, next }) = position.map(|position| &mut self.fields[position]) {
            columns.push(std::mem::take(builder).into_column(rows)?.named(name));
            position = *next;
        }
        Ok(columns)
    }
}

impl Rows {
    #[inline]
    fn push(&mut self, row: usize) {
        if row as u32 == self.leading { self.leading += 1 } else { self.others.push(row as u32) }
    }

    fn len(&self) -> usize {
        self.leading as usize + self.others.len()
    }

    fn iter(&self) -> impl Iterator<Item = u32> {
        (0..self.leading).chain(self.others.iter().copied())
    }

    #[inline]
    fn ends_with(&self, row: usize) -> bool {
        self.others.last().map_or(self.leading, |last| last + 1) == row as u32 + 1
    }

    fn truncate(&mut self, rows: usize) {
        self.leading = self.leading.min(rows as u32);
        while self.others.pop_if(|row| *row >= rows as u32).is_some() {}
    }

    /// Moves the `width` items of each of these rows to that row's slot among `rows`, with zeros in the others.
    fn spread<T: Copy + Default>(&self, mut items: Vec<T>, width: usize, rows: usize) -> Vec<T> {
        let moved = items.split_off(self.leading as usize * width);
        items.resize(rows * width, T::default());
        for (row, value) in self.others.iter().zip(moved.chunks_exact(width)) {
            items[*row as usize * width..][..width].copy_from_slice(value);
        }
        items
    }
}

fn nulls_outside(present: impl Iterator<Item = u32>, rows: usize) -> Option<NullBuffer> {
    let mut valid = BooleanBufferBuilder::new(rows);
    valid.append_n(rows, false);
    present.for_each(|row| valid.set_bit(row as usize, true));
    Some(NullBuffer::new(valid.finish())).filter(|nulls| nulls.null_count() > 0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::batch::Cell;

    #[test]
    fn a_missing_value_an_explicit_null_and_two_types_stay_apart() {
        let mut builder = Builder::default();
        builder.scalar(1, DType::INT64, &7_i64.to_le_bytes()).unwrap();
        builder.null(2);
        builder.scalar(3, Leaf::TEXT, b"n/a").unwrap();
        let view = builder.finish(5).unwrap().view();
        let bytes = |row| view.value(row).unwrap().tensors().unwrap().values.get(row).to_vec();
        assert!(matches!([0, 2, 4].map(|row| view.cell(row)), [Cell::Missing, Cell::Null, Cell::Missing]));
        assert_eq!((bytes(1), bytes(3)), (7_i64.to_le_bytes().to_vec(), b"n/a".to_vec()));
    }

    #[test]
    fn an_empty_tensor_keeps_its_inner_dimensions() {
        let mut builder = Builder::default();
        builder.tensor(0, DType::UINT8, &[0, 3]);
        builder.tensor(2, DType::UINT8, &[2, 1]).push_bytes(&[5, 6]).unwrap();
        let view = builder.finish(3).unwrap().view();
        let tensors = view.tensors().unwrap();
        assert_eq!((tensors.shape(0), view.is_valid(1), tensors.shape(2)), (vec![0, 3], false, vec![2, 1]));
        assert_eq!(tensors.values.slice(tensors.range(2)), [5, 6]);
    }

    #[test]
    fn keys_keep_their_order_when_the_first_row_lacks_some() {
        let mut builder = Builder::default();
        for (row, keys) in [&["a", "c"][..], &["a", "b", "c", "d"]].into_iter().enumerate() {
            let fields = builder.fields(row, Some(Role::Object));
            keys.iter().for_each(|key| fields.get(key).null(row));
        }
        let column = builder.finish(2).unwrap();
        assert_eq!(column.children().iter().map(Column::name).collect::<Vec<_>>(), ["a", "b", "c", "d"]);
    }

    #[test]
    fn truncating_forgets_the_type_of_a_row_that_failed() {
        let mut builder = Builder::default();
        builder.scalar(0, Leaf::TEXT, b"kept").unwrap();
        builder.list(1, None).item().0.null(0);
        builder.truncate(1);
        assert_eq!(builder.finish(1).unwrap().field.data_type(), &DataType::Utf8);
    }
}
