//! Decodes a Parquet file. Its [`Footer`] locates a [`Chunk`] of pages for each column of each row group. The pages are
//! read and decompressed here, and the crate `parquet` decodes their values.

mod chunk;
mod footer;
mod page;
mod page_header;
mod types;

use arrow_array::RecordBatch;
use bytes::Bytes;
use chunk::{Chunk, Reading};
use footer::{Footer, damaged};
use parquet::arrow::FieldLevels;
use parquet::arrow::arrow_reader::{self, ParquetRecordBatchReader, RowSelection, RowSelector};
use parquet::column::page::PageIterator;
use parquet::errors::ParquetError;
use parquet::file::metadata::{ColumnChunkMetaData, ParquetMetaData, RowGroupMetaData};
use tfdata_columnar::{Contents, Node, RowGroup, Task};

use super::choice::Choice;
use super::link::Link;
use super::{Result, RowGroups, changed, malformed};

/// The rows that are decoded together take about this much memory, unless one alone takes more.
const BATCH_BYTES: u64 = 8 << 20;
/// A view of a string, and two levels.
const BYTES_PER_VALUE: u64 = 20;
const MIN_STEP_BYTES: u64 = 32 << 10;
/// Chunks that are this close are read together. Old writers put a copy of a chunk's metadata after it.
const MAX_GAP_BYTES: u64 = 512;

pub async fn describe(link: &Link, task: &Task) -> Result<Contents> {
    Footer::read(link, task).await?.contents()
}

pub async fn open<'a>(link: &'a Link, task: &'a Task, columns: &[usize]) -> Result<impl RowGroups + use<'a>> {
    let footer = Footer::read(link, task).await?;
    let Choice { nodes, leaves, .. } = Choice::new(&footer.contents()?.columns, columns, &task.omitted)?;
    let levels = types::levels_of(footer.metadata.file_metadata(), &leaves);
    let levels = levels.map_err(|error| damaged(error, footer.offset))?;
    Ok(File { link, task, footer, nodes, levels, leaves, current: None })
}

struct File<'a> {
    link: &'a Link,
    task: &'a Task,
    footer: Footer,
    nodes: Vec<Node>,
    levels: FieldLevels,
    /// The numbers of the leaves that are read.
    leaves: Vec<usize>,
    current: Option<OpenGroup<'a>>,
}

struct OpenGroup<'a> {
    group: RowGroup,
    chunks: Vec<Chunk>,
    reading: Reading<'a>,
    decoder: ParquetRecordBatchReader,
    next_row: u64,
}

impl RowGroups for File<'_> {
    fn columns(&self) -> &[Node] {
        &self.nodes
    }

    async fn seek(&mut self, group: RowGroup, row: u64) -> Result<()> {
        self.current = None;
        let Footer { metadata, offset: data_end } = &self.footer;
        let stated = metadata.row_groups().get(group.number).filter(|stated| stated.num_rows() as u64 == group.rows);
        let stated = stated.ok_or_else(changed)?;
        let columns = || self.leaves.iter().map(|leaf| stated.column(*leaf));
        let mut chunks = columns().map(|column| Chunk::new(column, *data_end)).collect::<Result<Vec<_>>>()?;
        let row_bytes = columns().map(decoded_size).fold(0, u64::saturating_add) / group.rows.max(1);
        let reading = Reading {
            link: self.link,
            data_end: *data_end,
            step: step_for(&chunks, self.task.buffer_bytes),
            limit: self.task.block_limit,
            batch_rows: (BATCH_BYTES / row_bytes.max(1)).clamp(1, self.task.batch_rows as u64),
            first_row: row,
        };
        read_starts(&mut chunks, &reading).await?;
        let selectors = vec![RowSelector::skip(row as usize), RowSelector::select((group.rows - row) as usize)];
        let decoder = ParquetRecordBatchReader::try_new_with_row_groups(
            &self.levels,
            &Queues { metadata, stated, leaves: &self.leaves, chunks: &chunks },
            reading.batch_rows as usize,
            (row > 0).then(|| RowSelection::from(selectors)),
        );
        let decoder = decoder.map_err(|error| damaged(error, *data_end))?;
        self.current = Some(OpenGroup { group, chunks, reading, decoder, next_row: row });
        Ok(())
    }

    async fn next(&mut self) -> Result<Option<RecordBatch>> {
        let Some(OpenGroup { group, chunks, reading, decoder, next_row }) = &mut self.current else { return Ok(None) };
        let rows = reading.batch_rows.min(group.rows - *next_row);
        if rows == 0 {
            return Ok(None);
        }
        *next_row += rows;
        for chunk in chunks {
            chunk.load(*next_row, group.rows, reading).await?;
        }
        let cause = match decoder.next() {
            Some(Ok(batch)) if batch.num_rows() as u64 == rows => return Ok(Some(batch)),
            Some(Err(error)) => {
                error.to_string().replace("Parquet argument error: ", "").replace("Parquet error: ", "")
            }
            _ => "it does not have the stated number of rows".to_owned(),
        };
        Err(malformed(format!("a page of row group {} is damaged ({cause})", group.number)).at(group.offset))
    }
}

fn decoded_size(chunk: &ColumnChunkMetaData) -> u64 {
    let per_value = BYTES_PER_VALUE + chunk.column_descr().type_length().max(0) as u64;
    (chunk.num_values() as u64).saturating_mul(per_value).saturating_add(chunk.uncompressed_size() as u64)
}

/// A small row group is read whole, and a large one in a step for each chunk.
fn step_for(chunks: &[Chunk], buffer_bytes: u64) -> u64 {
    let total: u64 = chunks.iter().map(|chunk| chunk.range.end - chunk.range.start).sum();
    if total <= buffer_bytes / 2 { total } else { MIN_STEP_BYTES.max(buffer_bytes / chunks.len().max(8) as u64) }
}

/// Reads the first step of every chunk, with one request for all those that are next to each other.
async fn read_starts(chunks: &mut [Chunk], reading: &Reading<'_>) -> Result<()> {
    let end_of = |chunk: &Chunk| chunk.range.end.min(chunk.range.start + reading.step);
    let are_close = |a: &Chunk, b: &Chunk| (end_of(a)..=end_of(a) + MAX_GAP_BYTES).contains(&b.range.start);
    for close in chunks.chunk_by_mut(are_close) {
        let start = close[0].range.start;
        let bytes = Bytes::from(reading.link.read(start..end_of(&close[close.len() - 1])).await?);
        for chunk in close {
            chunk.buffered = bytes.slice((chunk.range.start - start) as usize..(end_of(chunk) - start) as usize);
        }
    }
    Ok(())
}

/// One row group, as the decoder takes it.
struct Queues<'a> {
    metadata: &'a ParquetMetaData,
    stated: &'a RowGroupMetaData,
    leaves: &'a [usize],
    chunks: &'a [Chunk],
}

impl arrow_reader::RowGroups for Queues<'_> {
    fn num_rows(&self) -> usize {
        self.stated.num_rows() as usize
    }

    fn column_chunks(&self, leaf: usize) -> parquet::errors::Result<Box<dyn PageIterator>> {
        let position = self.leaves.binary_search(&leaf).map_err(|_| ParquetError::IndexOutOfBound(leaf, 0))?;
        Ok(self.chunks[position].queue.as_only_chunk())
    }

    fn row_groups(&self) -> Box<dyn Iterator<Item = &RowGroupMetaData> + '_> {
        Box::new(std::iter::once(self.stated))
    }

    fn metadata(&self) -> &ParquetMetaData {
        self.metadata
    }
}
