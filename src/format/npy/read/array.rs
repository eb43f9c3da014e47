//! One array: its header, and the reading of its rows in either memory order.

use std::ops::Range;
use std::rc::Rc;

use super::item::{Item, sizes_of};
use super::literal;
use super::member::{Cursor, MAX_READ_BYTES, MIN_READ_BYTES, Member};
use super::zip::number;
use crate::batch::{Column, RowError};
use crate::container::file_type;
use crate::error::{Error, Result};
use crate::source::Host;
use crate::tensor::proto::{MAX_SIZE, count_of};
use crate::{bail, error};

pub const MAGIC: &[u8] = b"\x93NUMPY";
const MAX_HEADER_BYTES: u64 = 1 << 20;
const MAX_RANK: usize = 64;

pub struct Array {
    pub name: String,
    pub member: Rc<Member>,
    pub item: Item,
    /// The size of the first axis, if there is one.
    pub length: Option<u64>,
    /// The other axes.
    pub row_shape: Vec<u64>,
    is_column_major: bool,
    data_offset: u64,
}

impl Array {
    pub async fn open(host: &Host, name: &str, member: Rc<Member>) -> Result<Self> {
        let mut cursor = Cursor::new(&member, MIN_READ_BYTES);
        let start = cursor.up_to(host, 0, MAGIC.len()).await?;
        if !MAGIC.starts_with(start) {
            let other = file_type::identify(cursor.up_to(host, 0, 512).await?, "", "");
            return Err(other.unwrap_or_else(|| error!(UnknownFormat, "this is not a NumPy array")));
        }
        let version = cursor.exactly(host, 0, 8).await?[6];
        let width = match version {
            1 => 2,
            2 | 3 => 4,
            _ => bail!(Unsupported, "version {version} of NumPy's format is not known"),
        };
        let (offset, length) = (8 + width as u64, number(cursor.exactly(host, 8, width).await?, 0, width));
        if length > MAX_HEADER_BYTES {
            return Err(error!(Limit, "the header claims {length} bytes, above the limit of 1 MiB").at_offset(8));
        }
        let bytes = cursor.exactly(host, offset, length as usize).await?;
        let text = match version {
            3 => String::from_utf8_lossy(bytes).into_owned(),
            _ => bytes.iter().copied().map(char::from).collect(),
        };
        let invalid = || error!(Malformed, "the header is not valid").at_offset(offset);
        let header = literal::parse(&text).ok_or_else(invalid)?;
        let shape = sizes_of(&header["shape"]).filter(|shape| shape.len() <= MAX_RANK).ok_or_else(invalid)?;
        let is_column_major = header["fortran_order"].as_bool().ok_or_else(invalid)? && shape.len() > 1;
        let item = Item::parse(&header["descr"])?;
        if item.memory(&shape) > MAX_SIZE || shape.iter().any(|size| *size > MAX_SIZE) {
            return Err(error!(Limit, "the header claims the shape {shape:?}, which is too large").at_offset(offset));
        }
        let (length, row_shape, data_offset) =
            (shape.first().copied(), shape.get(1..).unwrap_or_default().to_vec(), offset + length);
        Ok(Self { name: name.to_owned(), member, item, length, row_shape, is_column_major, data_offset })
    }

    /// An array with no axes is one row.
    pub fn rows(&self) -> u64 {
        self.length.unwrap_or(1)
    }

    pub fn row_memory(&self) -> u64 {
        self.item.memory(&self.row_shape)
    }

    fn row_bytes(&self) -> u64 {
        count_of(&self.row_shape).saturating_mul(self.item.size as u64)
    }

    fn end(&self) -> u64 {
        self.data_offset + self.rows() * self.row_bytes()
    }

    /// If the size is not what the header calls for, returns the number of whole rows and the error.
    pub fn damage(&self) -> Option<(u64, Error)> {
        let (size, end) = (self.member.size.filter(|size| *size != self.end())?, self.end());
        if size > end {
            return Some((self.rows(), self.locate(more_follows(end))));
        }
        let whole_rows = if self.is_column_major { 0 } else { (size - self.data_offset) / self.row_bytes() };
        let causes = "its writer was never closed, or a download or copy was cut";
        let error = error!(Truncated, "the array ends here, but its header calls for {end} bytes: {causes}");
        Some((whole_rows, self.locate(error.at_offset(size))))
    }

    pub fn locate(&self, error: Error) -> Error {
        error.in_file(&self.member.file.path).in_field(&self.name)
    }

    pub fn column(&self, bytes: &[u8], rows: Range<u64>) -> Result<Column> {
        self.item.column(bytes, (rows.end - rows.start) as usize, &self.row_shape).map_err(|RowError { row, error }| {
            row.into_iter().fold(error, |error, row| error.in_element(rows.start + row as u64))
        })
    }
}

fn more_follows(offset: u64) -> Error {
    error!(Malformed, "more bytes follow the array, as when several are saved to one file")
        .with_advice("Save each array to a file of its own, or all of them with `numpy.savez`")
        .at_offset(offset)
}

pub struct ArrayReader {
    pub array: Rc<Array>,
    cursor: Cursor,
    /// Some rows of a column-major array, in row-major order. Each such block takes a pass over the array.
    block: Vec<u8>,
    block_rows: Range<u64>,
    max_block_bytes: u64,
}

impl ArrayReader {
    /// It buffers about `memory` bytes.
    pub fn new(array: &Rc<Array>, memory: usize) -> Self {
        let cursor = Cursor::new(&array.member, (memory / 4).clamp(MIN_READ_BYTES, MAX_READ_BYTES));
        Self { array: array.clone(), cursor, block: Vec::new(), block_rows: 0..0, max_block_bytes: memory as u64 }
    }

    /// The caller has checked that these rows fit in memory.
    pub async fn read(&mut self, host: &Host, rows: Range<u64>) -> Result<Column> {
        let array = self.array.clone();
        let bytes = self.bytes(host, rows.clone()).await;
        bytes.and_then(|bytes| array.column(bytes, rows)).map_err(|error| array.locate(error))
    }

    /// Checks the rest of the file, once the last row has been read.
    pub async fn finish(&mut self, host: &Host) -> Result<()> {
        let (array, end) = (&self.array, self.array.end());
        if array.member.size.is_none() && !self.cursor.up_to(host, end, 1).await?.is_empty() {
            return Err(array.locate(more_follows(end)));
        }
        self.cursor.finish(host).await.map_err(|error| array.locate(error))
    }

    async fn bytes(&mut self, host: &Host, rows: Range<u64>) -> Result<&[u8]> {
        let row_bytes = self.array.row_bytes();
        let length = ((rows.end - rows.start) * row_bytes) as usize;
        if !self.array.is_column_major || length == 0 {
            return self.cursor.exactly(host, self.array.data_offset + rows.start * row_bytes, length).await;
        }
        if rows.start < self.block_rows.start || rows.end > self.block_rows.end {
            // Blocks have fixed bounds where they can, so that reading backwards or at random reuses them.
            let block_rows = (self.max_block_bytes / row_bytes).max(1);
            let start = if rows.start == self.block_rows.end || rows.end - rows.start > 1 {
                rows.start
            } else {
                rows.start - rows.start % block_rows
            };
            self.transpose(host, start..(start + block_rows).clamp(rows.end, self.array.rows())).await?;
        }
        Ok(&self.block[((rows.start - self.block_rows.start) * row_bytes) as usize..][..length])
    }

    /// The file holds one value of every row, then the next value of every row, and so on.
    async fn transpose(&mut self, host: &Host, rows: Range<u64>) -> Result<()> {
        let Array { row_shape, item: Item { size, .. }, data_offset, .. } = &*self.array;
        let (count, row_bytes) = ((rows.end - rows.start) as usize, self.array.row_bytes() as usize);
        self.block_rows = 0..0;
        self.block.try_reserve_exact((count * row_bytes).saturating_sub(self.block.len()))?;
        self.block.resize(count * row_bytes, 0);
        for stored in 0..count_of(row_shape) {
            let step = |(position, rest): (u64, u64), size: &u64| (position * size + rest % size, rest / size);
            let (position, _) = row_shape.iter().fold((0, stored), step);
            let offset = data_offset + (stored * self.array.rows() + rows.start) * *size as u64;
            let values = self.cursor.exactly(host, offset, count * size).await?;
            for (row, value) in self.block.chunks_exact_mut(row_bytes).zip(values.chunks_exact(*size)) {
                row[position as usize * size..][..*size].copy_from_slice(value);
            }
        }
        self.block_rows = rows;
        Ok(())
    }
}
