//! Reads the messages of an Arrow stream, and the footer of an Arrow file.

use std::ops::Range;

use arrow_ipc::{Block, root_as_footer, root_as_message};
use arrow_schema::Schema;
use tfdata_columnar::{Code, Failure};

use crate::read::link::Link;
use crate::read::{Result, malformed};

const CONTINUATION: [u8; 4] = [0xff; 4];
const MAGIC: &[u8] = b"ARROW1";
/// A schema with its metadata may be large, but a damaged length is usually larger.
const MAX_HEADER_BYTES: u32 = 256 << 20;

/// The header of a message, and where its body is.
pub struct Message {
    pub offset: u64,
    pub body: Range<u64>,
    header: Vec<u8>,
}

impl Message {
    /// Returns `None` at the end of a stream. It reads no byte that follows the header.
    pub async fn read(link: &Link, offset: u64, size: Option<u64>) -> Result<Option<Self>> {
        let (mut word, mut start) = (link.read_up_to(offset, 4).await, offset + 4);
        if word.is_empty() {
            return Ok(None);
        } else if word == CONTINUATION {
            (word, start) = (link.read_up_to(start, 4).await, start + 4);
        }
        let cut = || Failure::new(Code::Truncated, "the file ends in the middle of this message").at(offset);
        let length = u32::from_le_bytes(word.try_into().map_err(|_| cut())?);
        if length == 0 {
            let is_last = link.read_up_to(start, 1).await.is_empty();
            let cause = "more bytes follow the end of the Arrow stream. Give each stream a file of its own";
            return if is_last { Ok(None) } else { Err(malformed(cause).at(start)) };
        } else if length > MAX_HEADER_BYTES {
            return Err(damaged(offset));
        }
        let body_start = start + u64::from(length);
        let header = link.read(start..body_start).await.map_err(|_| cut())?;
        let body_length = root_as_message(&header).ok().and_then(|header| u64::try_from(header.bodyLength()).ok());
        let body = body_start..body_start + body_length.ok_or_else(|| damaged(offset))?;
        if size.is_some_and(|size| body.end > size) { Err(cut()) } else { Ok(Some(Self { offset, body, header })) }
    }

    /// Reads a message that is known to be there.
    pub async fn expect(link: &Link, offset: u64, size: Option<u64>) -> Result<Self> {
        Self::read(link, offset, size).await?.ok_or_else(|| damaged(offset))
    }

    pub fn header(&self) -> Result<arrow_ipc::Message<'_>> {
        root_as_message(&self.header).map_err(|_| damaged(self.offset))
    }
}

pub fn damaged(offset: u64) -> Failure {
    malformed("the header of this Arrow message is damaged").at(offset)
}

/// What the start of a stream or the footer of a file says.
pub struct Outline {
    pub schema: Schema,
    pub layout: Layout,
}

pub enum Layout {
    /// It has the offset of the message after the schema.
    Stream(u64),
    /// It has the offsets of the messages.
    File { dictionaries: Vec<u64>, batches: Vec<u64> },
}

impl Outline {
    pub async fn read(link: &Link, size: Option<u64>) -> Result<Self> {
        if let Some(size) = size {
            let start = link.read_up_to(0, MAGIC.len()).await;
            if start == MAGIC {
                return Self::of_file(link, size).await;
            } else if start.starts_with(b"FEA1") {
                let cause = "this is version 1 of Feather, which cannot be read. Write it again with pyarrow";
                return Err(Failure::new(Code::Unsupported, cause));
            }
        }
        let empty = || Failure::new(Code::Truncated, "the file ends before its Arrow schema").at(0);
        let first = Message::read(link, 0, size).await?.ok_or_else(empty)?;
        Ok(Self { schema: schema_of(first.header()?.header_as_schema(), 0)?, layout: Layout::Stream(first.body.end) })
    }

    async fn of_file(link: &Link, size: u64) -> Result<Self> {
        let end = size.saturating_sub(10);
        let tail = link.read(end..size).await?;
        let Some((length, MAGIC)) = tail.split_first_chunk() else {
            let cause = "the file ends without an Arrow footer, so it was cut short or is still being written";
            return Err(Failure::new(Code::Truncated, cause).at(size));
        };
        let invalid = |offset| malformed("the footer is damaged").at(offset);
        let length = Some(u32::from_le_bytes(*length)).filter(|length| *length <= MAX_HEADER_BYTES);
        let start = length.and_then(|length| end.checked_sub(length.into())).ok_or_else(|| invalid(end))?;
        let bytes = link.read(start..end).await?;
        let footer = root_as_footer(&bytes).map_err(|_| invalid(start))?;
        let offsets = |blocks: Option<flatbuffers::Vector<Block>>| -> Result<Vec<u64>> {
            let offsets = blocks.into_iter().flatten().map(|block| block.offset() as u64);
            offsets.map(|offset| if offset < start { Ok(offset) } else { Err(invalid(start)) }).collect()
        };
        let layout =
            Layout::File { dictionaries: offsets(footer.dictionaries())?, batches: offsets(footer.recordBatches())? };
        Ok(Self { schema: schema_of(footer.schema(), start)?, layout })
    }
}

fn schema_of(schema: Option<arrow_ipc::Schema>, offset: u64) -> Result<Schema> {
    let schema = schema.ok_or_else(|| malformed("the Arrow schema is missing").at(offset))?;
    if !schema.endianness().equals_to_target_endianness() {
        return Err(Failure::new(Code::Unsupported, "Arrow data in big-endian order cannot be read"));
    }
    let converted = arrow_ipc::convert::try_fb_to_schema(schema);
    converted.map_err(|error| malformed(format!("the Arrow schema is damaged ({error})")).at(offset))
}
