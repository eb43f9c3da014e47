//! The footer, which lists the chunks of data, and the postscript in the last block, which says where the footer is.

use prost::Message;

use super::framing::{Part, header_end};
use super::records::{Decoder, Records};

#[derive(Message)]
struct Postscript {
    #[prost(uint64, tag = "1")]
    footer_offset: u64,
    #[prost(uint64, tag = "2")]
    magic: u64,
}

#[derive(Message)]
struct FooterStart {
    #[prost(message, optional, tag = "1")]
    metadata: Option<Metadata>,
}

#[derive(Message)]
struct Metadata {
    #[prost(uint32, tag = "1")]
    version: u32,
    #[prost(uint64, tag = "2")]
    num_chunks: u64,
    #[prost(uint64, tag = "3")]
    num_records: u64,
    #[prost(bytes, tag = "4")]
    writer_options: Vec<u8>,
}

#[derive(Message)]
pub struct ChunkEntry {
    #[prost(uint64, tag = "1")]
    pub chunk_offset: u64,
    #[prost(uint64, tag = "2")]
    pub decoded_size: u64,
    #[prost(uint64, tag = "3")]
    pub num_records: u64,
}

#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub struct ChunkStart {
    pub offset: u64,
    pub first_record: u64,
}

const MAGIC: u64 = 0x7193_0e70_4fda_e05e;
const MAX_FOOTER_BYTES: u64 = 256 << 20;

/// The first record of the footer of a file that has one record in each chunk.
pub fn footer_start(records: u64, writer_options: String) -> Vec<u8> {
    let writer_options = writer_options.into_bytes();
    let metadata = Metadata { version: 1, num_chunks: records, num_records: records, writer_options };
    FooterStart { metadata: Some(metadata) }.encode_to_vec()
}

pub fn postscript(footer_offset: u64) -> Vec<u8> {
    Postscript { footer_offset, magic: MAGIC }.encode_to_vec()
}

/// Tells whether the records from `first` on are a footer. A stream cannot look at the postscript first, so this goes
/// by the content: the footer describes as many chunks as it lists, all before it, and the records that came before.
pub fn is_footer(records: &Records, first: usize, offset: u64, records_before: u64) -> bool {
    let Some(chunks) = (records.ends.len() - first).checked_sub(1) else { return false };
    // Most chunks are data, and in a footer the first field of the metadata is version 1.
    if !records.get(first).starts_with(&[0x0a]) || chunks == 0 && records_before > 0 {
        return false;
    }
    let Ok(FooterStart { metadata: Some(metadata) }) = FooterStart::decode(records.get(first)) else { return false };
    if metadata.version != 1 || metadata.num_chunks != chunks as u64 {
        return false;
    }
    let total = (first + 1..records.ends.len()).try_fold(0_u64, |total, index| {
        let entry =
            ChunkEntry::decode(records.get(index)).ok().filter(|entry| (1..offset).contains(&entry.chunk_offset))?;
        total.checked_add(entry.num_records)
    });
    total == Some(metadata.num_records)
}

pub fn footer_offset_in(record: &[u8]) -> Option<u64> {
    Postscript::decode(record)
        .ok()
        .filter(|postscript| postscript.magic == MAGIC)
        .map(|postscript| postscript.footer_offset)
}

fn first_chunk(part: Part, decoder: &mut Decoder) -> Option<Records> {
    let header = (header_end(part.offset) <= part.end()).then(|| part.chunk_header(part.offset).ok())??;
    if header.end() > part.end() || header.decoded_size > MAX_FOOTER_BYTES || header.records == 0 {
        return None;
    }
    let mut records = Records::default();
    decoder.decode(&header, &part.chunk_data(&header).ok()?, &mut records).ok()?;
    Some(records)
}

pub fn read_postscript(last_block: Part, decoder: &mut Decoder) -> Option<u64> {
    footer_offset_in(first_chunk(last_block, decoder)?.get(0))
}

/// Returns the start of each chunk of data, followed by that of the footer.
pub fn read_footer(part: Part, decoder: &mut Decoder) -> Option<Vec<ChunkStart>> {
    let records = first_chunk(part, decoder).filter(|records| is_footer(records, 0, part.offset, 0))?;
    let (mut chunks, mut first_record) = (Vec::new(), 0);
    for index in 1..records.ends.len() {
        let entry = ChunkEntry::decode(records.get(index)).ok()?;
        chunks.push(ChunkStart { offset: entry.chunk_offset, first_record });
        first_record += entry.num_records;
    }
    chunks.push(ChunkStart { offset: part.offset, first_record });
    chunks.is_sorted().then_some(chunks)
}
