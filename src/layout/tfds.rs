//! The `dataset_info.json` of TensorFlow Datasets (TFDS), which records the number of examples in each shard.

use serde::Deserialize;

use super::{Opener, Plan, RecordedCount};
use crate::error::{Reason, Result};
use crate::numbering::Numbering;
use crate::warning::Warning;

const DATASET_INFO: &str = "dataset_info.json";
const DEFAULT_TEMPLATE: &str = "{DATASET}-{SPLIT}.{FILEFORMAT}-{SHARD_X_OF_Y}";
/// No file system allows a longer name.
const MAX_NAME_BYTES: usize = 1024;

/// The file is ProtoJSON, so empty fields are left out and 64-bit integers are strings.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct DatasetInfo {
    name: String,
    file_format: Option<String>,
    splits: Vec<Split>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Split {
    name: String,
    shard_lengths: Vec<Count>,
    filepath_template: Option<String>,
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
struct Count(u64);

impl TryFrom<String> for Count {
    type Error = std::num::ParseIntError;

    fn try_from(digits: String) -> std::result::Result<Self, Self::Error> {
        digits.parse().map(Self)
    }
}

/// Gives each of the plan's files the count that TFDS recorded for it, if a `dataset_info.json` lies beside them.
pub(super) async fn add_shard_lengths(opener: &Opener, plan: &mut Plan) -> Result<()> {
    let Some(first) = plan.files.first() else { return Ok(()) };
    let Some(file) = opener.host.sibling(&first.entry, DATASET_INFO).await else { return Ok(()) };
    let parsed = match opener.read_metadata(&file).await {
        // A file that is not a JSON object was not written by TFDS.
        Ok(text) if !text.trim_ascii_start().starts_with(b"{") => return Ok(()),
        Ok(text) => serde_json_wasm::from_slice::<DatasetInfo>(&text).map_err(|error| error.to_string()),
        Err(error) => Err(error.cause.clone()),
    };
    let info = parsed.unwrap_or_else(|cause| {
        let message = format!("The shards are not compared with \"{}\", which cannot be read: {cause}.", file.path);
        plan.warnings.push(Warning::new(Reason::IgnoredFiles, message).about_file(&file.path));
        DatasetInfo::default()
    });
    let folder = first.entry.path.strip_suffix(&first.entry.name).unwrap_or_default().to_owned();
    let (mut paths, mut lengths) = (Numbering::default(), Vec::new());
    for split in &info.splits {
        for (name, length) in info.shard_names(split).zip(&split.shard_lengths) {
            paths.item(format!("{folder}{name}").as_bytes(), &mut lengths, || length.0);
        }
    }
    for file in &mut plan.files {
        file.count = paths.get(file.entry.path.as_bytes()).map(|index| RecordedCount {
            recorded_by: DATASET_INFO,
            advisory: true,
            ..RecordedCount::new(lengths[index], &file.entry.path)
        });
    }
    Ok(())
}

impl DatasetInfo {
    fn shard_names(&self, split: &Split) -> impl Iterator<Item = String> {
        let count = split.shard_lengths.len();
        let values = [
            ("{DATASET}", &*self.name),
            ("{SPLIT}", &split.name),
            ("{FILEFORMAT}", self.file_format.as_deref().unwrap_or("tfrecord")),
            ("{SHARD_X_OF_Y}", "{SHARD_INDEX}-of-{NUM_SHARDS}"),
            ("{NUM_SHARDS}", &format!("{count:05}")),
        ];
        let template = split.filepath_template.as_deref().unwrap_or(DEFAULT_TEMPLATE).to_owned();
        let pattern = values.iter().try_fold(template, |template, (variable, value)| {
            (template.len().max(value.len()) <= MAX_NAME_BYTES).then(|| template.replace(variable, value))
        });
        (0..count).map_while(move |index| Some(pattern.as_ref()?.replace("{SHARD_INDEX}", &format!("{index:05}"))))
    }
}
