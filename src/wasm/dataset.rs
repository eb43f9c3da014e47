//! Opens sources, and reads and selects from datasets.

use std::rc::Rc;

use arrow_schema::DataType;
use wasm_bindgen::prelude::*;

use super::convert::{from_js, to_js};
use super::job::Job;
use crate::batch::FieldExt;
use crate::batch::field::{self, SPEC};
use crate::dataset::{Dataset, Pass, Properties, Source};
use crate::decode::spec_of;
use crate::error::Result;
use crate::format::tfds::media::FieldMedia;
use crate::hosted::{Messages, Rows};
use crate::run::partitions::{totals, worker};
use crate::run::schema_file::SchemaFile;
use crate::source::Request;
use crate::tensor::spec::Spec;
use crate::{ops, run};

#[wasm_bindgen]
pub struct CoreSource(pub(super) Rc<dyn Source>);

#[wasm_bindgen]
impl CoreSource {
    /// The job's result is a `CoreSource`, and what its folder's splits say of it.
    pub fn open(input: JsValue, options: JsValue) -> Result<Job> {
        let (input, options) = (from_js(input)?, from_js(options)?);
        Ok(Job::new(async |pass| {
            let (source, origin) = run::splits::open(pass.host, input, options).await?;
            Ok(js_sys::Array::of2(&Self(source).into(), &to_js(&origin)?).into())
        }))
    }

    /// The job's result is the names of the splits.
    #[wasm_bindgen(js_name = listSplits)]
    pub fn list_splits(input: JsValue, options: JsValue) -> Result<Job> {
        let (input, options) = (from_js(input)?, from_js(options)?);
        Ok(Job::new(async move |pass| to_js(&run::splits::list(&pass.host, &input, &options).await?)))
    }

    /// The items of an iterable.
    pub fn rows(next: u32, properties: JsValue, spec: JsValue) -> Result<CoreSource> {
        let (properties, spec): (Properties, Option<Spec>) = (from_js(properties)?, from_js(spec)?);
        let declared =
            spec.iter().fold(field::item(DataType::Null), |field, spec| field.with_entry(SPEC, spec.to_json()));
        Ok(Self(Rc::new(Rows { next, declared: declared.into(), properties })))
    }

    /// These records as messages, which the host's two functions decode and validate.
    #[wasm_bindgen(js_name = asMessages)]
    pub fn as_messages(&self, name: String, types: JsValue, decode: u32, validate: u32) -> Result<CoreSource> {
        Ok(Self(Rc::new(Messages::new(self.0.clone(), name, from_js::<Vec<_>>(types)?.into(), decode, validate))))
    }

    pub fn describe(&self) -> Result<JsValue> {
        to_js(&self.0.describe())
    }

    pub fn storage(&self) -> Result<JsValue> {
        to_js(&self.0.storage())
    }

    #[wasm_bindgen(js_name = releaseCaches)]
    pub fn release_caches(&self) {
        self.0.release_caches();
    }

    pub fn dataset(&self, projection: JsValue) -> Result<CoreDataset> {
        Dataset::new(self.0.clone(), from_js(projection)?).map(CoreDataset::from)
    }
}

#[wasm_bindgen]
pub struct CoreDataset(pub(super) Rc<Dataset>);

impl From<Dataset> for CoreDataset {
    fn from(dataset: Dataset) -> Self {
        Self(Rc::new(dataset))
    }
}

#[wasm_bindgen]
impl CoreDataset {
    /// Another handle of the same dataset, for a call that consumes its arguments.
    pub fn share(&self) -> CoreDataset {
        Self(self.0.clone())
    }

    pub fn spec(&self) -> Result<JsValue> {
        to_js(&spec_of(&*self.0.declared()?))
    }

    /// Pairs of a field's path and the names of its classes.
    #[wasm_bindgen(js_name = classNames)]
    pub fn class_names(&self) -> Result<JsValue> {
        let fields = self.0.annotations().fields.into_iter();
        to_js(&fields.filter_map(|field| Some((field.path, field.class_names?))).collect::<Vec<_>>())
    }

    pub fn media(&self) -> Result<JsValue> {
        to_js(&self.0.annotations().fields.into_iter().filter_map(FieldMedia::of).collect::<Vec<_>>())
    }

    /// See [`Projection::meet`](crate::dataset::Projection::meet).
    #[wasm_bindgen(js_name = meetKey)]
    pub fn meet_key(&self, path: JsValue) -> Result<JsValue> {
        to_js(&self.0.projection.meet(&from_js::<Vec<String>>(path)?)?)
    }

    #[wasm_bindgen(js_name = projectionWarnings)]
    pub fn projection_warnings(&self) -> Result<JsValue> {
        to_js(&self.0.projection.warnings(&*self.0.source))
    }

    pub fn read(&self, batch_size: Option<usize>, with_stored: bool) -> Job {
        let dataset = self.0.clone();
        Job::delivering(
            move |pass| if with_stored { dataset.read_with_stored(pass) } else { dataset.read(pass, batch_size) },
        )
    }

    #[wasm_bindgen(js_name = readForHost)]
    pub fn read_for_host(&self) -> Job {
        let dataset = self.0.clone();
        Job::delivering(move |pass| dataset.decode_for_host(pass.clone(), dataset.stored(pass)))
    }

    pub fn stored(&self, validates: bool) -> Job {
        let dataset = self.0.clone();
        Job::delivering(move |pass| dataset.stored(Pass { validates, ..pass }))
    }

    pub fn count(&self, verifies: bool) -> Job {
        let dataset = self.0.clone();
        Job::new(async move |pass| Ok((totals::count(&dataset, &Pass { verifies, ..pass }).await? as f64).into()))
    }

    /// Delivers a batch of one element, or none past the end.
    pub fn get(&self, position: f64, decodes: bool) -> Job {
        let dataset = self.0.clone();
        Job::new(async move |pass| {
            if let Some(batch) = dataset.get(&pass, position as u64, decodes).await? {
                pass.host.request(Request::Batch(batch)).await;
            }
            Ok(JsValue::UNDEFINED)
        })
    }

    /// The job's result is the text of a schema file.
    #[wasm_bindgen(js_name = inferSchema)]
    pub fn infer_schema(&self) -> Job {
        let dataset = self.0.clone();
        Job::new(async move |pass| Ok(SchemaFile::infer(&dataset, pass).await?.into()))
    }

    /// Runs a task that another thread has started. The job writes its replies.
    #[wasm_bindgen(js_name = runTask)]
    pub fn run_task(&self, task: Vec<u8>) -> Job {
        let dataset = self.0.clone();
        Job::new(async |pass| worker::run(dataset, pass, task).await.map(|()| JsValue::UNDEFINED))
    }

    pub fn slice(&self, start: f64, end: f64) -> CoreDataset {
        ops::slice::slice(&self.0, start as i64, end as i64).into()
    }

    #[wasm_bindgen(js_name = filterByHost)]
    pub fn filter_by_host(&self, function: u32) -> CoreDataset {
        ops::filter::filter_by_host(&self.0, function).into()
    }

    pub fn shuffle(&self, seed: i64) -> CoreDataset {
        ops::shuffle::shuffle(&self.0, seed).into()
    }

    pub fn split(&self, weights: JsValue, seed: Option<i64>) -> Result<CoreSplit> {
        Ok(ops::split::split(&self.0, &from_js(weights)?, seed).into())
    }
}

#[wasm_bindgen]
pub struct CoreSplit(Vec<Rc<Dataset>>);

impl From<Vec<Dataset>> for CoreSplit {
    fn from(parts: Vec<Dataset>) -> Self {
        Self(parts.into_iter().map(Rc::new).collect())
    }
}

#[wasm_bindgen]
impl CoreSplit {
    pub fn part(&self, position: usize) -> CoreDataset {
        CoreDataset(self.0[position].clone())
    }
}
