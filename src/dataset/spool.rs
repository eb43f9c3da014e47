//! Keeps batches that cannot be read again, for a later pass.

use std::ops::Range;

use arrow_array::RecordBatch;
use arrow_buffer::Buffer;
use arrow_schema::SchemaRef;

use super::look_ahead::MAX_BUFFERED_BYTES;
use super::{Batches, generate};
use crate::batch::serialize;
use crate::error::Result;
use crate::protobuf::writer::Buffer as Output;
use crate::source::{Host, TemporaryFile};

/// The first batches stay in memory, and the others go to a temporary file if the host has any.
pub struct Spool {
    first: Vec<RecordBatch>,
    bytes: usize,
    file: Option<TemporaryFile>,
    others: Vec<(SchemaRef, Range<u64>)>,
}

impl Spool {
    pub fn new(host: &Host) -> Self {
        let file = host.has_temporary_files().then(|| host.temporary_file());
        Self { first: Vec::new(), bytes: 0, file, others: Vec::new() }
    }

    pub async fn push(&mut self, batch: RecordBatch) -> Result<()> {
        self.bytes = self.bytes.saturating_add(batch.get_array_memory_size());
        let Some(file) = self.file.as_mut().filter(|_| self.bytes > MAX_BUFFERED_BYTES) else {
            self.first.push(batch);
            return Ok(());
        };
        let (start, mut output) = (file.size(), Output::default());
        serialize::write(&batch, &mut output)?;
        file.append(&mut output.0).await;
        // Most batches have the type of the one before, and can share it.
        let same = self.others.last().map(|(schema, _)| schema.clone()).filter(|schema| schema == batch.schema_ref());
        self.others.push((same.unwrap_or_else(|| batch.schema()), start..file.size()));
        Ok(())
    }

    pub fn into_batches(self) -> Batches {
        generate(async move |output| {
            for batch in self.first {
                output.emit(batch).await;
            }
            let Some(file) = self.file else { return Ok(()) };
            for (schema, range) in self.others {
                output.emit(serialize::read(&mut Buffer::from_vec(file.read(range).await?), &schema)?).await;
            }
            Ok(())
        })
    }
}
