//! Recognises Parquet and Arrow input, and finds the files that hold its rows.

use serde::Deserialize;
use tfdata_columnar::FileFormat;

use super::partitions::key_and_value;
use crate::error;
use crate::error::{Reason, Result, quoted_list};
use crate::format::{Candidate, has_extension};
use crate::layout::{below_common_folder, descendants, is_side_file, natural_order};
use crate::source::Entry;
use crate::warning::Warning;
use crate::window::Window;

/// Hugging Face's `save_to_disk` lists the files of a split here. Its folder may also hold files of a cache.
const STATE: &str = "state.json";
const DATASET_INFO: &str = "dataset_info.json";
const MAX_JSON_BYTES: usize = 64 << 20;
/// The folder of a picture dataset has its other fields in this file.
const PICTURE_METADATA: &str = "metadata.parquet";

pub struct Listing {
    /// Each has the folders that lead to it, joined by `/`.
    pub files: Vec<(Entry, String)>,
    /// The text of the file in which `save_to_disk` describes the dataset.
    pub dataset_info: Option<String>,
    pub warnings: Vec<Warning>,
}

fn extensions_of(format: FileFormat) -> &'static [&'static str] {
    match format {
        FileFormat::Parquet => &["parquet", "pq", "parq"],
        FileFormat::Arrow => &["arrow", "arrows", "feather", "ipc"],
    }
}

pub fn has_signature(format: FileFormat, head: &[u8]) -> bool {
    let signatures: &[&[u8]] = match format {
        FileFormat::Parquet => &[b"PAR1", b"PARE"],
        FileFormat::Arrow => &[b"ARROW1", b"FEA1"],
    };
    // A stream starts with a marker and the length of its schema, which is padded.
    let is_stream = matches!(head, [0xff, 0xff, 0xff, 0xff, low, _, _, 0, ..] if low % 8 == 0);
    signatures.iter().any(|signature| head.starts_with(signature)) || format == FileFormat::Arrow && is_stream
}

pub fn recognizes(format: FileFormat, input: &Candidate) -> bool {
    let other = if format == FileFormat::Parquet { FileFormat::Arrow } else { FileFormat::Parquet };
    let is_named = |entry: &Entry| has_extension(entry, extensions_of(format));
    if !input.is_folder {
        let is_named = input.entries.first().is_some_and(is_named);
        return has_signature(format, &input.head) || is_named && !has_signature(other, &input.head);
    }
    let files = || input.sample.iter().filter(|entry| !is_side_file(entry));
    files().any(|entry| is_named(entry) && entry.name != PICTURE_METADATA)
        || has_signature(format, &input.head) && files().all(|entry| is_named(entry) || !entry.name.contains('.'))
}

pub async fn list(format: FileFormat, input: &Candidate) -> Result<Listing> {
    let Some(root) = &input.root else {
        if let Some(folder) = input.entries.iter().find(|entry| entry.folder) {
            return Err(error!(InvalidArgument, "this is a folder. Pass the files in it").in_file(&folder.path));
        }
        return Ok(Listing { files: of_pattern(input), dataset_info: None, warnings: Vec::new() });
    };
    let (mut files, mut side_files) = (Vec::new(), Vec::new());
    for found in descendants(&input.host, root).await? {
        if found.relative == "_delta_log" || found.relative.ends_with(".metadata.json") {
            let cause = "this is a Delta Lake or Iceberg table, whose folder also holds rows that have been deleted";
            let advice = "Export the table to Parquet, or pass its current files";
            return Err(error!(Unsupported, "{cause}").with_advice(advice).in_file(&root.path));
        } else if found.entry.folder || found.relative.split('/').any(is_private) {
            continue;
        } else if !is_side_file(&found.entry) {
            files.push((found.entry.clone(), found.folder().to_owned()));
        } else if found.folder().is_empty() {
            side_files.push(found.entry);
        }
    }
    if let Some(state) = side_files.iter().find(|entry| entry.name == STATE)
        && let Some(files) = saved_files(input, state, &files).await?
    {
        let mut text = Window::default();
        for info in side_files.iter().filter(|entry| entry.name == DATASET_INFO) {
            input.host.read_head(info, MAX_JSON_BYTES, &mut text).await?;
        }
        return Ok(Listing { files, dataset_info: String::from_utf8(text.into_vec()).ok(), warnings: Vec::new() });
    }
    // Hive gives its files no extension.
    let is_named = |entry: &Entry| has_extension(entry, extensions_of(format));
    let has_names = files.iter().any(|(entry, _)| is_named(entry));
    let is_data =
        |entry: &Entry| !has_names || is_named(entry) || entry.name.bytes().all(|byte| b"0123456789_".contains(&byte));
    let (mut files, others): (Vec<_>, Vec<_>) = files.into_iter().partition(|(entry, _)| is_data(entry));
    files.sort_unstable_by(|a, b| natural_order(&a.0, &b.0));
    let paths = quoted_list(others.iter().map(|(entry, _)| &entry.path));
    let message = format!("These are not part of the dataset, and are not read: {paths}.");
    let warnings = (!others.is_empty()).then(|| Warning::new(Reason::IgnoredFiles, message));
    Ok(Listing { files, dataset_info: None, warnings: warnings.into_iter().collect() })
}

/// Spark and pyarrow pass over such names as `_temporary` and `_metadata`.
fn is_private(name: &str) -> bool {
    name.starts_with('_') && key_and_value(name).is_none()
}

/// The folders count from the first that has a wildcard, or else from the first in which the files differ.
fn of_pattern(Candidate { entries, location, .. }: &Candidate) -> Vec<(Entry, String)> {
    let Some(fixed) = location.split(['/', '\\']).position(|name| name.contains(['*', '?'])) else {
        return below_common_folder(entries)
            .iter()
            .map(|found| (found.entry.clone(), found.folder().to_owned()))
            .collect();
    };
    let with_folders = |entry: &Entry| {
        let names: Vec<_> = entry.path.split(['/', '\\']).skip(fixed).collect();
        (entry.clone(), names[..names.len().saturating_sub(1)].join("/"))
    };
    let is_summary = |entry: &&Entry| ["_metadata", "_common_metadata"].contains(&entry.name.as_str());
    entries.iter().filter(|entry| !is_summary(entry)).map(with_folders).collect()
}

/// Returns `None` if the state is not that of `save_to_disk`.
async fn saved_files(
    input: &Candidate,
    state: &Entry,
    files: &[(Entry, String)],
) -> Result<Option<Vec<(Entry, String)>>> {
    #[derive(Deserialize)]
    struct DataFile {
        filename: String,
    }
    #[derive(Deserialize)]
    struct State {
        #[serde(rename = "_data_files")]
        files: Vec<DataFile>,
        #[serde(rename = "_indices_data_files")]
        indices: Option<Vec<DataFile>>,
    }
    let mut text = Window::default();
    input.host.read_head(state, MAX_JSON_BYTES, &mut text).await?;
    let State { files: listed, indices } = match serde_json::from_slice(&text) {
        Ok(state) => state,
        Err(error) if error.is_data() => return Ok(None),
        Err(error) => return Err(error!(Malformed, "it is not valid JSON: {error}").in_file(&state.path)),
    };
    if indices.is_some_and(|indices| !indices.is_empty()) {
        let error = error!(Unsupported, "an old version of `datasets` saved only a selection of these rows");
        return Err(error.with_advice("Load the dataset and save it again").in_file(&state.path));
    }
    let find = |DataFile { filename }: &DataFile| {
        let found = files.iter().find(|(entry, folder)| folder.is_empty() && entry.name == *filename).cloned();
        let missing = || error!(Incomplete, "it lists the file \"{filename}\", which is missing");
        found.ok_or_else(|| missing().with_reason(Reason::MissingData).in_file(&state.path))
    };
    listed.iter().map(find).collect::<Result<_>>().map(Some)
}
