//! Reads a column of any type. A view is made once for each batch, so that reading a row needs no downcast or look-up.

use std::ops::Range;

use arrow_array::Array;
use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use arrow_buffer::{Buffer, NullBuffer, OffsetBuffer, ScalarBuffer};
use arrow_schema::DataType;

use super::column::Column;
use super::field::{FieldExt, Leaf, Role};
use crate::tensor::{DType, Number};

/// A column in one of the four [`Form`]s. It shares the column's buffers.
#[derive(Clone, Debug)]
pub struct View {
    pub column: Column,
    pub role: Option<Role>,
    pub nulls: Option<NullBuffer>,
    pub form: Form,
}

#[derive(Clone, Debug)]
pub enum Form {
    /// No row has a value.
    Null,
    /// Scalars, or dense tensors of one dtype and rank. A list of scalars with no nulls among them is a tensor too.
    Tensors(Tensors),
    List(OffsetBuffer<i32>, Box<View>),
    Struct(Vec<View>),
}

/// What a row holds, once any choice between types has been made.
#[derive(Clone, Copy, Debug)]
pub enum Cell<'a> {
    Missing,
    /// An explicit null, such as a feature with no kind.
    Null,
    Value(&'a View),
}

#[derive(Clone, Debug)]
pub struct Tensors {
    pub values: Values,
    pub layout: Layout,
}

/// How the values are divided among the rows.
#[derive(Clone, Debug)]
pub enum Layout {
    /// Every row has this shape, and so `size` values. A null row has them too, as zeros.
    Fixed { shape: Vec<u64>, size: usize },
    /// The first dimension varies. Each of its steps has the shape `inner`, and so `size` values.
    Varying { offsets: OffsetBuffer<i32>, inner: Vec<u64>, size: usize },
    /// Each row has `rank` dimensions of its own in `shapes`.
    PerRow { offsets: OffsetBuffer<i32>, shapes: ScalarBuffer<i64>, rank: usize },
}

/// Single values of one dtype, little-endian and one after another.
#[derive(Clone, Debug)]
pub struct Values {
    pub leaf: Leaf,
    pub bytes: Buffer,
    /// Only strings have them.
    pub offsets: Option<OffsetBuffer<i32>>,
}

impl View {
    pub(super) fn new(column: &Column) -> Self {
        let role = column.field.role();
        Self { form: form_of(column, role), nulls: column.array.logical_nulls(), role, column: column.clone() }
    }

    pub fn name(&self) -> &str {
        self.column.name()
    }

    pub fn len(&self) -> usize {
        self.column.len()
    }

    pub fn is_empty(&self) -> bool {
        self.column.is_empty()
    }

    #[inline]
    pub fn is_valid(&self, row: usize) -> bool {
        self.nulls.as_ref().is_none_or(|nulls| nulls.is_valid(row))
    }

    pub fn valid_rows(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.len()).filter(|row| self.is_valid(*row))
    }

    #[inline]
    pub fn cell(&self, row: usize) -> Cell<'_> {
        match self.role {
            _ if !self.is_valid(row) => Cell::Missing,
            Some(Role::Choice) => {
                self.children().iter().find(|each| each.is_valid(row)).map_or(Cell::Null, Cell::Value)
            }
            _ => Cell::Value(self),
        }
    }

    /// The view that has a row's value, unless the row has none.
    #[inline]
    pub fn value(&self, row: usize) -> Option<&Self> {
        if let Cell::Value(view) = self.cell(row) { Some(view) } else { None }
    }

    /// The views of the types that the values have: the fields of a choice, or else this view alone.
    pub fn alternatives(&self) -> &[Self] {
        if self.role == Some(Role::Choice) { self.children() } else { std::slice::from_ref(self) }
    }

    /// The fields of a struct. Any other form has none.
    pub fn children(&self) -> &[Self] {
        if let Form::Struct(children) = &self.form { children } else { &[] }
    }

    /// The size of the values alone, without their offsets and validity bits.
    pub fn value_bytes(&self) -> usize {
        match &self.form {
            Form::Tensors(tensors) => tensors.values.bytes.len(),
            Form::List(_, items) => items.value_bytes(),
            _ => self.children().iter().map(Self::value_bytes).sum(),
        }
    }

    pub fn child(&self, name: &str) -> Option<&Self> {
        self.children().iter().find(|child| child.name() == name)
    }

    pub fn tensors(&self) -> Option<&Tensors> {
        if let Form::Tensors(tensors) = &self.form { Some(tensors) } else { None }
    }

    /// The tensors of one field of a ragged or a sparse tensor in a row, where `name` is that of the field.
    pub fn part(&self, name: &str, row: usize) -> Option<&Tensors> {
        self.child(name)?.value(row)?.tensors()
    }

    /// The row splits of a row's ragged tensor, with the outermost first.
    pub fn row_splits(&self, row: usize) -> impl Iterator<Item = &Tensors> {
        let levels = self.child("rowSplits").map_or(&[][..], Self::children);
        levels.iter().filter_map(move |level| level.value(row)?.tensors())
    }
}

fn form_of(column: &Column, role: Option<Role>) -> Form {
    if let Some(leaf) = column.field.leaf() {
        return Form::Tensors(Tensors {
            values: Values::new(leaf, column),
            layout: Layout::Fixed { shape: Vec::new(), size: 1 },
        });
    }
    let view_of = |field, array| Column { field: Clone::clone(field), array: Clone::clone(array) }.view();
    match column.field.data_type() {
        DataType::FixedSizeList(field, size) => {
            let (items, size) = (view_of(field, column.array.as_fixed_size_list().values()), *size as usize);
            // The items of a null row may be null too. Any other null item is a missing value, which no tensor has.
            let lists = column.array.as_fixed_size_list();
            let is_dense = lists.values().null_count() <= lists.null_count().saturating_mul(size);
            match (items.form, column.field.fixed_shape().filter(|_| is_dense)) {
                (
                    Form::Tensors(Tensors { values, layout: Layout::Fixed { shape: inner, size: step } }),
                    Some(outer),
                ) => {
                    let layout = Layout::Fixed { shape: [outer, inner].concat(), size: size * step };
                    Form::Tensors(Tensors { values, layout })
                }
                (form, _) => {
                    Form::List(OffsetBuffer::from_repeated_length(size, column.len()), Box::new(View { form, ..items }))
                }
            }
        }
        DataType::List(field) => {
            let lists = column.array.as_list::<i32>();
            let (items, offsets) = (view_of(field, lists.values()), lists.offsets().clone());
            match items.form {
                Form::Tensors(Tensors { values, layout: Layout::Fixed { shape, size } })
                    if role != Some(Role::Array) && lists.values().null_count() == 0 =>
                {
                    Form::Tensors(Tensors { values, layout: Layout::Varying { offsets, inner: shape, size } })
                }
                _ => Form::List(offsets, Box::new(items)),
            }
        }
        DataType::Struct(_) => {
            let children: Vec<_> = column.children().iter().map(Column::view).collect();
            (role == Some(Role::Tensor)).then(|| per_row_tensors(&children)).flatten().unwrap_or(Form::Struct(children))
        }
        _ => Form::Null,
    }
}

fn per_row_tensors(children: &[View]) -> Option<Form> {
    let [shapes, data] = children else { return None };
    let Tensors { values, layout: Layout::Varying { offsets, .. } } = data.tensors()?.clone() else { return None };
    let shapes = shapes.column.array.as_fixed_size_list_opt()?;
    let (rank, shapes) =
        (shapes.value_length() as usize, shapes.values().as_primitive_opt::<Int64Type>()?.values().clone());
    Some(Form::Tensors(Tensors { values, layout: Layout::PerRow { offsets, shapes, rank } }))
}

impl Tensors {
    pub fn dtype(&self) -> DType {
        self.values.leaf.dtype
    }

    #[inline]
    pub fn rank(&self) -> usize {
        match &self.layout {
            Layout::Fixed { shape, .. } => shape.len(),
            Layout::Varying { inner, .. } => inner.len() + 1,
            Layout::PerRow { rank, .. } => *rank,
        }
    }

    /// One dimension of a row's tensor.
    #[inline]
    pub fn dimension(&self, row: usize, axis: usize) -> u64 {
        match &self.layout {
            Layout::Fixed { shape, .. } => shape[axis],
            Layout::Varying { offsets, .. } if axis == 0 => (offsets[row + 1] - offsets[row]) as u64,
            Layout::Varying { inner, .. } => inner[axis - 1],
            Layout::PerRow { shapes, rank, .. } => shapes[row * rank + axis] as u64,
        }
    }

    #[inline]
    pub fn dimensions(&self, row: usize) -> impl DoubleEndedIterator<Item = u64> + ExactSizeIterator + Clone {
        (0..self.rank()).map(move |axis| self.dimension(row, axis))
    }

    pub fn shape(&self, row: usize) -> Vec<u64> {
        self.dimensions(row).collect()
    }

    /// The first dimension, if that may vary but is the same in all the rows. It is quicker than asking for each.
    pub fn common_length(&self) -> Option<u64> {
        let Layout::Varying { offsets, .. } = &self.layout else { return None };
        let first = offsets.get(1)? - offsets[0];
        let differences = offsets.iter().zip(&offsets[1..]).fold(0, |all, (start, end)| all | ((end - start) ^ first));
        (differences == 0).then_some(first as u64)
    }

    /// The position of a row's first value. One past the last row gives the number of values.
    #[inline]
    pub fn start(&self, row: usize) -> usize {
        match &self.layout {
            Layout::Fixed { size, .. } => row * size,
            Layout::Varying { offsets, size, .. } => offsets[row] as usize * size,
            Layout::PerRow { offsets, .. } => offsets[row] as usize,
        }
    }

    /// The positions of a row's values.
    #[inline]
    pub fn range(&self, row: usize) -> Range<usize> {
        self.start(row)..self.start(row + 1)
    }

    /// The row, among `rows`, that holds the value at a position.
    pub fn row_of(&self, position: usize, rows: usize) -> usize {
        (0..rows).find(|row| self.start(row + 1) > position).unwrap_or(0)
    }

    /// The values of a row that holds sizes or splits.
    pub fn sizes(&self, row: usize) -> impl ExactSizeIterator<Item = u64> + Clone {
        self.range(row).map(|position| self.values.number(position).to_integer().unwrap_or(0) as u64)
    }
}

impl Values {
    fn new(leaf: Leaf, column: &Column) -> Self {
        let array = &column.array;
        let (bytes, offsets) = if let Some(strings) = array.as_binary_opt::<i32>() {
            (strings.values().clone(), Some(strings.offsets().clone()))
        } else if let Some(strings) = array.as_string_opt::<i32>() {
            (strings.values().clone(), Some(strings.offsets().clone()))
        } else if let Some(bits) = array.as_boolean_opt() {
            (bits.values().iter().map(u8::from).collect(), None)
        } else {
            (array.to_data().buffers()[0].clone(), None)
        };
        Self { leaf, bytes, offsets }
    }

    pub fn len(&self) -> usize {
        self.offsets.as_ref().map_or_else(|| self.bytes.len() / self.leaf.dtype.size(), |offsets| offsets.len() - 1)
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The bytes of consecutive values.
    #[inline]
    pub fn slice(&self, Range { start, end }: Range<usize>) -> &[u8] {
        match &self.offsets {
            Some(offsets) => &self.bytes[offsets[start] as usize..offsets[end] as usize],
            None => &self.bytes[start * self.leaf.dtype.size()..end * self.leaf.dtype.size()],
        }
    }

    #[inline]
    pub fn get(&self, position: usize) -> &[u8] {
        self.slice(position..position + 1)
    }

    /// The dtype must be neither complex nor a string.
    #[inline]
    pub fn number(&self, position: usize) -> Number {
        self.leaf.dtype.read(self.get(position))
    }

    /// The real and imaginary parts in turn if the values are complex, and otherwise the same values.
    pub fn parts(&self) -> Self {
        Self { leaf: self.leaf.dtype.complex_part().map_or(self.leaf, Leaf::from), ..self.clone() }
    }

    /// The position of the first string that is not UTF-8.
    pub fn first_binary(&self) -> Option<usize> {
        let offsets = self.offsets.as_ref().filter(|_| !self.leaf.is_text)?;
        // It is much faster to check the strings as one, and then that none starts inside a character.
        let joined = simdutf8::basic::from_utf8(self.slice(0..self.len()));
        if joined.is_ok_and(|text| offsets.iter().all(|offset| text.is_char_boundary(*offset as usize))) {
            return None;
        }
        (0..self.len()).find(|position| str::from_utf8(self.get(*position)).is_err())
    }

    /// A column with one row for each value.
    pub fn into_column(self, nulls: Option<NullBuffer>) -> crate::error::Result<Column> {
        Column::from_buffers(self.leaf, self.bytes, self.offsets, nulls)
    }
}
