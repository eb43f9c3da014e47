//! Converts the tree of fields that JavaScript describes to a Parquet schema, and chooses each column's encoding.

use std::sync::Arc;

use parquet::basic::{Compression, ConvertedType, LogicalType, Repetition, Type as Physical};
use parquet::errors::Result;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::schema::types::{SchemaDescriptor, Type, TypePtr};
use serde::Deserialize;

/// A dictionary takes memory even while it is empty, so a wider table has none.
const MAX_COLUMNS_WITH_DICTIONARIES: usize = 1000;

/// Every field and every item of a list may be null, as in the files that pyarrow writes.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Field {
    Struct(Vec<(String, Field)>),
    List(Box<Field>),
    Leaf(Leaf),
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Leaf {
    /// A field that never holds a value, and so has no type.
    Null,
    Bool,
    Int8,
    Int16,
    Int32,
    Int64,
    Uint8,
    Uint16,
    Uint32,
    Uint64,
    Float16,
    Float32,
    Float64,
    Text,
    Binary,
}

pub fn root(fields: Vec<(String, Field)>) -> Result<TypePtr> {
    Type::group_type_builder("schema").with_fields(children(fields)?).build().map(Arc::new)
}

fn children(fields: Vec<(String, Field)>) -> Result<Vec<TypePtr>> {
    fields.into_iter().map(|(name, field)| convert(&name, field)).collect()
}

fn convert(name: &str, field: Field) -> Result<TypePtr> {
    let group = Type::group_type_builder(name).with_repetition(Repetition::OPTIONAL);
    let built = match field {
        Field::Struct(fields) => group.with_fields(children(fields)?).build(),
        Field::List(item) => {
            let items = Type::group_type_builder("list").with_repetition(Repetition::REPEATED);
            let items = items.with_fields(vec![convert("element", *item)?]).build()?;
            group.with_logical_type(Some(LogicalType::List)).with_fields(vec![Arc::new(items)]).build()
        }
        Field::Leaf(leaf) => primitive(name, leaf),
    };
    built.map(Arc::new)
}

fn primitive(name: &str, leaf: Leaf) -> Result<Type> {
    let of = |physical| Type::primitive_type_builder(name, physical);
    let builder = match leaf {
        Leaf::Null => of(Physical::INT32).with_logical_type(Some(LogicalType::Unknown)),
        Leaf::Bool => of(Physical::BOOLEAN),
        Leaf::Int8 => of(Physical::INT32).with_converted_type(ConvertedType::INT_8),
        Leaf::Int16 => of(Physical::INT32).with_converted_type(ConvertedType::INT_16),
        Leaf::Int32 => of(Physical::INT32),
        Leaf::Int64 => of(Physical::INT64),
        Leaf::Uint8 => of(Physical::INT32).with_converted_type(ConvertedType::UINT_8),
        Leaf::Uint16 => of(Physical::INT32).with_converted_type(ConvertedType::UINT_16),
        Leaf::Uint32 => of(Physical::INT32).with_converted_type(ConvertedType::UINT_32),
        Leaf::Uint64 => of(Physical::INT64).with_converted_type(ConvertedType::UINT_64),
        Leaf::Float16 => {
            of(Physical::FIXED_LEN_BYTE_ARRAY).with_length(2).with_logical_type(Some(LogicalType::Float16))
        }
        Leaf::Float32 => of(Physical::FLOAT),
        Leaf::Float64 => of(Physical::DOUBLE),
        Leaf::Text => of(Physical::BYTE_ARRAY).with_logical_type(Some(LogicalType::String)),
        Leaf::Binary => of(Physical::BYTE_ARRAY),
    };
    builder.with_repetition(Repetition::OPTIONAL).build()
}

/// Dictionaries and statistics help with labels and names. On long lists of numbers they would take most of the time.
pub fn properties(root: TypePtr, compresses: bool) -> WriterProperties {
    let mut builder = WriterProperties::builder()
        .set_compression(if compresses { Compression::SNAPPY } else { Compression::UNCOMPRESSED })
        .set_dictionary_enabled(false)
        // A column with many distinct values gains nothing from a dictionary, and so gives it up early.
        .set_dictionary_page_size_limit(64 << 10)
        .set_statistics_enabled(EnabledStatistics::None)
        .set_offset_index_disabled(true);
    let schema = SchemaDescriptor::new(root);
    for leaf in schema.columns() {
        let is_text = leaf.converted_type() == ConvertedType::UTF8;
        let is_scalar = leaf.max_rep_level() == 0 && leaf.physical_type() != Physical::BYTE_ARRAY;
        let is_integer = matches!(leaf.physical_type(), Physical::INT32 | Physical::INT64);
        if is_text || is_scalar {
            let has_dictionary = (is_text || is_integer) && schema.num_columns() <= MAX_COLUMNS_WITH_DICTIONARIES;
            builder = builder
                .set_column_statistics_enabled(leaf.path().clone(), EnabledStatistics::Chunk)
                .set_column_dictionary_enabled(leaf.path().clone(), has_dictionary);
        }
    }
    builder.build()
}
