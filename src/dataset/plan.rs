//! What opening found out, and what the user asked for: all that reading needs to know.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::codec::Compression;
use crate::error::Error;
use crate::host::Entry;
use crate::message::Validator;
use crate::tensor::DType;
use crate::tensor::spec::{Component, Spec};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    SavedDataset,
    Snapshot,
    DistributedSnapshot,
    Tfrecord,
    CompressedElement,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Options {
    pub kind: Option<Kind>,
    pub compression: Option<Compression>,
    pub spec: Option<Spec>,
    /// `example`, `sequence-example`, `bytes`, or the full name of a message.
    pub records: Option<String>,
    pub select: Option<Vec<String>>,
    pub interleaved: Option<bool>,
    /// The index and the count.
    pub shard: Option<(u64, u64)>,
    pub skip_damage: bool,
    pub record_bytes: Option<u64>,
    pub element_bytes: Option<u64>,
}

impl Options {
    pub fn record_limit(&self) -> u64 {
        effective_limit(self.record_bytes)
    }

    pub fn element_limit(&self) -> u64 {
        effective_limit(self.element_bytes)
    }
}

/// No allocation in WebAssembly reaches 2 GiB.
fn effective_limit(given: Option<u64>) -> u64 {
    given.unwrap_or(crate::tensor::budget::DEFAULT_LIMIT).min((1 << 31) - (1 << 24))
}

/// What the records hold.
#[derive(Clone)]
pub enum Content {
    /// A `TensorProto` for each component.
    Tensors,
    /// No records: the whole file is one `CompressedElement`.
    Compressed,
    Examples {
        sequences: bool,
        detected: bool,
    },
    Bytes(Option<Validator>),
}

pub struct DataFile {
    pub entry: Entry,
    /// The number of elements, where the file's name records it.
    pub count: Option<u64>,
}

/// A count of all elements that the files record.
pub struct Total {
    pub count: u64,
    /// The file that records it.
    pub path: String,
    /// What seems to be missing, should the count fall short.
    pub suspect: Option<String>,
}

pub struct Plan {
    pub options: Options,
    pub kind: Kind,
    /// The folder that holds the metadata, or else the file, folder or pattern that was opened.
    pub location: String,
    /// That of the first file. Each is still told by its own content.
    pub compression: Compression,
    pub content: Content,
    pub spec: Option<Spec>,
    /// One for each flat component; empty for records of other kinds.
    pub dtypes: Vec<DType>,
    pub files: Vec<DataFile>,
    /// Runs of `files` that are read end to end. Elements are taken from each in turn.
    pub lanes: Vec<Range<usize>>,
    /// The index and the count, where only every `count`-th element is wanted.
    pub stride: (u64, u64),
    pub total: Option<Total>,
    /// What is known to be missing. A pass meets these first, so that the rest can still be verified and saved.
    pub faults: Vec<Error>,
    pub warnings: Vec<String>,
}

impl Plan {
    pub fn new(options: &Options, kind: Kind, location: &str) -> Self {
        Self {
            options: options.clone(),
            kind,
            location: location.to_owned(),
            compression: options.compression.unwrap_or(Compression::None),
            content: Content::Tensors,
            spec: options.spec.clone(),
            dtypes: Vec::new(),
            files: Vec::new(),
            lanes: Vec::new(),
            stride: (0, 1),
            total: None,
            faults: Vec::new(),
            warnings: Vec::new(),
        }
    }

    pub fn add_lane(&mut self, files: impl IntoIterator<Item = DataFile>) {
        let start = self.files.len();
        self.files.extend(files);
        self.lanes.push(start..self.files.len());
    }

    /// How many records make one element.
    pub fn width(&self) -> usize {
        if matches!(self.content, Content::Tensors) { self.dtypes.len() } else { 1 }
    }

    pub fn components(&self) -> Option<Vec<Component>> {
        self.spec.as_ref().map(Spec::components)
    }

    /// The spec of what `select` leaves.
    pub fn selected_spec(&self) -> Option<Spec> {
        match (&self.spec, &self.options.select) {
            (Some(Spec::Dict(name, fields)), Some(keys)) => {
                Some(Spec::Dict(name.clone(), fields.iter().filter(|(key, _)| keys.contains(key)).cloned().collect()))
            }
            (spec, _) => spec.clone(),
        }
    }

    pub fn total_bytes(&self) -> Option<u64> {
        self.files.iter().map(|file| file.entry.size).sum()
    }
}
