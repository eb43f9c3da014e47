//! One conversion to TFDS. The names of the shards state their number, so a first pass measures each split.

use std::cell::{Cell, OnceCell};
use std::collections::HashSet;
use std::rc::Rc;

use arrow_array::RecordBatch;

use super::features::{Evidence, Features};
use super::observations::Observations;
use super::sink::{Files, Records, SplitSink, shard_writer};
use super::{metadata, names};
use crate::batch::fit::transpose;
use crate::batch::infer::{self, Inference};
use crate::batch::{BatchExt, RowError, RowResult};
use crate::dataset::{Annotations, Dataset, FieldPath};
use crate::error;
use crate::error::{Result, quoted_list};
use crate::format::tfds::annotations::stored_tensors;
use crate::format::tfds::info::{ARRAY_RECORD, Split, TFRECORD};
use crate::format::tfds::{DatasetInfo, Feature};
use crate::format::tfrecord::files::has_records;
use crate::format::{Input, Outline, Output, Plan, Setup, Sink, WriteOptions};
use crate::protobuf::writer::Buffer;
use crate::source::Pending;
use crate::write::edit::Edits;

const SHARD_BYTES: u64 = 256 << 20;
const DEFAULT_VERSION: &str = "1.0.0";
/// The name of a dataset whose target has none.
const DEFAULT_NAME: &str = "dataset";

struct Folder {
    /// Its splits have no shards yet.
    info: DatasetInfo,
    options: WriteOptions,
    parts: Vec<Part>,
    annotations: Annotations,
    /// The fields whose classes are unknown.
    opaque: HashSet<FieldPath>,
    /// Whether the stored records are used. The features are then known from the start.
    copies: bool,
    features: OnceCell<Rc<Features>>,
    inference: Inference,
    observations: Observations,
}

struct Part {
    dataset: Rc<Dataset>,
    count: u64,
    estimated_bytes: f64,
    written_bytes: Rc<Cell<u64>>,
}

pub fn start(&Outline { options, datasets, splits, folder, schema }: &Outline) -> Result<Box<dyn Plan>> {
    let annotations = common_annotations(datasets);
    let info = describe(options, &annotations, splits, folder)?;
    annotations.fields.iter().try_for_each(names::check_classes)?;
    let is_opaque = |entry| Feature::from_entry(entry).is_ok_and(|feature| feature.is_opaque());
    let opaque = annotations.fields.iter().filter(|field| field.tfds_feature.as_ref().is_some_and(is_opaque));
    let opaque = opaque.map(|field| field.path.clone()).collect();
    let mut inference = Inference::default();
    for dataset in datasets {
        inference.add_type(&infer::declared(&dataset.declared()?, true))?;
    }
    schema.iter().try_for_each(|schema| inference.add_type(schema))?;
    let part = |dataset: &Rc<Dataset>| Part {
        dataset: dataset.clone(),
        count: 0,
        estimated_bytes: 0.0,
        written_bytes: Rc::default(),
    };
    let mut folder = Folder {
        info,
        options: options.clone(),
        parts: datasets.iter().map(part).collect(),
        annotations,
        opaque,
        copies: false,
        features: OnceCell::new(),
        inference,
        observations: Observations::default(),
    };
    if datasets
        .iter()
        .all(|dataset| is_from_folder(dataset) && dataset.annotations().fields == folder.annotations.fields)
    {
        let features = folder.choose_features()?;
        if datasets.iter().all(|dataset| is_stored_alike(dataset, &features)) {
            (folder.copies, folder.features) = (true, features.into());
        }
    }
    Ok(Box::new(folder))
}

/// A feature of TFDS is kept only if every split has it.
fn common_annotations(datasets: &[Rc<Dataset>]) -> Annotations {
    let mut annotations = datasets[0].annotations();
    for (dataset, other) in datasets.iter().map(|dataset| (dataset, dataset.annotations())) {
        for field in &mut annotations.fields {
            let own = other.of(&field.path).and_then(|own| own.tfds_feature.as_ref());
            // Nothing tells which keys a class needs if it is unknown, and is that of the whole element.
            let has_lost_keys = |entry: &_| {
                field.path.is_empty()
                    && !dataset.projection.is_empty()
                    && Feature::from_entry(entry).is_ok_and(|feature| feature.is_opaque())
            };
            if own != field.tfds_feature.as_ref() || own.is_some_and(has_lost_keys) {
                field.tfds_feature = None;
            }
        }
    }
    annotations
}

fn describe(
    options: &WriteOptions,
    annotations: &Annotations,
    splits: &[String],
    folder: Option<&str>,
) -> Result<DatasetInfo> {
    let file_format = match options.file_format.as_deref() {
        None | Some("tfrecord") => TFRECORD,
        Some("array-record") => ARRAY_RECORD,
        _ => return Err(error!(InvalidArgument, "must be \"tfrecord\" or \"array-record\"").in_field("fileFormat")),
    };
    let about = |key| annotations.about.get(key).and_then(|value| value.as_str());
    let own_name = about("name").filter(|name| names::check_dataset(name).is_ok());
    // The folder of a config is inside that of its dataset.
    let is_config = own_name.is_some() && folder == about("configName");
    let name = folder.filter(|_| !is_config).or(own_name).unwrap_or(DEFAULT_NAME);
    names::check_dataset(name)?;
    splits.iter().try_for_each(|split| names::check_split(split))?;
    let version = about("version").filter(|version| names::is_version(version)).unwrap_or(DEFAULT_VERSION);
    let info = DatasetInfo::new(name, version, file_format, splits);
    for split in &info.splits {
        if info.shard_path(split, file_format, 0, 1)?.len() > names::MAX_FILE_NAME_BYTES {
            return Err(error!(InvalidArgument, "the names {name:?} and {:?} are too long for a file", split.name));
        }
    }
    Ok(info)
}

/// Whether the elements are records that `features.json` describes.
fn is_from_folder(dataset: &Dataset) -> bool {
    let description = dataset.source.describe();
    description.kind == "tfds"
        && description.records == Some("example")
        && has_records(description.format)
        && dataset.annotations().of(&[]).is_some_and(|root| root.tfds_feature.is_some())
}

fn is_stored_alike(dataset: &Dataset, features: &Features) -> bool {
    stored_tensors(&dataset.source.annotations()).iter().all(|(path, stored)| {
        let Some(path) = dataset.projection.path_for(path) else { return true };
        features.tensors.iter().any(|(own, tensor)| *own == path && tensor.is_stored_as(stored))
    })
}

fn stored_records(dataset: &Dataset) -> Result<Records> {
    if dataset.projection.is_empty() {
        return Ok(Records::Copied);
    }
    Ok(Records::Edited(Edits::new(dataset.projection.clone(), &*dataset.source.declared(None)?, false)))
}

impl Folder {
    fn choose_features(&self) -> Result<Rc<Features>> {
        let evidence = Evidence {
            annotations: &self.annotations,
            observations: &self.observations,
            has_examples: self.parts.iter().any(|part| part.dataset.source.describe().records.is_some()),
            round_floats: self.options.round_floats,
        };
        let features = Features::choose(&infer::with_sorted_features(self.inference.field()), &evidence)?;
        metadata::labels_files(&features, &self.annotations)?;
        Ok(Rc::new(features))
    }

    fn features(&self) -> Result<Rc<Features>> {
        let features = self.features.get().cloned().map_or_else(|| self.choose_features(), Ok)?;
        Ok(self.features.get_or_init(|| features).clone())
    }

    /// A split with no elements gets no shards, unless all of them are empty.
    fn split(&self, part: usize) -> Split {
        let Part { count, estimated_bytes, .. } = self.parts[part];
        let needed = (estimated_bytes as u64).div_ceil(SHARD_BYTES).clamp(1, count.max(1));
        let is_left_out = count == 0 && self.parts.iter().any(|other| other.count > 0);
        let shards = if is_left_out { 0 } else { self.options.shards.map_or(needed, u64::from) };
        let shard_lengths = (0..shards).map(|shard| count / shards + u64::from(shard < count % shards)).collect();
        Split { shard_lengths, ..self.info.splits[part].clone() }
    }

    /// Returns the size of a batch's records, or an estimate of it.
    fn measure(&mut self, batch: &RecordBatch, part: Option<usize>) -> RowResult<u64> {
        if !self.copies {
            let elements = batch.elements()?.view();
            self.inference.add(&elements)?;
            return Ok(self.observations.add(&transpose(&elements)?.view(), &|path| self.opaque.contains(path)));
        }
        let Some(part) = part else { return Ok(0) };
        let (records, mut first) = (stored_records(&self.parts[part].dataset)?, Buffer::default());
        records.of(batch)?(&mut first, 0).map_err(|error| RowError::new(0, error))?;
        // The other records lose about as much by the edits as the first.
        let stored = batch.records()?.values;
        Ok(stored.bytes.len() as u64 * first.0.len() as u64 / stored.get(0).len().max(1) as u64)
    }
}

impl Plan for Folder {
    fn input(&self) -> Option<Input> {
        Some(if self.copies { Input::Records } else { Input::Elements })
    }

    fn add(&mut self, batch: &RecordBatch, parts: &[Option<usize>]) -> RowResult<()> {
        let average = self.measure(batch, parts.iter().find_map(|part| *part))? as f64 / parts.len() as f64;
        for part in parts.iter().flatten() {
            self.parts[*part].count += 1;
            self.parts[*part].estimated_bytes += average;
        }
        Ok(())
    }

    fn sink(&self, part: usize, setup: Setup) -> Result<Box<dyn Sink>> {
        let (features, split, file_format) = (self.features()?, self.split(part), &self.info.file_format);
        let mut notes = Vec::new();
        if split.shard_count() == 0 {
            notes.push(format!(
                "the split \"{}\" is left out, because TFDS cannot load one with no elements",
                split.name
            ));
        }
        if !features.undecoded.is_empty() {
            let fields = quoted_list(&features.undecoded);
            notes.push(format!(
                "the files in {fields} are stored as bytes, because they differ in their dtype or their channels, or \
                 are of a kind that TFDS does not decode"
            ));
        }
        let path = |shard| self.info.shard_path(&split, file_format, shard as u64, split.shard_count());
        let shards = split.shard_lengths.iter().enumerate().rev().map(|(shard, length)| Ok((path(shard)?, *length)));
        Ok(Box::new(SplitSink {
            records: match self.copies {
                true => stored_records(&setup.dataset)?,
                false => Records::Encoded(features.tensors.clone(), setup.options.rules()),
            },
            files: Files {
                shards: shards.collect::<Result<_>>()?,
                writer: shard_writer(&setup.options)?,
                output: setup.output,
                bytes: self.parts[part].written_bytes.clone(),
            },
            notes,
        }))
    }

    fn subfolder(&self) -> Option<String> {
        self.info.version.clone()
    }

    fn owns(&self, path: &str) -> bool {
        // The target may be the input, which would lose such a file.
        let is_copied = !self.annotations.unread_files.iter().any(|name| name == path);
        is_copied && metadata::is_metadata(path) || names::dataset_of_shard(path) == Some(&self.info.name)
    }

    fn finish(&self, output: Output) -> Pending<'static, ()> {
        let splits = (0..self.parts.len()).map(|part| self.split(part)).collect();
        let info = DatasetInfo { splits, ..self.info.clone() };
        let bytes: Vec<_> = self.parts.iter().map(|part| part.written_bytes.get()).collect();
        let files = self.features().and_then(|features| metadata::files(&info, &bytes, &features, &self.annotations));
        Box::pin(async move {
            for (name, text) in files? {
                output.end(&name, &mut text.into_bytes()).await;
            }
            Ok(())
        })
    }
}
