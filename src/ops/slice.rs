//! A range of a dataset's elements.

use std::collections::VecDeque;
use std::ops::Range;
use std::rc::Rc;

use futures_lite::{StreamExt, stream};

use crate::dataset::{self, Batches, Dataset, Emitter, Pass, forward, generate};
use crate::error::Result;

/// Up to this many elements are found by their indexes, which may spare reading all that comes before them.
const MAX_SOUGHT: u64 = 100;

/// A negative bound counts from the end, for which the elements are counted first.
pub fn slice(parent: &Rc<Dataset>, start: i64, end: i64) -> Dataset {
    parent.select(move |parent, pass| {
        generate(async move |output| {
            let properties = parent.source.properties();
            let position =
                |bound, count: u64| if bound < 0 { count.saturating_add_signed(bound) } else { bound as u64 };
            if properties.is_stream && start < 0 {
                let (dropped, count, last) =
                    keep_last(parent.stored_and_counted(pass.clone()), start.unsigned_abs()).await?;
                let range = position(start, count) - dropped..position(end, count).saturating_sub(dropped);
                return forward(dataset::slice(last, range, pass), &output).await;
            }
            let count = if start < 0 || end < 0 { parent.count(&pass).await? } else { 0 };
            let range = position(start, count)..position(end, count);
            let must_read_all = parent.is_selection() || properties.skips_damage || pass.verifies || pass.validates;
            let is_short = range.start > 0 && range.end.saturating_sub(range.start) <= MAX_SOUGHT;
            if is_short
                && !must_read_all
                && !properties.is_stream
                && pass.open_checks.get() == 0
                && parent.source.seeks()
            {
                return seek(&parent, range, &pass, &output).await;
            }
            let stored = if properties.is_stream {
                parent.stored_and_counted(pass.clone())
            } else {
                parent.stored(pass.clone())
            };
            forward(dataset::slice(stored, range, pass), &output).await
        })
    })
}

async fn seek(parent: &Dataset, range: Range<u64>, pass: &Pass, output: &Emitter) -> Result<()> {
    for index in range {
        let Some(batch) = parent.get(pass, index, false).await? else { break };
        output.emit(batch).await;
    }
    Ok(())
}

/// Reads to the end, and keeps the batches that hold the last `rows`. Returns the number of rows before those batches, the
/// number of all rows, and the batches.
async fn keep_last(mut batches: Batches, rows: u64) -> Result<(u64, u64, Batches)> {
    let (mut last, mut kept, mut dropped) = (VecDeque::new(), 0, 0);
    while let Some(batch) = batches.try_next().await? {
        kept += batch.num_rows() as u64;
        last.push_back(batch);
        while let Some(first) = last.pop_front_if(|first| kept - first.num_rows() as u64 >= rows) {
            kept -= first.num_rows() as u64;
            dropped += first.num_rows() as u64;
        }
    }
    Ok((dropped, dropped + kept, Box::pin(stream::iter(last.into_iter().map(Ok)))))
}
