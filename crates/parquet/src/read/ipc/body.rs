//! Reads and decompresses the buffers of the chosen columns of a batch, and gives them a header of their own.

use std::ops::Range;

use arrow_ipc::{Buffer as Span, CompressionType, RecordBatch, RecordBatchArgs};
use arrow_schema::{DataType, Schema};
use flatbuffers::{FlatBufferBuilder, WIPOffset};
use tfdata_columnar::Task;

use super::message::{Message, damaged};
use crate::read::codecs::{Codec, check_expansion};
use crate::read::link::Link;
use crate::read::{Result, malformed, out_of_memory};

/// Buffers that are this close are read together.
const MAX_GAP_BYTES: u64 = 1 << 10;
/// This suits the widest of Arrow's values that WebAssembly aligns.
const ALIGNMENT: usize = 16;

/// Uncompressed buffers. Those that were not chosen are empty.
pub struct Body {
    pub bytes: Vec<u8>,
    spans: Vec<Range<usize>>,
}

pub fn codec_of(batch: RecordBatch) -> Option<Codec> {
    batch
        .compression()
        .map(|stated| if stated.codec() == CompressionType::ZSTD { Codec::Zstd } else { Codec::Lz4Frame })
}

/// For each buffer of a batch, whether it belongs to one of these columns.
pub fn buffers_of(batch: RecordBatch, schema: &Schema, columns: &[usize]) -> Vec<bool> {
    let total = batch.buffers().map_or(0, |buffers| buffers.len());
    let (mut chosen, mut variadic) = (Vec::new(), batch.variadicBufferCounts().into_iter().flatten());
    for (position, field) in schema.fields().iter().enumerate() {
        let end = chosen.len().saturating_add(buffer_count(field.data_type(), &mut variadic));
        chosen.resize(end.min(total), columns.binary_search(&position).is_ok());
    }
    chosen
}

fn buffer_count(data_type: &DataType, variadic: &mut dyn Iterator<Item = i64>) -> usize {
    use DataType::*;
    let (own, children) = match data_type {
        Null => (0, Vec::new()),
        Utf8 | Binary | LargeUtf8 | LargeBinary => (3, Vec::new()),
        Utf8View | BinaryView => ((variadic.next().unwrap_or(0) as usize).saturating_add(2), Vec::new()),
        List(items) | LargeList(items) | Map(items, _) => (2, vec![items]),
        ListView(items) | LargeListView(items) => (3, vec![items]),
        FixedSizeList(items, _) => (1, vec![items]),
        Struct(fields) => (1, fields.iter().collect()),
        RunEndEncoded(ends, values) => (0, vec![ends, values]),
        Union(fields, mode) => {
            (1 + usize::from(*mode == arrow_schema::UnionMode::Dense), fields.iter().map(|(_, field)| field).collect())
        }
        _ => (2, Vec::new()),
    };
    children.into_iter().map(|child| buffer_count(child.data_type(), variadic)).fold(own, usize::saturating_add)
}

impl Body {
    /// A buffer that `chosen` does not reach is read too.
    pub async fn read(
        link: &Link,
        task: &Task,
        message: &Message,
        batch: RecordBatch<'_>,
        chosen: &[bool],
    ) -> Result<Self> {
        let mut ranges = Vec::new();
        for (position, span) in batch.buffers().into_iter().flatten().enumerate() {
            let start = message.body.start.saturating_add(span.offset() as u64);
            let range = start..start.saturating_add(span.length() as u64);
            if range.end > message.body.end {
                return Err(damaged(message.offset));
            }
            ranges.push(if chosen.get(position) == Some(&false) { 0..0 } else { range });
        }
        let mut body = Self { bytes: Vec::new(), spans: Vec::new() };
        // Nothing in a stream can be passed over.
        let reads = if task.size.is_some() { joined(&ranges) } else { vec![message.body.clone()] };
        if task.size.is_some() {
            let total: u64 = reads.iter().map(|read| read.end - read.start + ALIGNMENT as u64).sum();
            body.bytes.try_reserve_exact(total.try_into().map_err(out_of_memory)?).map_err(out_of_memory)?;
        }
        let mut starts = Vec::new();
        for read in &reads {
            starts.push(body.align());
            link.append(read.clone(), &mut body.bytes).await?;
        }
        let span_of = |range: Range<u64>| {
            let read = reads.partition_point(|read| read.start <= range.start) - 1;
            let start = starts[read] + (range.start - reads[read].start) as usize;
            start..start + (range.end - range.start) as usize
        };
        body.spans = ranges.into_iter().map(|range| if range.is_empty() { 0..0 } else { span_of(range) }).collect();
        match codec_of(batch) {
            Some(codec) => body.expanded(codec, task.block_limit),
            None => Ok(body),
        }
    }

    /// Each buffer starts with its uncompressed length, which is -1 if it is stored as it is.
    fn expanded(&self, codec: Codec, limit: u64) -> Result<Self> {
        let mut parts = Vec::new();
        for span in &self.spans {
            parts.push(match self.bytes[span.clone()].split_first_chunk() {
                Some((length, stored)) => {
                    (Some(u64::from_le_bytes(*length)).filter(|length| *length != u64::MAX), stored)
                }
                None if span.is_empty() => (None, &[][..]),
                None => return Err(malformed("a compressed buffer is too short")),
            });
        }
        let total =
            parts.iter().map(|(length, stored)| length.unwrap_or(stored.len() as u64)).fold(0, u64::saturating_add);
        check_expansion("the batch", total, limit)?;
        let mut body = Self { bytes: Vec::new(), spans: Vec::new() };
        let padded = usize::try_from(total + (parts.len() * ALIGNMENT) as u64).map_err(out_of_memory)?;
        body.bytes.try_reserve_exact(padded).map_err(out_of_memory)?;
        for (length, stored) in parts {
            let start = body.align();
            match length {
                Some(length) => codec.append(stored, length as usize, &mut body.bytes)?,
                None => body.bytes.extend_from_slice(stored),
            }
            body.spans.push(start..body.bytes.len());
        }
        Ok(body)
    }

    fn align(&mut self) -> usize {
        self.bytes.resize(self.bytes.len().next_multiple_of(ALIGNMENT), 0);
        self.bytes.len()
    }

    /// The header of the same batch with these buffers.
    pub fn header<'a>(&self, stored: RecordBatch, builder: &mut FlatBufferBuilder<'a>) -> WIPOffset<RecordBatch<'a>> {
        let spans: Vec<_> = self.spans.iter().map(|span| Span::new(span.start as i64, span.len() as i64)).collect();
        let nodes: Vec<_> = stored.nodes().into_iter().flatten().copied().collect();
        let counts: Vec<_> = stored.variadicBufferCounts().into_iter().flatten().collect();
        let arguments = RecordBatchArgs {
            length: stored.length(),
            nodes: Some(builder.create_vector(&nodes)),
            buffers: Some(builder.create_vector(&spans)),
            compression: None,
            variadicBufferCounts: Some(builder.create_vector(&counts)),
        };
        RecordBatch::create(builder, &arguments)
    }
}

/// Ascending ranges that cover the given ones.
fn joined(ranges: &[Range<u64>]) -> Vec<Range<u64>> {
    let mut sorted: Vec<_> = ranges.iter().filter(|range| !range.is_empty()).cloned().collect();
    sorted.sort_unstable_by_key(|range| range.start);
    sorted.dedup_by(|next, last| {
        let is_close = next.start <= last.end + MAX_GAP_BYTES;
        if is_close {
            last.end = last.end.max(next.end);
        }
        is_close
    });
    sorted
}
