//! Reads the footer of a Parquet file, and describes the file from it.

use parquet::file::metadata::{ParquetMetaData, ParquetMetaDataReader};
use parquet::file::properties::DEFAULT_CREATED_BY;
use tfdata_columnar::{Code, Contents, Failure, RowGroup, Task};

use super::chunk::{codec_of, start_of};
use super::types::schema_of;
use crate::read::link::Link;
use crate::read::schema::{each_leaf, nodes_of};
use crate::read::{Result, malformed};

/// Most footers are shorter, and then take one read.
const TAIL_BYTES: u64 = 16 << 10;
/// A file starts with four bytes, and ends with the length of its footer and the same four.
const FRAMING_BYTES: u64 = 12;

pub struct Footer {
    pub metadata: ParquetMetaData,
    pub offset: u64,
}

impl Footer {
    pub async fn read(link: &Link, task: &Task) -> Result<Self> {
        let size = task.size.unwrap_or(0);
        let tail_offset = size.saturating_sub(TAIL_BYTES);
        let tail = link.read(tail_offset..size).await?;
        let (tail, length) = match tail.split_last_chunk::<8>() {
            Some((tail, [length @ .., b'P', b'A', b'R', b'1'])) if size >= FRAMING_BYTES => (tail, *length),
            Some((_, [.., b'P', b'A', b'R', b'E'])) => {
                return Err(Failure::new(Code::Unsupported, "this Parquet file is encrypted, and cannot be read"));
            }
            _ => {
                let cause = "the file ends without a Parquet footer, so it was cut short or is still being written";
                return Err(Failure::new(Code::Truncated, cause).at(size));
            }
        };
        let length = u64::from(u32::from_le_bytes(length));
        if length > size - FRAMING_BYTES {
            return Err(malformed(format!("the footer claims {length} bytes, which the file lacks")).at(size - 8));
        }
        let offset = size - 8 - length;
        let mut bytes = link.read(offset..tail_offset).await?;
        bytes.extend_from_slice(&tail[offset.saturating_sub(tail_offset) as usize..]);
        let metadata = ParquetMetaDataReader::decode_metadata(&bytes).map_err(|error| damaged(error, offset))?;
        Ok(Self { metadata, offset })
    }

    pub fn contents(&self) -> Result<Contents> {
        let (file, groups) = (self.metadata.file_metadata(), self.metadata.row_groups());
        let schema = schema_of(file).map_err(|error| damaged(error, self.offset))?;
        let (mut columns, mut leaves) = (nodes_of(schema.fields())?, 0..file.schema_descr().num_columns());
        each_leaf(&mut columns, &mut |node| {
            node.is_all_null = leaves.next().is_some_and(|leaf| {
                groups.iter().map(|group| group.column(leaf)).all(|chunk| {
                    let nulls = chunk.statistics().and_then(|statistics| statistics.null_count_opt());
                    nulls.unwrap_or(0) as i64 == chunk.num_values()
                })
            });
        });
        let first_chunk = groups.first().and_then(|group| group.columns().first());
        Ok(Contents {
            columns,
            metadata: schema.metadata().clone().into(),
            row_groups: self.row_groups()?,
            compression: first_chunk.and_then(|chunk| Some(codec_of(chunk).ok()??.name().to_owned())),
            has_other_writer: file.created_by() != Some(DEFAULT_CREATED_BY),
            ..Contents::default()
        })
    }

    fn row_groups(&self) -> Result<Vec<RowGroup>> {
        let (mut found, mut total) = (Vec::new(), 0_i64);
        for (number, group) in self.metadata.row_groups().iter().enumerate() {
            let Ok(rows) = u32::try_from(group.num_rows()) else {
                return Err(damaged(format!("a row group claims {} rows", group.num_rows()), self.offset));
            };
            total += i64::from(rows);
            let offset = group.columns().first().map_or(0, start_of);
            found.extend((rows > 0).then_some(RowGroup { number, offset, rows: rows.into() }));
        }
        // Some writers leave the total at 0.
        match self.metadata.file_metadata().num_rows() {
            stated if stated == total || stated == 0 => Ok(found),
            stated => Err(damaged(format!("it states {stated} rows, but its row groups have {total}"), self.offset)),
        }
    }
}

pub fn damaged(cause: impl ToString, offset: u64) -> Failure {
    malformed(format!("the footer is damaged ({})", cause.to_string())).at(offset)
}
