//! Says what is wrong with a file and, where damage is skipped, finds the next whole element.

use super::{ElementReader, Framing, Reading, State};
use crate::codec::Compression;
use crate::dataset::interpret::check_dense;
use crate::error;
use crate::error::{Error, Result};
use crate::record::HEADER_BYTES;
use crate::record::framing::{FRAME_BYTES, Header};
use crate::record::resync::Gap;
use crate::tensor::proto::TensorView;
use crate::tensor::spec::Spec;

const WHY_CUT: &str = "its writer was never closed, or a download or copy was cut";

impl ElementReader {
    /// The stream has no more to give.
    pub(super) async fn meet_end(&mut self, reading: &Reading) -> Result<()> {
        let whole = self.state != State::Adrift;
        self.state = State::Ended;
        let rest = self.stream.window.get(self.cursor..).unwrap_or_default();
        let (found, width) = (self.spans.len(), self.width);
        let error = match (self.stream.failure(), Header::at_start_of(rest)) {
            (Some(failure), _) => failure,
            (None, Some(Header { length, .. })) => {
                error!(Truncated, "the file ends inside a record of {length} bytes: {WHY_CUT}")
            }
            (None, None) if !rest.is_empty() => error!(Truncated, "the file ends inside a record's header: {WHY_CUT}"),
            (None, None) if found > 0 && whole => {
                error!(Truncated, "the file ends after {found} of an element's {width} components: {WHY_CUT}")
            }
            (None, None) => return Ok(()),
        };
        reading.meet(self.here(error)).await
    }

    pub(super) async fn meet_damage(&mut self, reading: &Reading, damage: Framing) -> Result<()> {
        // Damage to a deflate stream spreads, and can even repeat earlier records with their checksums.
        let spreads = matches!(self.stream.compression, Compression::Gzip | Compression::Zlib);
        let ends_file = match damage {
            Framing::TooLong(length) => length > reading.horizon,
            _ => spreads,
        };
        let error = self.here(self.describe(&damage, reading));
        let advice = "What follows damage in a gzip or zlib stream cannot be trusted, and is left out";
        reading.meet(if ends_file && reading.skip_damage { error.with_advice(advice) } else { error }).await?;
        if ends_file {
            self.state = State::Ended;
            return Ok(());
        }

        // The element's earlier records are of no more use.
        self.stream.consume(std::mem::take(&mut self.cursor));
        self.spans.push(0..0);
        let (host, stream) = (&reading.host, &mut self.stream);
        let gap = match damage {
            Framing::TooLong(length) => {
                // Past any real file, and yet an offset that JavaScript holds exactly.
                stream.skip(length.min(1 << 50) + FRAME_BYTES as u64);
                Gap::OneRecord
            }
            // The same holds within a snappy block, but the next block starts afresh.
            _ if stream.compression == Compression::Snappy => {
                stream.skip(stream.block_end().saturating_sub(stream.offset).max(1));
                self.resync.find_record(host, stream).await?
            }
            Framing::BadData(length) => {
                stream.consume(length + FRAME_BYTES);
                Gap::OneRecord
            }
            _ => self.resync.pass_damaged_header(host, stream).await?,
        };
        match gap {
            Gap::OneRecord if self.state != State::Adrift => self.state = State::Spoiled,
            Gap::Endless => self.state = State::Ended,
            _ => {
                self.consume_records();
                self.state = if self.width > 1 { State::Adrift } else { State::Sound };
            }
        }
        Ok(())
    }

    fn describe(&self, damage: &Framing, reading: &Reading) -> Error {
        let header = &self.stream.window[self.cursor..][..HEADER_BYTES];
        let at_start = self.stream.offset + self.cursor as u64 == 0;
        match damage {
            Framing::TooLong(length) => {
                let limit = self.record_limit;
                error!(
                    Limit,
                    "the record claims {length} bytes, above the limit of {limit}. If that is true, raise `limits.recordBytes`"
                )
            }
            Framing::BadData(_) => {
                error!(Checksum, "the record does not match its checksum: the file was damaged on disk or in transfer")
            }
            _ if at_start && reading.dataset.plan.options.compression.is_some() => {
                error!(
                    Checksum,
                    "the first header does not match its checksum: it is damaged, or the `compression` given is wrong"
                )
            }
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

    /// With as many records as an element has, finds which of them begins one: their dtypes and shapes must tell.
    pub(super) async fn realign(&mut self, reading: &Reading) -> Result<()> {
        let plan = &reading.dataset.plan;
        let components = plan.components();
        let fits = |record: usize, component: usize| {
            let wanted = match components.as_ref().map(|components| &components[component].spec) {
                Some(Spec::Tensor(_, shape, _)) => shape,
                _ => &None,
            };
            let mut shape = Vec::new();
            let view = TensorView::parse(self.records().get(record), &mut shape);
            view.and_then(|view| check_dense(view.dtype, &shape, plan.dtypes[component], wanted)).is_ok()
        };
        let width = self.width;
        let mut starts =
            (0..width).filter(|start| (0..width).all(|component| fits((start + component) % width, component)));
        let (Some(start), None) = (starts.next(), starts.next()) else {
            self.state = State::Ended;
            let cause = "records were lost, and the components are too alike to tell where the next element begins";
            return reading
                .meet(self.locate(error!(Malformed, "{cause}. The rest of the file is left out"), 0, 0))
                .await;
        };
        self.cursor = self.spans[start].start - HEADER_BYTES;
        self.spans.truncate(start);
        self.consume_records();
        self.state = State::Sound;
        Ok(())
    }

    /// Places `error` at the record that is being framed.
    fn here(&self, error: Error) -> Error {
        self.locate(error, self.spans.len(), self.cursor)
    }
}
