//! The names of the files in a folder of shards, such as `part-00000-of-00004.parquet`.

/// Without `shards` the output is one file, whose path is empty.
pub fn shard_path(shard: usize, shards: Option<u32>, extension: &str) -> String {
    shards.map(|count| format!("part-{shard:05}-of-{count:05}.{extension}")).unwrap_or_default()
}

pub fn is_shard_path(path: &str, extension: &str) -> bool {
    let stem = path.strip_suffix(extension).and_then(|rest| rest.strip_suffix('.'));
    let numbers = stem.and_then(|stem| stem.strip_prefix("part-")?.split_once("-of-"));
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    numbers.is_some_and(|(shard, count)| is_number(shard) && is_number(count))
}
