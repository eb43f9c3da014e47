//! The Arrow IPC stream.

use arrow_array::RecordBatch;
use arrow_buffer::Buffer;
use arrow_ipc::writer::StreamEncoder;
use arrow_schema::Schema;

use super::table::{Table, first_pass};
use super::{Format, Output, Setup, Sink, Writer, Writing};
use crate::error::Result;
use crate::source::Pending;

/// A large batch leaves in pieces of this size, so that neither the engine nor the host holds a copy of all of it.
const PIECE_BYTES: usize = 1 << 20;

pub const ARROW: Format = Format {
    name: "arrow",
    title: "Arrow",
    extensions: &["arrow", "arrows"],
    reader: Some(super::columnar::ARROW_READER),
    writer: Some(Writer { keeps_annotations: true, input: first_pass::input, ..Writer::new(create) }),
};

/// One file of a table's batches.
pub struct Stream {
    encoder: StreamEncoder,
    output: Output,
    path: String,
    piece: Vec<u8>,
}

impl Stream {
    pub fn new(schema: &Schema, output: Output, path: String) -> Result<Self> {
        Ok(Self { encoder: StreamEncoder::try_new(schema)?, output, path, piece: Vec::new() })
    }

    pub async fn write(&mut self, batch: &RecordBatch) -> Result<()> {
        for piece in self.encoder.encode(batch)?.iter().flat_map(|buffer| buffer.chunks(PIECE_BYTES)) {
            self.piece.try_reserve(piece.len())?;
            self.piece.extend_from_slice(piece);
            if self.piece.len() >= PIECE_BYTES {
                self.output.append(&self.path, &mut self.piece).await;
            }
        }
        self.output.append(&self.path, &mut self.piece).await;
        Ok(())
    }

    pub async fn end(self) -> Result<()> {
        let mut last = self.encoder.finish()?.iter().map(Buffer::as_slice).collect::<Vec<_>>().concat();
        self.output.end(&self.path, &mut last).await;
        Ok(())
    }
}

struct Arrow(Table, Stream);

fn create(setup: Setup) -> Result<Box<dyn Sink>> {
    let table = Table::new(&setup, "Arrow", false)?;
    let stream = Stream::new(&table.described_schema(&setup), setup.output, String::new())?;
    Ok(Box::new(Arrow(table, stream)))
}

impl Sink for Arrow {
    fn write<'a>(&'a mut self, batch: &'a RecordBatch) -> Writing<'a> {
        Box::pin(async { Ok(self.1.write(&self.0.fit(batch)?).await?) })
    }

    fn close(self: Box<Self>) -> Pending<'static, ()> {
        Box::pin(self.1.end())
    }
}
