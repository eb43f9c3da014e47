//! Finds the members of a `.npz` file, which is a ZIP archive.

use std::rc::Rc;

use super::member::{Cursor, MIN_READ_BYTES, Member};
use crate::error::{Error, Result};
use crate::source::{Entry, Host};
use crate::{bail, error};

const LOCAL_HEADER: &[u8] = b"PK\x03\x04";
const LOCAL_HEADER_BYTES: usize = 30;
const CENTRAL_HEADER: &[u8] = b"PK\x01\x02";
const CENTRAL_HEADER_BYTES: usize = 46;
const END: &[u8] = b"PK\x05\x06";
const END_BYTES: usize = 22;
const ZIP64_END: &[u8] = b"PK\x06\x06";
const ZIP64_END_BYTES: usize = 56;
const ZIP64_LOCATOR: &[u8] = b"PK\x06\x07";
const ZIP64_LOCATOR_BYTES: usize = 20;
const ZIP64_EXTRA_FIELD: u64 = 1;
const STORED: u64 = 0;
const DEFLATED: u64 = 8;

/// What the central directory says of one member.
pub struct Listed {
    pub name: String,
    is_encrypted: bool,
    method: u64,
    checksum: u32,
    size: u64,
    stored_size: u64,
    header_offset: u64,
}

pub fn is_archive(head: &[u8]) -> bool {
    head.starts_with(LOCAL_HEADER) || head.starts_with(END)
}

/// The name of the first member of the archive that starts with `head`.
pub fn first_name(head: &[u8]) -> Option<&[u8]> {
    head.get(LOCAL_HEADER_BYTES..).filter(|_| head.starts_with(LOCAL_HEADER))?.get(..number(head, 26, 2) as usize)
}

pub async fn list(host: &Host, file: &Entry) -> Result<Vec<Listed>> {
    let Some(size) = file.size.filter(|_| !file.once) else {
        bail!(Unsupported, "a .npz file is read from its end, which a stream does not allow. Save it first");
    };
    let mut cursor = Cursor::new(&Member::whole(file), 64 << 10);
    let (mut offset, length, count) = find_directory(host, &mut cursor, size).await?;
    let end = offset.checked_add(length).filter(|end| *end <= size).ok_or_else(|| damaged(size))?;
    let mut members = Vec::new();
    while offset < end {
        let header = cursor.exactly(host, offset, CENTRAL_HEADER_BYTES).await?;
        if !header.starts_with(CENTRAL_HEADER) {
            return Err(damaged(offset));
        }
        let [name, extra, comment] = [28, 30, 32].map(|at| number(header, at, 2) as usize);
        let header = cursor.exactly(host, offset, CENTRAL_HEADER_BYTES + name + extra).await?;
        let (name, extra) = header[CENTRAL_HEADER_BYTES..].split_at(name);
        let [size, stored_size, header_offset] = widened([24, 20, 42].map(|at| number(header, at, 4)), extra);
        members.push(Listed {
            name: String::from_utf8_lossy(name).into_owned(),
            is_encrypted: number(header, 8, 2) & 1 == 1,
            method: number(header, 10, 2),
            checksum: number(header, 16, 4) as u32,
            size,
            stored_size,
            header_offset,
        });
        offset += (header.len() + comment) as u64;
    }
    // Some writers let a count of 16 bits wrap around.
    if members.len() as u16 == count as u16 { Ok(members) } else { Err(damaged(end)) }
}

/// Returns the central directory's offset, length and number of members. A comment may follow the record that has them.
async fn find_directory(host: &Host, cursor: &mut Cursor, size: u64) -> Result<(u64, u64, u64)> {
    let length = size.min((ZIP64_LOCATOR_BYTES + END_BYTES) as u64 + u64::from(u16::MAX));
    let tail = cursor.exactly(host, size - length, length as usize).await?;
    let Some(at) = tail.windows(END_BYTES).rposition(|record| record.starts_with(END)) else {
        let cause = "the archive's directory is missing: its writer was never closed, or a download or copy was cut";
        return Err(error!(Truncated, "{cause}").at_offset(size));
    };
    let locator = &tail[at.saturating_sub(ZIP64_LOCATOR_BYTES)..at];
    if !locator.starts_with(ZIP64_LOCATOR) {
        return Ok((number(tail, at + 16, 4), number(tail, at + 12, 4), number(tail, at + 10, 2)));
    }
    let offset = number(locator, 8, 8).min(size);
    let record = cursor.exactly(host, offset, ZIP64_END_BYTES).await?;
    if record.starts_with(ZIP64_END) {
        Ok((number(record, 48, 8), number(record, 40, 8), number(record, 32, 8)))
    } else {
        Err(damaged(offset))
    }
}

/// A number that does not fit 32 bits is in an extra field, which has only those, in this order.
fn widened(numbers: [u64; 3], mut extra: &[u8]) -> [u64; 3] {
    while !extra.is_empty() && number(extra, 0, 2) != ZIP64_EXTRA_FIELD {
        extra = extra.get(4 + number(extra, 2, 2) as usize..).unwrap_or_default();
    }
    let mut wide = extra.get(4..).unwrap_or_default().as_chunks().0.iter().copied().map(u64::from_le_bytes);
    numbers.map(|narrow| if narrow == u64::from(u32::MAX) { wide.next().unwrap_or(narrow) } else { narrow })
}

impl Listed {
    /// Returns where its bytes start. The directory has no checksum, so the name in the member's own header must agree.
    pub async fn find_start(&self, host: &Host, file: &Entry) -> Result<u64> {
        let (size, mut cursor) = (file.size.unwrap_or(0), Cursor::new(&Member::whole(file), MIN_READ_BYTES));
        let offset = self.header_offset.min(size);
        let header = cursor.up_to(host, offset, LOCAL_HEADER_BYTES + self.name.len()).await?;
        let start = offset + LOCAL_HEADER_BYTES as u64 + number(header, 26, 2) + number(header, 28, 2);
        let has_name = first_name(header).is_some_and(|name| String::from_utf8_lossy(name) == self.name);
        if has_name && start.saturating_add(self.stored_size) <= size { Ok(start) } else { Err(damaged(offset)) }
    }

    pub fn open(&self, file: &Entry, start: u64) -> Result<Rc<Member>> {
        if self.is_encrypted || ![STORED, DEFLATED].contains(&self.method) {
            bail!(Unsupported, "it is encrypted, or has a compression that NumPy does not write. Unpack the archive");
        }
        // Deflate cannot make anything smaller than this.
        let max_size = self.stored_size.saturating_mul(if self.method == DEFLATED { 1032 } else { 1 });
        if self.size > max_size {
            let error = error!(Limit, "it claims {} bytes, which its {} cannot hold", self.size, self.stored_size);
            return Err(error.at_offset(start));
        }
        let deflated_size = (self.method == DEFLATED).then_some(self.stored_size);
        Ok(Member::archived(file, start, self.size, deflated_size, self.checksum))
    }
}

/// A little-endian number. Bytes past the end count as zeros.
pub fn number(bytes: &[u8], at: usize, width: usize) -> u64 {
    bytes.iter().skip(at).take(width).rev().fold(0, |number, byte| number << 8 | u64::from(*byte))
}

fn damaged(offset: u64) -> Error {
    error!(Malformed, "the archive's directory is damaged").at_offset(offset)
}
