//! Finds the one dataset in a folder, or says what to open instead.

use super::names::{self, METADATA, SPEC, find};
use super::{Kind, LAYOUTS, Opener, Plan, distributed};
use crate::container::file_type::{CHECKPOINT_OR_CACHE, SAVE_THE_CACHE};
use crate::error;
use crate::error::{Error, Reason, Result, quoted_list};
use crate::source::{Entry, Host};
use crate::window::Window;

/// How many folders deep a dataset is looked for. There must be a limit, because a link may form a cycle.
const MAX_DEPTH: usize = 8;
const SALVAGE: &str = "Copy the whole folder again, or open one of its data files by itself to read the records";

pub struct Folder {
    pub path: String,
    /// In natural order, and without the side files.
    pub entries: Vec<Entry>,
    pub side_files: Vec<Entry>,
    /// `snapshot.metadata` and its content. Two layouts use this name, for different formats.
    pub metadata: Option<(Entry, Window)>,
}

impl Folder {
    pub async fn list(host: &Host, folder: &Entry) -> Self {
        let (side_files, mut entries): (Vec<_>, Vec<_>) =
            host.list(folder).await.into_iter().partition(names::is_side_file);
        names::sort(&mut entries, &names::natural_order);
        Self { path: folder.path.clone(), entries, side_files, metadata: None }
    }
}

/// Descends from `root` through folders that hold nothing but another folder.
pub(super) async fn open(opener: &Opener, root: &Entry) -> Result<Plan> {
    let (mut entry, mut parent) = (root.clone(), String::new());
    for _ in 0..MAX_DEPTH {
        let mut folder = Folder::list(&opener.host, &entry).await;
        match (find(&folder.entries, METADATA), opener.options.kind) {
            (None, _) | (_, Some(Kind::Tfrecord)) => check_is_whole_dataset(opener, &folder, &parent)?,
            (_, Some(Kind::CompressedElement)) => {
                return Err(
                    error!(InvalidArgument, "a CompressedElement is one file, not a folder").in_file(&folder.path)
                );
            }
            (Some(file), _) => folder.metadata = Some((file.clone(), opener.read_metadata(file).await?)),
        }
        for layout in LAYOUTS {
            if let Some(plan) = layout.open(opener, &folder).await? {
                return Ok(plan);
            }
        }
        entry =
            only_subfolder(&folder.entries).ok_or_else(|| no_single_dataset(&folder).in_file(&folder.path))?.clone();
        parent = folder.path;
    }
    Err(error!(UnknownFormat, "there is no dataset within {MAX_DEPTH} folders of this one").in_file(&root.path))
}

/// Returns the folder that `entries` hold, if they hold nothing else that could be data.
pub fn only_subfolder(entries: &[Entry]) -> Option<&Entry> {
    let entries: Vec<_> = entries.iter().filter(|entry| !names::is_side_file(entry)).collect();
    match entries[..] {
        [only] => Some(only),
        // TensorFlow Datasets keeps its downloads beside a dataset.
        [downloads, only] | [only, downloads] if downloads.folder && downloads.name == "downloads" => Some(only),
        _ => None,
    }
    .filter(|only| only.folder)
}

/// Fails if a folder without metadata is a part of a dataset, or another of TensorFlow's formats. `parent` is the path
/// of the folder that the search came from, if there is one and it has a name.
fn check_is_whole_dataset(opener: &Opener, folder: &Folder, parent: &str) -> Result<()> {
    let any = |test: &dyn Fn(&str) -> bool| folder.entries.iter().any(|entry| test(&entry.name));
    let part = |what: &str, direction: &str| {
        if !parent.is_empty() {
            return error!(Incomplete, "this holds {what}, but {METADATA} is missing, which tells how to read it")
                .with_reason(Reason::MissingMetadata)
                .with_advice(SALVAGE)
                .in_file(parent);
        }
        error!(
            Incomplete,
            "this is only {what}. Open the folder {direction}, which holds {METADATA} and tells how to read it"
        )
        .with_reason(Reason::PartOfDataset)
    };
    let as_records = opener.options.kind == Some(Kind::Tfrecord) || opener.options.spec.is_some();
    let error = if any(&|name| name.starts_with("saved_model.pb")) {
        error!(UnknownFormat, "this is a SavedModel, not a tf.data dataset").with_reason(Reason::OtherFormat)
    } else if any(&|name| name.ends_with(".index")) && any(&|name| name.contains(".data-0") || name == "checkpoint") {
        error!(UnknownFormat, "these files are {CHECKPOINT_OR_CACHE}, not a saved dataset")
            .with_reason(Reason::OtherFormat)
            .with_advice(SAVE_THE_CACHE)
    } else if any(&|name| name == SPEC) {
        error!(Incomplete, "{METADATA} is missing, which names the data: the save never began, or the copy is partial")
            .with_reason(Reason::MissingMetadata)
            .with_advice(SALVAGE)
    } else if any(&|name| names::numbered(name, ".shard").is_some()) {
        part("the run folder of a dataset", "above it")
    } else if any(&|name| names::numbered(name, ".snapshot").is_some()) && !as_records {
        part("a shard folder of a dataset", "two levels up")
    } else if any(&|name| distributed::ChunkName::parse(name).is_some()) && !as_records {
        part("the chunks folder of a distributed snapshot", "above it")
    } else {
        return Ok(());
    };
    Err(if error.path.is_some() { error } else { error.in_file(&folder.path) })
}

fn no_single_dataset(folder: &Folder) -> Error {
    let paths = |entries: &[Entry], of_folders: bool| -> Vec<String> {
        entries.iter().filter(|entry| entry.folder == of_folders).map(|entry| entry.path.clone()).collect()
    };
    let (folders, files) = (paths(&folder.entries, true), paths(&folder.entries, false));
    if folders.is_empty() {
        let error = match quoted_list(folder.side_files.iter().map(|entry| &entry.path)) {
            side_files if side_files.is_empty() => error!(UnknownFormat, "the folder is empty"),
            side_files => error!(UnknownFormat, "the folder holds no data files, only {side_files}"),
        };
        return error.with_reason(Reason::EmptyFolder);
    }
    let error = if files.is_empty() {
        error!(InvalidArgument, "this holds several datasets or folders, which are never mixed")
            .with_advice(&format!("Open one of {}", quoted_list(&folders)))
    } else {
        let (folders, files) = (quoted_list(&folders), quoted_list(&files));
        error!(InvalidArgument, "this holds both folders and files")
            .with_advice(&format!("Open one of the folders {folders}, or by name or pattern some of the files {files}"))
    };
    error.with_reason(Reason::SeveralDatasets).with_choices([folders, files].concat())
}
