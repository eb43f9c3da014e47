//! The folders of `Dataset.save` and `Dataset.snapshot`: metadata that names a run, and in the run its shards.

use super::names::{self, SPEC, find, numbered};
use super::{DataFile, Folder, Kind, Layout, Opener, Plan, RecordedCount, sample};
use crate::error::{Reason, Result, quoted_list};
use crate::message::{self, SnapshotMetadataRecord};
use crate::source::{Entry, Host, Pending};
use crate::tensor::DType;
use crate::tensor::spec::Spec;
use crate::warning::Warning;
use crate::{bail, error};

pub struct SavedDataset;

impl Layout for SavedDataset {
    fn open<'a>(&self, opener: &'a Opener, folder: &'a Folder) -> Pending<'a, Option<Plan>> {
        Box::pin(async {
            let Some((file, bytes)) = &folder.metadata else { return Ok(None) };
            let (metadata, dtypes) = parse_metadata(bytes).map_err(|error| error.in_file(&file.path))?;
            let spec_file = find(&folder.entries, SPEC);
            let is_snapshot = spec_file.is_none() && !metadata.graph_hash.is_empty();
            let kind = opener.options.kind.unwrap_or(if is_snapshot { Kind::Snapshot } else { Kind::SavedDataset });
            let mut plan = Plan::new(&opener.options, kind, &folder.path);
            if plan.spec.is_none() {
                read_spec(opener, spec_file, &mut plan).await?;
            }
            plan.expect_tensors(Some(dtypes).filter(|dtypes| !dtypes.is_empty()), &file.path)?;
            add_run(&opener.host, folder, &metadata, &file.path, &mut plan).await;
            sample::detect_container(opener, &mut plan).await?;
            Ok(Some(plan))
        })
    }
}

/// Without a usable spec, the dataset can still be read, since the metadata has the dtypes of the components.
async fn read_spec(opener: &Opener, file: Option<&Entry>, plan: &mut Plan) -> Result<()> {
    const FLAT: &str = "so each element is the list of its flat components.";
    let warning = match file {
        None if plan.kind == Kind::Snapshot => return Ok(()),
        None => Warning::new(Reason::NoSpec, format!("There is no {SPEC}, {FLAT}")),
        Some(file) => {
            match Spec::parse(&opener.read_metadata(file).await?).map_err(|error| error.in_file(&file.path)) {
                Err(error) if error.reason == Some(Reason::UnsupportedSpec) => {
                    Warning::new(Reason::UnsupportedSpec, format!("{error}, {FLAT}")).about_file(&file.path)
                }
                spec => return spec.map(|spec| plan.spec = Some(spec)),
            }
        }
    };
    plan.warnings.push(warning.with_advice("Give `spec` for their structure."));
    Ok(())
}

/// Adds the shards of the run that the metadata names. Earlier saves to the same path leave other runs behind.
async fn add_run(
    host: &Host,
    folder: &Folder,
    metadata: &SnapshotMetadataRecord,
    metadata_path: &str,
    plan: &mut Plan,
) {
    let run_id = &metadata.run_id;
    let stale = folder.entries.iter().filter(|entry| entry.folder && entry.name != *run_id);
    let stale = quoted_list(stale.map(|entry| &entry.name));
    if !stale.is_empty() {
        plan.warn(
            Reason::IgnoredFiles,
            format!("Only the latest run, {run_id}, is read. Stale runs or other folders: {stale}."),
        );
    }
    if !metadata.finalized {
        let message = "The metadata was never finalized: writing is unfinished, and elements may be missing.";
        plan.warn(Reason::UnfinishedWrite, message);
    }
    let count = u64::try_from(metadata.num_elements).ok().filter(|count| *count > 0);
    let path = names::join(&folder.path, run_id);
    match (find(&folder.entries, run_id).filter(|entry| entry.folder), count) {
        (Some(run), _) => {
            let suspected_cause = Some(add_shards(host, run, plan).await);
            plan.total =
                count.map(|count| RecordedCount { suspected_cause, ..RecordedCount::new(count, metadata_path) });
        }
        (None, Some(count)) => {
            let error =
                error!(Incomplete, "this run folder is missing, with its {count} elements: the copy is partial");
            plan.missing.push(error.with_reason(Reason::MissingData).in_file(&path));
        }
        (None, None) if metadata.num_elements == 0 && plan.kind == Kind::SavedDataset => {}
        (None, None) => {
            let message = format!("The run folder {path} is missing: either it was empty, or the data is lost.");
            plan.warn(Reason::MissingData, message);
        }
    }
}

/// Returns the likeliest cause if elements turn out to be missing. A gap in the shards' numbers alone proves nothing.
async fn add_shards(host: &Host, run: &Entry, plan: &mut Plan) -> String {
    let mut shards = numbered_entries(host, run, ".shard", plan).await;
    names::sort(&mut shards, &|a, b| a.name.cmp(&b.name));
    for shard in &shards {
        let files = numbered_entries(host, shard, ".snapshot", plan).await;
        if files.is_empty() {
            let error = error!(Incomplete, "this file is missing from its shard folder: the copy is partial");
            plan.missing
                .push(error.with_reason(Reason::MissingData).in_file(&names::join(&shard.path, "00000000.snapshot")));
        }
        plan.add_shard(files.into_iter().map(|entry| DataFile { entry, count: None }));
    }
    let gap = (0..).zip(&shards).find(|(number, shard)| numbered(&shard.name, ".shard") != Some(*number));
    let path = |number: u64| names::join(&run.path, &format!("{number:08}.shard"));
    match gap {
        Some((number, _)) => format!("{} seems to be missing", path(number)),
        None if shards.is_empty() => format!("{} holds no shards", run.path),
        None => {
            format!("a file was cut between two elements, or a shard such as {} is missing", path(shards.len() as u64))
        }
    }
}

async fn numbered_entries(host: &Host, folder: &Entry, suffix: &str, plan: &mut Plan) -> Vec<Entry> {
    let belongs = |entry: &Entry| numbered(&entry.name, suffix).is_some() && entry.folder == (suffix == ".shard");
    names::keep_only(Folder::list(host, folder).await.entries, &belongs, &mut plan.warnings)
}

fn parse_metadata(bytes: &[u8]) -> Result<(SnapshotMetadataRecord, Vec<DType>)> {
    let metadata: SnapshotMetadataRecord = message::decode(bytes)?;
    let run = &metadata.run_id;
    if run.is_empty() {
        bail!(Malformed, "the metadata names no run: it is empty, cut or damaged");
    }
    if run.contains(['/', '\\', '\0']) || run == "." || run == ".." {
        bail!(Malformed, "the run_id \"{run}\" is not the name of a folder, and nothing outside the dataset is read");
    }
    match metadata.version {
        2 => {}
        version @ (0 | 1) => bail!(
            Unsupported,
            "this is a legacy snapshot of format version {version}, and only version 2 is read. Load it with the TensorFlow that wrote it, and save it again"
        ),
        version => bail!(Unsupported, "this snapshot has format version {version}, and only version 2 is known"),
    }
    let dtypes = metadata.dtype.iter().map(|number| DType::from_number(*number)).collect::<Result<_>>()?;
    Ok((metadata, dtypes))
}
