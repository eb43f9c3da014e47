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
    pub fn new(options: JsValue) -> Result<CoreConversion> {
        Ok(Self(Rc::new(Conversion::new(from_js(options)?)?)))
    }

    pub fn inspect(&self, dataset: &CoreDataset) -> Job {
        let (conversion, dataset) = (self.0.clone(), dataset.0.clone());
        Job::new(async move |pass| conversion.inspect(&pass, &dataset).await.map(|()| JsValue::UNDEFINED))
    }

    pub fn notes(&self) -> Vec<String> {
        self.0.notes.take()
    }

    /// The job's result is the number of elements in each part.
    pub fn write(&self, parts: Vec<CoreDataset>) -> Job {
        let (conversion, parts): (_, Vec<_>) = (self.0.clone(), parts.into_iter().map(|part| part.0).collect());
        Job::new(async move |pass| to_js(&conversion.write(&pass, &parts).await?))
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
