//! ArrayRecord files, which are Riegeli files with an index at the end.
//!
//! [`framing`] finds a chunk and verifies its hashes, [`records`] decompresses it, and [`index`] reads the footer.
//! [`scan`] uses them to decode all the chunks in a part of a file, and the reader here supplies the parts. zstd and
//! Brotli come from the host's [`Codecs`](crate::source::Codecs). [`writer`] writes such files.

pub mod framing;
pub mod index;
pub mod records;
pub mod scan;
pub mod writer;

use std::cell::{Cell, OnceCell, RefCell};
use std::ops::Range;
use std::rc::Rc;

use framing::{BLOCK_BYTES, Part};
use index::ChunkStart;
use records::Decoder;
use scan::Scan;

use super::{Container, Context, Counts, Detection, ElementReader, Format, Place, Records, Settings, Storage};
use crate::codec::Compression;
use crate::error;
use crate::error::{Reason, Result};
use crate::source::{Entry, Host, Pending};
use crate::window::Window;

const SIGNATURE: &[u8] = b"\x83\xaf\x70\xd1\x0d\x88\x4a\x3f";
/// Reading on over this many records costs about as much as a jump through the file's index.
const NEARBY_RECORDS: u64 = 512;
const MAX_INDEX_BYTES: u64 = 256 << 20;
/// The postscript fits in this many bytes, and so does the start of a file up to its first chunk of records.
const SHORT_READ_BYTES: usize = 4 << 10;
const CODECS_ADVICE: &str =
    "Add import { arrayRecord } from \"tfdata-wasm/array-record\", and the option formats: [arrayRecord]";

pub struct ArrayRecord;

impl Format for ArrayRecord {
    fn name(&self) -> &'static str {
        "array-record"
    }

    fn detect<'a>(&self, _host: &'a Host, _file: &'a Entry, head: &'a mut Window) -> Pending<'a, Detection> {
        let is_ours = head.starts_with(SIGNATURE);
        let other = || Detection::Unknown(error!(UnknownFormat, ""));
        Box::pin(std::future::ready(Ok(if is_ours { Detection::Valid(Compression::None) } else { other() })))
    }

    fn container(&self, entry: Entry, settings: Rc<Settings>) -> Rc<dyn Container> {
        Rc::new(File::new(entry, settings.record_limit))
    }

    /// Each chunk of records states it, and the file's signature comes before them.
    fn inner_compression<'a>(&self, host: &'a Host, file: &'a Entry, limit: u64) -> Pending<'a, Option<&'static str>> {
        Box::pin(async move {
            let mut reader = Reader::new(Rc::new(File::new(file.clone(), limit)), host, Position::default())?;
            for _ in 0..4 {
                if let (None, Some(offset)) = (reader.scan.compression, reader.scan.next_offset) {
                    reader.read_group(host, offset, SHORT_READ_BYTES).await?;
                }
            }
            Ok(reader.scan.compression)
        })
    }
}

/// A point between two groups of records.
#[derive(Clone, Copy, Default)]
struct Position {
    element: u64,
    record: u64,
    offset: u64,
}

struct File {
    entry: Entry,
    /// The largest chunk to accept.
    limit: u64,
    /// It is `u64::MAX` until a reader has met the footer.
    footer_offset: Cell<u64>,
    /// It is empty if the file has no readable index.
    index: OnceCell<Vec<ChunkStart>>,
    /// The file's own index also counts damaged records, so passes that skip damage note these instead.
    checkpoints: RefCell<Vec<Position>>,
}

impl File {
    fn new(entry: Entry, limit: u64) -> Self {
        Self {
            entry,
            limit,
            footer_offset: Cell::new(u64::MAX),
            index: OnceCell::new(),
            checkpoints: RefCell::default(),
        }
    }

    fn checkpoint_before(&self, element: u64) -> Option<Position> {
        self.checkpoints.borrow().iter().rfind(|point| point.element <= element).copied()
    }

    /// Extends `window`, which starts at `offset`, to `length` bytes or to the end of the file.
    async fn read(&self, host: &Host, offset: u64, length: usize, window: &mut Window) -> Result<()> {
        while window.len() < length {
            if host.read(&self.entry, offset + window.len() as u64, length - window.len(), window).await? == 0 {
                break;
            }
        }
        Ok(())
    }

    async fn index(&self, host: &Host, decoder: &mut Decoder) -> Result<&[ChunkStart]> {
        let last_block = self.entry.size.unwrap_or(0).saturating_sub(BLOCK_BYTES);
        let mut chunks = None;
        if self.index.get().is_none() && last_block > 0 && last_block.is_multiple_of(BLOCK_BYTES) {
            let (mut postscript, mut footer) = (Window::default(), Window::default());
            self.read(host, last_block, SHORT_READ_BYTES, &mut postscript).await?;
            let start = index::read_postscript(Part { bytes: &postscript, offset: last_block }, decoder);
            if let Some(start) = start.filter(|start| *start < last_block && last_block - start <= MAX_INDEX_BYTES) {
                self.read(host, start, (last_block - start) as usize, &mut footer).await?;
                chunks = index::read_footer(Part { bytes: &footer, offset: start }, decoder);
            }
        }
        Ok(self.index.get_or_init(|| chunks.unwrap_or_default()))
    }
}

impl Container for File {
    fn reader(self: Rc<Self>, context: &Context, element: u64) -> Pending<'_, Box<dyn ElementReader>> {
        Box::pin(async move {
            let start = self.checkpoint_before(element).filter(|_| element > 0).unwrap_or_default();
            let mut reader = Reader::new(self.clone(), &context.host, start)?;
            if element > 0 && !context.skip_damage {
                let chunks = self.index(&context.host, &mut reader.decoder).await?;
                let found = chunks[..chunks.partition_point(|chunk| chunk.first_record <= element)].last();
                let ChunkStart { offset, first_record } = found.copied().unwrap_or_default();
                reader.move_to(Position { element: first_record, record: first_record, offset });
            }
            Ok(Box::new(reader) as Box<dyn ElementReader>)
        })
    }

    fn start_before(&self, element: u64) -> u64 {
        self.checkpoint_before(element).map_or(element.saturating_sub(NEARBY_RECORDS), |point| point.element)
    }

    fn storage(&self) -> Storage {
        Storage::default()
    }
}

struct Reader {
    file: Rc<File>,
    decoder: Decoder,
    /// Bytes that were read but not decoded. Reading them again would restart a download, and a stream cannot.
    unread: Window,
    unread_offset: u64,
    /// The current group of records, and the number of its first one in the file.
    scan: Scan,
    first_record: u64,
    /// The position of the current record in the group.
    index: usize,
    span: [Range<usize>; 1],
    counts: Counts,
}

impl Reader {
    fn new(file: Rc<File>, host: &Host, start: Position) -> Result<Self> {
        let Some(codecs) = host.codecs() else {
            let error = error!(UnknownFormat, "this is an ArrayRecord file").with_reason(Reason::FormatNeeded);
            return Err(error.with_advice(CODECS_ADVICE).in_file(&file.entry.path));
        };
        let mut reader = Self {
            file,
            decoder: Decoder::new(codecs),
            unread: Window::default(),
            unread_offset: 0,
            scan: Scan::default(),
            first_record: 0,
            index: 0,
            span: Default::default(),
            counts: Counts::default(),
        };
        reader.move_to(start);
        Ok(reader)
    }

    fn move_to(&mut self, Position { element, record, offset }: Position) {
        (self.counts.intact, self.first_record, self.scan.next_offset) = (element, record, Some(offset));
    }

    fn next_record(&self) -> u64 {
        self.first_record + self.scan.records.ends.len() as u64 + self.scan.lost.unwrap_or(0)
    }

    /// Decodes about `length` bytes from `offset`, which gives either records or a problem.
    async fn read_group(&mut self, host: &Host, offset: u64, mut length: usize) -> Result<()> {
        let file = self.file.clone();
        (self.first_record, self.index) = (self.next_record(), 0);
        self.unread.consume(offset.saturating_sub(self.unread_offset).min(self.unread.len() as u64) as usize);
        self.unread_offset = offset;
        let mut reaches_end = false;
        loop {
            if !reaches_end {
                file.read(host, offset, length, &mut self.unread).await?;
            }
            let request = scan::Request {
                part: Part { bytes: &self.unread, offset },
                reaches_end: reaches_end || self.unread.len() < length,
                first_record: self.first_record,
                is_past_footer: offset > file.footer_offset.get(),
                limit: file.limit,
            };
            self.scan = scan::scan(&request, &mut self.decoder, std::mem::take(&mut self.scan.records));
            let Some(needed_end) = self.scan.needed_end else { break };
            // A size that reaches past the end of the file is found to be so without reading up to there.
            reaches_end = file.entry.size.is_some_and(|size| needed_end > size);
            length = (needed_end - offset) as usize;
        }
        file.footer_offset.update(|known| known.min(self.scan.footer_offset.unwrap_or(u64::MAX)));
        // After a damaged header, the index gives the next chunk. Without one, the search goes on at the next block.
        if self.scan.problem.is_some() && self.scan.lost.is_none() && self.scan.next_offset.is_some() {
            let chunks = file.index(host, &mut self.decoder).await?;
            let (before, after) = chunks.split_at(chunks.partition_point(|chunk| chunk.offset <= offset));
            if let Some(next) = after.first() {
                self.scan.next_offset = Some(next.offset);
                self.scan.lost =
                    Some(next.first_record.saturating_sub(before.last().map_or(0, |chunk| chunk.first_record)));
            }
        }
        Ok(())
    }
}

impl ElementReader for Reader {
    fn peek(&mut self) -> Option<Records<'_>> {
        self.span[0] = self.scan.records.span(self.index)?;
        Some(Records { window: &self.scan.records.bytes, spans: &self.span })
    }

    fn fill<'a>(&'a mut self, context: &'a Context) -> Pending<'a, bool> {
        Box::pin(async {
            while self.index == self.scan.records.ends.len() {
                let Some(offset) = self.scan.next_offset else { return Ok(false) };
                let is_new = self.file.checkpoints.borrow().last().is_none_or(|last| last.offset < offset);
                if context.skip_damage && context.indexing && is_new {
                    let position = Position { element: self.counts.intact, record: self.next_record(), offset };
                    self.file.checkpoints.borrow_mut().push(position);
                }
                self.read_group(&context.host, offset, context.buffering.read_bytes).await?;
                self.counts.lost += self.scan.lost.unwrap_or(0);
                if let Some(error) = self.scan.problem.take() {
                    context
                        .report(error.in_file(&self.file.entry.path).at_record(self.first_record).at_offset(offset))
                        .await?;
                }
            }
            Ok(true)
        })
    }

    fn advance(&mut self) {
        self.counts.intact += 1;
        self.index += 1;
    }

    fn discard(&mut self) {
        self.counts.lost += 1;
        self.index += 1;
    }

    fn counts(&self) -> Counts {
        self.counts
    }

    fn place(&self, _record: usize) -> Place<'_> {
        Place { file: &self.file.entry, record: Some(self.first_record + self.index as u64), offset: None }
    }
}
