//! The Arrow schema that a Parquet file carries in its metadata, from which readers take what Parquet's types cannot
//! say: a time zone, a duration, a dictionary, or the size of a list.

use std::sync::Arc;

use arrow_schema::{DataType, Field, FieldRef, Schema};
use parquet::arrow::{ARROW_SCHEMA_META_KEY, encode_arrow_schema};
use parquet::file::metadata::KeyValue;
use tfdata_columnar::{FIXED_SIZE_LIST, LARGE_LIST, LAYOUT_KEY};

/// There is none if Parquet's own types say everything. pyarrow takes the metadata from this schema alone, if there is one.
pub fn entry(schema: &Schema, metadata: &[KeyValue]) -> Option<KeyValue> {
    let metadata = metadata.iter().filter_map(|pair| Some((pair.key.clone(), pair.value.clone()?)));
    let stated = Schema::new(schema.fields().iter().map(stated).collect::<Vec<_>>());
    let stated = stated.with_metadata(metadata.collect::<arrow_schema::Metadata>());
    let is_needed = schema.fields().iter().any(|field| says_more(field));
    is_needed.then(|| KeyValue::new(ARROW_SCHEMA_META_KEY.to_owned(), encode_arrow_schema(&stated)))
}

fn says_more(field: &Field) -> bool {
    !field.metadata().is_empty()
        || match field.data_type() {
            DataType::Struct(fields) => fields.iter().any(|field| says_more(field)),
            DataType::List(items) | DataType::FixedSizeList(items, _) => says_more(items),
            other => other.is_temporal() || other.is_decimal() || other.is_nested(),
        }
}

/// The engine gives every string and list in one layout, and names the one that it had. A list of a fixed size that
/// has no such name is so only to save memory.
fn stated(field: &FieldRef) -> FieldRef {
    let mut field = Field::clone(field);
    let layout = field.metadata_mut().remove(LAYOUT_KEY).unwrap_or_default();
    let (is_ordered, layout) = layout.strip_prefix("ordered ").map_or((false, &*layout), |rest| (true, rest));
    let data_type = match field.data_type() {
        DataType::Struct(fields) => DataType::Struct(fields.iter().map(stated).collect()),
        DataType::Map(entries, is_sorted) => DataType::Map(stated(entries), *is_sorted),
        DataType::FixedSizeList(items, size) if layout == FIXED_SIZE_LIST => {
            DataType::FixedSizeList(stated(items), *size)
        }
        DataType::List(items) if layout == LARGE_LIST => DataType::LargeList(stated(items)),
        DataType::List(items) | DataType::FixedSizeList(items, _) => DataType::List(stated(items)),
        own => layout.parse().ok().filter(|named| holds(named, own)).unwrap_or_else(|| own.clone()),
    };
    Arc::new(field.with_data_type(data_type).with_dict_is_ordered(is_ordered))
}

/// An edit may have changed the type of the values since their layout was named.
fn holds(layout: &DataType, values: &DataType) -> bool {
    match layout {
        DataType::Dictionary(_, inner) => holds(inner, values),
        DataType::LargeUtf8 | DataType::Utf8View => *values == DataType::Utf8,
        DataType::LargeBinary | DataType::BinaryView => *values == DataType::Binary,
        other => other == values,
    }
}
