//! Files of records that have no metadata: one file, or the shards that a folder, a pattern or a list gives.

use super::names::{self, METADATA, SPEC, TFDS_FEATURES, TFDS_INFO};
use super::shard_names::{ShardName, families, missing_shards};
use super::{
    DataFile, Folder, Kind, Layout, MissingShard, Opener, Plan, RecordedCount, Source, compressed_element, sample,
};
use crate::container::{self, Detection};
use crate::error;
use crate::error::{Reason, Result, quoted_list};
use crate::source::{Entry, Pending};
use crate::warning::Warning;

const MAX_CHECKED_REMOTE_FILES: usize = 4;
const LACKS_INFO: &str = "The folder has the features.json of TensorFlow Datasets, but dataset_info.json is missing, so \
                          its records are read as they are stored, with no splits or class names";

pub struct Shards;

impl Layout for Shards {
    fn open<'a>(&self, opener: &'a Opener, folder: &'a Folder) -> Pending<'a, Option<Plan>> {
        Box::pin(async {
            if folder.entries.is_empty() || folder.entries.iter().any(|entry| entry.folder) {
                return Ok(None);
            }
            open_folder(opener, folder).await.map(Some)
        })
    }
}

async fn open_folder(opener: &Opener, Folder { path, entries: files, side_files, .. }: &Folder) -> Result<Plan> {
    let options = &opener.options;
    let lacks_info = options.kind.is_none()
        && names::find(side_files, TFDS_FEATURES).is_some()
        && names::find(side_files, TFDS_INFO).is_none();
    let (files, note) = names::without_companions(files.clone());
    let files = &files;
    let unnumbered: Vec<_> = files.iter().filter(|file| ShardName::parse(&file.path).is_none()).collect();
    // It is better to report a file of another format now than hours into the reading.
    if files.len() > 1 && !options.skip_damage && options.compression.is_none() {
        let remote = files[0].remote;
        for file in unnumbered.iter().take(if remote { MAX_CHECKED_REMOTE_FILES } else { usize::MAX }) {
            if let (_, Detection::OtherFormat(error) | Detection::Unknown(error)) =
                container::detect(&opener.host, file).await?
            {
                return Err(error.with_advice("Move it out of the folder, or open the shards by a pattern"));
            }
        }
    }
    let mut choices: Vec<_> = families(files).iter().map(|shards| shards[0].pattern()).collect();
    if choices.len() > 1 || (choices.len() == 1 && !unnumbered.is_empty() && !options.skip_damage) {
        choices.extend(unnumbered.iter().map(|file| file.path.clone()));
        let remark = if lacks_info { format!(". {LACKS_INFO}") } else { String::new() };
        let error =
            error!(InvalidArgument, "this holds several sets of shards, which are not joined automatically{remark}")
                .with_reason(Reason::SeveralDatasets)
                .with_advice(&format!("Open one of {}", quoted_list(&choices)));
        return Err(error.with_choices(choices).in_file(path));
    }
    let mut plan = open_shards(opener, path, files.clone(), missing_shards(files, "*")).await?;
    plan.warnings.extend(note);
    plan.warnings.extend(unlike_names(files));
    plan.warnings.extend(lacks_info.then(|| Warning::new(Reason::MissingMetadata, format!("{LACKS_INFO}."))));
    Ok(plan)
}

pub(super) fn unlike_names(files: &[Entry]) -> Option<Warning> {
    let letters = |file: &Entry| file.name.replace(|c: char| c.is_ascii_digit(), "");
    let other = &files.iter().find(|file| letters(file) != letters(&files[0]))?.name;
    let first = &files[0].name;
    let message = format!("Files with unlike names, such as \"{first}\" and \"{other}\", are read as one dataset.");
    Some(Warning::new(Reason::MixedNames, message))
}

pub(super) async fn open_files(opener: &Opener, Source { entries: files, pattern }: Source) -> Result<Plan> {
    let Some(pattern) = pattern else { return open_list(opener, files).await };
    let (files, note) = names::without_companions(names::matches_in_order(files));
    let missing = missing_shards(&files, &pattern);
    let mut plan = open_shards(opener, &pattern, files, missing).await?;
    plan.warnings.extend(note);
    Ok(plan)
}

/// Files that are named one by one may be a deliberate subset, so a missing shard is only a warning.
async fn open_list(opener: &Opener, files: Vec<Entry>) -> Result<Plan> {
    if opener.options.kind == Some(Kind::Tfds) {
        return open_shards(opener, "", files, opener.options.missing.clone()).await;
    }
    if let [only] = &files[..] {
        return open_shards(opener, &only.path.clone(), files, Vec::new()).await;
    }
    let mut sorted = files.clone();
    names::sort(&mut sorted, &names::natural_order);
    let mut plan = open_shards(opener, "", files, Vec::new()).await?;
    if let Some(path) = missing_shards(&sorted, "*").first().and_then(|shard| shard.error.path.as_ref()) {
        let message = format!("The files' names call for shards that were not given, such as {path}.");
        plan.warnings.push(Warning::new(Reason::MissingData, message).about_file(path));
    }
    Ok(plan)
}

async fn open_shards(opener: &Opener, location: &str, files: Vec<Entry>, missing: Vec<MissingShard>) -> Result<Plan> {
    // Beside shards, the files of TensorFlow Datasets can be skipped.
    let only_describes = |file: &&Entry| match &*file.name {
        METADATA | SPEC => true,
        TFDS_INFO | TFDS_FEATURES => files.iter().all(names::is_side_file),
        _ => false,
    };
    if let Some(file) = files.iter().find(only_describes) {
        let error = error!(Incomplete, "this only describes a dataset. Open the folder that holds it");
        return Err(error.with_reason(Reason::PartOfDataset).in_file(&file.path));
    }
    let only = if let [only] = &files[..] { Some(only.clone()) } else { None };
    match (opener.options.kind, &only) {
        (None | Some(Kind::Tfrecord | Kind::Tfds), _) => {}
        (Some(Kind::CompressedElement), Some(file)) => return compressed_element::open(opener, file).await,
        _ => {
            return Err(
                error!(InvalidArgument, "these are files, which cannot be of the `kind` given").in_file(location)
            );
        }
    }
    let mut plan = Plan::new(&opener.options, opener.options.kind.unwrap_or(Kind::Tfrecord), location);
    plan.files_before_gap = missing.iter().map(|shard| shard.files_before).min().unwrap_or(0);
    plan.missing = missing.into_iter().map(|shard| shard.error).collect();
    for entry in files {
        let count = entry.elements.map(|(_, start, end)| RecordedCount {
            recorded_by: TFDS_INFO,
            advisory: true,
            ..RecordedCount::new(end - start, &entry.path)
        });
        plan.add_shard([DataFile { entry, count }]);
    }
    if let Some(error) = sample::detect_container(opener, &mut plan).await? {
        return match only.filter(|_| opener.options.kind.is_none()) {
            Some(file) if compressed_element::is_possible(opener, &file).await? => {
                let opened = compressed_element::open(opener, &file).await;
                opened.map_err(|other| if other.reason == Some(Reason::RecordLimit) { other } else { error })
            }
            _ => Err(error),
        };
    }
    if plan.spec.is_some() {
        check_spec_applies(opener, &plan).await?;
        plan.expect_tensors(None, location)?;
        return Ok(plan);
    }
    if only.is_some_and(|file| names::numbered(&file.name, ".snapshot").is_some()) {
        let message = "This is one file of a saved dataset, whose records are serialized tensors. For its elements, open the folder three levels up.";
        plan.warnings.push(Warning::new(Reason::PartOfDataset, message));
    }
    sample::choose_content(opener, &mut plan).await?;
    Ok(plan)
}

/// No serialized tensor is also one of the kinds of record, because it starts with its dtype as a varint.
async fn check_spec_applies(opener: &Opener, plan: &Plan) -> Result<()> {
    let Some(kind) = sample::detect_record_kind(opener, plan).await? else { return Ok(()) };
    let error = error!(InvalidArgument, "these records are {}s, to which a spec does not apply", kind.message)
        .with_reason(Reason::WrongSpec)
        .with_advice("Leave out the `spec` option, which describes records that are serialized tensors");
    Err(error.in_file(&plan.location))
}
