//! `dataset_info.json`, which lists a dataset's splits and their shards.

use serde_json::{Map, Value};

use super::json;
use crate::error::Result;
use crate::{bail, error};

pub const TFRECORD: &str = "tfrecord";
pub const ARRAY_RECORD: &str = "array_record";

pub const DEFAULT_TEMPLATE: &str = "{DATASET}-{SPLIT}.{FILEFORMAT}-{SHARD_X_OF_Y}";
const MAX_PATH_BYTES: usize = 1024;

/// The content of `dataset_info.json`.
///
/// ```
/// use tfdata_wasm::format::tfds::DatasetInfo;
///
/// let info = DatasetInfo::parse(r#"{"name": "pets", "splits": [{"name": "train", "shardLengths": ["3", "2"]}]}"#)?;
/// assert_eq!(info.splits[0].count(), 5);
/// assert_eq!(info.shard_path(&info.splits[0], "tfrecord", 1, 2)?, "pets-train.tfrecord-00001-of-00002");
/// # Ok::<(), tfdata_wasm::error::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct DatasetInfo {
    pub name: String,
    pub version: Option<String>,
    pub config_name: Option<String>,
    pub description: Option<String>,
    pub file_format: String,
    /// The formats in which the same shards may be stored as well.
    pub alternative_file_formats: Vec<String>,
    pub splits: Vec<Split>,
    /// The remaining keys, such as `citation`, as they were written.
    pub other: Map<String, Value>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Split {
    pub name: String,
    /// The number of elements in each shard.
    pub shard_lengths: Vec<u64>,
    pub filepath_template: Option<String>,
    /// The remaining keys, such as `numBytes`, as they were written.
    pub other: Map<String, Value>,
}

impl DatasetInfo {
    /// A dataset whose splits have no shards yet.
    pub fn new(name: &str, version: &str, file_format: &str, splits: &[String]) -> Self {
        let split = |name: &String| Split {
            name: name.clone(),
            shard_lengths: Vec::new(),
            filepath_template: None,
            other: Map::new(),
        };
        Self {
            name: name.to_owned(),
            version: Some(version.to_owned()),
            config_name: None,
            description: None,
            file_format: file_format.to_owned(),
            alternative_file_formats: Vec::new(),
            splits: splits.iter().map(split).collect(),
            other: Map::new(),
        }
    }

    pub fn parse(text: &str) -> Result<Self> {
        let foreign = || {
            error!(Malformed, "this was not written by TensorFlow Datasets, since it lacks a name and a list of splits")
        };
        let Value::Object(mut other) = json::parse(text)? else { return Err(foreign()) };
        let mut take = |key| other.remove(key).unwrap_or_default();
        Ok(Self {
            name: json::text(&take("name")).ok_or_else(foreign)?,
            version: json::text(&take("version")),
            config_name: json::text(&take("configName")),
            description: json::text(&take("description")),
            file_format: json::text(&take("fileFormat")).unwrap_or_else(|| TFRECORD.to_owned()),
            alternative_file_formats: json::texts(&take("alternativeFileFormats")),
            splits: match take("splits") {
                Value::Null => Vec::new(),
                Value::Array(splits) => (splits.into_iter().map(Split::parse).collect::<Option<_>>())
                    .ok_or_else(|| error!(Malformed, "a split lacks its name or valid shardLengths"))?,
                _ => return Err(foreign()),
            },
            other,
        })
    }

    /// The main format, and then the alternative ones.
    pub fn file_formats(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.file_format).chain(&self.alternative_file_formats).map(String::as_str)
    }

    /// Returns the path of shard `index` of `count`, relative to the folder. It never leads out of the folder.
    pub fn shard_path(&self, split: &Split, file_format: &str, index: u64, count: u64) -> Result<String> {
        let width = count.to_string().len().max(5);
        let (index, count) = (format!("{index:0width$}"), format!("{count:0width$}"));
        let variables = [
            ("{DATASET}", self.name.as_str()),
            ("{SPLIT}", &split.name),
            ("{FILEFORMAT}", file_format),
            ("{SHARD_INDEX}", &index),
            ("{NUM_SHARDS}", &count),
            ("{SHARD_X_OF_Y}", &format!("{index}-of-{count}")),
        ];
        let mut path = String::new();
        let mut rest = split.filepath_template.as_deref().unwrap_or(DEFAULT_TEMPLATE);
        while let Some(first) = rest.chars().next().filter(|_| path.len() < MAX_PATH_BYTES) {
            let literal = &rest[..first.len_utf8()];
            let (written, meant) =
                variables.into_iter().find(|(name, _)| rest.starts_with(name)).unwrap_or((literal, literal));
            path.push_str(meant);
            rest = &rest[written.len()..];
        }
        if !is_inside_folder(&path) {
            bail!(Malformed, "the shards of \"{}\" would not be inside the folder", split.name);
        }
        Ok(path.split('/').filter(|name| *name != ".").collect::<Vec<_>>().join("/"))
    }
}

impl Split {
    fn parse(json: Value) -> Option<Self> {
        let Value::Object(mut other) = json else { return None };
        let mut take = |key| other.remove(key).unwrap_or_default();
        let shard_lengths: Vec<u64> = match take("shardLengths") {
            Value::Null => Vec::new(),
            lengths => lengths.as_array()?.iter().map(json::size).collect::<Option<_>>()?,
        };
        shard_lengths.iter().try_fold(0, |sum, length| Some(sum + length).filter(|sum| *sum <= json::MAX_SIZE))?;
        let (name, filepath_template) = (json::text(&take("name"))?, json::text(&take("filepathTemplate")));
        Some(Self { name, shard_lengths, filepath_template, other })
    }

    /// The number of elements.
    pub fn count(&self) -> u64 {
        self.shard_lengths.iter().sum()
    }

    pub fn shard_count(&self) -> u64 {
        self.shard_lengths.len() as u64
    }
}

pub(super) fn is_inside_folder(path: &str) -> bool {
    path.len() < MAX_PATH_BYTES && path.split(['/', '\\']).all(|name| !name.is_empty() && name != "..")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn path_by(template: &str, index: u64, count: u64) -> Result<String> {
        let json = json!({"name": "pets", "splits": [{"name": "train", "filepathTemplate": template}]});
        let info = DatasetInfo::parse(&json.to_string())?;
        info.shard_path(&info.splits[0], TFRECORD, index, count)
    }

    #[test]
    fn keys_that_reading_does_not_need_are_kept() {
        let json = json!({"name": "pets", "citation": "a", "splits": [{"name": "train", "numBytes": "7"}]});
        let info = DatasetInfo::parse(&json.to_string()).unwrap();
        assert_eq!(Value::Object(info.other), json!({"citation": "a"}));
        assert_eq!(info.splits[0].other["numBytes"], "7");
    }

    #[test]
    fn templates_are_filled_in() {
        assert_eq!(path_by("./{SPLIT}/é{SHARD_INDEX}.{NUM_SHARDS}{X}", 1, 2).unwrap(), "train/é00001.00002{X}");
        assert_eq!(path_by("{SHARD_X_OF_Y}", 7, 100_000).unwrap(), "000007-of-100000");
    }

    #[test]
    fn no_template_leads_out_of_the_folder() {
        for template in ["../a", "/a", "a\\..\\..\\b", &"{DATASET}".repeat(300)] {
            assert!(path_by(template, 0, 1).unwrap_err().cause.contains("inside the folder"), "{template}");
        }
    }

    #[test]
    fn the_file_of_another_tool_is_refused() {
        for text in ["[]", "{}", r#"{"name": "a", "splits": {"train": {}}}"#] {
            assert!(DatasetInfo::parse(text).unwrap_err().cause.contains("not written by"), "{text}");
        }
    }

    #[test]
    fn counts_must_be_exact_in_javascript() {
        for lengths in [json!(["-1"]), json!([1.5]), json!("3"), json!([json::MAX_SIZE, 1])] {
            let json = json!({"name": "pets", "splits": [{"name": "train", "shardLengths": lengths}]});
            assert!(DatasetInfo::parse(&json.to_string()).unwrap_err().cause.contains("shardLengths"), "{lengths}");
        }
    }
}
