//! The formats that datasets are read from and written to.
//!
//! A format is one module, with a [`Format`] that says how to open it and how to make its [`Sink`]. To add one, list
//! it in [`FORMATS`]. The library, the command and the viewer all take their formats from there.

mod array_record;
pub mod arrow;
mod columnar;
pub mod csv;
mod encoded;
mod huggingface;
pub mod json;
mod media;
pub mod npy;
pub mod parquet;
pub mod pictures;
mod reader;
mod saved_dataset;
pub mod scalars;
mod shard_path;
mod sink;
pub mod table;
mod text;
pub mod tfds;
mod tfrecord;

pub use encoded::{Decision, Encoded, EncodedRows};
pub use reader::{Candidate, Reader, has_extension};
use serde::Serialize;
pub use sink::{Input, Outline, Output, Plan, Setup, Sink, WriteOptions, Writer, Writing};

use crate::error;
use crate::error::{Result, quoted_list};

pub const FORMATS: &[&Format] = &[
    &saved_dataset::SAVED_DATASET,
    &tfrecord::TFRECORD,
    &array_record::ARRAY_RECORD,
    &tfds::TFDS,
    &json::JSON_LINES,
    &csv::CSV,
    &npy::NPY,
    &parquet::PARQUET,
    &huggingface::HUGGING_FACE,
    &pictures::PICTURES,
    &arrow::ARROW,
];

#[derive(Serialize)]
pub struct Format {
    /// The value of the options `format` and `kind`.
    pub name: &'static str,
    /// What people call it, as it is written inside a sentence.
    pub title: &'static str,
    /// The endings of its files' names, without the dot. The first is the usual one.
    pub extensions: &'static [&'static str],
    pub reader: Option<Reader>,
    pub writer: Option<Writer>,
}

pub fn writer_named(name: &str) -> Result<&'static Writer> {
    let writers = || FORMATS.iter().filter_map(|format| Some((format.name, format.writer.as_ref()?)));
    let unknown = || {
        error!(InvalidArgument, "must be one of {}", quoted_list(writers().map(|(name, _)| name))).in_field("format")
    };
    writers().find(|(known, _)| *known == name).map(|(_, writer)| writer).ok_or_else(unknown)
}
