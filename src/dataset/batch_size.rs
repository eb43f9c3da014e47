//! Gives batches the size that the user asked for.

use futures_lite::StreamExt;

use super::{Batches, generate};
use crate::batch::{self, BatchExt, batch_of};
use crate::error::Result;

/// Applies [`Decoding::batch_size`](super::Decoding::batch_size) to decoded batches.
pub fn with_batch_size(mut batches: Batches, size: Option<usize>) -> Batches {
    let Some(size) = size else { return batches };
    generate(async move |output| {
        let (mut waiting, mut rows) = (Vec::new(), 0);
        let outcome = async {
            while let Some(batch) = batches.try_next().await? {
                let (batch, mut start) = (batch_of(batch.num_rows(), [batch.elements()?])?, 0);
                while start < batch.num_rows() {
                    let taken = (size - rows).min(batch.num_rows() - start);
                    waiting.push(batch::slice(&batch, start..start + taken)?);
                    (start, rows) = (start + taken, (rows + taken) % size);
                    if rows == 0 {
                        let full = batch::concat(&std::mem::take(&mut waiting))?;
                        output.emit(full).await;
                    }
                }
            }
            Ok(())
        };
        let outcome: Result<()> = outcome.await;
        // The elements before an error are still delivered.
        if !waiting.is_empty() {
            output.emit(batch::concat(&waiting)?).await;
        }
        outcome
    })
}
