//! Reads the header of a page, which is a struct in Thrift's compact protocol. The crate `parquet` does not show its
//! own, whose sizes must be checked before a page is decompressed.

/// Only the statistics are nested, and a later version of the format will not go much deeper.
const MAX_DEPTH: usize = 16;
const FIELDS: usize = 9;

/// The integers and booleans of the header, and of the structs directly inside it, by their fields' numbers.
#[derive(Default)]
pub struct PageHeader {
    numbers: [[Option<i32>; FIELDS]; FIELDS],
    /// The number of bytes that it takes.
    pub length: usize,
}

pub enum Fault {
    /// The header goes on after the bytes that were given.
    Incomplete,
    Invalid,
}

impl PageHeader {
    /// The number that stands for the header itself, in place of that of an inner struct.
    pub const TOP: usize = 0;

    pub fn parse(bytes: &[u8]) -> Result<Self, Fault> {
        let mut parser = Parser { bytes, header: Self::default() };
        parser.fields(Some(Self::TOP), 0)?;
        Ok(Self { length: bytes.len() - parser.bytes.len(), ..parser.header })
    }

    pub fn get(&self, owner: usize, field: usize) -> Option<i32> {
        self.numbers[owner][field]
    }
}

struct Parser<'a> {
    bytes: &'a [u8],
    header: PageHeader,
}

const TRUE: u8 = 1;
const FALSE: u8 = 2;
const BYTE: u8 = 3;
const I16: u8 = 4;
const I32: u8 = 5;
const I64: u8 = 6;
const DOUBLE: u8 = 7;
const BINARY: u8 = 8;
const LIST: u8 = 9;
const SET: u8 = 10;
const STRUCT: u8 = 12;

impl Parser<'_> {
    /// The fields of a struct that has no `owner` are not kept.
    fn fields(&mut self, owner: Option<usize>, depth: usize) -> Result<(), Fault> {
        let mut id = 0_i64;
        while let tag @ 1.. = self.byte()? {
            id = if tag >> 4 == 0 { self.signed()? } else { id.saturating_add((tag >> 4).into()) };
            let field = usize::try_from(id).ok().filter(|field| (1..FIELDS).contains(field));
            let number = match tag & 15 {
                kind @ (TRUE | FALSE) => Some((kind == TRUE).into()),
                I32 => Some(self.signed()?.try_into().map_err(|_| Fault::Invalid)?),
                STRUCT if depth == 0 => self.fields(field, 1).map(|()| None)?,
                kind => self.skip(kind, depth).map(|()| None)?,
            };
            if let (Some(owner), Some(field)) = (owner, field) {
                self.header.numbers[owner][field] = number;
            }
        }
        Ok(())
    }

    fn skip(&mut self, kind: u8, depth: usize) -> Result<(), Fault> {
        match kind {
            _ if depth > MAX_DEPTH => Err(Fault::Invalid),
            TRUE | FALSE | BYTE => self.advance(1),
            I16 | I32 | I64 => self.unsigned().map(drop),
            DOUBLE => self.advance(8),
            BINARY => self.unsigned().and_then(|length| self.advance(length)),
            LIST | SET => {
                let tag = self.byte()?;
                let count = if tag >> 4 == 15 { self.unsigned()? } else { (tag >> 4).into() };
                (0..count).try_for_each(|_| self.skip(tag & 15, depth + 1))
            }
            STRUCT => self.fields(None, depth + 1),
            _ => Err(Fault::Invalid),
        }
    }

    fn advance(&mut self, length: u64) -> Result<(), Fault> {
        let length = usize::try_from(length).map_err(|_| Fault::Invalid)?;
        self.bytes.split_off(..length).map(drop).ok_or(Fault::Incomplete)
    }

    fn byte(&mut self) -> Result<u8, Fault> {
        self.bytes.split_off_first().copied().ok_or(Fault::Incomplete)
    }

    fn unsigned(&mut self) -> Result<u64, Fault> {
        varint(&mut self.bytes).ok_or(if self.bytes.is_empty() { Fault::Incomplete } else { Fault::Invalid })
    }

    fn signed(&mut self) -> Result<i64, Fault> {
        self.unsigned().map(|zigzag| (zigzag >> 1) as i64 ^ -((zigzag & 1) as i64))
    }
}

pub fn varint(bytes: &mut &[u8]) -> Option<u64> {
    let mut number = 0;
    for shift in (0..64).step_by(7) {
        let byte = bytes.split_off_first()?;
        number |= u64::from(byte & 0x7f) << shift;
        if byte & 0x80 == 0 {
            return Some(number);
        }
    }
    None
}
