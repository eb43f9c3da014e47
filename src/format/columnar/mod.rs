//! Parquet and Arrow IPC as sources. Both are files of typed columns, whose rows are in groups that are decoded apart:
//! Parquet's row groups, and Arrow's record batches.
//!
//! [`listing`] finds the files of an input, and a [`File`](file::File) holds what one of them says of itself. A
//! [`FileSet`](file_set::FileSet) gives them one type, and a [`Cursor`](cursor::Cursor) reads its rows with a
//! [`Decoder`](decoder::Decoder), which runs in the optional module `crates/parquet`. [`Conventions`](super::table::Conventions)
//! turn the stored columns into the fields of the elements, and [`source`] puts all that together.

mod cursor;
mod decoder;
mod file;
mod file_set;
mod listing;
mod partitions;
mod rewritten;
mod share;
mod source;
mod types;
mod wanted;

use tfdata_columnar::FileFormat;

use super::Reader;

pub const PARQUET_READER: Reader = Reader {
    recognizes: |input| listing::recognizes(FileFormat::Parquet, input),
    open: |input| Box::pin(source::open(FileFormat::Parquet, input)),
};

pub const ARROW_READER: Reader = Reader {
    recognizes: |input| listing::recognizes(FileFormat::Arrow, input),
    open: |input| Box::pin(source::open(FileFormat::Arrow, input)),
};

/// The value of the option `kind`, which is also the name of the plug-in.
fn name_of(format: FileFormat) -> &'static str {
    match format {
        FileFormat::Parquet => "parquet",
        FileFormat::Arrow => "arrow",
    }
}
