//! Gives a file's columns the types that pyarrow gives them, and chooses the types in which they are decoded.

use std::sync::Arc;

use arrow_schema::{DataType, Field, FieldRef, Fields, Schema, TimeUnit};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use parquet::arrow::{
    ARROW_SCHEMA_META_KEY, FieldLevels, ProjectionMask, parquet_to_arrow_field_levels, parquet_to_arrow_schema,
};
use parquet::basic::{ConvertedType, Type as Physical};
use parquet::errors::Result;
use parquet::file::metadata::FileMetaData;
use parquet::schema::types::{SchemaDescriptor, Type, TypePtr};

/// The schema, with the file's key-value metadata.
pub fn schema_of(file: &FileMetaData) -> Result<Schema> {
    // The crate would leave the months out of an interval.
    let is_interval = |leaf: &Type| leaf.get_basic_info().converted_type() == ConvertedType::INTERVAL;
    let plain = parquet_to_arrow_schema(&with_raw_bytes(file.schema_descr(), &is_interval)?, None)?;
    let pairs = file.key_value_metadata().into_iter().flatten();
    let hint = pairs.clone().find(|pair| pair.key == ARROW_SCHEMA_META_KEY).and_then(|pair| {
        arrow_ipc::convert::try_schema_from_ipc_buffer(&STANDARD.decode(pair.value.as_ref()?).ok()?).ok()
    });
    let hint = hint.unwrap_or_else(Schema::empty);
    let mut metadata = hint.metadata().clone();
    let others = pairs.filter(|pair| pair.key != ARROW_SCHEMA_META_KEY);
    metadata.extend(others.filter_map(|pair| Some((pair.key.clone(), pair.value.clone()?))));
    Ok(Schema::new_with_metadata(with_hints(plain.fields(), hint.fields()), metadata))
}

/// Strings are decoded as views, so that a value of a dictionary is not copied for each row that has it. An INT96 is
/// decoded as its bytes, because the crate would let a distant date overflow.
pub fn levels_of(file: &FileMetaData, leaves: &[usize]) -> Result<FieldLevels> {
    let is_raw = |leaf: &Type| {
        leaf.get_physical_type() == Physical::INT96 || leaf.get_basic_info().converted_type() == ConvertedType::INTERVAL
    };
    let stored = with_raw_bytes(file.schema_descr(), &is_raw)?;
    let hint: Fields = parquet_to_arrow_schema(&stored, None)?.fields().iter().map(with_views).collect();
    parquet_to_arrow_field_levels(&stored, ProjectionMask::leaves(&stored, leaves.iter().copied()), Some(&hint))
}

/// Turns the chosen leaves, whose values have twelve bytes, into plain strings of that length.
fn with_raw_bytes(schema: &SchemaDescriptor, is_chosen: &dyn Fn(&Type) -> bool) -> Result<SchemaDescriptor> {
    fn rewrite(node: &TypePtr, is_chosen: &dyn Fn(&Type) -> bool) -> Result<TypePtr> {
        Ok(Arc::new(match &**node {
            Type::GroupType { basic_info, fields } => Type::GroupType {
                basic_info: basic_info.clone(),
                fields: fields.iter().map(|field| rewrite(field, is_chosen)).collect::<Result<_>>()?,
            },
            leaf if is_chosen(leaf) => Type::primitive_type_builder(leaf.name(), Physical::FIXED_LEN_BYTE_ARRAY)
                .with_repetition(leaf.get_basic_info().repetition())
                .with_length(12)
                .build()?,
            _ => return Ok(node.clone()),
        }))
    }
    rewrite(&schema.root_schema_ptr(), is_chosen).map(SchemaDescriptor::new)
}

fn with_views(field: &FieldRef) -> FieldRef {
    let data_type = match field.data_type() {
        DataType::Utf8 => DataType::Utf8View,
        DataType::Binary => DataType::BinaryView,
        DataType::List(items) => DataType::List(with_views(items)),
        DataType::Map(entries, is_sorted) => DataType::Map(with_views(entries), *is_sorted),
        DataType::Struct(fields) => DataType::Struct(fields.iter().map(with_views).collect()),
        other => other.clone(),
    };
    Arc::new(Field::clone(field).with_data_type(data_type))
}

fn with_hints(fields: &Fields, hints: &Fields) -> Fields {
    if fields.len() != hints.len() {
        return fields.clone();
    }
    fields.iter().zip(hints).map(|(field, hint)| with_hint(field, hint)).collect()
}

/// Adds what the writer's Arrow schema says, as far as that leaves the stored values as they are.
fn with_hint(field: &Field, hint: &Field) -> FieldRef {
    let mut metadata = field.metadata().clone();
    metadata.extend(hint.metadata().clone());
    let field = field.clone().with_data_type(hinted_type(field.data_type(), hint.data_type())).with_metadata(metadata);
    Arc::new(field.with_dict_is_ordered(hint.dict_is_ordered() == Some(true)))
}

fn hinted_type(stored: &DataType, hint: &DataType) -> DataType {
    use DataType::*;
    match (stored, hint) {
        (Struct(fields), Struct(hints)) => Struct(with_hints(fields, hints)),
        (Map(entries, _), Map(hint, is_sorted)) => Map(with_hint(entries, hint), *is_sorted),
        (List(items), List(hint) | ListView(hint) | LargeListView(hint)) => List(with_hint(items, hint)),
        (List(items), LargeList(hint)) => LargeList(with_hint(items, hint)),
        (List(items), FixedSizeList(hint, size)) => FixedSizeList(with_hint(items, hint), *size),
        (Timestamp(unit, Some(_)), Timestamp(_, zone @ Some(_))) => Timestamp(*unit, zone.clone()),
        (Utf8 | Binary, Dictionary(keys, values)) => Dictionary(keys.clone(), hinted_type(stored, values).into()),
        (_, Dictionary(_, values)) => hinted_type(stored, values),
        (Utf8, LargeUtf8 | Utf8View)
        | (Binary, LargeBinary | BinaryView)
        | (Int64, Duration(_) | Date64 | Timestamp(TimeUnit::Second, _))
        | (Int32, Time32(TimeUnit::Second)) => hint.clone(),
        (
            Decimal128(precision, scale),
            Decimal32(digits, places) | Decimal64(digits, places) | Decimal256(digits, places),
        ) if (precision, scale) == (digits, places) => hint.clone(),
        _ => stored.clone(),
    }
}
