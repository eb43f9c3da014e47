//! Gives the results of a function of the host in place of the elements.
//!
//! The stored rows stay those of the parent, so counting, slicing and shuffling do not call the function. Where the
//! elements go to the host, that calls the function itself, and its results need not pass through the engine.

use std::rc::Rc;

use futures_lite::StreamExt;

use super::filter::stored_columns;
use crate::batch::{self, BatchExt, ELEMENT, LOCATION, RECORDS, batch_of};
use crate::dataset::derived::{INPUT, Keeps, Transformation, decode_input, derive, pack};
use crate::dataset::{Annotations, Batches, Dataset, Decoding, Needs, Pass, generate};
use crate::source::Function;

/// The function gets a batch whose `element` has the fields `location`, with the index, and `input`, with the columns
/// that the host makes the parent's elements from. It answers for one or more of the first rows.
pub fn map(parent: &Rc<Dataset>, function: Function) -> Dataset {
    derive(parent, Map(function))
}

struct Map(Function);

impl Transformation for Map {
    fn keeps(&self) -> Keeps {
        Keeps::Count
    }

    /// The function may have given any field another meaning.
    fn annotations(&self, parent: Annotations) -> Annotations {
        Annotations { about: parent.about, unread_files: parent.unread_files, ..Annotations::default() }
    }

    fn decode(self: Rc<Self>, parent: Rc<Dataset>, pass: Pass, stored: Batches, decoding: Decoding) -> Batches {
        generate(async move |output| {
            let mut pairs = Box::pin(decode_input(stored, |inner| parent.decode_for_host(pass.clone(), inner)));
            while let Some((outer, inner)) = pairs.try_next().await? {
                let (rows, outer) = (outer.num_rows(), stored_columns(&outer, Needs::Everything)?);
                let names: &[&str] = if parent.has_messages() { &[RECORDS, LOCATION] } else { &[ELEMENT] };
                let input = pack(&batch_of(rows, names.iter().filter_map(|name| inner.find(name)))?, INPUT)?;
                let arguments = pack(&batch_of(rows, outer.find(LOCATION).into_iter().chain([input]))?, ELEMENT)?;
                if decoding.is_for_host {
                    output.emit(outer.with(arguments)?).await;
                    continue;
                }
                let (arguments, mut done) = (batch_of(rows, [arguments])?, 0);
                while done < rows {
                    for results in pass.host.call(self.0, 0, Some(batch::slice(&arguments, done..rows)?)).await? {
                        let stored = batch::slice(&outer, done..done + results.len())?;
                        done += results.len();
                        output.emit(stored.with(results.named(ELEMENT))?).await;
                    }
                }
            }
            Ok(())
        })
    }
}
