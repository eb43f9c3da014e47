//! Writes each element as one line of JSON.

use arrow_array::RecordBatch;

use super::mixed_kinds::MixedKinds;
use super::print::{Printer, Style};
use crate::batch::{BatchExt, RowError};
use crate::error::Result;
use crate::format::{Output, Setup, Sink, Writing};
use crate::protobuf::writer::Buffer;
use crate::source::Pending;

const FLUSH_BYTES: usize = 256 << 10;

pub fn create(Setup { output, .. }: Setup) -> Result<Box<dyn Sink>> {
    Ok(Box::new(JsonLines { output, text: Buffer::default(), kinds: MixedKinds::default() }))
}

struct JsonLines {
    output: Output,
    text: Buffer,
    kinds: MixedKinds,
}

impl Sink for JsonLines {
    fn write<'a>(&'a mut self, batch: &'a RecordBatch) -> Writing<'a> {
        Box::pin(async {
            let elements = batch.elements()?.view();
            for warning in self.kinds.find(&elements) {
                self.output.host.warn(warning).await;
            }
            let printer = Printer::new(&elements, Style::tagged(&elements));
            for row in 0..elements.len() {
                printer.print(row, &mut self.text).map_err(|error| RowError::new(row, error))?;
                self.text.raw(b"\n")?;
                // A reader sees each batch at once, since the next may be slow to come, or may fail.
                if self.text.0.len() >= FLUSH_BYTES || row + 1 == elements.len() {
                    self.output.append("", &mut self.text.0).await;
                }
            }
            Ok(())
        })
    }

    fn close(mut self: Box<Self>) -> Pending<'static, ()> {
        Box::pin(async move {
            self.output.end("", &mut self.text.0).await;
            Ok(())
        })
    }
}
