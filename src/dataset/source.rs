//! The interface of everything that elements are read from.

use std::cell::Cell;
use std::pin::Pin;
use std::rc::Rc;

use arrow_array::RecordBatch;
use arrow_schema::{Field, FieldRef};
use async_fn_stream::{TryStreamEmitter, try_fn_stream};
use futures_lite::{Stream, StreamExt};
use serde::{Deserialize, Serialize};

use super::{Annotations, Inspection, Partitioning, Projection};
use crate::batch::{self, Location};
use crate::container::Storage;
use crate::error::{Error, Reason, Result};
use crate::source::{Host, Pending, Request};
use crate::tensor::DType;
use crate::warning::Warning;

/// The batches of one pass. None is empty, and the batches before an error are still delivered.
pub type Batches = Pin<Box<dyn Stream<Item = Result<RecordBatch>>>>;

pub type Emitter = TryStreamEmitter<RecordBatch, Error>;

/// Makes a stream of the batches that `body` emits. It runs only as far as the stream is read.
pub fn generate(body: impl AsyncFnOnce(Emitter) -> Result<()> + 'static) -> Batches {
    Box::pin(try_fn_stream(|emitter| body(emitter)))
}

/// Emits all of `batches`.
pub async fn forward(mut batches: Batches, output: &Emitter) -> Result<()> {
    while let Some(batch) = batches.try_next().await? {
        output.emit(batch).await;
    }
    Ok(())
}

pub async fn count_rows(mut batches: Batches) -> Result<u64> {
    let mut count = 0;
    while let Some(batch) = batches.try_next().await? {
        count += batch.num_rows() as u64;
    }
    Ok(count)
}

/// What one reading of a dataset is for.
#[derive(Clone)]
pub struct Pass {
    pub host: Host,
    pub needs: Needs,
    /// Every record must be valid, even if nothing decodes it later.
    pub validates: bool,
    /// Every record is checked, and all damage is reported and skipped.
    pub verifies: bool,
    /// Whether the stored records include those that are intact but do not decode, which skipping damage leaves out.
    pub keeps_unreadable: bool,
    /// Whether the stored rows will be decoded in another order, so that a source that cannot seek must keep their values.
    pub reorders: bool,
    /// It is set if the elements go to an output that is kept, and has the name of its format and the fields that it
    /// gets. A source then refuses what it would otherwise only warn of.
    pub written: Option<(&'static str, Rc<Projection>)>,
    /// The elements are printed for someone to look at, so a few of them should come at once.
    pub is_shown: bool,
    /// It must stay on one thread.
    pub is_undivided: bool,
    /// The number of checks that the latest batch has left open. While there are any, a reader does not stop early.
    pub open_checks: Rc<Cell<u32>>,
}

/// A reader that needs only the number of the elements, or only their locations, lets a selection do less.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Needs {
    Count,
    Locations,
    Everything,
}

impl Pass {
    pub fn new(host: Host) -> Self {
        Self {
            host,
            needs: Needs::Everything,
            validates: false,
            verifies: false,
            keeps_unreadable: false,
            reorders: false,
            written: None,
            is_shown: false,
            is_undivided: false,
            open_checks: Rc::default(),
        }
    }

    pub fn needing(&self, needs: Needs) -> Self {
        Self { needs, ..self.clone() }
    }

    /// Fails with `error`, or only reports it if this pass or its source skips damage.
    pub async fn report(&self, error: Error, skips_damage: bool) -> Result<()> {
        if !self.verifies && !skips_damage || error.is_out_of_memory() {
            return Err(error);
        }
        self.host.request(Request::Problem(error)).await;
        Ok(())
    }
}

/// How stored elements are to be decoded.
#[derive(Clone, Default)]
pub struct Decoding {
    /// The paths of the fields that are wanted, if not all are. A name that no element has is no error here, and a source
    /// may decode more than these.
    pub select: Option<Rc<[String]>>,
    /// Asks for batches of exactly this many rows, except for the last. They have only the `element` column.
    pub batch_size: Option<usize>,
    /// Takes the decoder's warnings in place of the host. One of a name that was never found suggests another.
    pub on_warning: Option<Rc<dyn Fn(Warning)>>,
    /// Whoever reads the batches reports the names that no element has, so the decoder does not.
    pub has_checked_names: bool,
    /// The host is going to make JavaScript values of the elements. A source whose elements are the results of one of the
    /// host's functions then gives that function's arguments.
    pub is_for_host: bool,
}

impl Decoding {
    pub async fn warn(&self, host: &Host, warning: Warning) {
        match &self.on_warning {
            _ if self.has_checked_names && warning.reason == Some(Reason::UnknownSelection) => {}
            Some(take) => take(warning),
            None => host.warn(warning).await,
        }
    }
}

/// What the operations and the sinks need to know about a source.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Properties {
    /// It can be read only once.
    pub is_stream: bool,
    /// It is one of several parts, which other tasks read.
    pub is_shard: bool,
    pub skips_damage: bool,
    /// Its keys have no order of their own, and are sorted by name.
    pub has_sorted_keys: bool,
    /// Its decoder reports the names in the `select` option that no element has.
    pub applies_select: bool,
    /// It has [`Source::schema`] even as a stream or a shard, so nothing needs to be declared.
    #[serde(default)]
    pub finds_schema: bool,
}

/// What JavaScript shows of a source.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Description {
    pub kind: &'static str,
    /// The name of the files' format.
    pub format: &'static str,
    pub location: String,
    pub compression: &'static str,
    /// What the records are, unless they are tensors.
    pub records: Option<&'static str>,
    /// Whether the declared type is to be shown as a spec.
    pub has_spec: bool,
    /// Whether the files state the type of every field. It is shown as a spec, although a value may be missing.
    pub has_schema: bool,
    /// The stored dtype of each flat component, if the records are tensors.
    pub dtypes: Option<Vec<DType>>,
    /// The host's numbers for the files.
    pub files: Vec<u32>,
    pub warnings: Vec<Warning>,
}

/// What a message type says of one path. The declared type cannot tell, since a message may contain itself.
#[derive(Default)]
pub struct MessagePath {
    /// It is `None` if only the data can tell, as for the key of a map.
    pub exists: Option<bool>,
    /// A message or a map has none.
    pub dtype: Option<DType>,
    pub default: Option<DefaultValue>,
}

/// The value that a proto2 field has if it is not set.
pub struct DefaultValue {
    pub dtype: DType,
    /// A string, or one little-endian value.
    pub bytes: Vec<u8>,
    /// The path of the innermost list or map entry on the way, each of whose messages has the field once. It is empty if
    /// there is none.
    pub holder: String,
}

/// Something that has elements, such as the files of a dataset.
///
/// A source gives its elements in two steps. [`Source::stored`] finds them, and [`Source::decode`] adds their values.
/// A selection works between the two, so that it decodes only the fields that it names, and a copy decodes nothing.
/// The other methods have defaults, which a source overrides where it has a faster way.
pub trait Source: 'static {
    fn describe(&self) -> Description;

    fn properties(&self) -> Properties;

    /// The type of the elements, as far as it is known without reading them. It is that of an empty batch.
    fn declared(&self, select: Option<&[String]>) -> Result<FieldRef>;

    /// The elements as they are stored: a `location` column, and either `records` or the `element`s themselves.
    fn stored(self: Rc<Self>, pass: Pass) -> Batches;

    /// Adds the `element` column to stored batches, whose rows may have been selected or reordered.
    fn decode(self: Rc<Self>, pass: Pass, stored: Batches, decoding: Decoding) -> Batches;

    /// Puts an element's file and position in an error.
    fn locate(&self, location: Location, error: Error) -> Error;

    /// The inferred type of all the elements, if the source has to find it for itself, as a text file does.
    fn schema(self: Rc<Self>, _pass: Pass) -> Pending<'static, Option<Field>> {
        Box::pin(async { Ok(None) })
    }

    fn annotations(&self) -> Annotations {
        Annotations::default()
    }

    /// Where a declared type contains itself, this declares it as deep as the inferred type `found` goes.
    fn expand(&self, declared: &Field, _found: &Field) -> Field {
        declared.clone()
    }

    /// The full name of the elements' type, if they are messages.
    fn message_type(&self) -> Option<&str> {
        None
    }

    /// It is `None` unless the elements are messages.
    fn message_path(&self, _path: &str) -> Option<MessagePath> {
        None
    }

    /// The decoded elements. The batches need not have any other column.
    fn read(self: Rc<Self>, pass: Pass, decoding: Decoding) -> Batches {
        self.clone().decode(pass.clone(), self.stored(pass), decoding)
    }

    fn count(self: Rc<Self>, pass: Pass) -> Pending<'static, u64> {
        Box::pin(count_rows(self.stored(pass.needing(Needs::Count))))
    }

    /// A batch with the element at `index`, or no batch past the end. Without `decoding` it is a stored one.
    fn get(self: Rc<Self>, pass: Pass, index: u64, decoding: Option<Decoding>) -> Batches {
        let stored = slice(self.clone().stored(pass.clone()), index..index.saturating_add(1), pass.clone());
        match decoding {
            Some(decoding) => self.decode(pass, stored, decoding),
            None => stored,
        }
    }

    /// Whether [`Source::get`] is quick for the element after the one that it gave last.
    fn seeks(&self) -> bool {
        false
    }

    fn partitioning(&self) -> Partitioning {
        Partitioning::default()
    }

    /// The elements of one file or of a part of one, so that several threads can each read their own.
    fn partition(&self, _number: usize) -> Option<Rc<dyn Source>> {
        None
    }

    fn inspection(self: Rc<Self>) -> Option<Rc<dyn Inspection>> {
        None
    }

    /// How each file is stored. This is complete after a whole pass.
    fn storage(&self) -> Vec<Storage> {
        Vec::new()
    }

    /// Frees the memory that only makes [`Source::get`] faster.
    fn release_caches(&self) {}
}

/// The rows at these positions. Reading stops at the end of the range, unless the pass has open checks.
pub fn slice(mut batches: Batches, range: std::ops::Range<u64>, pass: Pass) -> Batches {
    generate(async move |output| {
        let mut position = 0;
        while (position < range.end && !range.is_empty() || pass.open_checks.get() > 0)
            && let Some(batch) = batches.try_next().await?
        {
            let row_at = |bound: u64| bound.saturating_sub(position).min(batch.num_rows() as u64) as usize;
            let rows = row_at(range.start)..row_at(range.end);
            position += batch.num_rows() as u64;
            if !rows.is_empty() {
                output.emit(batch::slice(&batch, rows)?).await;
            }
        }
        Ok(())
    })
}
