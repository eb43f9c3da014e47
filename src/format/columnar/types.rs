//! The engine's types for a file's columns, and the one type that holds a column of several files.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use arrow_array::{Array, Int64Array};
use arrow_schema::{DataType, Field, FieldRef};
use tfdata_columnar::{Kind, Node};

use crate::batch::field::{self, FOREIGN, list_of, struct_of};
use crate::batch::foreign::{Foreign, Mark, Unit, name_of};
use crate::batch::infer::{self, alternatives};
use crate::batch::{Column, FieldExt, Leaf, Role, RowError, RowResult};
use crate::error;
use crate::error::Result;
use crate::tensor::{Class, DType};

/// The most digits that a decimal of 16 and of 32 bytes holds.
const DIGITS_128: i16 = 38;
const DIGITS_256: i16 = 76;

pub fn field_of(node: &Node) -> Result<Field> {
    let mut children = node.children.iter().map(field_of).collect::<Result<Vec<_>>>()?;
    let mut items = || children.pop().unwrap_or_else(|| field::item(DataType::Null));
    let field = match &node.kind {
        Kind::Null | Kind::Unsupported(_) => field::item(DataType::Null),
        Kind::Number(dtype) => Leaf::from(DType::try_from(dtype.clone())?).field(),
        Kind::Text => Leaf::TEXT.field(),
        Kind::Bytes => Leaf::from(DType::STRING).field(),
        Kind::List => list_of(items()),
        Kind::FixedSizeList(size) => {
            field::item(DataType::FixedSizeList(items().with_name(Field::LIST_FIELD_DEFAULT_NAME).into(), *size))
        }
        Kind::Struct => struct_of(children.is_empty().then_some(Role::Object), children),
    };
    Ok(node.foreign.iter().fold(node.original.mark(field), |field, foreign| foreign.mark(field)).with_name(&node.name))
}

/// Two types that no third one holds.
pub struct Conflict {
    /// The names of the fields that lead to them, with the innermost first.
    pub steps: Vec<String>,
    pub types: [String; 2],
}

/// The narrowest type that holds the values of two columns. Whether an int64 fits a float64 depends on its value.
pub fn common_type(a: &FieldRef, b: &FieldRef) -> std::result::Result<Field, Conflict> {
    if let Some(finest) = Foreign::of(a).zip(Foreign::of(b)).and_then(|(a, b)| finest_time(a, b)) {
        return Ok(finest.mark(Leaf::from(DType::INT64).field()).with_name(a.name()));
    }
    resolve(&infer::merge(&infer::declared(a, false), &infer::declared(b, false)))
}

/// Releases of pandas differ in the unit that they give to the same column.
fn finest_time(a: Foreign, b: Foreign) -> Option<Foreign> {
    let finest = |a: Unit, b: Unit| (a != b).then_some(if a.digits() > b.digits() { a } else { b });
    Some(match (a, b) {
        (Foreign::Timestamp(a, zone), Foreign::Timestamp(b, other)) if zone == other => {
            Foreign::Timestamp(finest(a, b)?, zone)
        }
        (Foreign::Time(a), Foreign::Time(b)) => Foreign::Time(finest(a, b)?),
        (Foreign::Duration(a), Foreign::Duration(b)) => Foreign::Duration(finest(a, b)?),
        _ => return None,
    })
}

/// Gives a column of times the unit of the common type. Any other column stays as it is.
pub fn in_unit_of(column: Column, common: &Field) -> RowResult<Column> {
    let digits = |field: &Field| match Foreign::of(field)? {
        Foreign::Timestamp(unit, _) | Foreign::Time(unit) | Foreign::Duration(unit) => Some(unit.digits()),
        _ => None,
    };
    let differs = column.field.entry(FOREIGN) != common.entry(FOREIGN);
    let Some((from, to)) = differs.then(|| digits(&column.field).zip(digits(common))).flatten() else {
        return Ok(column);
    };
    let times = column.array.as_primitive::<Int64Type>();
    let scaled = times.values().iter().enumerate().map(|(row, time)| {
        let overflow = || RowError::new(row, error!(Mismatch, "{} cannot hold this value", describe(common)));
        time.checked_mul(10_i64.pow(to - from)).ok_or_else(overflow)
    });
    let scaled = Int64Array::new(scaled.collect::<RowResult<Vec<_>>>()?.into(), times.nulls().cloned());
    Ok(Column { array: Arc::new(scaled), ..column })
}

/// Replaces each choice by one type.
fn resolve(field: &Field) -> std::result::Result<Field, Conflict> {
    let data_type = match (field.data_type(), &alternatives(field)[..]) {
        (_, [a, b]) => {
            let conflict = || Conflict { steps: Vec::new(), types: [a, b].map(|each| describe(each)) };
            return Ok(widest(a, b).ok_or_else(conflict)?.with_name(field.name()));
        }
        (DataType::List(items), _) => DataType::List(resolve(items)?.into()),
        (DataType::Struct(children), _) => {
            let resolved = children.iter().map(|child| {
                resolve(child).map_err(|mut conflict| {
                    conflict.steps.push(child.name().clone());
                    conflict
                })
            });
            DataType::Struct(resolved.collect::<std::result::Result<Vec<_>, _>>()?.into())
        }
        (other, _) => other.clone(),
    };
    Ok(field.clone().with_data_type(data_type))
}

fn widest(a: &Field, b: &Field) -> Option<Field> {
    let (first, second) = (a.leaf()?.dtype, b.leaf()?.dtype);
    match (Foreign::of(a), Foreign::of(b)) {
        (None, None) => Some(Leaf::from(widest_number(first, second)?).field()),
        (
            Some(Foreign::Decimal { precision: a, scale: a_scale, .. }),
            Some(Foreign::Decimal { precision: b, scale: b_scale, .. }),
        ) => {
            let (whole, scale) =
                ((i16::from(a) - i16::from(a_scale)).max(i16::from(b) - i16::from(b_scale)), a_scale.max(b_scale));
            let precision = Some(whole + i16::from(scale)).filter(|digits| *digits <= DIGITS_256)?;
            let bytes = if precision <= DIGITS_128 { 16 } else { 32 };
            Some(Foreign::Decimal { bytes, precision: precision as u8, scale }.mark(Leaf::TEXT.field()))
        }
        (None | Some(Foreign::FixedSizeBinary(_)), None | Some(Foreign::FixedSizeBinary(_))) => {
            (first == second).then(|| Leaf::from(first).field())
        }
        _ => None,
    }
}

fn widest_number(a: DType, b: DType) -> Option<DType> {
    let is_number = |dtype: DType| !matches!(dtype.class(), Class::Bool | Class::Bytes);
    let (narrow, wide) = if a.size() <= b.size() { (a, b) } else { (b, a) };
    match (narrow.class(), wide.class()) {
        _ if !is_number(a) || !is_number(b) => None,
        (first, second) if first == second => Some(wide),
        (Class::Float, _) | (_, Class::Float) => Some(DType::FLOAT64),
        _ => Some(DType::INT64),
    }
}

fn describe(field: &Field) -> String {
    match (Foreign::of(field), field.leaf()) {
        (Some(foreign), _) => name_of(&foreign),
        (_, Some(leaf)) => leaf.dtype.to_string(),
        _ => if field.items().is_some() { "a list" } else { "a struct" }.to_owned(),
    }
}
