//! A range of a dataset's elements.

use std::rc::Rc;

use crate::dataset::{self, Dataset, forward, generate};

/// A negative bound counts from the end, for which the elements are counted first.
pub fn slice(parent: &Rc<Dataset>, start: i64, end: i64) -> Dataset {
    parent.select(move |parent, pass| {
        generate(async move |output| {
            let count = if start < 0 || end < 0 { parent.count(&pass).await? } else { 0 };
            let position = |bound: i64| if bound < 0 { count.saturating_add_signed(bound) } else { bound as u64 };
            forward(dataset::slice(parent.stored(pass.clone()), position(start)..position(end), pass), &output).await
        })
    })
}
