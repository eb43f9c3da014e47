//! What a source offers to those who divide its reading among threads or machines. `run::partitions` uses it.

use std::rc::Rc;

use arrow_array::RecordBatch;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Batches, Pass};
use crate::error;
use crate::error::Result;
use crate::source::Pending;

/// The ways in which a source can be divided. The default has none.
#[derive(Default)]
pub struct Partitioning {
    /// The number of partitions in each of the shards that a pass takes elements from in turn. It is empty if the source
    /// has no [`Source::partition`](super::Source::partition).
    pub shards: Vec<u32>,
    /// The stored size of the largest partition. It is absent if the batches of a partition may differ from those that
    /// a whole pass gives for the same elements.
    pub largest_bytes: Option<u64>,
    /// The number of elements that the metadata records for all of them together.
    pub total: Option<u64>,
    /// Whether another thread can decode each stored batch by itself, without reading the files.
    pub has_portable_records: bool,
}

/// A source that infers its type from its own rows, as a text file does. Its findings and its schema are JSON.
pub trait Inspection {
    /// The stored rows, of which none has been checked.
    fn rows(self: Rc<Self>, pass: Pass) -> Batches;

    /// Reads what is needed to understand rows that another thread has read, such as the header of their file.
    fn prepare<'a>(&'a self, pass: &'a Pass, rows: &'a RecordBatch) -> Pending<'a, ()>;

    /// The findings for one stored batch. It fails if a row is not valid.
    fn inspect(&self, rows: &RecordBatch) -> Result<String>;

    /// Joins the findings for consecutive rows.
    fn merge(&self, findings: &[String]) -> Result<String>;

    /// Takes the findings for all the rows, in place of a pass over them.
    fn conclude<'a>(&'a self, pass: &'a Pass, findings: &'a str) -> Pending<'a, ()>;

    /// Whether the schema has yet to be inferred, and the findings for [`Inspection::rows`] would give it.
    fn can_be_divided(&self) -> bool;

    /// The schema, which must be settled.
    fn export(&self) -> Result<String>;

    /// Takes what [`Inspection::export`] gave elsewhere, in place of a pass over the rows.
    fn import(&self, schema: &str) -> Result<()>;
}

pub fn to_json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(|cause| error!(Limit, "{cause}"))
}

pub fn from_json<T: DeserializeOwned>(text: &str) -> Result<T> {
    serde_json::from_str(text).map_err(|cause| error!(InvalidArgument, "{cause}"))
}
