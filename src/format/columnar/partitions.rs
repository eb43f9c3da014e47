//! The columns that folders named `key=value` give, as Spark, Hive and pyarrow write them.

use arrow_schema::Field;

use crate::batch::{Column, FieldExt, Leaf};
use crate::error::Result;
use crate::tensor::{DType, Items};

/// The name of the folder whose rows have no value.
const NULL: &str = "__HIVE_DEFAULT_PARTITION__";

/// The value that every row of a file has in one column.
pub struct Partition {
    pub key: String,
    value: Option<String>,
}

pub fn key_and_value(folder: &str) -> Option<(&str, &str)> {
    folder.split_once('=').filter(|(key, _)| !key.is_empty())
}

impl Partition {
    /// `folders` are joined by `/`.
    pub fn all_in(folders: &str) -> Vec<Self> {
        let pairs = folders.split('/').filter_map(key_and_value);
        pairs.map(|(key, value)| Self { key: unescape(key), value: (value != NULL).then(|| unescape(value)) }).collect()
    }

    /// A value such as `007` is text, because a number would lose its zeros.
    fn integer(&self) -> Option<i64> {
        self.value.as_ref().and_then(|text| text.parse().ok().filter(|integer: &i64| integer.to_string() == *text))
    }

    /// The type of a column that has these values.
    pub fn field_of<'a>(key: &str, mut values: impl Iterator<Item = &'a Self>) -> Field {
        let is_integer = values.all(|each| each.value.is_none() || each.integer().is_some());
        if is_integer { DType::INT64.into() } else { Leaf::TEXT }.field().with_name(key)
    }

    /// There is none for a null.
    pub fn column(&self, field: &Field, rows: usize) -> Result<Option<Column>> {
        let (Some(text), mut items) = (&self.value, Items::default()) else { return Ok(None) };
        let column = match self.integer().filter(|_| field.leaf() != Some(Leaf::TEXT)) {
            Some(integer) => Column::leaf(DType::INT64, Items { bytes: integer.to_le_bytes().repeat(rows), ..items })?,
            None => {
                (0..rows).try_for_each(|_| items.push_string(text.as_bytes()))?;
                Column::leaf(Leaf::TEXT, items)?
            }
        };
        Ok(Some(column.named(&self.key)))
    }
}

/// Undoes escapes such as `%2F`, unless the result is not text.
fn unescape(name: &str) -> String {
    let (mut rest, mut bytes) = (name.as_bytes(), Vec::new());
    while let Some(&byte) = rest.split_off_first() {
        let digit = |position: usize| char::from(*rest.get(position)?).to_digit(16);
        match (byte, digit(0), digit(1)) {
            (b'%', Some(high), Some(low)) => {
                bytes.push((16 * high + low) as u8);
                rest = &rest[2..];
            }
            _ => bytes.push(byte),
        }
    }
    String::from_utf8(bytes).unwrap_or_else(|_| name.to_owned())
}
