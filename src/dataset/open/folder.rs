//! Finds the one dataset in a folder, or says what to open instead.

use super::names::{self, METADATA, SPEC, find, listed};
use super::{Opener, distributed, text_metadata};
use crate::dataset::plan::{Kind, Plan};
use crate::error;
use crate::error::{Error, Result};
use crate::host::Entry;

/// How many folders deep a dataset is looked for. A link may lead in a circle.
const MOST_DEPTH: usize = 8;

impl Opener {
    /// A folder's entries in natural order, without the clutter.
    pub(super) async fn list(&self, folder: &Entry) -> Vec<Entry> {
        let mut entries = self.host.list(folder).await;
        entries.retain(|entry| !names::is_clutter(entry));
        names::sort(&mut entries, &names::natural_order);
        entries
    }

    pub(super) async fn open_folder(&self, root: &Entry) -> Result<Plan> {
        let mut folder = root.clone();
        for _ in 0..MOST_DEPTH {
            let entries = self.list(&folder).await;
            if let Some(metadata) = find(&entries, METADATA).filter(|_| self.options.kind != Some(Kind::Tfrecord)) {
                return self.open_described(&folder, &entries, metadata).await;
            }
            if let Some(error) = self.misplaced(&entries) {
                return Err(error.in_file(&folder.path));
            }
            let (folders, files): (Vec<_>, Vec<_>) = entries.into_iter().partition(|entry| entry.folder);
            folder = match &folders[..] {
                [] if !files.is_empty() => return self.open_folder_of_files(&folder, files).await,
                [only] if files.is_empty() => only.clone(),
                _ => return Err(self.ambiguity(&folder, &folders, &files).await.in_file(&folder.path)),
            };
        }
        Err(error!(UnknownFormat, "there is no dataset within {MOST_DEPTH} folders of this one").in_file(&root.path))
    }

    /// One name serves for a binary file and a text one.
    async fn open_described(&self, folder: &Entry, entries: &[Entry], metadata: &Entry) -> Result<Plan> {
        let bytes = self.read_small(metadata).await?;
        let is_distributed = match self.options.kind {
            Some(Kind::CompressedElement) => {
                return Err(
                    error!(InvalidArgument, "a CompressedElement is one file, not a folder").in_file(&folder.path)
                );
            }
            Some(kind) => kind == Kind::DistributedSnapshot,
            None => {
                text_metadata::parse(&bytes).is_ok_and(|text| !text.element_spec.is_empty())
                    || ["chunks", "DONE"].iter().all(|name| find(entries, name).is_some())
            }
        };
        if is_distributed {
            self.open_distributed(folder, entries, metadata, &bytes).await
        } else {
            self.open_run(folder, entries, metadata, &bytes).await
        }
    }

    /// The error for a folder with no metadata that is a part of a dataset, or something else altogether.
    fn misplaced(&self, entries: &[Entry]) -> Option<Error> {
        let any = |test: &dyn Fn(&str) -> bool| entries.iter().any(|entry| test(&entry.name));
        let inner = |what: &str, way: &str| {
            error!(
                Incomplete,
                "this is only {what}. Open the folder {way}, which holds {METADATA} and tells how to read it"
            )
        };
        let as_records = self.options.kind == Some(Kind::Tfrecord) || self.options.spec.is_some();
        Some(if any(&|name| name.starts_with("saved_model.pb")) {
            error!(UnknownFormat, "this is a SavedModel, not a tf.data dataset")
        } else if any(&|name| name.ends_with(".index")) && any(&|name| name.contains(".data-0") || name == "checkpoint")
        {
            error!(UnknownFormat, "this is a TensorFlow checkpoint, not a tf.data dataset")
        } else if any(&|name| name == SPEC) {
            error!(
                Incomplete,
                "{METADATA} is missing, which names the data: the save never began, or the copy is partial"
            )
        } else if any(&|name| names::numbered(name, ".shard").is_some()) {
            inner("the run folder of a dataset", "above it")
        } else if any(&|name| names::numbered(name, ".snapshot").is_some()) && !as_records {
            inner("a shard folder of a dataset", "two levels up")
        } else if any(&|name| distributed::Chunk::parse(name).is_some()) && !as_records {
            inner("the chunks folder of a distributed snapshot", "above it")
        } else {
            return None;
        })
    }

    async fn ambiguity(&self, folder: &Entry, folders: &[Entry], files: &[Entry]) -> Error {
        let paths = |entries: &[Entry]| listed(entries.iter().map(|entry| &entry.path));
        match (folders, files) {
            ([], _) => match &self.host.list(folder).await[..] {
                [] => error!(UnknownFormat, "the folder is empty"),
                clutter => error!(UnknownFormat, "the folder holds no data files, only {}", paths(clutter)),
            },
            (_, []) => error!(
                InvalidArgument,
                "this holds several datasets or folders, which are never mixed. Open one of {}",
                paths(folders)
            ),
            _ => error!(
                InvalidArgument,
                "this holds both folders and files. Open one of the folders {}, or by name or pattern some of the files {}",
                paths(folders),
                paths(files)
            ),
        }
    }
}
