//! Lists the files of an input for a format that is not TensorFlow's, by the same rules of order and of side files.

use super::shard_names::missing_shards;
use super::{Folder, Source, names, shards};
use crate::error::Error;
use crate::source::{Entry, Host};
use crate::warning::Warning;

pub struct Listing {
    pub location: String,
    pub is_folder: bool,
    pub entries: Vec<Entry>,
    pub missing: Vec<Error>,
    pub warnings: Vec<Warning>,
}

pub async fn list(host: &Host, Source { entries, pattern }: &Source) -> Listing {
    let is_folder = matches!(&entries[..], [root] if root.folder);
    let (location, entries) = match (&entries[..], pattern) {
        ([root], _) if is_folder => (root.path.clone(), Folder::list(host, root).await.entries),
        (_, Some(pattern)) => (pattern.clone(), names::matches_in_order(entries.clone())),
        ([only], None) => (only.path.clone(), entries.clone()),
        _ => (String::new(), entries.clone()),
    };
    // Files that are named one by one may be a deliberate subset.
    let missing = pattern.as_deref().or(is_folder.then_some("*")).map(|pattern| missing_shards(&entries, pattern));
    let missing = missing.into_iter().flatten().map(|shard| shard.error).collect();
    let warnings = shards::unlike_names(&entries).filter(|_| is_folder).into_iter().collect();
    Listing { location, is_folder, entries, missing, warnings }
}
