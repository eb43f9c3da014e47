//! Hugging Face's `datasets`: the folder that `load_dataset` reads, and the conventions of its Parquet and Arrow files.
//!
//! The [`plan`] finds the size of each split and the fields that hold pictures or sound. The [`sink`] writes a split as
//! Parquet files, in which those fields are structs of [`files`], and whose metadata lists the [`features`].
//! [`reading`] goes the other way, for the Parquet and Arrow sources.

pub mod features;
pub mod files;
mod plan;
pub mod reading;
mod sink;

use super::table::first_pass;
use super::{Format, Input, Writer};
use crate::error;
use crate::error::{Reason, Result};

/// The numbers in a file's name must have exactly five digits.
const MAX_SHARDS: u32 = 99_999;

pub const HUGGING_FACE: Format = Format {
    name: "huggingface",
    title: "Hugging Face",
    extensions: &[],
    reader: None,
    writer: Some(Writer {
        compressions: &["snappy", "none"],
        max_shards: MAX_SHARDS,
        is_folder: true,
        has_splits: true,
        keeps_annotations: true,
        module: Some("parquet"),
        owns: is_shard_path,
        input: |dataset, options| match dataset.source.properties().is_shard {
            true => first_pass::input(dataset, options),
            false => Ok(Input::Schema),
        },
        ..Writer::planned(plan::start)
    }),
};

fn shard_path(split: &str, shard: usize, shards: usize) -> String {
    format!("data/{split}-{shard:05}-of-{shards:05}.parquet")
}

fn is_shard_path(path: &str) -> bool {
    let stem = path.strip_prefix("data/").and_then(|name| name.strip_suffix(".parquet")).unwrap_or_default();
    let is_number = |text: &str| text.len() == 5 && text.bytes().all(|byte| byte.is_ascii_digit());
    matches!(stem.split('-').collect::<Vec<_>>()[..],
        [split, shard, "of", shards] if check_split_name(split).is_ok() && is_number(shard) && is_number(shards))
}

fn check_split_name(name: &str) -> Result<()> {
    let lower = name.to_lowercase();
    let words: Vec<_> = lower.split('.').collect();
    let is_word = |word: &str| !word.is_empty() && word.chars().all(|each| each.is_alphanumeric() || each == '_');
    // `datasets` counts each word between two dots as an extension, and takes the commonest for the file's format.
    let inner = words.get(1..words.len() - 1).unwrap_or_default();
    let cause = if !name.split('.').all(is_word) {
        "it allows only letters, digits and underscores, with single dots between them"
    } else if lower == "all" {
        "it keeps that name for all the splits together"
    } else if (1..inner.len()).any(|position| inner[..position].contains(&inner[position])) {
        "it may take a word that repeats between dots for the format of the files"
    } else {
        return Ok(());
    };
    Err(error!(InvalidArgument, "Hugging Face cannot load a split named {name:?}, since {cause}")
        .with_reason(Reason::InvalidName)
        .with_advice("Give the split another name"))
}
