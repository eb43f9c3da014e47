//! Splits one file into rows. A line may end in LF, CRLF or CR, and may start with a byte-order mark.

use std::cell::{Cell, RefCell};

use super::{BYTE_ORDER_MARK, Row, Syntax};
use crate::codec::Compression;
use crate::container::Buffering;
use crate::container::tfrecord::{Checkpoint, Index, Stream};
use crate::error;
use crate::error::{Error, Reason, Result};
use crate::layout::Options;
use crate::source::{Entry, Host};
use crate::window::Window;

/// The type of a stream is inferred from this many bytes.
const SAMPLE_BYTES: usize = 2 << 20;
const MAX_ROW_BYTES: u64 = 256 << 20;

/// A file, and what the passes have learnt about it.
pub struct TextFile {
    pub entry: Entry,
    pub index: RefCell<Index>,
    /// The number of elements in the files before it.
    pub elements_before: Cell<Option<u64>>,
    pub compression: Cell<Option<Compression>>,
    /// The start of a stream, between its inspection and its pass.
    sample: RefCell<Window>,
}

/// Where a [`RowReader`] starts, and how far it is likely to go.
#[derive(Clone, Copy)]
pub enum Extent {
    Whole,
    /// Only the start of a stream, which can then still be read.
    Sample,
    /// A few rows, from the last checkpoint before this element of the file.
    Near(u64),
}

pub struct RowReader<'a> {
    syntax: &'a dyn Syntax,
    pub stream: Stream,
    /// The number of the first element that it gives.
    pub first_element: u64,
    limit: usize,
    line: u64,
    /// The length of the current row, that length with its ending, and the number of its lines.
    current: (usize, usize, u64),
    has_ended: bool,
    /// Whether the bytes end before the file does, so that an unfinished last row is not one.
    is_cut: bool,
}

impl TextFile {
    pub fn new(entry: Entry, total_bytes: Option<u64>, compression: Option<Compression>) -> Self {
        let (index, compression) = (RefCell::new(Index::new(total_bytes)), Cell::new(compression));
        Self { entry, index, elements_before: Cell::default(), compression, sample: RefCell::default() }
    }

    pub async fn open<'a>(
        &self,
        host: &Host,
        syntax: &'a dyn Syntax,
        options: &Options,
        extent: Extent,
    ) -> Result<RowReader<'a>> {
        let (start, read_bytes) = match extent {
            Extent::Near(element) if !self.entry.once => (self.index.borrow().checkpoint_before(element), 64 << 10),
            _ => (Checkpoint::default(), if self.entry.remote { 1 << 20 } else { 256 << 10 }),
        };
        let (mut entry, mut head, mut is_cut) = (self.entry.clone(), self.sample.take(), false);
        if matches!(extent, Extent::Sample) && entry.once {
            host.read_head(&entry, SAMPLE_BYTES, &mut head).await?;
            self.sample.borrow_mut().extend(&head)?;
            (entry.size, is_cut) = (Some(head.len() as u64), head.len() >= SAMPLE_BYTES);
        } else if start.offset == 0 && head.is_empty() {
            host.read(&entry, 0, read_bytes, &mut head).await?;
            host.read_head(&entry, 2, &mut head).await?;
        }
        let compression = self.compression.get().unwrap_or_else(|| Compression::by_signature(&head));
        self.compression.set(Some(compression));
        let limit = options.record_limit();
        let mut reader = RowReader {
            syntax,
            stream: Stream::new(entry, compression, head, Buffering { read_bytes, shared: false }, limit),
            first_element: start.element,
            limit: limit.min(MAX_ROW_BYTES) as usize,
            line: start.record.max(1),
            current: (0, 0, 0),
            has_ended: false,
            is_cut,
        };
        if start.offset == 0 {
            reader.skip_header(host).await?;
        } else {
            self.index.borrow().restart_before(start.offset).inspect(|restart| reader.stream.restart(restart));
            reader.stream.skip(start.offset - reader.stream.offset);
        }
        Ok(reader)
    }
}

impl RowReader<'_> {
    /// Moves to the next row that is not blank. Returns false if [`RowReader::fill`] must be called first.
    pub fn advance(&mut self) -> bool {
        loop {
            let (_, length, lines) = std::mem::take(&mut self.current);
            self.stream.consume(length);
            self.line += lines;
            if self.stream.window.starts_with(BYTE_ORDER_MARK) {
                self.stream.consume(BYTE_ORDER_MARK.len());
            }
            let window = &self.stream.window[..];
            self.current = match self.syntax.measure_row(self.stream.file.id, window) {
                Some((length, _)) if window[length..] == *b"\r" && !self.has_ended => return false,
                Some((length, breaks)) => {
                    (length, length + 1 + usize::from(window[length..].starts_with(b"\r\n")), breaks + 1)
                }
                None if self.has_ended && !self.is_cut && !window.is_empty() => (window.len(), window.len(), 1),
                None => return false,
            };
            if !self.syntax.is_blank(self.row()) {
                return true;
            }
        }
    }

    pub fn row(&self) -> Row<'_> {
        Row { file: self.stream.file.id, line: self.line, bytes: &self.stream.window[..self.current.0] }
    }

    /// Reads more. Returns false at the end of the file.
    pub async fn fill(&mut self, host: &Host) -> Result<bool> {
        if self.has_ended {
            return self.stream.failure().map_or(Ok(false), |error| Err(self.locate(error)));
        }
        let length = self.stream.window.len();
        self.check_length(length.saturating_sub(MAX_HEADER_BYTES))?;
        // A long row is searched from its start each time, so it must grow by a share of its length.
        self.has_ended = !self.stream.fill(host, length + 1 + if length > 64 << 10 { length / 2 } else { 0 }).await?;
        self.is_cut |= self.stream.failure().is_some();
        Ok(true)
    }

    pub fn check_length(&self, length: usize) -> Result<()> {
        if length <= self.limit {
            return Ok(());
        }
        let error = self.locate(error!(Limit, "is longer than {} bytes", self.limit));
        Err(if self.limit < MAX_ROW_BYTES as usize {
            error.with_reason(Reason::RecordLimit).with_advice("If that is true, raise `limits`")
        } else {
            error
        })
    }

    /// An error that knows its line keeps it.
    pub fn locate(&self, error: Error) -> Error {
        let line = error.line.unwrap_or(self.line);
        error.in_file(&self.stream.file.path).at_line(line)
    }

    async fn skip_header(&mut self, host: &Host) -> Result<()> {
        loop {
            let window = &self.stream.window[..];
            let whole_lines = memchr::memrchr2(b'\n', b'\r', window).map_or(0, |last| last + 1);
            let lines = if self.has_ended && !self.is_cut { window } else { &window[..whole_lines] };
            let is_all = self.has_ended || whole_lines > MAX_HEADER_BYTES;
            let header = self.syntax.read_header(self.stream.file.id, lines, is_all);
            if let Some(length) = header.map_err(|error| self.locate(error))? {
                self.current = (0, length, count_line_breaks(&lines[..length]));
                return Ok(());
            }
            self.fill(host).await?;
        }
    }
}

/// The lines that are read in search of a header end after this many bytes.
const MAX_HEADER_BYTES: usize = 4 << 20;

pub fn count_line_breaks(text: &[u8]) -> u64 {
    memchr::memchr2_iter(b'\n', b'\r', text).filter(|at| !text[*at..].starts_with(b"\r\n")).count() as u64
}
