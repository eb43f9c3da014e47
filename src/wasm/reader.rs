//! The exports that read datasets and single values. `js/dataset/run-job.ts` answers a job's requests.

use std::rc::Rc;

use serde::Serialize;
use wasm_bindgen::prelude::*;

use super::convert::{from_js, to_buffer, to_js};
use crate::codec::Compression;
use crate::error::{Code, Error, Reason, Result};
use crate::layout::{self, Kind};
use crate::read::pass::{self, Purpose};
use crate::read::{Dataset, seek};
use crate::source::{RecordGroup, Request, Step, Task};
use crate::tensor::budget::Budget;
use crate::tensor::spec::Spec;
use crate::tensor::stored::Stored;
use crate::tensor::{DType, compressed, interpret};
use crate::warning::Warning;

enum Outcome {
    Opened(Rc<Dataset>),
    Counted(u64),
}

/// The kind of request at which `Job.step` stopped.
#[wasm_bindgen]
pub enum Stop {
    List,
    Records,
    Read,
    Chunk,
    Part,
    Problem,
    Warning,
    Pause,
    Done,
}

/// A task, and the details of its latest step.
#[wasm_bindgen]
pub struct Job {
    task: Task<Outcome>,
    /// The file or folder to read or list, or the column of the part.
    #[wasm_bindgen(readonly)]
    pub entry: u32,
    #[wasm_bindgen(readonly)]
    pub offset: f64,
    /// The bytes to read, those in the part, the elements in the chunk, or when done all the elements.
    #[wasm_bindgen(readonly)]
    pub amount: f64,
    /// The bytes of the part's column in a full batch.
    #[wasm_bindgen(readonly)]
    pub total: u32,
    /// The address of the chunk's buffer, or of the part.
    #[wasm_bindgen(readonly)]
    pub address: u32,
    part: Vec<u8>,
    /// The number of the wanted record, the problem, the warning, or the dataset that was opened.
    value: JsValue,
}

#[wasm_bindgen]
impl Job {
    pub fn open(source: JsValue, options: JsValue) -> Result<Job> {
        let (source, options) = (from_js(source)?, from_js(options)?);
        Ok(Self::new(Task::new(async |host| {
            Ok(Outcome::Opened(Rc::new(Dataset::new(layout::open(host, source, options).await?))))
        })))
    }

    pub fn step(&mut self) -> Result<Stop> {
        self.part = Vec::new();
        Ok(match self.task.step()? {
            Step::Request(Request::List { folder }) => {
                self.entry = folder;
                Stop::List
            }
            Step::Request(Request::Records { file, record, offset, length }) => {
                (self.entry, self.offset, self.amount) = (file, offset as f64, length as f64);
                self.value = (record as f64).into();
                Stop::Records
            }
            Step::Request(Request::Read { file, offset, length }) => {
                (self.entry, self.offset, self.amount) = (file, offset as f64, length as f64);
                Stop::Read
            }
            Step::Request(Request::Chunk { size, columns }) => {
                (self.amount, self.address) = (size as f64, to_buffer(columns) as u32);
                Stop::Chunk
            }
            Step::Request(Request::Part { column, bytes, batch_bytes }) => {
                (self.entry, self.amount, self.total) = (column as u32, bytes.len() as f64, batch_bytes as u32);
                (self.address, self.part) = (bytes.as_ptr() as u32, bytes);
                Stop::Part
            }
            Step::Request(Request::Problem(error)) => {
                self.value = error.into();
                Stop::Problem
            }
            Step::Request(Request::Warning(warning)) => {
                self.value = to_js(&warning)?;
                Stop::Warning
            }
            Step::Request(Request::Pause) => Stop::Pause,
            Step::Done(Outcome::Opened(dataset)) => {
                self.value = CoreDataset(dataset).into();
                Stop::Done
            }
            Step::Done(Outcome::Counted(count)) => {
                self.amount = count as f64;
                Stop::Done
            }
        })
    }

    pub fn listed(&mut self, entries: JsValue) -> Result<()> {
        self.task.listed(from_js(entries)?);
        Ok(())
    }

    /// Answers `Stop.Records`. `next_offset` is absent at the end of the file.
    pub fn deliver(
        &mut self,
        first_record: f64,
        ends: Vec<u32>,
        bytes: Vec<u8>,
        next_offset: Option<f64>,
        lost: f64,
        problem: JsValue,
    ) -> Result<()> {
        let problem: Option<(Code, String, u64)> = from_js(problem)?;
        let problem = problem.map(|(code, cause, offset)| {
            let error = Error::new(code, format_args!("{cause}")).at_offset(offset);
            if code == Code::Limit {
                error.with_reason(Reason::RecordLimit).with_advice("If that is true, raise `limits`")
            } else {
                error
            }
        });
        let (first_record, next_offset) = (first_record as u64, next_offset.map(|offset| offset as u64));
        self.task.deliver(RecordGroup { first_record, ends, bytes, problem, lost: lost as u64, next_offset });
        Ok(())
    }

    /// Where to put the `length` bytes that were read.
    pub fn room(&mut self, length: usize) -> Result<*mut u8> {
        self.task.room(length, <[u8]>::as_mut_ptr)
    }

    pub fn take(&mut self) -> JsValue {
        std::mem::take(&mut self.value)
    }

    pub fn progress(&self) -> f64 {
        self.task.progress() as f64
    }
}

impl Job {
    fn new(task: Task<Outcome>) -> Self {
        Self {
            task,
            entry: 0,
            offset: 0.0,
            amount: 0.0,
            total: 0,
            address: 0,
            part: Vec::new(),
            value: JsValue::UNDEFINED,
        }
    }
}

#[derive(Serialize)]
struct Description<'a> {
    kind: Kind,
    format: &'static str,
    location: &'a str,
    compression: Compression,
    records: Option<&'static str>,
    spec: Option<&'a Spec>,
    dtypes: &'a [DType],
    files: Vec<u32>,
    /// The number of files in each of the shards that a pass takes elements from in turn.
    shards: Vec<u32>,
    /// Whether the `shard` option picks some of the elements of each file.
    strided: bool,
    /// The number of elements, if the metadata records it.
    total: Option<f64>,
    warnings: &'a [Warning],
}

#[wasm_bindgen]
pub struct CoreDataset(pub(super) Rc<Dataset>);

#[wasm_bindgen]
impl CoreDataset {
    pub fn describe(&self) -> Result<JsValue> {
        let plan = &self.0.plan;
        to_js(&Description {
            kind: plan.kind,
            format: plan.format.name(),
            location: &plan.location,
            compression: plan.compression,
            records: plan.content.name(),
            spec: plan.spec.as_ref(),
            dtypes: &plan.dtypes,
            files: plan.files.iter().map(|file| file.entry.id).collect(),
            shards: plan.shards.iter().map(|files| files.len() as u32).collect(),
            strided: plan.stride.1 > 1,
            total: plan.total.as_ref().map(|total| total.count as f64),
            warnings: &plan.warnings,
        })
    }

    pub fn batches(&self, size: usize) -> Job {
        self.pass(Purpose::Batches(size), None)
    }

    pub fn elements(&self, file: Option<usize>) -> Job {
        self.pass(Purpose::Elements, file)
    }

    pub fn count(&self, verify: bool, file: Option<usize>) -> Job {
        self.pass(if verify { Purpose::Verify } else { Purpose::Count }, file)
    }

    pub fn records(&self, validate: bool, verify: bool, file: Option<usize>) -> Job {
        self.pass(Purpose::Records { validate, verify }, file)
    }

    pub fn get(&self, index: f64, as_records: bool) -> Job {
        let dataset = self.0.clone();
        Job::new(Task::new(async move |host| {
            seek::get(host, dataset, index as u64, as_records).await.map(Outcome::Counted)
        }))
    }

    pub fn storage(&self) -> Result<JsValue> {
        to_js(&self.0.storage())
    }

    #[wasm_bindgen(js_name = releaseCaches)]
    pub fn release_caches(&self) {
        self.0.release_caches();
    }

    fn pass(&self, purpose: Purpose, file: Option<usize>) -> Job {
        let dataset = self.0.clone();
        Job::new(Task::new(async move |host| pass::run_on(host, dataset, purpose, file).await.map(Outcome::Counted)))
    }
}

#[wasm_bindgen(js_name = readTensor)]
pub fn read_tensor(message: &[u8]) -> Result<*const u32> {
    let budget = &mut Budget::default();
    interpret::component(Stored::parse(message, budget)?, None, budget).map(to_buffer)
}

#[wasm_bindgen(js_name = readCompressed)]
pub fn read_compressed(message: &[u8], spec: JsValue) -> Result<*const u32> {
    let (spec, budget): (Option<Spec>, _) = (from_js(spec)?, &mut Budget::default());
    interpret::element(compressed::uncompress(message, budget)?, spec.as_ref(), budget).map(to_buffer)
}

#[wasm_bindgen(js_name = readSpec)]
pub fn read_spec(message: &[u8]) -> Result<JsValue> {
    to_js(&Spec::parse(message)?)
}
