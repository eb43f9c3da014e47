//! Decodes the chunks in a part of a file.

use super::framing::{BLOCK_BYTES, ChunkHeader, Part, header_end};
use super::index::{footer_offset_in, is_footer};
use super::records::{Decoder, Records, compression_name};
use crate::error;
use crate::error::{Error, Reason, Result};

/// A scan stops after this many decoded bytes, however well the chunks are compressed.
const MAX_GROUP_BYTES: usize = 1 << 20;

pub struct Request<'a> {
    /// It starts at a chunk, or at a block boundary after damage.
    pub part: Part<'a>,
    pub reaches_end: bool,
    pub first_record: u64,
    pub is_past_footer: bool,
    /// The largest chunk to accept, compressed or not.
    pub limit: u64,
}

/// A scan gives either records or a problem, so that the records before a problem are delivered first.
#[derive(Default)]
pub struct Scan {
    pub records: Records,
    pub problem: Option<Error>,
    /// The records that the problem costs. It is `None` if a damaged header has hidden their number.
    pub lost: Option<u64>,
    /// It is `None` at the end of the file.
    pub next_offset: Option<u64>,
    /// If no chunk was complete, how far the part must reach.
    pub needed_end: Option<u64>,
    pub footer_offset: Option<u64>,
    pub compression: Option<&'static str>,
}

enum Step {
    Next(u64),
    NeedsEnd(u64),
    Failed { problem: Error, lost: Option<u64>, next: u64 },
}

/// `records` is only a buffer to use again.
pub fn scan(request: &Request, decoder: &mut Decoder, mut records: Records) -> Scan {
    records.truncate(0);
    let Request { part, reaches_end, .. } = *request;
    let (mut scan, mut offset) = (Scan { records, ..Scan::default() }, part.offset);
    let stop = loop {
        match step(request, offset, decoder, &mut scan) {
            Step::Next(next) if scan.records.bytes.len() < MAX_GROUP_BYTES => offset = next,
            Step::Next(next) => return Scan { next_offset: Some(next), ..scan },
            _ if offset > part.offset => return Scan { next_offset: Some(offset), ..scan },
            stop => break stop,
        }
    };
    match stop {
        Step::Failed { problem, lost, next } => Scan { problem: Some(problem), lost, next_offset: Some(next), ..scan },
        Step::NeedsEnd(end) if !reaches_end => Scan { needed_end: Some(end), ..scan },
        _ if !part.bytes.is_empty() => Scan {
            problem: Some(error!(
                Truncated,
                "the file ends inside a chunk: its writer was never closed, or it was cut"
            )),
            ..scan
        },
        _ if !request.is_past_footer => Scan {
            problem: Some(error!(
                Truncated,
                "the file has no index at its end: its writer was never closed, or it was cut"
            )),
            ..scan
        },
        _ => scan,
    }
}

fn step(request: &Request, offset: u64, decoder: &mut Decoder, scan: &mut Scan) -> Step {
    let part = request.part;
    if header_end(offset) > part.end() {
        return Step::NeedsEnd(header_end(offset));
    }
    if let Some(end) = part.end_of_interrupted_chunk(offset) {
        return Step::Next(end);
    }
    let next_block = (offset + 1).next_multiple_of(BLOCK_BYTES);
    let header = match part.chunk_header(offset) {
        Ok(header) => header,
        Err(problem) => return Step::Failed { problem, lost: None, next: next_block },
    };
    let size = (header.end() - offset).max(header.decoded_size);
    // The padding and the footer are not the user's records, and must be readable under a low limit.
    if size > request.limit.max(2 * BLOCK_BYTES) {
        let problem = error!(Limit, "a chunk claims {size} bytes, above the limit of {}", request.limit)
            .with_reason(Reason::RecordLimit)
            .with_advice("If that is true, raise `limits.recordBytes`")
            .with_option("limits.recordBytes");
        return Step::Failed { problem, lost: None, next: next_block };
    }
    if header.end() > part.end() {
        return Step::NeedsEnd(header.end());
    }
    let count = scan.records.ends.len();
    match add_chunk(request, offset, &header, decoder, scan) {
        Ok(()) => Step::Next(header.end()),
        Err(problem) => {
            scan.records.truncate(count);
            Step::Failed { problem, lost: Some(header.records), next: header.end() }
        }
    }
}

fn add_chunk(
    request: &Request,
    offset: u64,
    header: &ChunkHeader,
    decoder: &mut Decoder,
    scan: &mut Scan,
) -> Result<()> {
    let data = request.part.chunk_data(header)?;
    match header.kind {
        b'r' => {}
        b't' => {
            return Err(error!(
                Unsupported,
                "a chunk is transposed. Write the file again without the option transpose"
            ));
        }
        _ if header.records == 0 => return Ok(()),
        _ => return Err(error!(Unsupported, "a chunk is of an unknown type")),
    }
    let first = scan.records.ends.len();
    decoder.decode(header, &data, &mut scan.records)?;
    let is_postscript = header.records == 3 && footer_offset_in(scan.records.get(first)).is_some();
    if is_postscript {
        scan.footer_offset.get_or_insert(offset);
    } else if request.is_past_footer || scan.footer_offset.is_some() {
        return Err(error!(Malformed, "more records follow the index. ArrayRecord files cannot be joined end to end"));
    } else {
        scan.compression = scan.compression.or(compression_name(&data));
        if !is_footer(&scan.records, first, offset, request.first_record + first as u64) {
            return Ok(());
        }
        scan.footer_offset = Some(offset);
    }
    scan.records.truncate(first);
    Ok(())
}
