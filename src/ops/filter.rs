//! Keeps the elements that pass a test.

use std::rc::Rc;

use arrow_array::RecordBatch;
use arrow_buffer::BooleanBuffer;
use futures_lite::StreamExt;

use crate::batch::{self, BatchExt, ELEMENT, RECORDS};
use crate::dataset::derived::INPUT;
use crate::dataset::{Dataset, Emitter, Needs, Pass, generate};
use crate::error::{Reason, Result};
use crate::source::Function;
use crate::warning::Warning;

/// Passes on the rows of one pass that a test accepts.
pub struct Matches {
    pass: Pass,
    output: Emitter,
    /// The number of rows so far, which is the position of the next batch.
    pub tested: u64,
    kept: u64,
}

impl Matches {
    pub fn new(pass: &Pass, output: Emitter) -> Self {
        Self { pass: pass.clone(), output, tested: 0, kept: 0 }
    }

    /// `batch` may have been decoded for the test. Only what the reader needs of it is copied.
    pub async fn keep(&mut self, batch: &RecordBatch, kept: &BooleanBuffer) -> Result<()> {
        self.tested += batch.num_rows() as u64;
        if kept.count_set_bits() > 0 {
            self.kept += kept.count_set_bits() as u64;
            self.output.emit(batch::filter(&stored_columns(batch, self.pass.needs)?, kept)?).await;
        }
        Ok(())
    }

    /// `test` completes the sentence "No element matches …".
    pub async fn warn_if_none(self, test: &str) {
        if self.tested > 0 && self.kept == 0 {
            self.pass.host.warn(Warning::new(Reason::NoMatches, format!("No element matches {test}."))).await;
        }
    }
}

/// The columns of a batch that a reader of stored batches needs.
pub fn stored_columns(batch: &RecordBatch, needs: Needs) -> Result<RecordBatch> {
    match needs {
        Needs::Everything if batch.find(RECORDS).or_else(|| batch.find(INPUT)).is_none() => Ok(batch.clone()),
        Needs::Everything => batch.without(ELEMENT),
        Needs::Count | Needs::Locations => batch.without(ELEMENT)?.without(RECORDS)?.without(INPUT),
    }
}

/// Asks the host about each batch. It answers with a `bool` for each row.
pub fn filter_by_host(parent: &Rc<Dataset>, function: Function) -> Dataset {
    parent.select(move |parent, pass| {
        generate(async move |output| {
            let everything = pass.needing(Needs::Everything);
            let mut batches = parent.decode_for_host(everything.clone(), parent.stored(everything));
            let mut matches = Matches::new(&pass, output);
            while let Some(batch) = batches.try_next().await? {
                let kept = pass.host.test(function, matches.tested, &batch).await?;
                matches.keep(&batch, &kept).await?;
            }
            matches.warn_if_none("the filter").await;
            Ok(())
        })
    })
}
