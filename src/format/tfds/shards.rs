//! Finds the files that hold a split or a slice, and says what is wrong if they are not there.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::info::{ARRAY_RECORD, DatasetInfo, Split, TFRECORD};
use super::slice::{self, Slice};
use crate::error::{Error, NamedOption, Reason, Result};
use crate::layout::{MissingShard, ShardName};
use crate::{bail, error};

/// What the host knows of the dataset's folder.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Listing {
    /// The folder's path with a final slash, which errors put in front of a relative path.
    pub prefix: String,
    /// The relative paths of the files in [`folders`]. It is `None` at a URL, where every shard is assumed to exist.
    pub files: Option<BTreeSet<String>>,
    /// Whether the host has the codecs for ArrayRecord.
    pub reads_array_record: bool,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct Shard {
    /// It is relative to the folder.
    pub path: String,
    /// The recorded number of elements, and the start and the end of those to read. Without it, all are read.
    pub elements: Option<(u64, u64, u64)>,
}

/// The files to read, in order.
#[derive(Debug, Default, Serialize)]
pub struct Selection {
    pub shards: Vec<Shard>,
    pub missing: Vec<MissingShard>,
    /// The name of the split, unless the shards are from several.
    pub split: Option<String>,
}

/// Returns the relative paths of the folders that the host must list to find the shards of a split or a slice.
pub fn folders(info: &DatasetInfo, text: &str) -> Result<BTreeSet<String>> {
    let mut folders = BTreeSet::new();
    for slice in slice::resolve(&info.splits, text)? {
        for format in known_formats(info) {
            // An empty split has no shard to read, but is known to be there by its first.
            let count = slice.split.shard_count();
            let first = (slice.split.count() == 0 && count > 0).then(|| info.shard_path(slice.split, format, 0, count));
            for path in
                recorded_shards(info, &slice, format)?.into_iter().map(|shard| shard.path).chain(first.transpose()?)
            {
                folders.insert(path.rsplit_once('/').map_or("", |(folder, _)| folder).to_owned());
            }
        }
    }
    Ok(folders)
}

/// Returns the path of every shard with its number of elements, for files that are opened without their split.
pub fn recorded_counts(info: &DatasetInfo) -> Result<Vec<(String, u64)>> {
    let mut counts = Vec::new();
    for split in &info.splits {
        for format in known_formats(info) {
            for (index, count) in (0..).zip(&split.shard_lengths) {
                counts.push((info.shard_path(split, format, index, split.shard_count())?, *count));
            }
        }
    }
    Ok(counts)
}

/// Returns the files of a split or a slice, such as `train[:10%]+test`.
pub fn select(info: &DatasetInfo, text: &str, listing: &Listing) -> Result<Selection> {
    let folder = Folder::new(info, listing)?;
    let slices = slice::resolve(&info.splits, text)?;
    let first = slices.first().map(|slice| slice.split.name.clone());
    let split = first.filter(|first| slices.iter().all(|slice| slice.split.name == *first));
    let mut selection = Selection { split, ..Selection::default() };
    for slice in slices {
        match folder.find(slice.split) {
            Found::Renumbered { shards, count } => {
                let error = folder.disagreement(slice.split, shards.len(), count);
                if slice.elements != (0..slice.split.count()) {
                    return Err(error);
                }
                selection.missing.push(MissingShard { error, files_before: selection.shards.len() });
                selection.shards.extend(shards.into_iter().map(|path| Shard { path, elements: None }));
            }
            Found::Recorded { format, first_index } => folder.add(&slice, format, Some(first_index), &mut selection)?,
            Found::Nothing => folder.add(&slice, folder.formats[0], None, &mut selection)?,
        }
    }
    Ok(selection)
}

/// Returns the split to open if the user names none, which is the only one that has files in the folder.
pub fn only_split<'a>(info: &'a DatasetInfo, listing: &Listing) -> Result<&'a Split> {
    let folder = Folder::new(info, listing)?;
    let present: Vec<_> = info.splits.iter().filter(|split| !matches!(folder.find(split), Found::Nothing)).collect();
    let names: Vec<_> = info.splits.iter().map(|split| split.name.clone()).collect();
    let listed = names.join(", ");
    let error = match present[..] {
        [only] => return Ok(only),
        [] => error!(Incomplete, "this TensorFlow Datasets folder holds no shard of its splits, which are {listed}")
            .with_reason(Reason::MissingData)
            .with_advice("Download them, or read any other files in it with kind: \"tfrecord\"")
            .with_option(NamedOption::set_to("kind", TFRECORD, None)),
        _ => error!(InvalidArgument, "this TensorFlow Datasets folder holds several splits")
            .with_reason(Reason::SplitNeeded)
            .with_advice(&format!("Choose with `split`. The splits are {listed}, and \"all\" is every split"))
            .with_option("split"),
    };
    Err(error.with_choices(names).in_file(listing.prefix.trim_end_matches('/')))
}

/// The dataset's formats that this package reads, with the main one first.
fn known_formats(info: &DatasetInfo) -> impl Iterator<Item = &'static str> {
    let order = if info.file_format == ARRAY_RECORD { [ARRAY_RECORD, TFRECORD] } else { [TFRECORD, ARRAY_RECORD] };
    order.into_iter().filter(|known| info.file_formats().any(|format| format == *known))
}

/// The shards that hold some of the slice's elements, according to the metadata.
fn recorded_shards(info: &DatasetInfo, Slice { split, elements }: &Slice, format: &str) -> Result<Vec<Shard>> {
    let (mut shards, mut before) = (Vec::new(), 0);
    for (index, &count) in (0..).zip(&split.shard_lengths) {
        let (start, end) = (elements.start.saturating_sub(before), elements.end.saturating_sub(before).min(count));
        before += count;
        if start < end {
            let path = info.shard_path(split, format, index, split.shard_count())?;
            shards.push(Shard { path, elements: Some((count, start, end)) });
        }
    }
    Ok(shards)
}

/// What a folder holds of one split.
enum Found<'a> {
    /// Some or all of the shards that the metadata lists.
    Recorded {
        format: &'a str,
        first_index: u64,
    },
    /// Only files that are named as some of `count` shards, where the metadata lists another number.
    Renumbered {
        shards: Vec<String>,
        count: u64,
    },
    Nothing,
}

struct Folder<'a> {
    info: &'a DatasetInfo,
    listing: &'a Listing,
    /// The formats to look for, with the preferred one first. There is at least one.
    formats: Vec<&'a str>,
    /// The sets of files whose names differ only in the number before `-of-`.
    families: BTreeMap<String, Vec<ShardName<'a>>>,
}

impl<'a> Folder<'a> {
    fn new(info: &'a DatasetInfo, listing: &'a Listing) -> Result<Self> {
        let mut formats: Vec<_> = known_formats(info).collect();
        if formats.is_empty() {
            bail!(Unsupported, "the shards are {:?} files, not TFRecord or ArrayRecord", info.file_format);
        }
        if formats[0] == ARRAY_RECORD && !listing.reads_array_record {
            formats.reverse();
        }
        let mut families = BTreeMap::<_, Vec<_>>::new();
        for name in listing.files.iter().flatten().filter_map(|path| ShardName::parse(path)) {
            families.entry(name.pattern()).or_default().push(name);
        }
        Ok(Self { info, listing, formats, families })
    }

    fn has(&self, path: &str) -> bool {
        self.listing.files.as_ref().is_none_or(|files| files.contains(path))
    }

    fn find(&self, split: &Split) -> Found<'a> {
        let path_if_present =
            |format, index, count| self.info.shard_path(split, format, index, count).ok().filter(|path| self.has(path));
        for &format in &self.formats {
            let count = split.shard_count();
            if let Some(first_index) = (0..count).find(|index| path_if_present(format, *index, count).is_some()) {
                return Found::Recorded { format, first_index };
            }
        }
        for &format in &self.formats {
            let mut own = self.families.values().filter(|family| {
                let ShardName { index, count, .. } = family[0];
                count != split.shard_count() && path_if_present(format, index, count) == Some(family[0].sibling(index))
            });
            if let (Some(family), None) = (own.next(), own.next()) {
                let shards = family.iter().filter_map(|name| path_if_present(format, name.index, name.count)).collect();
                return Found::Renumbered { shards, count: family[0].count };
            }
        }
        Found::Nothing
    }

    /// `present_index` is that of a shard of the same split that is there.
    fn add(&self, slice: &Slice, format: &str, present_index: Option<u64>, selection: &mut Selection) -> Result<()> {
        let advice = match present_index {
            Some(index) => format!(
                "Download it, skip the damage, or give a `split` of the shards that are there, such as {}[{index}shard]",
                slice.split.name
            ),
            None => "Download it, or give a `split` whose shards are there".to_owned(),
        };
        for shard in recorded_shards(self.info, slice, format)? {
            if self.has(&shard.path) {
                selection.shards.push(shard);
                continue;
            }
            let error =
                error!(Incomplete, "this shard is missing").with_reason(Reason::MissingData).with_advice(&advice);
            let error = error.with_option("split").with_option(NamedOption::skip_damage());
            let error = error.in_file(&format!("{}{}", self.listing.prefix, shard.path));
            selection.missing.push(MissingShard { error, files_before: selection.shards.len() });
        }
        Ok(())
    }

    fn disagreement(&self, split: &Split, present: usize, count: u64) -> Error {
        let (name, recorded) = (&split.name, split.shard_count());
        let whole_split = NamedOption::set_to("split", name, None);
        error!(
            Incomplete,
            "its list of shards and the file names disagree: it lists {recorded} for {name:?}, but the files are named \
             -of-{count:05}, and the folder holds {present} of those"
        )
        .with_reason(Reason::MissingData)
        .with_advice(&format!("To read the files that are there, give {} and skip the damage", whole_split.text))
        .with_option(whole_split)
        .with_option(NamedOption::skip_damage())
        .in_file(&format!("{}dataset_info.json", self.listing.prefix))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn info(formats: &str) -> DatasetInfo {
        let splits = r#"[{"name": "train", "shardLengths": [2, 3, 2]}, {"name": "test", "shardLengths": [1]}]"#;
        DatasetInfo::parse(&format!(r#"{{"name": "a", {formats} "splits": {splits}}}"#)).unwrap()
    }

    fn listing(files: &[&str]) -> Listing {
        let files = Some(files.iter().map(|file| file.to_string()).collect());
        Listing { prefix: "data/".to_owned(), files, reads_array_record: true }
    }

    #[test]
    fn a_slice_takes_parts_of_shards_and_notes_where_one_is_missing() {
        let [second, third] = ["a-train.tfrecord-00001-of-00003", "a-train.tfrecord-00002-of-00003"];
        let Selection { shards, missing, .. } =
            select(&info(""), "train[3:6]+train[:1]", &listing(&[second, third])).unwrap();
        let shard = |path: &str, elements| Shard { path: path.to_owned(), elements: Some(elements) };
        assert_eq!(shards, [shard(second, (3, 1, 3)), shard(third, (2, 0, 1))]);
        let [MissingShard { error, files_before: 2 }] = &missing[..] else { panic!("{missing:?}") };
        assert_eq!(error.path.as_deref(), Some("data/a-train.tfrecord-00000-of-00003"));
        assert!(error.to_string().ends_with("such as train[1shard]"));
    }

    #[test]
    fn files_that_are_numbered_otherwise_can_be_read_only_as_a_whole_split() {
        let files = listing(&["a-train.tfrecord-00000-of-00004", "a-train.tfrecord-00003-of-00004"]);
        let Selection { shards, missing, .. } = select(&info(""), "train", &files).unwrap();
        assert_eq!((shards.len(), missing.len()), (2, 1));
        assert_eq!(select(&info(""), "train[0shard]", &files).unwrap_err(), missing[0].error);
    }

    #[test]
    fn the_format_is_one_that_can_be_read_and_is_there() {
        let both = info(r#""fileFormat": "array_record", "alternativeFileFormats": ["parquet", "tfrecord"],"#);
        let [tfrecord, array_record] = ["a-test.tfrecord-00000-of-00001", "a-test.array_record-00000-of-00001"];
        let chosen = |listing: Listing| select(&both, "test", &listing).unwrap().shards.remove(0).path;
        assert_eq!(chosen(listing(&[tfrecord, array_record])), array_record);
        assert_eq!(chosen(listing(&[tfrecord])), tfrecord);
        assert_eq!(chosen(Listing { reads_array_record: false, ..listing(&[tfrecord, array_record]) }), tfrecord);
        assert!(select(&info(r#""fileFormat": "riegeli","#), "test", &listing(&[])).is_err());
    }

    #[test]
    fn without_a_split_exactly_one_must_have_files() {
        let (info, test, train) = (info(""), "a-test.tfrecord-00000-of-00001", "a-train.tfrecord-00002-of-00003");
        assert_eq!(only_split(&info, &listing(&[test])).unwrap().name, "test");
        assert_eq!(only_split(&info, &listing(&[test, train])).unwrap_err().reason, Some(Reason::SplitNeeded));
        assert_eq!(only_split(&info, &listing(&[])).unwrap_err().reason, Some(Reason::MissingData));
    }
}
