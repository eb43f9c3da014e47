//! Names such as `train-00001-of-00004`, which show what belongs together and what is missing.

use super::{MissingShard, names};
use crate::error;
use crate::error::Reason;
use crate::numbering::Numbering;
use crate::source::Entry;

/// How many missing shards are named one by one.
const MAX_NAMED: usize = 20;

/// A path such as `train-00001-of-00004.gz`.
pub struct ShardName<'a> {
    prefix: &'a str,
    index_digits: usize,
    pub index: u64,
    pub count: u64,
    /// From `-of-` on.
    suffix: &'a str,
}

impl<'a> ShardName<'a> {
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

    /// The pattern that all the shards of its set match.
    pub fn pattern(&self) -> String {
        format!("{}*{}", self.prefix, self.suffix)
    }

    pub fn sibling(&self, index: u64) -> String {
        format!("{}{index:0width$}{}", self.prefix, self.suffix, width = self.index_digits.min(64))
    }
}

/// Groups the files that are named as shards by the pattern of their names.
pub fn families(files: &[Entry]) -> Vec<Vec<ShardName<'_>>> {
    let (mut patterns, mut families) = (Numbering::default(), Vec::new());
    for shard in files.iter().filter_map(|file| ShardName::parse(&file.path)) {
        patterns.item(shard.pattern().as_bytes(), &mut families, Vec::new).push(shard);
    }
    families
}

/// Returns each absent shard that `pattern` would have matched. `files` must be in natural order.
pub fn missing_shards(files: &[Entry], pattern: &str) -> Vec<MissingShard> {
    let mut absent_shards = Vec::new();
    for shards in families(files) {
        let (first, count) = (&shards[0], shards[0].count);
        // Some writers count from 1.
        let from = u64::from(first.index > 0 && shards.iter().any(|shard| shard.index == count));
        let absent = (from..count.saturating_add(from).min(1 << 20))
            .filter(|index| shards.binary_search_by_key(index, |shard| shard.index).is_err());
        let mut missing = absent.map(|index| first.sibling(index)).filter(|path| matches(pattern, path));
        for path in missing.by_ref().take(MAX_NAMED) {
            let error = error!(Incomplete, "this shard is missing: a writer failed, or the copy is partial");
            let error = error.with_reason(Reason::MissingData).in_file(&path);
            let absent = Entry { path, ..Entry::default() };
            let files_before = files.partition_point(|file| names::natural_order(file, &absent).is_lt());
            absent_shards.push(MissingShard { error, files_before });
        }
        if let more @ 1.. = missing.count() {
            let error = error!(Incomplete, "{more} more shards are missing");
            let error = error.with_reason(Reason::MissingData).in_file(&first.pattern());
            absent_shards.push(MissingShard { error, files_before: files.len() });
        }
    }
    absent_shards
}

/// Whether `text` matches `pattern`, in which `*` stands for any characters and `?` for any one.
fn matches(pattern: &str, text: &str) -> bool {
    let (mut pattern, mut text) = (pattern.chars(), text.chars());
    // Where to resume, with the last `*` taking one more character, if the rest does not match.
    let mut retry = None;
    loop {
        let before = text.clone();
        match (pattern.next(), text.next()) {
            (None, None) => return true,
            (Some('*'), _) => (text, retry) = (before.clone(), Some((pattern.clone(), before))),
            (Some(expected), Some(found)) if expected == '?' || expected == found => {}
            _ => match &mut retry {
                Some((after_star, rest)) if !rest.as_str().is_empty() => {
                    rest.next();
                    (pattern, text) = (after_star.clone(), rest.clone());
                }
                _ => return false,
            },
        }
    }
}
