//! Tells from the names in one folder which of its entries are splits.
//!
//! The conventions are those of Hugging Face, with two differences. A split keeps the name that it has on disk, such as
//! `val`. And one keyword among other names makes no splits, since a class may be called `train`.

use crate::format::{FORMATS, has_extension};
use crate::source::Entry;

/// The words for each of the usual splits, in the order in which these are listed.
const KEYWORDS: [&[&str]; 3] =
    [&["train", "training"], &["validation", "valid", "dev", "val"], &["test", "testing", "eval", "evaluation"]];

/// Among more entries than this for each one that is named as a split, such a name is taken for chance.
const MAX_ENTRIES_PER_KEYWORD: usize = 3;

/// The name of each split, with its files or its one folder.
pub type Groups = Vec<(String, Vec<Entry>)>;

/// The position in [`KEYWORDS`] of the usual split that a name stands for.
pub fn usual_split(name: &str) -> Option<usize> {
    KEYWORDS.iter().position(|words| words.iter().any(|word| word.eq_ignore_ascii_case(name)))
}

/// Files such as `extra-00000-of-00002.parquet`, whose split may have any name. `is_data_folder` says that they are where
/// Hugging Face keeps them.
pub fn by_shard_names(entries: &[Entry], is_data_folder: bool) -> Option<Groups> {
    let shards = entries.iter().filter(|entry| is_table(entry));
    let groups = group(shards.filter_map(|file| Some((split_of_shard(&file.name)?.to_owned(), file))));
    let is_split = |name: &str| usual_split(name).is_some() || is_data_folder && !["part", "data"].contains(&name);
    groups.iter().any(|(name, _)| is_split(name)).then_some(groups)
}

/// Folders such as `train` and `test2017`. Any other folder beside them is a split of its own name.
pub fn by_folder_names(entries: &[Entry]) -> Option<Groups> {
    let folders: Vec<_> = entries.iter().filter(|entry| entry.folder).collect();
    let keywords: Vec<_> = folders.iter().map(|folder| keyword_in(&folder.name)).collect();
    let is_one_split = matches!(folders[..], [only] if usual_split(&only.name).is_some());
    if !is_one_split && !has_several_splits(&keywords) {
        return None;
    }
    let is_unique = |word: &&str| keywords.iter().filter(|other| **other == Some(*word)).count() == 1;
    let name = |folder: &Entry, keyword: Option<&str>| keyword.filter(is_unique).unwrap_or(&folder.name).to_owned();
    Some(group(folders.iter().zip(&keywords).map(|(folder, keyword)| (name(folder, *keyword), *folder))))
}

/// Files such as `train.csv` and `my_test_1.jsonl.gz`. Any other such file beside them is a split of its own name.
pub fn by_file_names(entries: &[Entry]) -> Option<Groups> {
    let all: Vec<_> = entries.iter().filter(|entry| !entry.folder).collect();
    let tables: Vec<_> = all.iter().copied().filter(|file| is_table(file)).collect();
    let files = if tables.is_empty() { &all } else { &tables };
    let keywords: Vec<_> = files.iter().map(|file| keyword_in(&file.name)).collect();
    let all_have_one = keywords.iter().all(Option::is_some);
    let are_splits = if tables.is_empty() {
        let are_parts = files.iter().all(|file| !file.name.contains('.'));
        has_several_splits(&keywords) && (all_have_one || are_parts) && !files.iter().any(|file| is_one_field(file))
    } else {
        let is_bare_keyword = |file: &&Entry| usual_split(stem(&file.name)).is_some();
        all_have_one
            || has_several_splits(&keywords)
            || files.len() <= MAX_ENTRIES_PER_KEYWORD && files.iter().any(is_bare_keyword)
    };
    let name = |file: &Entry, keyword: Option<&str>| keyword.unwrap_or(stem(&file.name)).to_owned();
    are_splits.then(|| group(files.iter().zip(&keywords).map(|(file, keyword)| (name(file, *keyword), *file))))
}

/// Whether the file's extension is that of a format whose files each hold whole elements.
pub fn is_table(file: &Entry) -> bool {
    let mut readable = FORMATS.iter().filter(|format| format.reader.is_some());
    !is_one_field(file)
        && (has_extension(file, &["tsv"]) || readable.any(|format| has_extension(file, format.extensions)))
}

/// Such a file is named after its field, as `train_loss.npy` is.
fn is_one_field(file: &Entry) -> bool {
    has_extension(file, &["npy"])
}

fn stem(name: &str) -> &str {
    name.split('.').next().unwrap_or(name)
}

fn keyword_in(name: &str) -> Option<&'static str> {
    let mut words = name.split(|character: char| "-._ ".contains(character) || character.is_ascii_digit());
    words.find_map(|word| KEYWORDS.into_iter().flatten().copied().find(|keyword| keyword.eq_ignore_ascii_case(word)))
}

fn has_several_splits(keywords: &[Option<&str>]) -> bool {
    let found: Vec<_> = keywords.iter().flatten().map(|word| usual_split(word)).collect();
    found.iter().any(|split| *split != found[0]) && keywords.len() <= found.len() * MAX_ENTRIES_PER_KEYWORD
}

/// A hash may follow the number of shards.
fn split_of_shard(name: &str) -> Option<&str> {
    let (before, after) = name.rsplit_once("-of-")?;
    let (split, index) = before.rsplit_once('-')?;
    let has_five_digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count() >= 5;
    (!split.is_empty() && has_five_digits(index) && has_five_digits(after)).then_some(split)
}

/// The usual splits come first, and the others follow by name.
fn group<'a>(named: impl Iterator<Item = (String, &'a Entry)>) -> Groups {
    let mut groups = std::collections::BTreeMap::<_, Vec<_>>::new();
    for (name, entry) in named {
        groups.entry((usual_split(&name).unwrap_or(KEYWORDS.len()), name)).or_default().push(entry.clone());
    }
    groups.into_iter().map(|((_, name), entries)| (name, entries)).collect()
}
