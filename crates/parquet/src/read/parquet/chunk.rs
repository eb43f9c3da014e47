//! Feeds the pages of one column chunk to the decoder of the crate `parquet`.
//!
//! That decoder cannot wait for bytes. So before each batch, a [`Chunk`] puts just the pages that the batch needs in a
//! [`Queue`]. Memory then depends on the size of a page, however large the row group is.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bytes::{Buf, Bytes};
use parquet::basic::CompressionCodec;
use parquet::column::page::{Page, PageIterator, PageMetadata, PageReader};
use parquet::errors::Result as ParquetResult;
use parquet::file::metadata::ColumnChunkMetaData;
use tfdata_columnar::{Code, Failure};

use super::page::{invalid_header, rows_in};
use super::page_header::{Fault, PageHeader};
use crate::read::codecs::{Codec, check_expansion};
use crate::read::link::Link;
use crate::read::{Result, malformed};

const USUAL_HEADER_BYTES: u64 = 256;
/// The statistics in a header may hold two whole values.
const MAX_HEADER_BYTES: u64 = 64 << 20;
/// The least memory that decoding takes for a value and its levels.
const BYTES_PER_VALUE: u64 = 8;

/// What is the same for all the chunks of a row group.
pub struct Reading<'a> {
    pub link: &'a Link,
    /// Where the footer starts.
    pub data_end: u64,
    /// The number of bytes to read at a time.
    pub step: u64,
    pub limit: u64,
    pub batch_rows: u64,
    /// The rows before this one are not wanted.
    pub first_row: u64,
}

pub struct Chunk {
    pub name: String,
    pub queue: Queue,
    /// The bytes that have not been used yet, as the footer states them. Old writers understate their end.
    pub range: Range<u64>,
    /// The first of those bytes.
    pub buffered: Bytes,
    codec: Option<Codec>,
    max_repetition: i16,
    values_left: u64,
    /// The number of rows that have started in the pages so far.
    rows: u64,
}

pub fn codec_of(chunk: &ColumnChunkMetaData) -> Result<Option<Codec>> {
    Ok(Some(match chunk.compression_codec() {
        CompressionCodec::UNCOMPRESSED => return Ok(None),
        CompressionCodec::SNAPPY => Codec::Snappy,
        CompressionCodec::GZIP => Codec::Gzip,
        CompressionCodec::BROTLI => Codec::Brotli,
        CompressionCodec::ZSTD => Codec::Zstd,
        CompressionCodec::LZ4 => Codec::Lz4Unspecified,
        CompressionCodec::LZ4_RAW => Codec::Lz4Block,
        CompressionCodec::LZO => return Err(Failure::new(Code::Unsupported, "the compression LZO cannot be read")),
    }))
}

/// Some writers give 0 as the offset of a page that the chunk lacks.
pub fn start_of(chunk: &ColumnChunkMetaData) -> u64 {
    let offsets = chunk.dictionary_page_offset().into_iter().chain([chunk.data_page_offset()]);
    offsets.filter(|offset| *offset > 0).min().unwrap_or(0) as u64
}

impl Chunk {
    pub fn new(metadata: &ColumnChunkMetaData, data_end: u64) -> Result<Self> {
        let (name, start) = (metadata.column_path().string(), start_of(metadata));
        if metadata.file_path().is_some_and(|path| !path.is_empty()) {
            let cause = "this file holds only the metadata of other files. Open their folder";
            return Err(Failure::new(Code::Unsupported, cause));
        }
        let (Ok(size), Ok(values_left), true) = (
            u64::try_from(metadata.compressed_size()),
            metadata.num_values().try_into(),
            (1..data_end).contains(&start),
        ) else {
            return Err(malformed("the footer places this column outside the file").in_column(&name).at(data_end));
        };
        Ok(Self {
            queue: Queue::default(),
            range: start..data_end.min(start + size),
            buffered: Bytes::new(),
            codec: codec_of(metadata).map_err(|failure| failure.in_column(&name))?,
            max_repetition: metadata.column_descr().max_rep_level(),
            values_left,
            rows: 0,
            name,
        })
    }

    /// Queues the pages of all the rows before `end`. `total` is the number of rows in the row group.
    pub async fn load(&mut self, end: u64, total: u64, reading: &Reading<'_>) -> Result<()> {
        // A list is known to be complete only when the next has started. And the last batch checks all that remains.
        let needed = end + u64::from(self.max_repetition > 0 || end == total);
        while self.values_left > 0 && self.rows < needed {
            let offset = self.range.start;
            self.load_page(reading).await.map_err(|failure| failure.at(offset).in_column(&self.name))?;
        }
        self.queue.lock().is_complete = self.values_left == 0;
        if self.rows < end || self.rows > total {
            let cause = format!("the column does not have the {total} rows that the footer states for its row group");
            return Err(malformed(cause).at(self.range.start).in_column(&self.name));
        }
        Ok(())
    }

    async fn load_page(&mut self, reading: &Reading<'_>) -> Result<()> {
        let header = self.header(reading).await?;
        let (size, values) = (header.stored_size()?, header.values()?.map(u64::from));
        if size > reading.data_end - self.range.start {
            return Err(invalid_header());
        }
        self.values_left = self.values_left.checked_sub(values.unwrap_or(0)).ok_or_else(invalid_header)?;
        if let Some(rows) = values.filter(|rows| self.max_repetition == 0 && self.rows + rows <= reading.first_row) {
            self.rows += rows;
            self.queue.lock().skip_to(self.rows);
            self.advance(size);
            return Ok(());
        }
        self.fill(size, reading).await?;
        let stored = self.buffered.slice(..size as usize);
        self.advance(size);
        let Some(page) = header.page(stored, self.codec, reading.limit)? else { return Ok(()) };
        if let Some(values) = values {
            let (rows, starts_row) = rows_in(&page, self.max_repetition)?;
            let in_batch = values / rows.max(1) * rows.clamp(1, reading.batch_rows);
            check_expansion("the lists in the page", in_batch * BYTES_PER_VALUE, reading.limit)?;
            if starts_row && self.rows <= reading.first_row {
                self.queue.lock().skip_to(self.rows);
            }
            self.rows += rows;
        }
        if values != Some(0) {
            self.queue.lock().pages.push_back(page);
        }
        Ok(())
    }

    async fn header(&mut self, reading: &Reading<'_>) -> Result<PageHeader> {
        loop {
            let (known, most) = (self.buffered.len() as u64, MAX_HEADER_BYTES.min(reading.data_end - self.range.start));
            match PageHeader::parse(&self.buffered) {
                Ok(header) => {
                    self.advance(header.length as u64);
                    return Ok(header);
                }
                Err(Fault::Incomplete) if known < most => {
                    self.fill(most.min(2 * known + USUAL_HEADER_BYTES), reading).await?;
                }
                Err(_) => return Err(invalid_header()),
            }
        }
    }

    /// Makes sure that `length` bytes are buffered.
    async fn fill(&mut self, length: u64, reading: &Reading<'_>) -> Result<()> {
        let (known, needed) = (self.range.start + self.buffered.len() as u64, self.range.start + length);
        if known < needed {
            let end = (needed + USUAL_HEADER_BYTES).max(known + reading.step).min(self.range.end).max(needed);
            let mut bytes = self.buffered.to_vec();
            reading.link.append(known..end, &mut bytes).await?;
            self.buffered = bytes.into();
        }
        Ok(())
    }

    fn advance(&mut self, length: u64) {
        self.buffered.advance(self.buffered.len().min(length as usize));
        self.range.start += length;
    }
}

#[derive(Default)]
struct Pages {
    pages: VecDeque<Page>,
    /// The rows whose pages were left out. To the decoder they look like one page, which it skips.
    skipped_rows: usize,
    is_complete: bool,
}

impl Pages {
    fn skip_to(&mut self, row: u64) {
        self.pages.retain(Page::is_dictionary_page);
        self.skipped_rows = row as usize;
    }
}

#[derive(Clone, Default)]
pub struct Queue(Arc<Mutex<Pages>>);

impl Queue {
    fn lock(&self) -> MutexGuard<'_, Pages> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The decoder takes a series of chunks, and this is the only one.
    pub fn as_only_chunk(&self) -> Box<dyn PageIterator> {
        Box::new(OnlyChunk(Some(self.clone())))
    }
}

impl Iterator for Queue {
    type Item = ParquetResult<Page>;

    fn next(&mut self) -> Option<Self::Item> {
        self.lock().pages.pop_front().map(Ok)
    }
}

impl PageReader for Queue {
    fn get_next_page(&mut self) -> ParquetResult<Option<Page>> {
        self.next().transpose()
    }

    fn peek_next_page(&mut self) -> ParquetResult<Option<PageMetadata>> {
        let queue = self.lock();
        if queue.skipped_rows > 0 {
            return Ok(Some(PageMetadata { num_rows: Some(queue.skipped_rows), num_levels: None, is_dict: false }));
        }
        let describe =
            |page: &Page| PageMetadata { num_rows: None, num_levels: None, is_dict: page.is_dictionary_page() };
        Ok(queue.pages.front().map(describe))
    }

    /// Only the rows that were left out are ever skipped as a page, since no other page shows its length.
    fn skip_next_page(&mut self) -> ParquetResult<()> {
        self.lock().skipped_rows = 0;
        Ok(())
    }

    fn at_record_boundary(&mut self) -> ParquetResult<bool> {
        let queue = self.lock();
        Ok(queue.is_complete && queue.pages.is_empty())
    }
}

struct OnlyChunk(Option<Queue>);

impl Iterator for OnlyChunk {
    type Item = ParquetResult<Box<dyn PageReader>>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(Ok(Box::new(self.0.take()?)))
    }
}

impl PageIterator for OnlyChunk {}
