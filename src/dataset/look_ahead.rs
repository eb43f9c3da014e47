//! Lets a reader inspect batches before it uses the first, as schema inference must.

use arrow_array::RecordBatch;
use futures_lite::{StreamExt, stream};

use super::Batches;
use crate::batch::columns_of;
use crate::error::Result;

/// The size of the batches that may be kept in memory.
pub const MAX_BUFFERED_BYTES: usize = 16 << 20;

/// Passes the batches to `inspect`, and returns a stream of all of them again. If they do not fit the buffer, the
/// result is `None`, and the caller reads them a second time. Unless `can_read_again`, only those that fit are inspected.
///
/// An error in reading ends the inspection, and comes at its place in the result.
pub async fn look_ahead(
    mut batches: Batches,
    can_read_again: bool,
    mut inspect: impl FnMut(&RecordBatch) -> Result<()>,
) -> Result<Option<Batches>> {
    let (mut buffered, mut bytes) = (Some(Vec::new()), 0_usize);
    while let Some(item) = batches.next().await {
        match &item {
            Ok(batch) => {
                inspect(batch)?;
                bytes = bytes.saturating_add(size_of(batch));
            }
            // With nothing inspected, the reader would fail for want of a schema, and hide the cause.
            Err(error) if bytes == 0 => return Err(error.clone()),
            Err(_) => {}
        }
        buffered.iter_mut().for_each(|buffered| buffered.push(item.clone()));
        if bytes > MAX_BUFFERED_BYTES && !can_read_again {
            return Ok(Some(Box::pin(stream::iter(buffered.unwrap_or_default()).chain(batches))));
        }
        buffered.take_if(|_| bytes > MAX_BUFFERED_BYTES);
    }
    Ok(buffered.map(|buffered| Box::pin(stream::iter(buffered)) as Batches))
}

/// Empty slots count for little, so that a stream of sparse elements is inspected about as far as one of dense ones.
fn size_of(batch: &RecordBatch) -> usize {
    let values: usize = columns_of(batch).map(|column| column.view().value_bytes()).sum();
    values.max(batch.get_array_memory_size() / 8) + 1
}
