//! Holds the rows of a large shuffle on disk, and returns them in parts that each cover a range of keys.
//!
//! Each [`SpillFile::append`] writes one run, in which the rows are grouped into buckets by the first bits of their
//! keys. A part is then some consecutive buckets, and takes one read from each run.

use arrow_buffer::Buffer;
use arrow_schema::SchemaRef;

use super::{SORTING_BYTES, Sorted, Unsorted};
use crate::batch::serialize;
use crate::error::Result;
use crate::protobuf::writer::Buffer as Output;
use crate::source::{Host, TemporaryFile};

const BUCKETS: usize = 4096;
const WRITE_BYTES: usize = 1 << 20;

pub struct SpillFile {
    file: TemporaryFile,
    /// For each run, its schema, and the offset of each bucket and then that of its end.
    runs: Vec<(SchemaRef, Vec<u64>)>,
    /// The memory that each bucket takes when it is read and sorted.
    memory: Vec<u64>,
    next_bucket: usize,
}

impl SpillFile {
    pub fn new(host: &Host) -> Self {
        Self { file: host.temporary_file(), runs: Vec::new(), memory: vec![0; BUCKETS], next_bucket: 0 }
    }

    pub fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }

    pub async fn append(&mut self, sorted: Sorted) -> Result<()> {
        let (mut offsets, mut pending, mut rest) = (vec![self.file.size()], Output::default(), &sorted.rows[..]);
        let mut schema = None;
        for bucket in 0..BUCKETS {
            let rows;
            (rows, rest) = rest.split_at(rest.partition_point(|(key, ..)| (key * BUCKETS as f64) as usize <= bucket));
            if !rows.is_empty() {
                let batch = sorted.take(rows)?;
                schema.get_or_insert_with(|| batch.schema());
                serialize::write(&batch, &mut pending)?;
            }
            offsets.push(self.file.size() + pending.0.len() as u64);
            self.memory[bucket] += offsets[bucket + 1] - offsets[bucket] + (rows.len() * SORTING_BYTES) as u64;
            if pending.0.len() >= WRITE_BYTES || rest.is_empty() && !pending.0.is_empty() {
                self.file.append(&mut pending.0).await;
            }
        }
        self.runs.extend(schema.map(|schema| (schema, offsets)));
        Ok(())
    }

    /// Returns the parts in the order of their keys. Each takes about `max_bytes` of memory, or is one bucket.
    pub async fn next_part(&mut self, max_bytes: usize) -> Result<Option<Unsorted>> {
        if self.next_bucket == BUCKETS {
            return Ok(None);
        }
        let (start, mut bytes) = (self.next_bucket, 0);
        while self.next_bucket < BUCKETS && bytes < max_bytes as u64 {
            bytes += self.memory[self.next_bucket];
            self.next_bucket += 1;
        }
        let mut part = Unsorted::default();
        for (schema, run) in &self.runs {
            let mut input = Buffer::from_vec(self.file.read(run[start]..run[self.next_bucket]).await?);
            while !input.is_empty() {
                part.push(serialize::read(&mut input, schema)?)?;
            }
        }
        Ok(Some(part))
    }
}
