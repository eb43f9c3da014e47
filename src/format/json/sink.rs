//! Writes each element as one line of JSON.

use arrow_array::RecordBatch;

use super::mixed_kinds::MixedKinds;
use super::plain::{self, Plain};
use super::print::{Printer, Style};
use crate::batch::foreign::with_times_as_text;
use crate::batch::{BatchExt, RowError};
use crate::dataset::Dataset;
use crate::error::Result;
use crate::format::{Input, Output, Setup, Sink, WriteOptions, Writing};
use crate::protobuf::writer::Buffer;
use crate::source::Pending;

const FLUSH_BYTES: usize = 256 << 10;

pub fn input(dataset: &Dataset, options: &WriteOptions) -> Result<Input> {
    if options.plain { plain::input(dataset, options) } else { Ok(Input::Elements) }
}

pub fn create(setup: Setup) -> Result<Box<dyn Sink>> {
    let plain = setup.options.plain.then(|| Plain::new(&setup)).transpose()?;
    Ok(Box::new(JsonLines { output: setup.output, plain, text: Buffer::default(), kinds: MixedKinds::default() }))
}

struct JsonLines {
    output: Output,
    plain: Option<Plain>,
    text: Buffer,
    kinds: MixedKinds,
}

impl Sink for JsonLines {
    fn write<'a>(&'a mut self, batch: &'a RecordBatch) -> Writing<'a> {
        Box::pin(async {
            let elements = with_times_as_text(batch.elements()?)?.view();
            let plain = self.plain.as_ref().map(|plain| plain.printer(&elements)).transpose()?;
            for warning in if plain.is_none() { self.kinds.find(&elements) } else { Vec::new() } {
                self.output.host.warn(warning).await;
            }
            let tagged = Printer::new(&elements, Style::tagged(&elements));
            for row in 0..elements.len() {
                let printed = match &plain {
                    Some(plain) => plain.print_line(row, &mut self.text),
                    None => tagged.print(row, &mut self.text),
                };
                printed.map_err(|error| RowError::new(row, error))?;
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
