//! What the names of files say.

use std::cmp::Ordering;

use crate::host::Entry;

pub const METADATA: &str = "snapshot.metadata";
pub const SPEC: &str = "dataset_spec.pb";

pub fn find<'a>(entries: &'a [Entry], name: &str) -> Option<&'a Entry> {
    entries.iter().find(|entry| entry.name == name)
}

pub fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() || folder.ends_with(['/', '\\']) {
        format!("{folder}{name}")
    } else {
        format!("{folder}/{name}")
    }
}

/// What operating systems, Hadoop, git, TensorFlow and its Datasets leave beside the data.
pub fn is_clutter(entry: &Entry) -> bool {
    let name = entry.name.to_ascii_lowercase();
    let prefixes = ["._", ".git", "_started_", "_committed_"];
    let suffixes = [".crc", ".json", ".labels.txt", "-graph.pbtxt"];
    let whole = ["_success", ".ds_store", "thumbs.db", "desktop.ini", "__macosx", ".ipynb_checkpoints"];
    let (stem, extension) = name.split_once('.').unwrap_or((&name, ""));
    whole.contains(&&*name)
        || prefixes.iter().any(|prefix| name.starts_with(prefix))
        || suffixes.iter().any(|suffix| name.ends_with(suffix))
        // What this package's writers have put aside, or left there when they were killed.
        || (name.starts_with('.') && name.contains(".tfdata-"))
        || (["readme", "license"].contains(&stem) && ["", "md", "txt", "rst", "html", "pdf"].contains(&extension))
}

/// The number in a name such as `00000003.shard`.
pub fn numbered(name: &str, suffix: &str) -> Option<u64> {
    name.strip_suffix(suffix).filter(|digits| digits.bytes().all(|byte| byte.is_ascii_digit()))?.parse().ok()
}

/// One copy of the sorting code serves every order.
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

/// A path such as `train-00001-of-00004.gz`.
pub struct Shard<'a> {
    prefix: &'a str,
    index_digits: usize,
    pub index: u64,
    pub count: u64,
    /// From `-of-` on.
    suffix: &'a str,
}

impl<'a> Shard<'a> {
    pub fn parse(path: &'a str) -> Option<Self> {
        let (before, suffix) = path.split_at(path.rfind("-of-")?);
        let prefix = before.trim_end_matches(|c: char| c.is_ascii_digit());
        let count = suffix["-of-".len()..].split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()?;
        let index = before[prefix.len()..].parse().ok()?;
        (!suffix.contains(['/', '\\'])).then_some(Self {
            prefix,
            index_digits: before.len() - prefix.len(),
            index,
            count,
            suffix,
        })
    }

    /// What all of its family match.
    pub fn pattern(&self) -> String {
        format!("{}*{}", self.prefix, self.suffix)
    }

    pub fn sibling(&self, index: u64) -> String {
        format!("{}{index:0width$}{}", self.prefix, self.suffix, width = self.index_digits.min(64))
    }
}

/// Whether `text` matches a pattern in which `*` stands for any text and `?` for one character.
pub fn matches(pattern: &str, mut text: &str) -> bool {
    let mut parts = pattern.split('*');
    let (first, last) = (parts.next().unwrap_or_default(), parts.next_back());
    let Some(rest) = strip_matching_prefix(first, text) else { return false };
    let Some(last) = last else { return rest.is_empty() };
    text = rest;
    for part in parts {
        let Some(rest) = suffixes(text).find_map(|suffix| strip_matching_prefix(part, suffix)) else { return false };
        text = rest;
    }
    suffixes(text).any(|suffix| strip_matching_prefix(last, suffix) == Some(""))
}

fn suffixes(text: &str) -> impl Iterator<Item = &str> {
    (0..=text.len()).filter_map(|start| text.get(start..))
}

/// Like `str::strip_prefix`, but a `?` in `prefix` matches any character.
fn strip_matching_prefix<'a>(prefix: &str, text: &'a str) -> Option<&'a str> {
    let mut rest = text.chars();
    prefix
        .chars()
        .all(|wanted| rest.next().is_some_and(|found| wanted == found || wanted == '?'))
        .then_some(rest.as_str())
}

/// The first few, quoted, for a message.
pub fn listed(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    const SHOWN: usize = 12;
    let mut names = names.into_iter();
    let shown = names.by_ref().take(SHOWN).map(|name| format!("\"{}\"", name.as_ref())).collect::<Vec<_>>().join(", ");
    match names.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
