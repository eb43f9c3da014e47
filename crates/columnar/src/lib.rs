//! The messages between the engine and the decoder of Parquet and Arrow files, which is in another WebAssembly module.
//!
//! The engine starts a decoder with a [`Task`], and the two then take turns. A message from the decoder ends with the
//! byte [`BATCH`] or [`REPLY`], which says what precedes it. The engine answers [`Reply::Read`] with the bytes, and a
//! batch or [`Reply::End`] with a [`Command`]. Everything but bytes and batches is JSON.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// Marks a [`Reply`].
pub const REPLY: u8 = 0;
/// Marks the buffers of a batch, in the form that the engine's `batch::serialize` reads.
pub const BATCH: u8 = 1;

/// On the way to the Parquet encoder, this key of a field's metadata holds its [`Original::layout`].
pub const LAYOUT_KEY: &str = "tfdata:layout";
/// The layouts of lists.
pub const LARGE_LIST: &str = "LargeList";
pub const FIXED_SIZE_LIST: &str = "FixedSizeList";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum FileFormat {
    Parquet,
    Arrow,
}

/// The work of one decoder, which concerns one file.
#[derive(Serialize, Deserialize)]
pub struct Task {
    pub format: FileFormat,
    /// It is absent for an Arrow stream that can be read only in order.
    pub size: Option<u64>,
    /// The positions of the columns to decode, in ascending order. Without them the file is only described.
    pub columns: Option<Vec<usize>>,
    /// The fields inside those columns that are left out, in sorted order. Each is the name of its column, and those
    /// of the fields of structs that lead to it.
    pub omitted: Vec<Vec<String>>,
    /// See [`Contents::dictionaries`].
    pub dictionaries: Vec<u64>,
    /// About how many stored bytes to hold at a time. More bytes mean fewer reads.
    pub buffer_bytes: u64,
    /// The most that a page, or the columns of an Arrow batch, may expand to.
    pub block_limit: u64,
    pub row_limit: u64,
    pub batch_rows: usize,
}

#[derive(Serialize, Deserialize)]
pub enum Command {
    /// Gives the next batch of the current row group.
    Next,
    /// Gives the batch that starts at this row of a row group.
    Seek(RowGroup, u64),
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    /// Fewer bytes are given only at the end of the file.
    Read {
        offset: u64,
        length: usize,
    },
    Contents(Contents),
    /// The row group has no more rows, or none has been chosen yet.
    End,
    Failure(Failure),
}

/// What a file's footer or the headers of its messages say.
#[derive(Default, Serialize, Deserialize)]
pub struct Contents {
    pub columns: Vec<Node>,
    pub metadata: BTreeMap<String, String>,
    /// None is empty. A stream that can be read only in order has one, of `u64::MAX` rows.
    pub row_groups: Vec<RowGroup>,
    /// The offsets of Arrow's dictionary batches.
    pub dictionaries: Vec<u64>,
    pub compression: Option<String>,
    /// Whether a Parquet file names another library than ours as its writer.
    #[serde(default)]
    pub has_other_writer: bool,
    /// What is wrong with the part of the file that follows these row groups.
    pub damage: Option<Failure>,
}

/// A Parquet row group or an Arrow record batch, which is decoded without any other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RowGroup {
    pub number: usize,
    pub offset: u64,
    pub rows: u64,
}

/// A column, or a field inside one.
#[derive(Clone, Serialize, Deserialize)]
pub struct Node {
    pub name: String,
    pub kind: Kind,
    pub children: Vec<Node>,
    pub foreign: Option<Foreign>,
    pub original: Original,
    /// Whether the file's statistics show that this leaf is null in every row.
    pub is_all_null: bool,
}

/// The form in which the decoder gives the values.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    Null,
    /// It has TensorFlow's name for the dtype. A `bool` takes a byte.
    Number(String),
    Text,
    Bytes,
    List,
    FixedSizeList(i32),
    Struct,
    /// It has the name of the type. Such a column cannot be decoded.
    Unsupported(String),
}

/// A type that TensorFlow lacks. A time is given as an int64, a decimal as text, and a map as a list of entries.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Foreign {
    /// It may have the name of a time zone, and then counts from 1970 in UTC.
    Timestamp(Unit, Option<String>),
    Date(Unit),
    Time(Unit),
    Duration(Unit),
    Decimal {
        bytes: u8,
        precision: u8,
        scale: i8,
    },
    FixedSizeBinary(i32),
    Map {
        is_sorted: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Unit {
    Day,
    Second,
    Millisecond,
    Microsecond,
    Nanosecond,
}

impl Unit {
    /// The number of digits after the point of the seconds.
    pub fn digits(self) -> u32 {
        match self {
            Self::Day | Self::Second => 0,
            Self::Millisecond => 3,
            Self::Microsecond => 6,
            Self::Nanosecond => 9,
        }
    }
}

/// What a file says of a field that makes no difference to its values, and is kept for another such file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Original {
    pub is_required: bool,
    /// Arrow's name for a large, a viewed or a dictionary type, after `ordered ` if the dictionary is.
    pub layout: Option<String>,
    pub fixed_size: Option<i32>,
    pub metadata: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Failure {
    pub code: Code,
    pub cause: String,
    pub offset: Option<u64>,
    pub column: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Code {
    Truncated,
    Checksum,
    Malformed,
    Unsupported,
    BlockLimit,
    RowLimit,
    OutOfMemory,
}

impl Failure {
    pub fn new(code: Code, cause: impl Into<String>) -> Self {
        Self { code, cause: cause.into(), offset: None, column: None }
    }

    /// An offset that is known already is the more exact one.
    pub fn at(self, offset: u64) -> Self {
        Self { offset: self.offset.or(Some(offset)), ..self }
    }

    pub fn in_column(self, name: &str) -> Self {
        Self { column: Some(name.to_owned()), ..self }
    }
}
