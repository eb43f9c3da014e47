//! Writes each element as one line of JSON.

use arrow_array::RecordBatch;

use super::mixed_kinds::{MixedKinds, kinds};
use super::plain::{self, Plain};
use super::print::{Printer, Style};
use crate::batch::foreign::with_times_as_text;
use crate::batch::{BatchExt, RowError, RowResult, Values};
use crate::dataset::Dataset;
use crate::error::Result;
use crate::format::{Encoded, EncodedRows, Input, Output, Setup, Sink, WriteOptions, Writing};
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

    fn encoder_settings(&self) -> Option<String> {
        Some(String::new())
    }

    fn encode(&mut self, batch: &RecordBatch) -> RowResult<Encoded> {
        let elements = with_times_as_text(batch.elements()?)?.view();
        let plain = self.plain.as_ref().map(|plain| plain.printer(&elements)).transpose()?;
        let tagged = Printer::new(&elements, Style::tagged(&elements));
        let rows = EncodedRows::new(elements.len(), &mut |out, row| {
            if let Some(plain) = &plain { plain.print_line(row, out) } else { tagged.print(row, out) }?;
            out.raw(b"\n")
        })?;
        if plain.is_some() {
            return Ok(rows.into());
        }
        // Two kinds are two decisions that disagree, and one thread then gives the warning.
        self.kinds.find(&elements);
        let decisions = kinds(&elements).map(|(name, dtype)| (name.to_owned(), dtype.name().to_owned())).collect();
        Ok(Encoded { rows, decisions })
    }

    fn write_encoded<'a>(&'a mut self, rows: &'a Values) -> Writing<'a> {
        Box::pin(async {
            self.text.raw(&rows.bytes)?;
            self.output.append("", &mut self.text.0).await;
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
