//! An Arrow array with its field, and the ways to put one together from buffers.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{
    ArrayRef, BinaryArray, FixedSizeListArray, ListArray, StringArray, StructArray, make_array, new_null_array,
};
use arrow_buffer::{BooleanBufferBuilder, Buffer, NullBuffer, OffsetBuffer};
use arrow_data::ArrayData;
use arrow_schema::{DataType, Field, FieldRef};

use super::field::{self, FieldExt, Leaf, Role, SHAPE};
use super::view::View;
use crate::error::Result;
use crate::tensor::Items;
use crate::tensor::proto::count_of;

/// The values of one field in consecutive rows.
///
/// ```
/// use tfdata_wasm::batch::Column;
/// use tfdata_wasm::tensor::{DType, Items};
///
/// let pixels = Column::leaf(DType::UINT8, Items { bytes: vec![0; 12], ends: vec![] })?;
/// let images = pixels.into_tensors(&[2, 3], 2)?.named("image");
/// let elements = Column::structure(None, vec![images], 2, None)?;
/// assert_eq!(elements.children()[0].view().tensors().unwrap().shape(1), [2, 3]);
/// # Ok::<(), tfdata_wasm::error::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Column {
    pub field: FieldRef,
    pub array: ArrayRef,
}

impl Column {
    pub fn new(field: Field, array: ArrayRef) -> Self {
        Self { field: Arc::new(field), array }
    }

    pub fn nulls(field: FieldRef, rows: usize) -> Self {
        Self { array: new_null_array(field.data_type(), rows), field }
    }

    /// One row for each value. The buffers are taken over, and not copied.
    pub fn leaf(leaf: impl Into<Leaf>, Items { bytes, ends }: Items) -> Result<Self> {
        let leaf = leaf.into();
        let offsets = (leaf.dtype.size() == 0).then(|| offsets_from_ends(&ends));
        Self::from_buffers(leaf, Buffer::from_vec(bytes), offsets, None)
    }

    /// Only strings have `offsets`.
    pub fn from_buffers(
        leaf: Leaf,
        bytes: Buffer,
        offsets: Option<OffsetBuffer<i32>>,
        nulls: Option<NullBuffer>,
    ) -> Result<Self> {
        let field = leaf.field();
        let array: ArrayRef = match offsets {
            Some(offsets) if *field.data_type() == DataType::Utf8 => {
                Arc::new(StringArray::try_new(offsets, bytes, nulls)?)
            }
            Some(offsets) => Arc::new(BinaryArray::try_new(offsets, bytes, nulls)?),
            None => {
                let data = ArrayData::builder(field.data_type().clone()).len(bytes.len() / leaf.dtype.size());
                make_array(data.add_buffer(bytes).nulls(nulls).align_buffers(true).build()?)
            }
        };
        Ok(Self::new(field, array))
    }

    /// Divides single values among `rows` tensors of one shape. Without any values, the result has only their type.
    pub fn into_tensors(self, shape: &[u64], rows: usize) -> Result<Self> {
        if shape.is_empty() {
            return Ok(self);
        }
        // A tensor too large for Arrow is too large to decode, so then there are no rows.
        let size = i32::try_from(count_of(shape)).ok().filter(|_| rows == 0 || !self.is_empty()).unwrap_or(0);
        let sizes: Vec<_> = shape.iter().map(u64::to_string).collect();
        let items = self.named(Field::LIST_FIELD_DEFAULT_NAME);
        let field = field::item(DataType::FixedSizeList(items.field.clone(), size)).with_entry(SHAPE, sizes.join(","));
        Ok(Self::new(
            field,
            Arc::new(FixedSizeListArray::try_new_with_length(items.field, size, items.array, None, rows)?),
        ))
    }

    /// Divides the rows among lists.
    pub fn into_lists(self, offsets: OffsetBuffer<i32>, nulls: Option<NullBuffer>) -> Result<Self> {
        let items = self.named(Field::LIST_FIELD_DEFAULT_NAME);
        let field = field::item(DataType::List(items.field.clone()));
        Ok(Self::new(field, Arc::new(ListArray::try_new(items.field, offsets, items.array, nulls)?)))
    }

    /// Each field must be null wherever the struct is.
    pub fn structure(role: Option<Role>, children: Vec<Self>, rows: usize, nulls: Option<NullBuffer>) -> Result<Self> {
        let (fields, arrays): (Vec<_>, Vec<_>) = children.into_iter().map(|child| (child.field, child.array)).unzip();
        let array = StructArray::try_new_with_length(fields.into(), arrays, nulls, rows)?;
        Ok(Self::new(field::item(DataType::Struct(array.fields().clone())).with_role(role), Arc::new(array)))
    }

    /// The same struct with other fields.
    pub fn with_children(&self, children: Vec<Self>) -> Result<Self> {
        Ok(Self::structure(None, children, self.len(), self.array.nulls().cloned())?.described_as(&self.field))
    }

    /// Takes the name and the metadata of another field.
    pub fn described_as(self, other: &Field) -> Self {
        Self::new(other.clone().with_data_type(self.field.data_type().clone()), self.array)
    }

    pub fn map_field(self, change: impl FnOnce(Field) -> Field) -> Self {
        Self::new(change(Arc::unwrap_or_clone(self.field)), self.array)
    }

    pub fn named(self, name: &str) -> Self {
        if self.name() == name { self } else { self.map_field(|field| field.with_name(name)) }
    }

    pub fn name(&self) -> &str {
        self.field.name()
    }

    pub fn len(&self) -> usize {
        self.array.len()
    }

    pub fn is_empty(&self) -> bool {
        self.array.is_empty()
    }

    /// The fields of a struct. Any other column has none.
    pub fn children(&self) -> Vec<Self> {
        let arrays = self.array.as_struct_opt().map_or(&[][..], StructArray::columns);
        let pairs = self.field.children().iter().zip(arrays);
        pairs.map(|(field, array)| Self { field: field.clone(), array: array.clone() }).collect()
    }

    pub fn view(&self) -> View {
        View::new(self)
    }
}

pub(super) fn offsets_from_ends(ends: &[u32]) -> OffsetBuffer<i32> {
    let mut offsets = Vec::with_capacity(ends.len() + 1);
    offsets.push(0);
    offsets.extend(ends.iter().map(|end| *end as i32));
    OffsetBuffer::new(offsets.into())
}

/// Returns the offsets and the nulls of `rows` lists or strings, given the ascending number and the end of each that is
/// present.
pub fn offsets_of_rows(
    rows: usize,
    present: impl Iterator<Item = (u32, u32)>,
) -> (OffsetBuffer<i32>, Option<NullBuffer>) {
    let (mut offsets, mut valid) = (Vec::with_capacity(rows + 1), None);
    offsets.push(0);
    let mut skip_to = |offsets: &mut Vec<i32>, row: usize| {
        let valid: &mut BooleanBufferBuilder = valid.get_or_insert_with(|| BooleanBufferBuilder::new(rows));
        valid.append_n(offsets.len() - 1 - valid.len(), true);
        valid.append_n(row - valid.len(), false);
        offsets.resize(row + 1, offsets[offsets.len() - 1]);
    };
    present.for_each(|(row, end)| {
        if row as usize >= offsets.len() {
            skip_to(&mut offsets, row as usize);
        }
        offsets.push(end as i32);
    });
    if offsets.len() <= rows {
        skip_to(&mut offsets, rows);
    }
    let nulls = valid.map(|mut valid| {
        valid.append_n(rows - valid.len(), true);
        NullBuffer::new(valid.finish())
    });
    (OffsetBuffer::new(offsets.into()), nulls)
}
