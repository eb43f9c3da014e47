//! Shows the first rows of a large file at once, with the types that its start has, as for a stream.

use std::rc::Rc;

use futures_lite::{StreamExt, stream};

use super::{Schema, TextSource};
use crate::batch::BatchExt;
use crate::dataset::{Batches, Pass};
use crate::error::Result;

/// Up to this size, all the rows are inspected so soon that a few of them get the same types as all do.
const SMALL_BYTES: u64 = 8 << 20;
const START_BYTES: u64 = 1 << 20;

/// Returns the same batches, and a schema for them if they are only shown and all lie at the start of a large input.
pub async fn schema_of_start(
    source: &TextSource,
    pass: &Pass,
    mut stored: Batches,
) -> Result<(Batches, Option<Rc<dyn Schema>>)> {
    let bytes: Option<u64> = source.files.iter().map(|file| file.entry.size).sum();
    let is_small = bytes.is_some_and(|bytes| bytes <= SMALL_BYTES);
    if !pass.is_shown || is_small || source.is_stream() || source.options.shard.is_some() {
        return Ok((stored, None));
    }
    let (first, mut seen) = (&source.files[..1], Vec::new());
    while let Some(batch) = stored.next().await {
        let is_at_start = batch.as_ref().is_ok_and(|batch| {
            let mut locations = (0..batch.num_rows()).map(|row| batch.location(row).unwrap_or_default());
            locations.all(|at| at.file == first[0].entry.id && at.offset.is_some_and(|offset| offset < START_BYTES))
        });
        seen.push(batch);
        if !is_at_start {
            return Ok((Box::pin(stream::iter(seen).chain(stored)), None));
        }
    }
    let schema = match source.known_schema() {
        Some(schema) => schema,
        None => source.infer(&pass.host, first, START_BYTES).await?,
    };
    Ok((Box::pin(stream::iter(seen)), Some(schema)))
}
