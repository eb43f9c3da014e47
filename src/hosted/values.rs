//! Reads the values that `js/values/value-writer.ts` serializes, one for each row.
//!
//! They arrive as an array of bytes, which holds their data, and an array of 32-bit words, which describes them. A value
//! is a tag and then these words. A span is an offset into the bytes and a length. A role and a name are spans of text,
//! and an empty role is none.
//!
//! | tag | words |
//! | --- | --- |
//! | missing, null | nothing |
//! | tensor | flags (1 for text, 2 for plain), a dtype, a span, for strings their number and lengths, the rank, and each dimension (low, high) |
//! | list | a role, a count, and that many values |
//! | struct | a role, a count, and that many names, each followed by its value |

use crate::batch::{Builder, Column, Leaf, Role};
use crate::error;
use crate::error::Result;
use crate::tables::value_tag::{LIST, NULL, STRUCT, TENSOR};
use crate::tensor::DType;

pub struct ValueReader<'a> {
    pub words: &'a [u32],
    pub bytes: &'a [u8],
}

impl<'a> ValueReader<'a> {
    fn word(&mut self) -> u32 {
        self.words.split_off_first().copied().unwrap_or_default()
    }

    fn span(&mut self) -> &'a [u8] {
        let start = self.word() as usize;
        &self.bytes[start..][..self.word() as usize]
    }

    /// A count, and then that many items of `width` words.
    fn counted(&mut self, width: usize) -> &'a [u32] {
        let count = self.word() as usize;
        self.words.split_off(..count * width).unwrap_or_default()
    }
}

/// Returns several columns if the rows share too few of their fields for one.
pub fn read(mut values: ValueReader, count: usize) -> Result<Vec<Column>> {
    let (mut columns, mut builder, mut rows, mut shape) = (Vec::new(), Builder::default(), 0, Vec::new());
    for left in (0..count).rev() {
        read_value(&mut values, &mut builder, rows, &mut shape)?;
        rows += 1;
        if left == 0 || builder.is_wide(rows) {
            columns.push(std::mem::take(&mut builder).finish(std::mem::take(&mut rows))?);
        }
    }
    Ok(columns)
}

/// `shape` is only a buffer. The host has limited the depth.
fn read_value(values: &mut ValueReader, builder: &mut Builder, row: usize, shape: &mut Vec<u64>) -> Result<()> {
    match values.word() {
        NULL => builder.null(row),
        TENSOR => {
            let (flags, dtype, mut bytes) = (values.word(), DType::from_number(values.word() as i32)?, values.span());
            let lengths = if dtype == DType::STRING { values.counted(1) } else { &[] };
            shape.clear();
            shape.extend(
                values.counted(2).as_chunks().0.iter().map(|[low, high]| u64::from(*low) | u64::from(*high) << 32),
            );
            let target = builder.tensor(row, Leaf { dtype, is_text: flags & 1 != 0, is_plain: flags & 2 != 0 }, shape);
            if dtype != DType::STRING {
                target.push_bytes(bytes)?;
            }
            for length in lengths {
                target.push_string(bytes.split_off(..*length as usize).unwrap_or_default())?;
            }
        }
        LIST => {
            let mut list = builder.list(row, Role::from_name(values.span()));
            for _ in 0..values.word() {
                let (items, item) = list.item();
                read_value(values, items, item, shape)?;
            }
        }
        STRUCT => {
            let fields = builder.fields(row, Role::from_name(values.span()));
            for _ in 0..values.word() {
                let name = str::from_utf8(values.span()).map_err(|_| error!(InvalidArgument, "a key is not UTF-8"))?;
                read_value(values, fields.get(name), row, shape)?;
            }
        }
        _ => {}
    }
    Ok(())
}
