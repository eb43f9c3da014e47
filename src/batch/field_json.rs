//! A field as JSON, for another thread or for a schema file. It covers the types that the engine's batches have.

use std::collections::BTreeMap;
use std::sync::Arc;

use arrow_schema::{DataType, Field, FieldRef, Metadata};
use serde::{Deserialize, Serialize};

use crate::error;
use crate::error::{Error, Result};

const LEAVES: [(&str, DataType); 15] = [
    ("null", DataType::Null),
    ("boolean", DataType::Boolean),
    ("binary", DataType::Binary),
    ("utf8", DataType::Utf8),
    ("int8", DataType::Int8),
    ("int16", DataType::Int16),
    ("int32", DataType::Int32),
    ("int64", DataType::Int64),
    ("uint8", DataType::UInt8),
    ("uint16", DataType::UInt16),
    ("uint32", DataType::UInt32),
    ("uint64", DataType::UInt64),
    ("float16", DataType::Float16),
    ("float32", DataType::Float32),
    ("float64", DataType::Float64),
];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FieldJson {
    name: String,
    #[serde(rename = "type")]
    kind: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    size: Option<i32>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    required: bool,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    metadata: BTreeMap<String, String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    children: Vec<Self>,
}

impl FieldJson {
    pub fn new(field: &Field) -> Result<Self> {
        let (kind, size, children): (_, _, &[FieldRef]) = match field.data_type() {
            DataType::Struct(fields) => ("struct", None, fields),
            DataType::List(items) => ("list", None, std::slice::from_ref(items)),
            DataType::FixedSizeList(items, size) => ("list", Some(*size), std::slice::from_ref(items)),
            DataType::FixedSizeBinary(size) => ("binary", Some(*size), &[]),
            other => {
                (LEAVES.iter().find(|(_, leaf)| leaf == other).ok_or_else(|| unknown_type(field.name()))?.0, None, &[])
            }
        };
        Ok(Self {
            name: field.name().clone(),
            kind: kind.to_owned(),
            size,
            required: !field.is_nullable(),
            metadata: field.metadata().iter().map(|(key, value)| (key.clone(), value.clone())).collect(),
            children: children.iter().map(|child| Self::new(child)).collect::<Result<_>>()?,
        })
    }

    pub fn to_field(&self) -> Result<Field> {
        let children: Vec<_> =
            self.children.iter().map(|child| child.to_field().map(Arc::new)).collect::<Result<_>>()?;
        let leaf = LEAVES.iter().find(|(name, _)| *name == self.kind);
        let data_type = match (self.kind.as_str(), self.size, &children[..], leaf) {
            ("struct", None, ..) => DataType::Struct(children.into()),
            ("list", None, [items], _) => DataType::List(items.clone()),
            ("list", Some(size @ 0..), [items], _) => DataType::FixedSizeList(items.clone(), size),
            ("binary", Some(size @ 0..), [], _) => DataType::FixedSizeBinary(size),
            (_, None, [], Some((_, leaf))) => leaf.clone(),
            _ => return Err(unknown_type(&self.name)),
        };
        let metadata: Metadata = self.metadata.clone().into_iter().collect();
        Ok(Field::new(&self.name, data_type, !self.required).with_metadata(metadata))
    }
}

fn unknown_type(name: &str) -> Error {
    error!(InvalidArgument, "the field \"{name}\" has an unknown type")
}
