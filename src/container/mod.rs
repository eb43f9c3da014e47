//! The container stage: finds where each record of a file begins, and checks that it is intact.
//!
//! Three traits describe a container format. A [`Format`] recognises its files and makes a [`Container`] for each.
//! A `Container` lives as long as the dataset and remembers what helps later reads, such as an index. It makes an
//! [`ElementReader`] for each pass, which returns the records of one element at a time.
//!
//! To add a format, implement the three traits in a new module and list it in [`FORMATS`].

pub mod array_record;
pub mod file_type;
pub mod slice;
pub mod tfrecord;
pub mod whole_file;

use std::ops::Range;
use std::rc::Rc;

use serde::Serialize;

use crate::codec::Compression;
use crate::error::{Error, Result};
use crate::source::{Entry, Host, Pending, Request};
use crate::window::Window;

/// The formats that are recognised by their content, in the order in which they are tried.
const FORMATS: &[&dyn Format] = &[&array_record::ArrayRecord, &tfrecord::TfRecord];

/// How much of a file is asked for before the formats are tried, and how much of that a slow stream is waited for.
const HEAD_BYTES: usize = 4 << 10;
const SIGNATURE_BYTES: usize = 8;

pub trait Format {
    fn name(&self) -> &'static str;

    /// Tells whether `file` has this format. `head` is the start of the file, and may be extended.
    fn detect<'a>(&self, host: &'a Host, file: &'a Entry, head: &'a mut Window) -> Pending<'a, Detection>;

    fn container(&self, file: Entry, settings: Rc<Settings>) -> Rc<dyn Container>;

    /// The name of the compression, for a format that compresses parts of a file by itself.
    fn inner_compression<'a>(
        &self,
        _host: &'a Host,
        _file: &'a Entry,
        _limit: u64,
    ) -> Pending<'a, Option<&'static str>> {
        Box::pin(async { Ok(None) })
    }
}

pub trait Container {
    /// Returns a reader that is positioned at [`Container::start_before`] of `element`.
    fn reader(self: Rc<Self>, context: &Context, element: u64) -> Pending<'_, Box<dyn ElementReader>>;

    /// The last element, up to `element`, at which a new reader can start.
    fn start_before(&self, _element: u64) -> u64 {
        0
    }

    /// Frees the memory that only makes random access faster.
    fn release_caches(&self) {}

    /// How the file is stored, as far as passes have seen.
    fn storage(&self) -> Storage;
}

pub trait ElementReader {
    /// Returns the current element, unless more must be read first or the file has ended.
    fn peek(&mut self) -> Option<Records<'_>>;

    /// Reads until [`ElementReader::peek`] has an element. Returns false at the end of the file.
    fn fill<'a>(&'a mut self, context: &'a Context) -> Pending<'a, bool>;

    /// Moves past the current element.
    fn advance(&mut self);

    /// Moves past the current element, and counts it as lost.
    fn discard(&mut self);

    fn counts(&self) -> Counts;

    /// The place of one of the current element's records.
    fn place(&self, record: usize) -> Place<'_>;
}

/// Where a record is, as far as its container can tell.
pub struct Place<'a> {
    pub file: &'a Entry,
    pub record: Option<u64>,
    pub offset: Option<u64>,
}

impl Place<'_> {
    pub fn add_to(&self, error: Error) -> Error {
        let error = self.record.into_iter().fold(error.in_file(&self.file.path), Error::at_record);
        self.offset.into_iter().fold(error, Error::at_offset)
    }
}

/// What the start of a file shows.
pub enum Detection {
    /// The file has no bytes, which means no records under every compression.
    Empty,
    Valid(Compression),
    /// The file has this format, but its start is damaged.
    Damaged(Compression),
    /// The file has another format, which the error names.
    OtherFormat(Error),
    Unknown(Error),
}

/// Tries each format on `file`. If none recognises it, the result is what the last one found.
pub async fn detect(host: &Host, file: &Entry) -> Result<(&'static dyn Format, Detection)> {
    let mut result = (FORMATS[0], Detection::Empty);
    let mut head = Window::default();
    host.read(file, 0, HEAD_BYTES, &mut head).await?;
    host.read_head(file, SIGNATURE_BYTES, &mut head).await?;
    for format in FORMATS {
        result = (*format, format.detect(host, file, &mut head).await?);
        if !matches!(result.1, Detection::OtherFormat(_) | Detection::Unknown(_)) {
            break;
        }
    }
    Ok(result)
}

/// Tells whether a record can be the one at the given position within an element.
pub type RecordTest = Box<dyn Fn(&[u8], usize) -> bool>;

/// What all the files of a dataset have in common.
pub struct Settings {
    pub records_per_element: usize,
    /// Finds the start of an element after an unknown number of records was lost.
    pub fits_position: RecordTest,
    pub record_limit: u64,
    /// The compression that the user gave, which turns detection off.
    pub compression: Option<Compression>,
    /// The compression of an unrecognised file, if the layout proves that every file holds records.
    pub assumed_compression: Option<Compression>,
    pub total_bytes: Option<u64>,
}

/// What all the readers of one pass have in common.
pub struct Context {
    pub host: Host,
    pub skip_damage: bool,
    /// Whether the pass numbers the elements as the dataset does, so that it may add to the indexes.
    pub indexing: bool,
    pub buffering: Buffering,
    /// The search for a valid record after damage stops at this offset.
    pub search_limit: u64,
}

impl Context {
    /// Fails with `error`, or only reports it if damage is being skipped.
    pub async fn report(&self, error: Error) -> Result<()> {
        if !self.skip_damage || error.is_out_of_memory() || error.is_valid_record {
            return Err(error);
        }
        self.host.request(Request::Problem(error)).await;
        Ok(())
    }
}

/// How much memory a reader may use for its buffers.
#[derive(Clone, Copy)]
pub struct Buffering {
    /// The number of bytes to read at a time.
    pub read_bytes: usize,
    /// Whether many readers are open at once, so that each must free what it can between elements.
    pub shared: bool,
}

/// The records of one element, whose checksums have been verified.
#[derive(Clone, Copy)]
pub struct Records<'a> {
    pub window: &'a [u8],
    pub spans: &'a [Range<usize>],
}

impl<'a> Records<'a> {
    #[inline]
    pub fn get(self, index: usize) -> &'a [u8] {
        &self.window[self.spans[index].clone()]
    }
}

/// The elements of a file that come before the current one.
#[derive(Clone, Copy, Default)]
pub struct Counts {
    /// This is also the index of the current element, since lost elements have no index.
    pub intact: u64,
    pub lost: u64,
}

/// The properties of a file that decide whether, and how, Python can read it.
#[derive(Clone, Copy, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Storage {
    pub compression: Option<Compression>,
    pub large_snappy_block: bool,
    pub several_zlib_streams: bool,
    pub empty_first_gzip_member: bool,
    pub dialect: Option<Dialect>,
}

/// What another reader must be told about a CSV file.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Dialect {
    pub delimiter: char,
    pub decimal_mark: char,
    pub lines_above_header: u64,
}
