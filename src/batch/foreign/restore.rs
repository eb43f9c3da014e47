//! Gives the fitted columns of a table the types that they had in a Parquet or Arrow file.

use std::collections::HashMap;

use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use arrow_array::{Array, make_array};
use arrow_buffer::{Buffer, i256};
use arrow_data::transform::MutableArrayData;
use arrow_data::{ArrayData, ArrayDataBuilder};
use arrow_schema::{DataType, Field, FieldRef, TimeUnit};
use tfdata_columnar::{FIXED_SIZE_LIST, LAYOUT_KEY};

use super::{Foreign, Mark, Original, Unit, name_of};
use crate::batch::fit::nest::items_of;
use crate::batch::infer::alternatives;
use crate::batch::{Column, FieldExt, RowError, RowResult};
use crate::error::{Error, Result};
use crate::{bail, error};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Target {
    Arrow,
    /// It has no unit of seconds, so those become milliseconds, as they do in pyarrow.
    Parquet,
}

/// `stored` is the type that a table has derived from the `inferred` one.
pub fn restored_type(inferred: &Field, stored: &Field, target: Target) -> Result<Field> {
    let types = alternatives(inferred);
    if types.len() > 1
        && let Some(foreign) = types.iter().find_map(|each| Foreign::of(each))
    {
        bail!(Unsupported, "only some of its values are {}", name_of(&foreign));
    }
    let own = types.first().unwrap_or(&inferred);
    let (foreign, original) = (Foreign::of(own), Original::of(own).unwrap_or_default());
    let mut layout = original.layout;
    let data_type = match (stored.data_type(), own.items()) {
        (DataType::Struct(children), _) => {
            let known: HashMap<_, _> = own.children().iter().map(|child| (child.name(), child)).collect();
            let restored = children.iter().map(|child| match known.get(child.name()) {
                Some(inner) => restored_type(inner, child, target).map_err(|error| error.in_field(child.name())),
                None => Ok(Field::clone(child)),
            });
            DataType::Struct(restored.collect::<Result<Vec<_>>>()?.into())
        }
        (DataType::List(items) | DataType::FixedSizeList(items, _), Some(inner)) => {
            let items = restored_type(inner, items, target)?;
            match (foreign, original.fixed_size, stored.data_type()) {
                (Some(Foreign::Map { is_sorted }), ..) if is_entry(&items) => {
                    DataType::Map(items.with_name("entries").into(), is_sorted)
                }
                (_, Some(size), _) => {
                    layout = Some(FIXED_SIZE_LIST.to_owned());
                    DataType::FixedSizeList(items.into(), size)
                }
                (.., DataType::FixedSizeList(_, size)) => DataType::FixedSizeList(items.into(), *size),
                _ => DataType::List(items.into()),
            }
        }
        (plain, _) => foreign.and_then(|foreign| leaf_type(&foreign, plain, target)).unwrap_or_else(|| plain.clone()),
    };
    let layout = layout.filter(|_| target == Target::Parquet).map(|layout| (LAYOUT_KEY.to_owned(), layout));
    let field = stored.clone().with_data_type(data_type).with_nullable(!original.is_required);
    Ok(original.metadata.into_iter().chain(layout).fold(field, |field, (key, value)| field.with_entry(&key, value)))
}

/// An edit may have taken the key or the value away.
fn is_entry(items: &Field) -> bool {
    !items.is_nullable() && matches!(items.children(), [key, _] if !key.is_nullable())
}

/// There is none if an edit has changed the values to another type.
fn leaf_type(foreign: &Foreign, stored: &DataType, target: Target) -> Option<DataType> {
    let exact = |unit: Unit| match unit {
        Unit::Day | Unit::Second => TimeUnit::Second,
        Unit::Millisecond => TimeUnit::Millisecond,
        Unit::Microsecond => TimeUnit::Microsecond,
        Unit::Nanosecond => TimeUnit::Nanosecond,
    };
    let held =
        |unit: Unit| if target == Target::Parquet { exact(unit).max(TimeUnit::Millisecond) } else { exact(unit) };
    Some(match (foreign.clone(), stored) {
        (Foreign::Timestamp(unit, zone), DataType::Int64) => DataType::Timestamp(held(unit), zone.map(Into::into)),
        (Foreign::Date(Unit::Day), DataType::Int64) => DataType::Date32,
        // Parquet's dates are whole days, and this one may have a time.
        (Foreign::Date(_), DataType::Int64) => DataType::Date64,
        (Foreign::Time(unit), DataType::Int64) if unit.digits() <= 3 => DataType::Time32(held(unit)),
        (Foreign::Time(unit), DataType::Int64) => DataType::Time64(held(unit)),
        (Foreign::Duration(unit), DataType::Int64) => DataType::Duration(exact(unit)),
        (Foreign::Decimal { bytes: 4, precision, scale }, DataType::Utf8) => DataType::Decimal32(precision, scale),
        (Foreign::Decimal { bytes: 8, precision, scale }, DataType::Utf8) => DataType::Decimal64(precision, scale),
        (Foreign::Decimal { bytes: 16, precision, scale }, DataType::Utf8) => DataType::Decimal128(precision, scale),
        (Foreign::Decimal { precision, scale, .. }, DataType::Utf8) => DataType::Decimal256(precision, scale),
        (Foreign::FixedSizeBinary(size), DataType::Binary) => DataType::FixedSizeBinary(size),
        _ => return None,
    })
}

/// Converts a fitted column to the type that [`restored_type`] has made of `inferred` and the column's own.
pub fn restore(column: Column, inferred: &Field, restored: &FieldRef) -> RowResult<Column> {
    let (array, data_type) = (&column.array, restored.data_type());
    if array.data_type() == data_type {
        return Ok(Column { field: restored.clone(), ..column });
    }
    let inferred = alternatives(inferred).first().copied().unwrap_or(inferred);
    let data = ArrayData::builder(data_type.clone()).len(array.len()).nulls(array.nulls().cloned());
    let data = match data_type {
        DataType::Struct(fields) => {
            let known: HashMap<_, _> = inferred.children().iter().map(|child| (child.name(), child)).collect();
            let children = column.children().into_iter().zip(fields).map(|(child, field)| {
                let child = restore(child, known.get(field.name()).unwrap_or(&field), field);
                Ok(child.map_err(|error| error.in_field(field.name()))?.array.to_data())
            });
            data.child_data(children.collect::<RowResult<_>>()?)
        }
        DataType::List(items) | DataType::Map(items, _) | DataType::FixedSizeList(items, _) => {
            restore_lists(&column, inferred.items().unwrap_or(items), items, data_type, data)?
        }
        _ => data.add_buffer(leaf_values(&column, inferred, data_type)?),
    };
    let data = data.align_buffers(true).build();
    let data = data.map_err(|_| error!(Unsupported, "a field inside it is missing, but its type requires a value"))?;
    Ok(Column { field: restored.clone(), array: make_array(data) })
}

fn restore_lists(
    column: &Column,
    inferred: &Field,
    items: &FieldRef,
    data_type: &DataType,
    data: ArrayDataBuilder,
) -> RowResult<ArrayDataBuilder> {
    if let Some(lists) = column.array.as_fixed_size_list_opt() {
        let (field, _, array, _) = lists.clone().into_parts();
        return Ok(data.add_child_data(restore(Column { field, array }, inferred, items)?.array.to_data()));
    }
    let offsets = column.array.as_list::<i32>().offsets();
    let row_of = |item| offsets.partition_point(|offset| *offset as usize <= item) - 1;
    let values = restore(items_of(column), inferred, items).map_err(|error| error.map_row(row_of))?.array.to_data();
    let DataType::FixedSizeList(_, size) = *data_type else {
        return Ok(data.add_buffer(offsets.inner().inner().clone()).add_child_data(values));
    };
    // A null list of a fixed size has its items too.
    let mut filled = MutableArrayData::try_new(vec![&values], true, values.len())?;
    for (row, length) in offsets.lengths().enumerate() {
        match column.array.is_valid(row) {
            false => filled.try_extend_nulls(size as usize)?,
            true if length == size as usize => {
                filled.try_extend(0, offsets[row] as usize, offsets[row + 1] as usize)?
            }
            true => return Err(RowError::new(row, error!(Unsupported, "it has {length} items, and its type {size}"))),
        }
    }
    Ok(data.add_child_data(filled.freeze()))
}

fn leaf_values(column: &Column, inferred: &Field, data_type: &DataType) -> RowResult<Buffer> {
    let (array, foreign) = (&column.array, Foreign::of(inferred));
    let width = if let DataType::FixedSizeBinary(size) = data_type {
        Some(*size as usize)
    } else {
        data_type.primitive_width()
    };
    let (width, mut bytes, mut digits) = (width.unwrap_or(0), Vec::new(), String::new());
    let factor = match (&foreign, data_type) {
        (
            Some(Foreign::Timestamp(Unit::Second, _) | Foreign::Time(Unit::Second)),
            DataType::Timestamp(TimeUnit::Millisecond, _) | DataType::Time32(TimeUnit::Millisecond),
        ) => 1000,
        _ => 1,
    };
    let (times, texts) = (array.as_primitive_opt::<Int64Type>(), array.as_string_opt::<i32>());
    if let (Some(times), 1, 8) = (times, factor, width) {
        return Ok(times.values().inner().clone());
    }
    bytes.try_reserve_exact(array.len().saturating_mul(width)).map_err(Error::from)?;
    bytes.resize(array.len() * width, 0);
    for row in (0..array.len()).filter(|row| array.is_valid(*row)) {
        let slot = &mut bytes[row * width..][..width];
        let fits = match (times, texts, &foreign) {
            (Some(times), ..) => store(i256::from_i128(i128::from(times.value(row)) * factor), slot),
            (_, Some(texts), Some(Foreign::Decimal { scale, .. })) => {
                unscaled(texts.value(row), *scale, &mut digits).is_some_and(|integer| store(integer, slot))
            }
            _ => {
                let value = array.as_binary_opt::<i32>().map(|strings| strings.value(row));
                value.filter(|value| value.len() == width).map(|value| slot.copy_from_slice(value)).is_some()
            }
        };
        if !fits {
            let name = foreign.as_ref().map(name_of).unwrap_or_default();
            return Err(RowError::new(row, error!(Unsupported, "this value is not a valid {name}")));
        }
    }
    Ok(Buffer::from_vec(bytes))
}

/// Returns whether the signed integer fits in the slot.
fn store(integer: i256, slot: &mut [u8]) -> bool {
    let bytes = integer.to_le_bytes();
    let (low, high) = bytes.split_at(slot.len());
    slot.copy_from_slice(low);
    high.iter().all(|byte| *byte == if low.last() >= Some(&0x80) { 0xff } else { 0 })
}

/// The integer that a decimal stores for this text, unless that would round it. `digits` is only a buffer.
fn unscaled(text: &str, scale: i8, digits: &mut String) -> Option<i256> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    digits.clear();
    digits.extend([whole, fraction]);
    let missing = i64::from(scale) - fraction.len() as i64;
    digits.extend((0..missing).map(|_| '0'));
    for _ in missing..0 {
        if digits != "0" && digits.pop()? != '0' {
            return None;
        }
    }
    i256::from_string(digits)
}
