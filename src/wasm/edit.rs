//! The operations that change elements, or leave out their repeats.

use wasm_bindgen::prelude::*;

use super::convert::from_js;
use super::dataset::CoreDataset;
use crate::dataset::derived::{Unchanged, derive};
use crate::error::Result;
use crate::format::tfds::annotations::stored_tensors;
use crate::ops;
use crate::ops::replace::Encoders;

#[wasm_bindgen]
impl CoreDataset {
    pub fn explode(&self, field: &str) -> Result<CoreDataset> {
        ops::explode::explode(&self.0, field).map(Self::from)
    }

    pub fn unique(&self, field: Option<String>) -> Result<CoreDataset> {
        ops::unique::unique(&self.0, field.as_deref()).map(Self::from)
    }

    pub fn replace(&self, field: &str, pairs: JsValue, encode: Option<u32>) -> Result<CoreDataset> {
        let encoders = Encoders { messages: encode, tensors: stored_tensors(&self.0.source.annotations()) };
        ops::replace::replace(&self.0, field, from_js(pairs)?, encoders).map(Self::from)
    }

    pub fn map(&self, function: u32) -> CoreDataset {
        ops::map::map(&self.0, function).into()
    }

    /// A dataset whose stored fields are the fields that this one's elements have.
    #[wasm_bindgen(js_name = asStored)]
    pub fn as_stored(&self) -> CoreDataset {
        derive(&self.0, Unchanged).into()
    }

    /// The projection takes the place of any that the dataset has.
    pub fn project(&self, projection: JsValue) -> Result<CoreDataset> {
        self.0.projected(from_js(projection)?).map(Self::from)
    }
}
