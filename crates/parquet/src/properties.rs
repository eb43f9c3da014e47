//! Chooses each column's encoding, and passes on the schema's metadata.

use arrow_schema::Schema;
use parquet::arrow::ArrowSchemaConverter;
use parquet::arrow::arrow_writer::ArrowWriterOptions;
use parquet::basic::{Compression, ConvertedType, Encoding, Type as Physical};
use parquet::errors::Result;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::{EnabledStatistics, WriterProperties};

use crate::arrow_schema_entry;

/// A dictionary takes memory even while it is empty, so a wider table has none.
const MAX_COLUMNS_WITH_DICTIONARIES: usize = 1000;

/// The entry of the schema's metadata by which the engine limits the rows of a row group. It is not stored.
const ROW_GROUP_ROWS: &str = "tfdata:row-group-rows";

/// Dictionaries and statistics help with labels and names. On long lists of numbers they would take most of the time.
pub fn options(schema: &Schema, compresses: bool) -> Result<ArrowWriterOptions> {
    let entries = schema.metadata().iter().filter(|(key, _)| *key != ROW_GROUP_ROWS);
    let mut entries: Vec<_> = entries.map(|(key, value)| KeyValue::new(key.clone(), value.clone())).collect();
    entries.extend(arrow_schema_entry::entry(schema, &entries));
    let mut builder = WriterProperties::builder()
        .set_key_value_metadata(Some(entries).filter(|entries| !entries.is_empty()))
        .set_compression(if compresses { Compression::SNAPPY } else { Compression::UNCOMPRESSED })
        .set_max_row_group_row_count(schema.metadata().get(ROW_GROUP_ROWS).and_then(|rows| rows.parse().ok()))
        .set_dictionary_enabled(false)
        // A column with many distinct values gains nothing from a dictionary, and so gives it up early.
        .set_dictionary_page_size_limit(64 << 10)
        .set_statistics_enabled(EnabledStatistics::None)
        .set_offset_index_disabled(true);
    // Coercing gives the items of a list the name that Parquet's specification asks for.
    let schema = ArrowSchemaConverter::new().with_coerce_types(true).schema_root("schema").convert(schema)?;
    for leaf in schema.columns() {
        let is_text = leaf.converted_type() == ConvertedType::UTF8;
        let is_scalar = leaf.max_rep_level() == 0 && leaf.physical_type() != Physical::BYTE_ARRAY;
        let is_integer = matches!(leaf.physical_type(), Physical::INT32 | Physical::INT64);
        if is_text || is_scalar {
            let has_dictionary = (is_text || is_integer) && schema.num_columns() <= MAX_COLUMNS_WITH_DICTIONARIES;
            builder = builder
                .set_column_statistics_enabled(leaf.path().clone(), EnabledStatistics::Chunk)
                .set_column_dictionary_enabled(leaf.path().clone(), has_dictionary);
        } else if matches!(leaf.converted_type(), ConvertedType::INT_8 | ConvertedType::UINT_8) {
            // The plain encoding takes four bytes for each value, and the writer makes several copies of a row's page.
            builder = builder.set_column_encoding(leaf.path().clone(), Encoding::DELTA_BINARY_PACKED);
        }
    }
    let options = ArrowWriterOptions::new().with_properties(builder.build());
    Ok(options.with_parquet_schema(schema).with_skip_arrow_metadata(true))
}
