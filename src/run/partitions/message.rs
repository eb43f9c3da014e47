//! What the threads say to each other. A message is a line of JSON and some batches, and means nothing to the host.

use arrow_array::RecordBatch;
use arrow_buffer::Buffer;
use arrow_schema::Schema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Reading, Supply};
use crate::batch::field_json::FieldJson;
use crate::batch::serialize;
use crate::dataset::{from_json, to_json};
use crate::error;
use crate::error::Result;
use crate::format::{Decision, Input, WriteOptions};
use crate::protobuf::writer::Buffer as Output;

/// The work on one partition.
#[derive(Serialize, Deserialize)]
pub struct Task {
    pub work: Work,
    pub(super) reading: Reading,
    pub(super) supply: Supply,
    /// The partition's position.
    pub number: u32,
    /// Whether it concerns the dataset that the worker's own was split from.
    pub is_whole: bool,
    /// The format that the elements are written in.
    pub written: Option<String>,
    /// The schema of a source that infers its own.
    pub source_schema: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub enum Work {
    Count {
        verifies: bool,
    },
    /// Gives the totals of a summary.
    Summarize,
    /// Gives the type of each batch.
    Infer {
        is_flat: bool,
    },
    /// Gives the findings for each batch of rows of text.
    Inspect,
    Batches,
    /// Gives the batches as a sink encodes them.
    Encode(Box<Encoding>),
}

/// What a worker makes its sink from.
#[derive(Serialize, Deserialize)]
pub struct Encoding {
    pub options: WriteOptions,
    pub input: Input,
    pub schema: FieldJson,
    pub is_inferred: bool,
    /// See [`Sink::encoder_settings`](crate::format::Sink::encoder_settings).
    pub settings: String,
    /// See [`Sink::encodes_cheaply`](crate::format::Sink::encodes_cheaply).
    pub is_cheap: bool,
    /// The number of each part, if the parts of a split are written in one pass.
    pub parts: Vec<u32>,
}

impl Encoding {
    pub fn compresses(&self) -> bool {
        let default = || Some(crate::format::writer_named(&self.options.format).ok()?.compressions[0]);
        self.options.compression.as_deref().or_else(default).is_some_and(|name| name != "none")
    }
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    /// It comes with a batch, which belongs to the output at this position.
    Rows {
        part: usize,
        decisions: Vec<Decision>,
    },
    Results(Vec<String>),
    /// It ends a task that had nothing to report, apart from selected names that its elements lacked.
    Done {
        count: u64,
        unseen: Vec<String>,
    },
}

pub fn write(head: &impl Serialize, batches: &[RecordBatch]) -> Result<Vec<u8>> {
    let columns = |batch: &RecordBatch| batch.schema_ref().fields().iter().map(|field| FieldJson::new(field)).collect();
    let types: Vec<Vec<_>> = batches.iter().map(columns).collect::<Result<_>>()?;
    let lines = format!("{}\n{}\n", to_json(head)?, to_json(&types)?);
    let mut output = Output(lines.into_bytes());
    output.0.resize(output.0.len().next_multiple_of(serialize::ALIGNMENT), 0);
    output.reserve(batches.iter().map(RecordBatch::get_array_memory_size).sum())?;
    batches.iter().try_for_each(|batch| serialize::write(batch, &mut output))?;
    Ok(output.0)
}

pub fn read<Head: DeserializeOwned>(message: Vec<u8>) -> Result<(Head, Vec<RecordBatch>)> {
    let mut lines = message.splitn(3, |byte| *byte == b'\n').map(str::from_utf8);
    let (Some(Ok(head)), Some(Ok(types))) = (lines.next(), lines.next()) else {
        return Err(error!(Truncated, "a thread's message ends early"));
    };
    let start = (head.len() + types.len() + 2).next_multiple_of(serialize::ALIGNMENT);
    let (head, types): (Head, Vec<Vec<FieldJson>>) = (from_json(head)?, from_json(types)?);
    let mut buffers = Buffer::from_vec(message).slice(start);
    let batch = |columns: &Vec<FieldJson>| {
        let fields: Vec<_> = columns.iter().map(FieldJson::to_field).collect::<Result<_>>()?;
        serialize::read(&mut buffers, &Schema::new(fields))
    };
    Ok((head, types.iter().map(batch).collect::<Result<_>>()?))
}
