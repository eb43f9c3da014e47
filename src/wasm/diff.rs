//! The comparison of two datasets. Each has its own files, and so a job of its own, which JavaScript steps in turn.

use std::cell::RefCell;
use std::rc::Rc;

use futures_lite::StreamExt;
use wasm_bindgen::prelude::*;

use super::convert::to_js;
use super::dataset::CoreDataset;
use super::job::Job;
use crate::batch::{BatchExt, batch_of};
use crate::error::Result;
use crate::ops::diff::{Comparison, comparable};
use crate::run::partitions::{Division, Reading};
use crate::source::Request;

#[wasm_bindgen]
pub struct CoreComparison(Rc<RefCell<Comparison>>);

#[wasm_bindgen]
impl CoreComparison {
    #[wasm_bindgen(constructor)]
    pub fn new(is_unordered: bool) -> CoreComparison {
        Self(Rc::new(RefCell::new(Comparison::new(is_unordered))))
    }

    /// The job adds one batch at a time, and then delivers an empty one, so that the other job can have its turn.
    pub fn read(&self, side: usize, dataset: &CoreDataset, other: &CoreDataset) -> Result<Job> {
        let (comparison, own) = (self.0.clone(), dataset.0.clone());
        let dataset = comparable(&own, &other.0)?;
        Ok(Job::new(async move |pass| {
            // The job's threads have only its own dataset.
            let mut batches = match Rc::ptr_eq(&dataset, &own) {
                true => Division::new(&dataset, Reading::Elements).batches(&pass),
                false => dataset.read(pass.clone(), None),
            };
            while let Some(elements) = batches.try_next().await?.map(|batch| batch.elements()) {
                comparison.borrow_mut().add(side, Some(elements?.view()))?;
                pass.host.request(Request::Batch(batch_of(0, [])?)).await;
            }
            comparison.borrow_mut().add(side, None).map(|()| JsValue::UNDEFINED)
        }))
    }

    /// The side whose job is to be stepped next, unless both have ended.
    pub fn wanted(&self) -> Option<usize> {
        self.0.borrow().wanted()
    }

    /// The report, or nothing if both datasets must be read again.
    pub fn finish(&self) -> Result<JsValue> {
        to_js(&self.0.borrow_mut().finish())
    }
}
