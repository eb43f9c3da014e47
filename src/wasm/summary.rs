//! Summaries, and the content of strings.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use futures_lite::StreamExt;
use js_sys::Array;
use serde::Serialize;
use wasm_bindgen::prelude::*;

use super::dataset::CoreDataset;
use super::job::Job;
use crate::batch::{BatchExt, Column, ELEMENT, batch_of};
use crate::content::Content;
use crate::error;
use crate::error::Result;
use crate::ops::summary::{Options, Summary, Totals};
use crate::run::partitions::totals::summarize;
use crate::source::Request;

#[wasm_bindgen(js_name = contentOf)]
pub fn content_of(bytes: &[u8]) -> String {
    Content::detect(bytes).name().to_owned()
}

#[wasm_bindgen]
impl CoreDataset {
    pub fn summary(&self, limit: f64, quantiles: Option<Vec<f64>>, per_dimension: bool) -> Job {
        let (dataset, options) = (self.0.clone(), Options { quantiles, per_dimension });
        Job::new(async move |pass| summary_to_js(&summarize(&dataset, pass, limit as u64, options).await?))
    }
}

/// A summary that can be read while it is computed.
#[wasm_bindgen]
#[derive(Clone, Default)]
pub struct CoreSummary {
    totals: Rc<RefCell<Totals>>,
    is_delivering: Rc<Cell<bool>>,
}

#[wasm_bindgen]
impl CoreSummary {
    #[wasm_bindgen(constructor)]
    pub fn new() -> CoreSummary {
        Self::default()
    }

    /// The job delivers the values of each batch, as one element whose keys are the numbers of the fields.
    pub fn read(&self, dataset: &CoreDataset) -> Job {
        let (Self { totals, is_delivering }, dataset) = (self.clone(), dataset.0.clone());
        Job::new(async move |pass| {
            let mut batches = dataset.read(pass.clone(), None);
            while let Some(batch) = batches.try_next().await? {
                let values = totals.borrow_mut().add(&dataset, &batch.elements()?.view())?;
                drop(batch);
                let values = batch_of(1, [Column::structure(None, values, 1, None)?.named(ELEMENT)])?;
                is_delivering.set(true);
                pass.host.request(Request::Batch(values)).await;
                is_delivering.set(false);
            }
            Ok(JsValue::UNDEFINED)
        })
    }

    /// Whether the totals include values that JavaScript is only about to receive.
    #[wasm_bindgen(js_name = isDelivering)]
    pub fn is_delivering(&self) -> bool {
        self.is_delivering.get()
    }

    #[wasm_bindgen(js_name = pathOf)]
    pub fn path_of(&self, number: usize) -> String {
        self.totals.borrow().path_of(number).to_owned()
    }

    /// The summary so far, and the number of each of its fields.
    pub fn result(&self) -> Result<Array> {
        let summary = self.totals.borrow().summary();
        let numbers: Array = summary.fields.iter().map(|field| JsValue::from(field.number)).collect();
        Ok(Array::of2(&summary_to_js(&summary)?, &numbers))
    }
}

fn summary_to_js(summary: &Summary) -> Result<JsValue> {
    let serializer = serde_wasm_bindgen::Serializer::new().serialize_missing_as_null(true);
    summary.serialize(&serializer).map_err(|cause| error!(Limit, "{cause}"))
}
