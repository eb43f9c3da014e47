//! Describes what is wrong with a file and, if damage is being skipped, finds the next intact element.

use super::framing::{FRAME_BYTES, HEADER_BYTES, Header};
use super::reader::{Reader, Scan, State};
use super::resync::Gap;
use crate::codec::Compression;
use crate::container::Context;
use crate::error;
use crate::error::{Error, Reason, Result};

const TRUNCATION_CAUSES: &str = "its writer was never closed, or a download or copy was cut";

impl Reader {
    /// Reports an error unless the stream ended between two elements.
    pub(super) async fn handle_end(&mut self, context: &Context) -> Result<()> {
        let aligned = self.state != State::Unaligned;
        self.state = State::Ended;
        let rest = self.stream.window.get(self.cursor..).unwrap_or_default();
        let (found, width) = (self.spans.len(), self.headers.len());
        let error = match (self.stream.failure(), Header::at_start_of(rest)) {
            (Some(failure), _) if context.skip_damage && failure.reason == Some(Reason::RestLeftOut) => {
                leaving_out_the_rest(failure)
            }
            (Some(failure), _) => failure,
            (None, Some(Header { length, .. })) => {
                error!(Truncated, "the file ends inside a record of {length} bytes: {TRUNCATION_CAUSES}")
            }
            (None, None) if !rest.is_empty() => {
                error!(Truncated, "the file ends inside a record's header: {TRUNCATION_CAUSES}")
            }
            (None, None) if found > 0 && aligned => {
                error!(Truncated, "the file ends after {found} of an element's {width} components: {TRUNCATION_CAUSES}")
            }
            (None, None) => return Ok(()),
        };
        context.report(self.at_cursor(error)).await
    }

    pub(super) async fn handle_damage(&mut self, context: &Context, damage: Scan) -> Result<()> {
        // Damage to a deflate stream spreads, and can even repeat earlier records with their checksums.
        let spreads = matches!(self.stream.compression, Compression::Gzip | Compression::Zlib);
        let ends_file = match damage {
            Scan::TooLong(length) => length > context.search_limit,
            _ => spreads,
        };
        let error = self.at_cursor(self.describe(&damage));
        context.report(if ends_file && context.skip_damage { leaving_out_the_rest(error) } else { error }).await?;
        if ends_file {
            self.state = State::Ended;
            return Ok(());
        }

        // The element's earlier records are of no more use.
        self.stream.consume(std::mem::take(&mut self.cursor));
        self.spans.push(0..0);
        let (host, stream) = (&context.host, &mut self.stream);
        let gap = match damage {
            Scan::TooLong(length) => {
                // The cap is beyond any real file, and keeps the offset exact as a JavaScript number.
                stream.skip(length.min(1 << 50) + FRAME_BYTES as u64);
                Gap::OneRecord
            }
            // Damage also spreads within a snappy block, but not into the next block.
            _ if stream.compression == Compression::Snappy => {
                stream.skip(stream.block_end().saturating_sub(stream.offset).max(1));
                self.resync.find_record(host, stream).await?
            }
            Scan::BadChecksum(length) => {
                stream.consume(length + FRAME_BYTES);
                Gap::OneRecord
            }
            _ => self.resync.skip_damaged_header(host, stream).await?,
        };
        match gap {
            Gap::OneRecord if self.state != State::Unaligned => self.state = State::SkippingElement,
            Gap::ToEndOfFile => self.state = State::Ended,
            _ => {
                self.consume_records();
                self.state = if self.headers.len() > 1 { State::Unaligned } else { State::Valid };
            }
        }
        Ok(())
    }

    fn describe(&self, damage: &Scan) -> Error {
        let header = &self.stream.window[self.cursor..][..HEADER_BYTES];
        let at_start = self.stream.offset + self.cursor as u64 == 0;
        match damage {
            Scan::TooLong(length) => {
                let limit = self.file.settings.record_limit;
                error!(Limit, "the record claims {length} bytes, above the limit of {limit}")
                    .with_reason(Reason::RecordLimit)
                    .with_advice("If that is true, raise `limits.recordBytes`")
                    .with_option("limits.recordBytes")
            }
            Scan::BadChecksum(_) => {
                error!(Checksum, "the record does not match its checksum: the file was damaged on disk or in transfer")
            }
            _ if at_start && self.file.settings.compression.is_some() => error!(
                Checksum,
                "the first header does not match its checksum: it is damaged, or the `compression` given is wrong"
            )
            .with_reason(Reason::WrongCompression)
            .with_option("compression"),
            _ if header == [0; HEADER_BYTES] => {
                error!(
                    Checksum,
                    "there are zeros where a record should start: space was reserved for data that never came"
                )
            }
            _ => error!(
                Checksum,
                "the record's length does not match its checksum: the file was damaged, or two writers shared it"
            ),
        }
    }

    /// Finds which of the records in the window begins an element, if their dtypes and shapes allow only one answer.
    pub(super) async fn realign(&mut self, context: &Context) -> Result<()> {
        let fits = |record: usize, position: usize| {
            (self.file.settings.fits_position)(&self.stream.window[self.spans[record].clone()], position)
        };
        let width = self.headers.len();
        let mut starts =
            (0..width).filter(|start| (0..width).all(|component| fits((start + component) % width, component)));
        let (Some(start), None) = (starts.next(), starts.next()) else {
            self.state = State::Ended;
            let cause = "records were lost, and the components are too alike to tell where the next element begins";
            let error = error!(Malformed, "{cause}").with_reason(Reason::RestLeftOut);
            let error = error.with_advice("The rest of the file is left out");
            return context.report(self.locate_at(error, 0, 0)).await;
        };
        self.cursor = self.spans[start].start - HEADER_BYTES;
        self.spans.truncate(start);
        self.consume_records();
        self.state = State::Valid;
        Ok(())
    }

    /// Adds to `error` the place of the record at the cursor.
    fn at_cursor(&self, error: Error) -> Error {
        self.locate_at(error, self.spans.len(), self.cursor)
    }
}

fn leaving_out_the_rest(error: Error) -> Error {
    let reason = error.reason.unwrap_or(Reason::RestLeftOut);
    error.with_reason(reason).with_advice(
        "What follows damage in a compressed stream cannot be trusted, so the rest of the file is left out",
    )
}
