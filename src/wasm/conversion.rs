//! Writes datasets, and lists the formats.

use std::rc::Rc;

use wasm_bindgen::prelude::*;

use super::convert::{from_js, to_js};
use super::dataset::CoreDataset;
use super::job::Job;
use crate::error::Result;
use crate::format::FORMATS;
use crate::run::convert::Conversion;

#[wasm_bindgen]
pub struct CoreConversion(Rc<Conversion>);

#[wasm_bindgen]
impl CoreConversion {
    #[wasm_bindgen(constructor)]
    pub fn new(
        options: JsValue,
        datasets: Vec<CoreDataset>,
        splits: Vec<String>,
        folder: Option<String>,
    ) -> Result<CoreConversion> {
        let datasets = datasets.into_iter().map(|dataset| dataset.0).collect();
        Ok(Self(Rc::new(Conversion::new(from_js(options)?, datasets, splits, folder.as_deref())?)))
    }

    pub fn subfolder(&self) -> Option<String> {
        self.0.subfolder()
    }

    pub fn owns(&self, path: &str) -> bool {
        self.0.owns(path)
    }

    pub fn inspect(&self, part: usize) -> Job {
        let conversion = self.0.clone();
        Job::new(async move |pass| conversion.inspect(&pass, part).await.map(|()| JsValue::UNDEFINED))
    }

    pub fn notes(&self) -> Vec<String> {
        self.0.notes.take()
    }

    /// The job's result is the number of elements in each of these parts.
    pub fn write(&self, start: usize, end: usize) -> Job {
        let conversion = self.0.clone();
        Job::new(async move |pass| to_js(&conversion.write(&pass, start..end).await?))
    }
}

#[wasm_bindgen(js_name = listFormats)]
pub fn list_formats() -> Result<JsValue> {
    to_js(&FORMATS)
}

/// Whether the format writes such a path within its folder.
#[wasm_bindgen(js_name = formatOwns)]
pub fn format_owns(format: &str, path: &str) -> Result<bool> {
    Ok((crate::format::writer_named(format)?.owns)(path))
}
