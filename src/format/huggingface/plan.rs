//! The first pass: a file's name holds the number of files, and its schema says which fields are pictures or sound.

use arrow_array::RecordBatch;

use super::files::Paths;
use super::{MAX_SHARDS, check_split_name, sink};
use crate::batch::{BatchExt, RowResult};
use crate::dataset::Annotations;
use crate::error::Result;
use crate::format::media::MediaFields;
use crate::format::parquet::end_of_equal_share;
use crate::format::{Outline, Plan, Setup, Sink};

const SHARD_BYTES: u64 = 256 << 20;

pub fn start(outline: &Outline) -> Result<Box<dyn Plan>> {
    outline.splits.iter().try_for_each(|split| check_split_name(split))?;
    // `datasets` takes the features of all the splits from one file, so each file has the annotations of all.
    let mut annotations = outline.datasets[0].annotations();
    for field in outline.datasets[1..].iter().flat_map(|dataset| dataset.annotations().fields) {
        if annotations.of(&field.path).is_none() {
            annotations.fields.push(field);
        }
    }
    let sizes = vec![Size::default(); outline.splits.len()];
    Ok(Box::new(FolderPlan { annotations, sizes, media: MediaFields::default(), paths: Paths::default() }))
}

struct FolderPlan {
    annotations: Annotations,
    /// There is one for each split.
    sizes: Vec<Size>,
    media: MediaFields,
    paths: Paths,
}

#[derive(Clone, Default)]
struct Size {
    rows: u64,
    /// The number of rows up to the end of each shard that is full.
    ends: Vec<u64>,
    bytes_in_last: u64,
}

impl Size {
    fn add_row(&mut self, bytes: u64) {
        if self.bytes_in_last >= SHARD_BYTES && self.ends.len() + 1 < MAX_SHARDS as usize {
            self.ends.push(self.rows);
            self.bytes_in_last = 0;
        }
        self.rows += 1;
        self.bytes_in_last += bytes;
    }
}

impl Plan for FolderPlan {
    fn add(&mut self, batch: &RecordBatch, parts: &[Option<usize>]) -> RowResult<()> {
        let elements = batch.elements()?.view();
        self.media.add(&elements);
        self.paths.add(&elements)?;
        let row_bytes = elements.value_bytes().div_ceil(parts.len().max(1)) as u64;
        parts.iter().flatten().for_each(|part| self.sizes[*part].add_row(row_bytes));
        Ok(())
    }

    fn sink(&self, part: usize, setup: Setup) -> Result<Box<dyn Sink>> {
        let Size { rows, ends, .. } = &self.sizes[part];
        if *rows == 0 && self.sizes.iter().any(|size| size.rows > 0) {
            return Ok(sink::of_empty_split(setup.split));
        }
        let ends = match setup.options.shards {
            Some(shards) => (0..shards as usize).map(|shard| end_of_equal_share(shard, shards, *rows)).collect(),
            None => ends.iter().chain([rows]).copied().collect(),
        };
        let mut annotations = self.annotations.clone();
        for (path, media) in self.media.fields() {
            annotations.entry(path).media.get_or_insert(media);
        }
        sink::create(setup, annotations, &self.paths, ends)
    }
}
