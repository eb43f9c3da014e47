//! The user's options, and the description of a dataset that a layout produces.

use std::ops::Range;
use std::rc::Rc;

use serde::{Deserialize, Deserializer, Serialize};

use crate::codec::Compression;
use crate::container::tfrecord::TfRecord;
use crate::container::{Format, Settings};
use crate::dataset::Annotations;
use crate::decode::{Content, Declarations, Tensors};
use crate::error;
use crate::error::{Error, Reason, Result};
use crate::short_slices::MAX_ALLOCATION;
use crate::source::Entry;
use crate::tensor::DType;
use crate::tensor::budget::DEFAULT_LIMIT;
use crate::tensor::spec::{Shape, Spec};
use crate::warning::Warning;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    SavedDataset,
    Snapshot,
    DistributedSnapshot,
    Tfrecord,
    CompressedElement,
    /// Files that `format::tfds` has chosen from the metadata of TensorFlow Datasets.
    Tfds,
}

impl Kind {
    pub const ALL: [Self; 6] = [
        Self::SavedDataset,
        Self::Snapshot,
        Self::DistributedSnapshot,
        Self::Tfrecord,
        Self::CompressedElement,
        Self::Tfds,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::SavedDataset => "saved-dataset",
            Self::Snapshot => "snapshot",
            Self::DistributedSnapshot => "distributed-snapshot",
            Self::Tfrecord => "tfrecord",
            Self::CompressedElement => "compressed-element",
            Self::Tfds => "tfds",
        }
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Options {
    /// The option `kind`, which may name any format.
    #[serde(rename = "kind")]
    pub kind_name: Option<String>,
    /// The kind of that name, if it is one of TensorFlow's.
    #[serde(skip)]
    pub kind: Option<Kind>,
    /// The split to open, unless the files are those of a TFDS split already.
    pub split: Option<String>,
    pub compression: Option<Compression>,
    pub spec: Option<Spec>,
    /// `example`, `sequence-example`, `bytes` or `scalars`.
    pub records: Option<String>,
    #[serde(deserialize_with = "shared")]
    pub declarations: Option<Rc<Declarations>>,
    pub missing: Vec<MissingShard>,
    /// What the metadata of a TFDS folder says of the fields. JavaScript passes it on as JSON text.
    #[serde(default, deserialize_with = "from_json_text")]
    pub annotations: Rc<Annotations>,
    pub select: Option<Vec<String>>,
    /// The projection leaves these out, so a source need not be able to read them.
    #[serde(default)]
    pub drop: Vec<String>,
    pub interleaved: Option<bool>,
    /// The index and the count.
    pub shard: Option<(u64, u64)>,
    pub skip_damage: bool,
    pub record_bytes: Option<u64>,
    pub element_bytes: Option<u64>,
    /// These three concern text, which has no types of its own.
    pub declared_fields: Vec<DeclaredField>,
    pub rows_for: Option<RowsFor>,
    pub round_floats: bool,
}

/// The path of a key or the name of a column, its dtype, and its shape if that was declared too.
pub type DeclaredField = (String, DType, Shape);

/// The format whose writer is going to take the rows, which then get the dtypes and the shapes that it stores.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum RowsFor {
    Tfrecord,
    SavedDataset,
}

/// A file that the metadata or the other files' names call for, but that does not exist.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MissingShard {
    pub error: Error,
    /// How many of the files that do exist come before it.
    pub files_before: usize,
}

fn shared<'de, D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Option<Rc<Declarations>>, D::Error> {
    Ok(Option::deserialize(deserializer)?.map(Rc::new))
}

fn from_json_text<'de, D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Rc<Annotations>, D::Error> {
    serde_json::from_str(&String::deserialize(deserializer)?).map_err(serde::de::Error::custom)
}

impl Options {
    pub fn record_limit(&self) -> u64 {
        effective_limit(self.record_bytes)
    }

    pub fn element_limit(&self) -> u64 {
        effective_limit(self.element_bytes)
    }

    /// For a format whose files state their own types. `title` names it.
    pub fn refuse_declarations(&self, title: &str) -> Result<()> {
        let given = [("spec", self.spec.is_some()), ("features", self.declarations.is_some())];
        let Some((option, _)) = given.into_iter().find(|(_, is_given)| *is_given) else { return Ok(()) };
        Err(error!(InvalidArgument, "`{option}` does not apply to {title}, whose types are known").with_option(option))
    }

    /// The record limit while the format is detected. A low limit must not change what a file is taken to be.
    pub fn detection_limit(&self) -> u64 {
        self.record_limit().max(256 << 20)
    }
}

fn effective_limit(given: Option<u64>) -> u64 {
    given.unwrap_or(DEFAULT_LIMIT).min(MAX_ALLOCATION as u64)
}

pub struct DataFile {
    pub entry: Entry,
    pub count: Option<RecordedCount>,
}

/// The number of elements that a file or a dataset should have, according to its metadata.
pub struct RecordedCount {
    pub count: u64,
    /// The file to name if the number is wrong.
    pub path: String,
    /// What holds the number, as the subject of a sentence.
    pub recorded_by: &'static str,
    /// The likely cause if there are too few.
    pub suspected_cause: Option<String>,
    /// Whether a difference is an error only for `verify`, and otherwise a warning.
    pub advisory: bool,
}

impl RecordedCount {
    pub fn new(count: u64, path: &str) -> Self {
        Self { count, path: path.to_owned(), recorded_by: "it", suspected_cause: None, advisory: false }
    }

    pub fn mismatch(&self, found: u64) -> Error {
        let expected = format!("{} records {} elements", self.recorded_by, self.count);
        let error = if found < self.count {
            let cause = self.suspected_cause.as_deref().unwrap_or("the file was cut between two elements");
            error!(Incomplete, "{expected}, but only {found} were found: {cause}")
        } else {
            error!(Malformed, "{expected}, but {found} were found: files of two datasets are mixed")
        };
        error.with_reason(Reason::CountMismatch).in_file(&self.path)
    }
}

pub struct Plan {
    pub options: Options,
    pub kind: Kind,
    /// The folder that holds the metadata, or else the file, folder or pattern that was opened.
    pub location: String,
    pub format: &'static dyn Format,
    /// The compression of the first file. That of each file is still detected when it is read.
    pub compression: Compression,
    /// That of the parts of the first file, if its format compresses those by itself.
    pub inner_compression: Option<&'static str>,
    pub content: Rc<dyn Content>,
    pub spec: Option<Spec>,
    /// The stored dtype of each flat component. It is empty unless the records are tensors.
    pub dtypes: Vec<DType>,
    pub files: Vec<DataFile>,
    /// A shard is a range of `files` that is read from start to end. Elements are taken from each shard in turn.
    pub shards: Vec<Range<usize>>,
    /// `(index, count)` picks the elements whose position, modulo `count`, is `index`.
    pub stride: (u64, u64),
    pub total: Option<RecordedCount>,
    /// An error for each file that is known to be missing.
    pub missing: Vec<Error>,
    /// How many files can be read, one after another, before the first that is missing. It is 0 if none is missing,
    /// or if the gap changes the order from the start.
    pub files_before_gap: usize,
    pub warnings: Vec<Warning>,
}

impl Plan {
    pub fn new(options: &Options, kind: Kind, location: &str) -> Self {
        Self {
            options: options.clone(),
            kind,
            location: location.to_owned(),
            format: &TfRecord,
            compression: options.compression.unwrap_or(Compression::None),
            inner_compression: None,
            content: Rc::new(Tensors::default()),
            spec: options.spec.clone(),
            dtypes: Vec::new(),
            files: Vec::new(),
            shards: Vec::new(),
            stride: (0, 1),
            total: None,
            missing: Vec::new(),
            files_before_gap: 0,
            warnings: Vec::new(),
        }
    }

    pub fn add_shard(&mut self, files: impl IntoIterator<Item = DataFile>) {
        let start = self.files.len();
        self.files.extend(files);
        self.shards.push(start..self.files.len());
    }

    pub fn warn(&mut self, reason: Reason, message: impl Into<String>) {
        self.warnings.push(Warning::new(reason, message));
    }

    /// Sets the content to the tensors of the spec. Their dtypes must be those that the file `path` records, if any.
    pub fn expect_tensors(&mut self, recorded: Option<Vec<DType>>, path: &str) -> Result<()> {
        self.dtypes = match (self.spec.as_ref().map(Spec::stored_dtypes), recorded) {
            (Some(of_spec), Some(recorded)) if of_spec != recorded => {
                let list = |dtypes: Vec<DType>| dtypes.into_iter().map(DType::name).collect::<Vec<_>>().join(", ");
                let cause = format!("the components are ({}), but the spec has ({})", list(recorded), list(of_spec));
                let error = if self.options.spec.is_some() {
                    error!(InvalidArgument, "{cause}")
                        .with_reason(Reason::WrongSpec)
                        .with_advice("Check the `spec` option")
                } else {
                    error!(Malformed, "{cause}: it belongs to another dataset, or one of the two is damaged")
                };
                return Err(error.in_file(path));
            }
            (of_spec, recorded) => of_spec.or(recorded).unwrap_or_default(),
        };
        self.content =
            Rc::new(Tensors::new(self.spec.clone(), self.dtypes.clone(), self.kind == Kind::CompressedElement));
        Ok(())
    }

    /// Keeps whole shards if there are enough of them, or else sets a stride.
    pub(super) fn apply_shard_option(&mut self) {
        let Some((index, count @ 2..)) = self.options.shard else { return };
        self.files_before_gap = 0;
        if (self.shards.len() as u64) < count {
            self.stride = (index, count);
            return;
        }
        let mut files = std::mem::take(&mut self.files).into_iter();
        for (position, shard) in std::mem::take(&mut self.shards).into_iter().enumerate() {
            let shard: Vec<_> = files.by_ref().take(shard.len()).collect();
            if position as u64 % count == index {
                self.add_shard(shard);
            }
        }
        self.total = None;
    }

    /// For sequential order, all the files become one shard.
    pub(super) fn apply_order_option(&mut self) {
        if !self.options.interleaved.unwrap_or(matches!(self.kind, Kind::SavedDataset | Kind::Snapshot)) {
            self.shards = std::iter::once(0..self.files.len()).collect();
        } else {
            self.files_before_gap = 0;
        }
    }

    pub fn container_settings(&self) -> Settings {
        let content = self.content.clone();
        Settings {
            records_per_element: content.records_per_element(),
            fits_position: Box::new(move |record, position| content.fits_position(record, position)),
            record_limit: self.options.record_limit(),
            compression: self.options.compression,
            assumed_compression: (!matches!(self.kind, Kind::Tfrecord | Kind::Tfds)).then_some(self.compression),
            total_bytes: self.total_bytes(),
        }
    }

    pub fn total_bytes(&self) -> Option<u64> {
        self.files.iter().map(|file| file.entry.size).sum()
    }
}
