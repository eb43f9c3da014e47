//! Finds the splits of a folder that is not in one of TensorFlow's formats, and opens one of them.
//!
//! [`names`] groups the entries of a folder, and [`Splits`] is the result for an input. Each split is then given to a
//! reader as an input of its own, so no reader knows of splits. TensorFlow Datasets lists its splits in its metadata,
//! which `format::tfds` reads.

mod names;

use std::rc::Rc;

use names::{Groups, usual_split};
use serde::{Deserialize, Serialize};

use super::open::{self, candidate, reader_named, recognized};
use crate::dataset::Source;
use crate::error;
use crate::error::{Code, Error, Reason, Result, quoted_list};
use crate::format::scalars::SCALARS;
use crate::format::{Candidate, Reader};
use crate::layout::{self, Folder, Options};
use crate::source::{Entry, Host};
use crate::warning::Warning;
use crate::window::Window;

/// How many folders deep the splits may be. A download is often wrapped in a folder or two.
const MAX_DEPTH: usize = 4;
/// The folder in which Hugging Face keeps the shards of all the splits.
const DATA: &str = "data";
/// The file in which `save_to_disk` lists the splits.
const DATASET_DICT: &str = "dataset_dict.json";
const MAX_DATASET_DICT_BYTES: usize = 1 << 20;

/// What the splits around an opened source say of it.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Origin {
    pub split: Option<String>,
    /// Whether the folder is laid out as Hugging Face writes it.
    pub is_hugging_face: bool,
    pub warning: Option<Warning>,
}

/// The splits of one input.
#[derive(Default)]
struct Splits {
    /// The path of the input.
    location: String,
    /// A split that the metadata lists may have no entries.
    groups: Groups,
    /// The paths of what lies beside the splits.
    ignored: Vec<String>,
    is_hugging_face: bool,
}

/// Returns no names if the input has no splits.
pub async fn list(host: &Host, input: &layout::Source, options: &Options) -> Result<Vec<String>> {
    Ok(find(host, input, options).await?.map(|(splits, _)| splits.names()).unwrap_or_default())
}

/// Opens the split that the options name, or the only one that is there, or else an input that has no splits.
pub async fn open(host: Host, input: layout::Source, options: Options) -> Result<(Rc<dyn Source>, Origin)> {
    let Some((splits, usual_reader)) = find(&host, &input, &options).await? else {
        return Ok((open::open(host, input, options).await?, Origin::default()));
    };
    let (name, entries) = splits.choose(options.split.as_deref())?;
    let mut chosen = candidate_of(&host, entries, &options).await?;
    if !chosen.is_folder {
        chosen.location.clone_from(&splits.location);
    }
    let others = splits.groups.iter().filter(|(other, _)| other != name).flat_map(|(_, entries)| entries);
    chosen.other_splits = others.filter(|entry| entry.folder).cloned().collect();
    let message = format!("These are not part of any split, and are not read: {}.", quoted_list(&splits.ignored));
    let warning = (!splits.ignored.is_empty()).then(|| Warning::new(Reason::IgnoredFiles, message));
    let reader = reader_named(&options).or_else(|| recognized(&chosen)).unwrap_or(usual_reader);
    let origin = Origin { split: Some(name.clone()), is_hugging_face: splits.is_hugging_face, warning };
    Ok(((reader.open)(chosen).await?, origin))
}

/// Also returns the reader of the first split that has a known format.
async fn find(host: &Host, input: &layout::Source, options: &Options) -> Result<Option<(Splits, &'static Reader)>> {
    let [root @ Entry { folder: true, .. }] = &input.entries[..] else { return Ok(None) };
    // The runs of TensorBoard have names such as `train`, and are read together.
    if options.records.as_deref() == Some(SCALARS) || options.kind_name.is_some() && reader_named(options).is_none() {
        return Ok(None);
    }
    let (mut splits, has_configs) = match search(host, root).await? {
        Found::Nothing => return Ok(None),
        Found::Splits(splits) => (splits, false),
        Found::Configs(splits) => (splits, true),
    };
    let mut reader = reader_named(options);
    for (_, entries) in splits.groups.iter().filter(|(_, entries)| !entries.is_empty()) {
        if reader.is_none() {
            reader = recognized(&candidate_of(host, entries, options).await?);
        }
    }
    let Some(reader) = reader else { return Ok(None) };
    if options.kind_name.is_none() || has_configs {
        // TensorFlow's formats come first.
        match layout::open(host.clone(), input.clone(), options.clone()).await {
            Err(error) if error.reason == Some(Reason::SeveralDatasets) && has_configs => return Err(error),
            Err(error) if error.reason == Some(Reason::SeveralDatasets) || error.code == Code::UnknownFormat => {}
            _ => return Ok(None),
        }
    }
    // A folder beside the splits may hold anything, such as their annotations.
    for (name, entries) in std::mem::take(&mut splits.groups) {
        let is_in_doubt = !splits.is_hugging_face && entries[0].folder && usual_split(&name).is_none();
        if is_in_doubt && !(reader.recognizes)(&candidate_of(host, &entries, options).await?) {
            splits.ignored.push(entries[0].path.clone());
        } else {
            splits.groups.push((name, entries));
        }
    }
    Ok((!has_configs).then_some((Splits { location: root.path.clone(), ..splits }, reader)))
}

async fn candidate_of(host: &Host, entries: &[Entry], options: &Options) -> Result<Candidate> {
    // With a pattern, a shard that the others' names call for must be there.
    let pattern = (!entries[0].folder).then(|| "*".to_owned());
    candidate(host, &layout::Source { entries: entries.to_vec(), pattern }, options).await
}

enum Found {
    Nothing,
    Splits(Splits),
    /// Several folders that each have splits, as the configurations of a Hugging Face dataset do. These are the first's.
    Configs(Splits),
}

async fn search(host: &Host, root: &Entry) -> Result<Found> {
    let mut current = root.clone();
    for _ in 0..MAX_DEPTH {
        let Folder { entries, side_files, .. } = visible(host, &current).await;
        if let Some(file) = side_files.iter().find(|file| file.name == DATASET_DICT) {
            let groups = listed_splits(host, file, &entries).await?;
            return Ok(Found::Splits(Splits::of(groups, &entries, true)));
        }
        // The metadata of a folder of pictures describes all that is below it.
        if entries.iter().any(|entry| entry.name.starts_with("metadata.") && names::is_table(entry)) {
            break;
        }
        let (folders, files): (Vec<_>, Vec<_>) = entries.iter().cloned().partition(|entry| entry.folder);
        if let Some(data) = folders.iter().find(|folder| folder.name == DATA) {
            let shards = visible(host, data).await.entries;
            if let Some(groups) = names::by_shard_names(&shards, true) {
                // A repository has scripts and pictures too.
                let others =
                    entries.iter().filter(|entry| entry.id != data.id && (entry.folder || names::is_table(entry)));
                let entries: Vec<_> = shards.iter().chain(others).cloned().collect();
                return Ok(Found::Splits(Splits::of(groups, &entries, true)));
            }
        }
        if let Some(groups) = names::by_shard_names(&files, current.name == DATA) {
            return Ok(Found::Splits(Splits::of(groups, &entries, true)));
        }
        // One `train.csv` among other things is more likely to describe those.
        let by_files =
            || names::by_file_names(&files).filter(|groups| groups.len() > 1 || groups[0].1.len() == entries.len());
        if let Some(groups) = names::by_folder_names(&folders).or_else(by_files) {
            return Ok(Found::Splits(Splits::of(groups, &entries, false)));
        }
        match &folders[..] {
            [only] if files.is_empty() => current = only.clone(),
            [first, _, ..] if !first.name.contains('=') && !files.iter().any(names::is_table) => {
                let mut inner = visible(host, first).await.entries;
                inner.retain(|entry| entry.folder || names::is_table(entry));
                let groups = names::by_shard_names(&inner, false).or_else(|| names::by_file_names(&inner));
                return Ok(groups.map_or(Found::Nothing, |groups| Found::Configs(Splits::of(groups, &[], false))));
            }
            _ => break,
        }
    }
    Ok(Found::Nothing)
}

async fn visible(host: &Host, folder: &Entry) -> Folder {
    let mut folder = Folder::list(host, folder).await;
    folder.entries.retain(|entry| !entry.name.starts_with('.'));
    folder
}

/// The names are only compared with those of the folders, and so never become part of a path.
async fn listed_splits(host: &Host, file: &Entry, entries: &[Entry]) -> Result<Groups> {
    #[derive(Deserialize)]
    struct DatasetDict {
        splits: Vec<String>,
    }
    let mut text = Window::default();
    host.read_head(file, MAX_DATASET_DICT_BYTES, &mut text).await?;
    let DatasetDict { splits } = serde_json::from_slice(&text)
        .map_err(|cause| error!(Malformed, "this does not list the splits: {cause}").in_file(&file.path))?;
    let folder_of = |name: &str| entries.iter().find(|entry| entry.folder && entry.name == name).cloned();
    Ok(splits.into_iter().map(|name| (name.clone(), folder_of(&name).into_iter().collect())).collect())
}

impl Splits {
    /// Any of `entries` that is in no group is ignored.
    fn of(groups: Groups, entries: &[Entry], is_hugging_face: bool) -> Self {
        let used: std::collections::BTreeSet<_> =
            groups.iter().flat_map(|(_, entries)| entries).map(|entry| entry.id).collect();
        let ignored =
            entries.iter().filter(|entry| !used.contains(&entry.id)).map(|entry| entry.path.clone()).collect();
        Self { groups, ignored, is_hugging_face, ..Self::default() }
    }

    fn names(&self) -> Vec<String> {
        self.groups.iter().map(|(name, _)| name.clone()).collect()
    }

    /// A usual split is also found by its other names, so `validation` finds `val`.
    fn choose(&self, wanted: Option<&str>) -> Result<&(String, Vec<Entry>)> {
        let is_match = |(name, entries): &&(String, Vec<Entry>)| match wanted {
            None => !entries.is_empty(),
            Some(wanted) if self.groups.iter().any(|(name, _)| name == wanted) => name == wanted,
            Some(wanted) => usual_split(wanted).is_some() && usual_split(wanted) == usual_split(name),
        };
        match self.groups.iter().filter(is_match).collect::<Vec<_>>()[..] {
            [(name, entries)] if entries.is_empty() => {
                let error = error!(Incomplete, "{DATASET_DICT} lists the split {name:?}, but its folder is missing");
                Err(error.with_reason(Reason::MissingData).in_file(&self.location))
            }
            [only] => Ok(only),
            _ => Err(self.choice_error(wanted)),
        }
    }

    fn choice_error(&self, wanted: Option<&str>) -> Error {
        let listed = self.names().join(", ");
        let error = match wanted {
            Some(wanted) => {
                error!(InvalidArgument, "there is no split {wanted:?}. The splits are {listed}").in_field("split")
            }
            None => error!(InvalidArgument, "this folder holds several splits")
                .with_reason(Reason::SplitNeeded)
                .with_advice(&format!("Choose with `split`. The splits are {listed}"))
                .with_option("split")
                .in_file(&self.location),
        };
        error.with_choices(self.names())
    }
}
