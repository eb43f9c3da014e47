//! Describes Arrow's fields as the [`Node`]s that the engine gets.

use std::collections::HashSet;

use arrow_schema::{DataType, Field, FieldRef, TimeUnit};
use tfdata_columnar::{Code, Failure, Foreign, Kind, LARGE_LIST, Node, Original, Unit};

use super::Result;

/// pyarrow refuses a deeper schema too.
const MAX_DEPTH: usize = 48;

pub fn nodes_of(fields: &[FieldRef]) -> Result<Vec<Node>> {
    children_of(fields, 0)
}

/// Calls `visit` with each node that has no children, from the first to the last.
pub fn each_leaf(nodes: &mut [Node], visit: &mut dyn FnMut(&mut Node)) {
    for node in nodes {
        if node.children.is_empty() { visit(node) } else { each_leaf(&mut node.children, visit) }
    }
}

fn children_of(fields: &[FieldRef], depth: usize) -> Result<Vec<Node>> {
    if depth > MAX_DEPTH {
        return Err(Failure::new(Code::Unsupported, format!("a column is nested more than {MAX_DEPTH} deep")));
    }
    let mut names = HashSet::new();
    if let Some(repeated) = fields.iter().find(|field| !names.insert(field.name())) {
        let cause = format!("two fields are named {:?}, and an element can hold only one", repeated.name());
        return Err(Failure::new(Code::Unsupported, cause));
    }
    fields.iter().map(|field| node_of(field, depth)).collect()
}

fn node_of(field: &Field, depth: usize) -> Result<Node> {
    let mut data_type = field.data_type();
    let mut layout = match data_type {
        DataType::LargeList(_) => Some(LARGE_LIST.to_owned()),
        DataType::Dictionary(_, values) if values.is_nested() => None,
        DataType::Dictionary(..) if field.dict_is_ordered() == Some(true) => Some(format!("ordered {data_type}")),
        DataType::Dictionary(..) | DataType::LargeUtf8 | DataType::LargeBinary => Some(data_type.to_string()),
        DataType::Utf8View | DataType::BinaryView => Some(data_type.to_string()),
        _ => None,
    };
    let mut is_required = !field.is_nullable();
    while let Some(values) = encoded_values(data_type) {
        // A null may then be among the values, where the field does not speak of it.
        (data_type, is_required) = (values, is_required && matches!(data_type, DataType::Dictionary(..)));
    }
    let foreign = foreign_of(data_type);
    layout.take_if(|_| foreign.is_some());
    let (kind, children) = kind_of(data_type, foreign.as_ref());
    let fixed_size = if let Kind::FixedSizeList(size) = kind { Some(size) } else { None };
    let metadata = field.metadata().clone().into();
    Ok(Node {
        name: field.name().clone(),
        children: children_of(children, depth + 1)?,
        foreign,
        original: Original { is_required: is_required && kind != Kind::Null, layout, fixed_size, metadata },
        kind,
        is_all_null: false,
    })
}

fn encoded_values(data_type: &DataType) -> Option<&DataType> {
    match data_type {
        DataType::Dictionary(_, values) => Some(values),
        DataType::RunEndEncoded(_, values) => Some(values.data_type()),
        _ => None,
    }
}

fn kind_of<'a>(data_type: &'a DataType, foreign: Option<&Foreign>) -> (Kind, &'a [FieldRef]) {
    use DataType::*;
    let kind = match data_type {
        Struct(fields) => return (Kind::Struct, fields),
        List(items) | LargeList(items) | ListView(items) | LargeListView(items) | Map(items, _) => {
            return (Kind::List, std::slice::from_ref(items));
        }
        FixedSizeList(items, size @ 0..) => return (Kind::FixedSizeList(*size), std::slice::from_ref(items)),
        Null => Kind::Null,
        Boolean => Kind::Number("bool".to_owned()),
        Utf8 | LargeUtf8 | Utf8View => Kind::Text,
        Binary | LargeBinary | BinaryView | FixedSizeBinary(0..) => Kind::Bytes,
        _ if matches!(foreign, Some(Foreign::Decimal { .. })) => Kind::Text,
        _ if data_type.is_temporal() && foreign.is_some() => Kind::Number("int64".to_owned()),
        _ if data_type.is_numeric() => Kind::Number(data_type.to_string().to_lowercase()),
        Union(..) => Kind::Unsupported("union".to_owned()),
        _ => Kind::Unsupported(data_type.to_string()),
    };
    (kind, &[])
}

fn foreign_of(data_type: &DataType) -> Option<Foreign> {
    let unit = |unit: &TimeUnit| match unit {
        TimeUnit::Second => Unit::Second,
        TimeUnit::Millisecond => Unit::Millisecond,
        TimeUnit::Microsecond => Unit::Microsecond,
        TimeUnit::Nanosecond => Unit::Nanosecond,
    };
    let decimal = |bytes, precision: &u8, scale: &i8| Foreign::Decimal { bytes, precision: *precision, scale: *scale };
    Some(match data_type {
        DataType::Timestamp(own, zone) => {
            Foreign::Timestamp(unit(own), zone.as_deref().filter(|zone| !zone.is_empty()).map(str::to_owned))
        }
        DataType::Date32 => Foreign::Date(Unit::Day),
        DataType::Date64 => Foreign::Date(Unit::Millisecond),
        DataType::Time32(own) | DataType::Time64(own) => Foreign::Time(unit(own)),
        DataType::Duration(own) => Foreign::Duration(unit(own)),
        DataType::Decimal32(precision, scale) => decimal(4, precision, scale),
        DataType::Decimal64(precision, scale) => decimal(8, precision, scale),
        DataType::Decimal128(precision, scale) => decimal(16, precision, scale),
        DataType::Decimal256(precision, scale) => decimal(32, precision, scale),
        DataType::FixedSizeBinary(size) => Foreign::FixedSizeBinary(*size),
        DataType::Map(_, is_sorted) => Foreign::Map { is_sorted: *is_sorted },
        _ => return None,
    })
}
