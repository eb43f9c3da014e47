//! Verifies the pictures of a dataset.

use js_sys::Array;
use wasm_bindgen::prelude::*;

use super::dataset::CoreDataset;
use super::job::Job;
use crate::format::pictures::verify::{Verification, verify};

#[wasm_bindgen]
impl CoreDataset {
    /// The job's result is the number of pictures, and a list of each problem with its field.
    #[wasm_bindgen(js_name = verifyPictures)]
    pub fn verify_pictures(&self) -> Job {
        let dataset = self.0.clone();
        Job::new(async move |pass| {
            let Verification { pictures, problems } = verify(pass, dataset).await?;
            let problems = problems.into_iter().map(|(error, field)| Array::of2(&error.into(), &field.into()));
            Ok(Array::of2(&(pictures as f64).into(), &problems.collect::<Array>()).into())
        })
    }
}
