//! The fixed file names, the names of side files, and the order of names.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use crate::error::{Reason, quoted_list};
use crate::source::Entry;
use crate::warning::Warning;

pub const METADATA: &str = "snapshot.metadata";
pub const SPEC: &str = "dataset_spec.pb";
pub const TFDS_INFO: &str = "dataset_info.json";
pub const TFDS_FEATURES: &str = "features.json";

pub fn find<'a>(entries: &'a [Entry], name: &str) -> Option<&'a Entry> {
    entries.iter().find(|entry| entry.name == name)
}

/// Splits off the entries that do not belong in a dataset's folder, and warns of them.
pub fn keep_only(entries: Vec<Entry>, belongs: &dyn Fn(&Entry) -> bool, warnings: &mut Vec<Warning>) -> Vec<Entry> {
    let (entries, others): (Vec<_>, Vec<_>) = entries.into_iter().partition(belongs);
    warnings.extend(ignored_files(others.iter().map(|entry| &entry.path)));
    entries
}

/// The warning for files that are passed over, if there are any.
pub fn ignored_files(paths: impl IntoIterator<Item = impl AsRef<str>>) -> Option<Warning> {
    let paths = Some(quoted_list(paths)).filter(|paths| !paths.is_empty())?;
    Some(Warning::new(Reason::IgnoredFiles, format!("These are not part of the dataset, and are not read: {paths}.")))
}

pub fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() || folder.ends_with(['/', '\\']) {
        format!("{folder}{name}")
    } else {
        format!("{folder}/{name}")
    }
}

/// Whether this is one of the files that operating systems, Hadoop, git, TensorFlow or index tools put beside the data.
pub fn is_side_file(entry: &Entry) -> bool {
    let name = entry.name.to_ascii_lowercase();
    let prefixes = ["._", ".git", "_started_", "_committed_"];
    let suffixes = [".crc", ".json", ".labels.txt", ".pbtxt", ".idx", ".tfindex"];
    let whole = ["_success", ".ds_store", "thumbs.db", "desktop.ini", "__macosx", ".ipynb_checkpoints"];
    let (stem, extension) = name.split_once('.').unwrap_or((&name, ""));
    whole.contains(&&*name)
        || prefixes.iter().any(|prefix| name.starts_with(prefix))
        || suffixes.iter().any(|suffix| name.ends_with(suffix))
        // The temporary files of this package's writers, which remain if a writer is killed.
        || (name.starts_with('.') && name.contains(".tfdata-"))
        || (["readme", "license"].contains(&stem) && ["", "md", "txt", "rst", "html", "pdf"].contains(&extension))
}

/// The files that a pattern has matched, without side files unless it has matched nothing else.
pub fn matches_in_order(mut files: Vec<Entry>) -> Vec<Entry> {
    if !files.iter().all(is_side_file) {
        files.retain(|file| !is_side_file(file));
    }
    sort(&mut files, &natural_order);
    files
}

/// Leaves out the files in which TF-Agents and Scio describe the shards beside them, and any tables of text, and warns
/// of those. Unlike other side files they could be taken for data: TF-Agents writes its spec as a TFRecord file.
pub fn without_companions(files: Vec<Entry>) -> (Vec<Entry>, Option<Warning>) {
    let paths: BTreeSet<_> = files.iter().map(|file| file.path.clone()).collect();
    let is_data = |file: &Entry| {
        // A spec may outlast its shard, but any other file that ends in `.spec` may hold data.
        let describes_shard = |shard: &str| paths.contains(shard) || shard.ends_with(".tfrecord");
        let is_of_tf_agents = file.path.strip_suffix(".spec").is_some_and(describes_shard);
        let is_of_scio = file.name.starts_with('_') && file.name.ends_with(".pb");
        let is_text = [".csv", ".tsv", ".jsonl"].iter().any(|extension| file.name.ends_with(extension));
        !is_of_tf_agents && !is_of_scio && !is_text
    };
    if !files.iter().any(is_data) {
        return (files, None);
    }
    let mut warnings = Vec::new();
    (keep_only(files, &is_data, &mut warnings), warnings.pop())
}

/// The number in a name such as `00000003.shard`.
pub fn numbered(name: &str, suffix: &str) -> Option<u64> {
    name.strip_suffix(suffix).filter(|digits| digits.bytes().all(|byte| byte.is_ascii_digit()))?.parse().ok()
}

/// The order is a trait object, so that the sorting code is compiled only once.
pub fn sort(entries: &mut [Entry], order: &dyn Fn(&Entry, &Entry) -> Ordering) {
    entries.sort_unstable_by(order);
}

/// `part-2` comes before `part-10`.
pub fn natural_order(a: &Entry, b: &Entry) -> Ordering {
    fn runs(path: &str) -> impl Iterator<Item = (u8, usize, &[u8])> {
        path.as_bytes().chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit()).map(|run| {
            let digits = &run[run.iter().take_while(|byte| **byte == b'0').count()..];
            if run[0].is_ascii_digit() { (b'0', digits.len(), digits) } else { (run[0], 0, run) }
        })
    }
    runs(&a.path).cmp(runs(&b.path)).then_with(|| a.path.cmp(&b.path))
}
