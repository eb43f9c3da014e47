//! Conditions, and the operations that group elements by a field.

use js_sys::{Array, Uint8Array};
use wasm_bindgen::prelude::*;

use super::convert::from_js;
use super::dataset::{CoreDataset, CoreSplit};
use super::job::Job;
use crate::error::Result;
use crate::ops::condition::{self, Condition, Value};
use crate::ops::groups::{self, ValueCount};
use crate::ops::stratify::stratified_split;
use crate::tensor::{DType, Number};

#[wasm_bindgen(js_name = checkCondition)]
pub fn check_condition(text: &str) -> Result<()> {
    Condition::parse(text).map(drop)
}

#[wasm_bindgen]
impl CoreDataset {
    pub fn filter(&self, text: &str) -> Result<CoreDataset> {
        Ok(condition::filter(&self.0, Condition::parse(text)?)?.into())
    }

    #[wasm_bindgen(js_name = splitBy)]
    pub fn split_by(&self, weights: JsValue, seed: Option<i64>, field: &str) -> Result<CoreSplit> {
        Ok(groups::split_by(&self.0, &from_js(weights)?, seed, field).into())
    }

    #[wasm_bindgen(js_name = splitStratified)]
    pub fn split_stratified(&self, weights: JsValue, seed: Option<i64>, field: &str) -> Result<CoreSplit> {
        Ok(stratified_split(&self.0, &from_js(weights)?, seed, field).into())
    }

    /// The job's result is an array of `[value, dtype, count, className]`.
    #[wasm_bindgen(js_name = countBy)]
    pub fn count_by(&self, field: String) -> Job {
        let dataset = self.0.clone();
        Job::new(async move |pass| {
            Ok(groups::count_by(&dataset, &pass, &field).await?.iter().map(to_array).collect::<Array>().into())
        })
    }
}

fn to_array(group: &ValueCount) -> Array {
    let (value, dtype): (JsValue, _) = match group.value() {
        None => (JsValue::NULL, None),
        Some(Value::String(bytes)) => {
            (str::from_utf8(bytes).map_or_else(|_| Uint8Array::from(bytes).into(), Into::into), Some(DType::STRING))
        }
        Some(Value::Number(number, dtype)) => {
            let value = match (number, dtype) {
                (Number::Integer(integer), DType::BOOL) => (integer != 0).into(),
                (Number::Integer(integer), DType::INT64) => (integer as i64).into(),
                (Number::Integer(integer), DType::UINT64) => (integer as u64).into(),
                _ => number.to_f64().into(),
            };
            (value, Some(dtype))
        }
    };
    let dtype = dtype.map_or(JsValue::NULL, |dtype| dtype.name().into());
    Array::of4(&value, &dtype, &(group.count as f64).into(), &group.class_name.as_deref().into())
}
