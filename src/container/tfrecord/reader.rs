//! Splits one TFRecord file into elements, and verifies every checksum.

use std::ops::Range;
use std::rc::Rc;

use super::File;
use super::detect::detect;
use super::framing::{FRAME_BYTES, HEADER_BYTES, Header, data_is_valid};
use super::index::{CHECKPOINT_BYTES, Checkpoint};
use super::resync::Resync;
use super::stream::Stream;
use crate::codec::Compression;
use crate::container::{Context, Counts, Detection, ElementReader, Place, Records, Storage, file_type};
use crate::error::{Error, Reason, Result};
use crate::source::Pending;
use crate::warning::Warning;
use crate::window::Window;

pub struct Reader {
    pub(super) file: Rc<File>,
    /// Its window starts at the current element.
    pub(super) stream: Stream,
    /// The data of the element's records that have been found so far.
    pub(super) spans: Vec<Range<usize>>,
    /// Where the next record starts in the window.
    pub(super) cursor: usize,
    /// For each record of an element, the last valid header. Most headers repeat, which saves a checksum.
    pub(super) headers: Vec<Header>,
    pub(super) state: State,
    pub(super) resync: Resync,
    counts: Counts,
    /// The number of the element's first record.
    record: u64,
    next_checkpoint: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum State {
    Valid,
    /// One of the element's records is damaged, so the others are being skipped.
    SkippingElement,
    /// An unknown number of records was lost, so it is not known which record begins an element.
    Unaligned,
    Ended,
}

/// The result of looking for the element's records in the window.
pub(super) enum Scan {
    Complete,
    /// The window must grow to this length.
    NeedsBytes(usize),
    BadHeader,
    /// The data, which has this length, does not match its checksum.
    BadChecksum(usize),
    TooLong(u64),
}

impl Reader {
    pub(super) async fn open(file: Rc<File>, context: &Context, element: u64) -> Result<Self> {
        let mut head = Window::default();
        let compression = find_compression(&file, context, &mut head).await?;
        file.storage.update(|storage| Storage { compression, ..storage });
        let record_limit = file.settings.record_limit;
        // TensorFlow puts a large record into one snappy block, together with what it had buffered before.
        let block_limit = record_limit + (1 << 20);
        let codec = compression.unwrap_or(Compression::None);
        let mut stream = Stream::new(file.entry.clone(), codec, head, context.buffering, block_limit);
        let start = file.index.borrow().checkpoint_before(element);
        if let Some(restart) = file.index.borrow().restart_before(start.offset) {
            stream.restart(restart);
        }
        stream.skip(start.offset - stream.offset);
        Ok(Self {
            stream,
            spans: Vec::new(),
            cursor: 0,
            headers: vec![Header::of(0); file.settings.records_per_element],
            state: if compression.is_some() { State::Valid } else { State::Ended },
            resync: Resync::new(record_limit, context.search_limit),
            counts: Counts { intact: start.element, lost: 0 },
            record: start.record,
            next_checkpoint: if file.entry.once || !context.indexing { u64::MAX } else { start.offset },
            file,
        })
    }

    async fn read_element(&mut self, context: &Context) -> Result<bool> {
        while self.state != State::Ended {
            match self.scan() {
                Scan::Complete if self.state == State::Valid => return Ok(true),
                Scan::Complete if self.state == State::SkippingElement => self.discard(),
                Scan::Complete => self.realign(context).await?,
                Scan::NeedsBytes(length) => {
                    let within_file = self.stream.remaining().is_none_or(|remaining| length as u64 <= remaining);
                    let cut_in_data = !within_file && self.stream.window.len() >= self.cursor + HEADER_BYTES;
                    if cut_in_data || !self.stream.fill(&context.host, length).await? {
                        self.handle_end(context).await?;
                    }
                }
                damage => self.handle_damage(context, damage).await?,
            }
        }
        self.file.storage.update(|storage| self.stream.add_to(storage));
        if self.stream.is_padded() {
            let path = &self.file.entry.path;
            let message = format!("The zlib stream in \"{path}\" is followed by zeros, which are ignored.");
            context.host.warn(Warning::new(Reason::ZeroPadding, message).about_file(path)).await;
        }
        Ok(false)
    }

    #[inline(always)]
    fn scan(&mut self) -> Scan {
        let window = &*self.stream.window;
        while let Some(last_valid) = self.headers.get_mut(self.spans.len()) {
            let Some(header) = Header::at_start_of(&window[self.cursor..]) else {
                return Scan::NeedsBytes(self.cursor + HEADER_BYTES);
            };
            if header != *last_valid {
                if !header.is_valid() {
                    return Scan::BadHeader;
                }
                if header.length > self.file.settings.record_limit {
                    return Scan::TooLong(header.length);
                }
                *last_valid = header;
            }
            let (start, length) = (self.cursor + HEADER_BYTES, header.length as usize);
            let end = self.cursor + length + FRAME_BYTES;
            match window.get(start..end) {
                None => return Scan::NeedsBytes(end),
                Some(data) if !data_is_valid(data) => return Scan::BadChecksum(length),
                Some(_) => self.spans.push(start..start + length),
            }
            self.cursor = end;
        }
        Scan::Complete
    }

    #[cold]
    #[inline(never)]
    fn add_checkpoint(&mut self) {
        let checkpoint = Checkpoint { element: self.counts.intact, record: self.record, offset: self.stream.offset };
        self.file.index.borrow_mut().add(checkpoint, &self.stream);
        self.next_checkpoint = checkpoint.offset + CHECKPOINT_BYTES;
    }

    #[inline]
    pub(super) fn consume_records(&mut self) {
        self.record += self.spans.len() as u64;
        self.spans.clear();
        self.stream.consume(std::mem::take(&mut self.cursor));
    }

    /// Adds to `error` the place of the element's record `index`, which starts `start` bytes into the window.
    pub(super) fn locate_at(&self, error: Error, index: usize, start: usize) -> Error {
        self.place_at(index, start).add_to(error)
    }

    fn place_at(&self, index: usize, start: usize) -> Place<'_> {
        let (record, offset) = (self.record + index as u64, self.stream.offset + start as u64);
        Place { file: &self.file.entry, record: Some(record), offset: Some(offset) }
    }
}

impl ElementReader for Reader {
    fn peek(&mut self) -> Option<Records<'_>> {
        let ready = self.state == State::Valid && matches!(self.scan(), Scan::Complete);
        ready.then(|| Records { window: &self.stream.window, spans: &self.spans })
    }

    fn fill<'a>(&'a mut self, context: &'a Context) -> Pending<'a, bool> {
        Box::pin(self.read_element(context))
    }

    fn advance(&mut self) {
        if self.stream.offset >= self.next_checkpoint {
            self.add_checkpoint();
        }
        self.counts.intact += 1;
        self.consume_records();
    }

    fn discard(&mut self) {
        self.counts.lost += 1;
        self.consume_records();
        if self.state == State::SkippingElement {
            self.state = State::Valid;
        }
    }

    fn counts(&self) -> Counts {
        self.counts
    }

    fn place(&self, record: usize) -> Place<'_> {
        self.place_at(record, self.spans[record].start - HEADER_BYTES)
    }
}

/// Each file may have its own compression. Returns `None` for a file of another format that is being skipped.
async fn find_compression(file: &File, context: &Context, head: &mut Window) -> Result<Option<Compression>> {
    if let known @ Some(_) = file.settings.compression.or(file.storage.get().compression) {
        return Ok(known);
    }
    Ok(match (detect(&context.host, &file.entry, head).await?, file.settings.assumed_compression) {
        (Detection::Valid(compression) | Detection::Damaged(compression), _) => Some(compression),
        (Detection::Empty, _) => {
            // The layout has already warned of the files whose size was known to be zero.
            if file.entry.size.is_none() {
                context.host.warn(file_type::empty_files(&file.entry.path, 0)).await;
            }
            Some(Compression::None)
        }
        (Detection::Unknown(_), assumed @ Some(_)) => assumed,
        (Detection::OtherFormat(error) | Detection::Unknown(error), _) => context.report(error).await.map(|()| None)?,
    })
}
