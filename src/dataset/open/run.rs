//! The folders of `Dataset.save` and `Dataset.snapshot`: metadata that names a run, and in the run its shards.

use super::names::{self, SPEC, find, listed, numbered};
use super::{Opener, settle_dtypes};
use crate::dataset::plan::{DataFile, Kind, Plan, Total};
use crate::error::Result;
use crate::host::Entry;
use crate::message::{self, SnapshotMetadataRecord};
use crate::tensor::DType;
use crate::tensor::spec::Spec;
use crate::{bail, error};

impl Opener {
    pub(super) async fn open_run(&self, folder: &Entry, entries: &[Entry], file: &Entry, bytes: &[u8]) -> Result<Plan> {
        let (metadata, dtypes) = parse_metadata(bytes).map_err(|error| error.in_file(&file.path))?;
        let spec_file = find(entries, SPEC);
        let is_snapshot = spec_file.is_none() && !metadata.graph_hash.is_empty();
        let kind = self.options.kind.unwrap_or(if is_snapshot { Kind::Snapshot } else { Kind::SavedDataset });
        let mut plan = Plan::new(&self.options, kind, &folder.path);
        match spec_file {
            _ if plan.spec.is_some() => {}
            Some(file) => plan.spec = Some(Spec::parse(&self.read_small(file).await?).map_err(|error| error.in_file(&file.path))?),
            None if kind == Kind::Snapshot => {}
            None => plan.warnings.push(format!(
                "There is no {SPEC}, so each element is the list of its flat components. Give `spec` for their structure."
            )),
        }
        settle_dtypes(&mut plan, Some(dtypes).filter(|dtypes| !dtypes.is_empty()), &file.path)?;

        let stale: Vec<_> = entries.iter().filter(|entry| entry.folder && entry.name != metadata.run_id).collect();
        if !stale.is_empty() {
            let stale = listed(stale.iter().map(|entry| &entry.name));
            plan.warnings.push(format!(
                "Only the latest run, {}, is read. Stale runs or other folders: {stale}.",
                metadata.run_id
            ));
        }
        if !metadata.finalized {
            plan.warnings.push(
                "The metadata was never finalized: writing is unfinished, and elements may be missing.".to_owned(),
            );
        }

        let count = u64::try_from(metadata.num_elements).ok().filter(|count| *count > 0);
        let run_path = names::join(&folder.path, &metadata.run_id);
        match find(entries, &metadata.run_id).filter(|entry| entry.folder) {
            Some(run) => {
                let suspect = self.add_shards(&mut plan, run).await;
                plan.total = count.map(|count| Total { count, path: file.path.clone(), suspect });
            }
            None => match count {
                Some(count) => plan.faults.push(
                    error!(Incomplete, "this run folder is missing, with its {count} elements: the copy is partial")
                        .in_file(&run_path),
                ),
                None if metadata.num_elements == 0 && kind == Kind::SavedDataset => {}
                None => plan
                    .warnings
                    .push(format!("The run folder {run_path} is missing: either it was empty, or the data is lost.")),
            },
        }
        self.find_compression(&mut plan).await?;
        Ok(plan)
    }

    /// Gives what seems to be missing. Only a count can confirm it, since shards may be numbered with gaps.
    async fn add_shards(&self, plan: &mut Plan, run: &Entry) -> Option<String> {
        let mut shards = self.numbered_entries(plan, run, ".shard").await;
        names::sort(&mut shards, &|a, b| a.name.cmp(&b.name));
        for shard in &shards {
            let files = self.numbered_entries(plan, shard, ".snapshot").await;
            if files.is_empty() {
                let path = names::join(&shard.path, "00000000.snapshot");
                plan.faults.push(
                    error!(Incomplete, "this file is missing from its shard folder: the copy is partial")
                        .in_file(&path),
                );
            }
            plan.add_lane(files.into_iter().map(|entry| DataFile { entry, count: None }));
        }
        let gap = (0..).zip(&shards).find(|(number, shard)| numbered(&shard.name, ".shard") != Some(*number));
        let path = |number: u64| names::join(&run.path, &format!("{number:08}.shard"));
        match gap {
            Some((number, _)) => Some(format!("{} seems to be missing", path(number))),
            None if shards.is_empty() => Some(format!("{} holds no shards", run.path)),
            None => Some(format!(
                "a file was cut between two elements, or a shard such as {} is missing",
                path(shards.len() as u64)
            )),
        }
    }

    async fn numbered_entries(&self, plan: &mut Plan, folder: &Entry, suffix: &str) -> Vec<Entry> {
        let belongs = |entry: &Entry| numbered(&entry.name, suffix).is_some() && entry.folder == (suffix == ".shard");
        let (entries, strangers): (Vec<_>, Vec<_>) = self.list(folder).await.into_iter().partition(belongs);
        if !strangers.is_empty() {
            plan.warnings.push(format!(
                "Not part of the dataset, and not read: {}.",
                listed(strangers.iter().map(|entry| &entry.path))
            ));
        }
        entries
    }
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
