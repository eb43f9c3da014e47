//! The decoder stage: turns the records of each element into one row of a set of columns.
//!
//! A [`Content`] says what a dataset's records hold. For each pass it makes a [`Decoder`], which appends rows to its
//! columns until a [`BatchBuilder`] takes them.
//!
//! To add a kind of record, implement both traits in a new module and list it in [`RECORD_KINDS`].

mod batch_builder;
mod bytes;
mod declared;
mod example;
mod other_messages;
mod selection;
mod structure;
mod tensors;

use std::rc::Rc;

pub use batch_builder::BatchBuilder;
pub use bytes::Bytes;
pub use declared::{Declarations, Declared, Encoding, float_image};
pub use selection::{PARTS, closest_name, inside, is_wanted};
pub use structure::{assemble, spec_of};
pub use tensors::Tensors;

use crate::batch::Column;
use crate::container::Records;
use crate::error::{Error, Result};
use crate::tensor::Items;
use crate::tensor::budget::Budget;
use crate::warning::Warning;

/// The kinds of record that can be detected. Where several fit equally well, the first is chosen.
pub const RECORD_KINDS: &[RecordKind] =
    &[example::EXAMPLE, example::SEQUENCE_EXAMPLE, other_messages::RANKING_LIST, other_messages::EVENT];

pub struct RecordKind {
    /// The value of the `records` option that chooses this kind.
    pub name: &'static str,
    /// The name of the protobuf message.
    pub message: &'static str,
    /// Whether a record is of this kind and has no other fields. The answer does not depend on any limit.
    pub recognizes: fn(record: &[u8], is_first: bool) -> bool,
    /// `detected` says that the kind was guessed from the first records, and not given by the user.
    pub content: fn(detected: bool) -> Rc<dyn Content>,
    /// What the user should know if this kind is detected.
    pub warning: Option<fn() -> Warning>,
}

pub fn record_kind(name: &str) -> Option<&'static RecordKind> {
    RECORD_KINDS.iter().find(|kind| kind.name == name)
}

pub trait Content {
    /// The value of `dataset.records`, which is `None` for tensors.
    fn name(&self) -> Option<&'static str>;

    /// Makes a decoder for the given paths or features, or else for all of them.
    fn decoder(&self, select: Option<&[String]>) -> Box<dyn Decoder>;

    /// Fails if the `select` option cannot apply to this content.
    fn check_selection(&self, select: &[String]) -> Result<()>;

    fn records_per_element(&self) -> usize {
        1
    }

    /// Whether `record` can be the one at `position` within an element.
    fn fits_position(&self, _record: &[u8], _position: usize) -> bool {
        true
    }
}

pub trait Decoder {
    /// Adds an element as row number `row`. After an error, the columns are as they were before.
    fn push(
        &mut self,
        records: Records,
        row: usize,
        element: &mut ElementState,
    ) -> std::result::Result<(), RecordError>;

    /// Removes and returns the elements, of which there are `rows`.
    fn take(&mut self, rows: usize) -> Result<Column>;

    /// Whether `rows` rows share so few of their fields that their batch should end.
    fn is_wide(&self, _rows: usize) -> bool {
        false
    }

    /// Removes and returns what has been added so far to one of the large columns of a batch.
    fn take_part(&mut self, _batch_size: usize) -> Option<ColumnPart> {
        None
    }

    /// The warnings that can be given only after every element has been decoded.
    fn final_warnings(&self) -> Vec<Warning> {
        Vec::new()
    }
}

/// What a decoder keeps track of while it decodes one element.
pub struct ElementState {
    pub budget: Budget,
    /// Something that the user should be warned of. It is an `Error` so that the reader can add its place.
    pub warning: Option<Error>,
}

/// An error, and the position within the element of the record that caused it.
pub type RecordError = (usize, Error);

/// The next bytes of a column, which are passed to JavaScript before the rest of their batch.
pub struct ColumnPart {
    pub column: usize,
    pub bytes: Vec<u8>,
    /// The length of the column in a full batch.
    pub batch_bytes: usize,
}

/// Takes the items and leaves as much capacity again, since the next chunk is usually about as large.
fn take_items(items: &mut Items) -> Items {
    fn take<T>(vector: &mut Vec<T>) -> Vec<T> {
        const MAX_BYTES: usize = 16 << 20;
        let capacity = (vector.len() + vector.len() / 16).min(MAX_BYTES / size_of::<T>());
        std::mem::replace(vector, Vec::with_capacity(capacity))
    }
    Items { bytes: take(&mut items.bytes), ends: take(&mut items.ends) }
}

fn nothing_to_select() -> Error {
    crate::error!(InvalidArgument, "`select` needs elements with keys or features, and these have none")
        .with_option("select")
}
