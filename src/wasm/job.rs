//! Work that JavaScript steps through, answering its requests. `js/dataset/run-job.ts` is the other side.

use std::cell::Cell;
use std::rc::Rc;

use futures_lite::StreamExt;
use wasm_bindgen::prelude::*;

use super::batch_buffer::to_buffer;
use super::convert::{from_js, to_js};
use super::plug_in::HostPlugIn;
use crate::dataset::{Batches, Pass};
use crate::error;
use crate::error::{Error, Result};
use crate::hosted::values::{self, ValueReader};
use crate::source::{Codecs, Request, Step, Task};

#[wasm_bindgen]
extern "C" {
    /// `ContainerFormat` in `js/dataset/formats.ts`. The slices reach it as views of this module's memory.
    pub type HostCodecs;

    #[wasm_bindgen(method, catch, js_name = decompress)]
    fn call(
        this: &HostCodecs,
        codec: u8,
        input: &[u8],
        output: &mut [u8],
    ) -> std::result::Result<Option<bool>, JsValue>;

    #[wasm_bindgen(method, catch, js_name = compressZstd)]
    fn call_compress(this: &HostCodecs, input: &[u8], output: &mut [u8]) -> std::result::Result<Option<u32>, JsValue>;
}

impl Codecs for HostCodecs {
    /// The codecs' module traps only if it runs out of memory.
    fn decompress(&self, codec: u8, input: &[u8], output: &mut [u8]) -> Result<bool> {
        self.call(codec, input, output).ok().flatten().ok_or_else(Error::out_of_memory)
    }

    fn compress_zstd(&self, input: &[u8], output: &mut [u8]) -> Result<usize> {
        Ok(self.call_compress(input, output).ok().flatten().ok_or_else(Error::out_of_memory)? as usize)
    }
}

/// The kind of request at which `Job.step` stopped.
#[wasm_bindgen]
pub enum Stop {
    List,
    Read,
    PlugIn,
    Batch,
    Part,
    Call,
    Write,
    WriteLast,
    WriteTemporary,
    ReadTemporary,
    BeginPass,
    Problem,
    Warning,
    Columns,
    Threads,
    StartTask,
    StartLongTask,
    TaskOutput,
    EndTasks,
    Pause,
    Done,
}

/// A task, and the details of its latest step.
#[wasm_bindgen]
pub struct Job {
    task: Task<JsValue>,
    open_checks: Rc<Cell<u32>>,
    /// The number of the file or folder, of the function, of the output's part, of the task, or of the large column.
    #[wasm_bindgen(readonly)]
    pub entry: u32,
    /// The offset in the file, or the position of the call.
    #[wasm_bindgen(readonly)]
    pub offset: f64,
    /// The number of bytes to read or to take.
    #[wasm_bindgen(readonly)]
    pub amount: f64,
    /// The bytes of the large column in a full batch.
    #[wasm_bindgen(readonly)]
    pub total: u32,
    /// The address of the batch's words, or of the bytes to take. It is 0 for a call that has no batch.
    #[wasm_bindgen(readonly)]
    pub address: u32,
    part: Vec<u8>,
    /// The path to write, the problem, the warning, or the result.
    value: JsValue,
}

impl Job {
    pub fn new(work: impl AsyncFnOnce(Pass) -> Result<JsValue> + 'static) -> Self {
        let open_checks = Rc::<Cell<u32>>::default();
        let task = Task::new(|host| work(Pass { open_checks: open_checks.clone(), ..Pass::new(host) }));
        Self {
            task,
            open_checks,
            entry: 0,
            offset: 0.0,
            amount: 0.0,
            total: 0,
            address: 0,
            part: Vec::new(),
            value: JsValue::UNDEFINED,
        }
    }

    /// A job that hands over each batch.
    pub fn delivering(batches: impl FnOnce(Pass) -> Batches + 'static) -> Self {
        Self::new(async |pass| {
            let (host, mut batches) = (pass.host.clone(), batches(pass));
            while let Some(batch) = batches.try_next().await? {
                host.request(Request::Batch(batch)).await;
            }
            Ok(JsValue::UNDEFINED)
        })
    }

    fn offer_written(&mut self) {
        (self.address, self.amount) = self.task.written(|bytes| (bytes.as_ptr() as u32, bytes.len() as f64));
    }
}

#[wasm_bindgen]
impl Job {
    pub fn step(&mut self) -> Result<Stop> {
        self.part = Vec::new();
        let request = match self.task.step()? {
            Step::Request(request) => request,
            Step::Done(result) => {
                self.value = result;
                return Ok(Stop::Done);
            }
        };
        Ok(match request {
            Request::List { folder } => {
                self.entry = folder;
                Stop::List
            }
            Request::Read { file, offset, length } => {
                (self.entry, self.offset, self.amount) = (file, offset as f64, length as f64);
                Stop::Read
            }
            Request::PlugIn(name) => {
                self.value = name.into();
                Stop::PlugIn
            }
            Request::Batch(batch) => {
                self.address = to_buffer(&batch) as u32;
                Stop::Batch
            }
            Request::Part { column, bytes, batch_bytes } => {
                (self.entry, self.amount, self.total) = (column as u32, bytes.len() as f64, batch_bytes as u32);
                (self.address, self.part) = (bytes.as_ptr() as u32, bytes);
                Stop::Part
            }
            Request::Call { function, position, batch } => {
                (self.entry, self.offset) = (function, position as f64);
                self.address = batch.map_or(0, |batch| to_buffer(&batch) as u32);
                Stop::Call
            }
            Request::Write { part, path, is_last } => {
                (self.entry, self.value) = (part, path.into());
                self.offer_written();
                if is_last { Stop::WriteLast } else { Stop::Write }
            }
            Request::WriteTemporary { file } => {
                self.entry = file;
                self.offer_written();
                Stop::WriteTemporary
            }
            Request::ReadTemporary { file, offset, length } => {
                (self.entry, self.offset, self.amount) = (file, offset as f64, length as f64);
                Stop::ReadTemporary
            }
            Request::BeginPass => Stop::BeginPass,
            Request::Problem(error) => {
                self.value = error.into();
                Stop::Problem
            }
            Request::Warning(warning) => {
                self.value = to_js(&warning)?;
                Stop::Warning
            }
            Request::Columns(columns) => {
                self.value = columns.into();
                Stop::Columns
            }
            Request::Threads { least_bytes } => {
                self.amount = least_bytes as f64;
                Stop::Threads
            }
            Request::StartTask { task, is_long } => {
                self.entry = task;
                self.offer_written();
                if is_long { Stop::StartLongTask } else { Stop::StartTask }
            }
            Request::TaskOutput { task } => {
                self.entry = task;
                Stop::TaskOutput
            }
            Request::EndTasks => Stop::EndTasks,
            Request::Pause => Stop::Pause,
        })
    }

    #[wasm_bindgen(js_name = allowTemporaryFiles)]
    pub fn allow_temporary_files(&mut self) {
        self.task.allow_temporary_files();
    }

    #[wasm_bindgen(js_name = allowThreads)]
    pub fn allow_threads(&mut self) {
        self.task.allow_threads();
    }

    #[wasm_bindgen(js_name = provideThreads)]
    pub fn provide_threads(&mut self, threads: u32) {
        self.task.provide_threads(threads);
    }

    pub fn listed(&mut self, entries: JsValue) -> Result<()> {
        self.task.listed(from_js(entries)?);
        Ok(())
    }

    /// Answers `Stop.Call` with the values of `count` rows.
    pub fn answer(&mut self, words: &[u32], bytes: &[u8], count: usize) {
        self.task.answer(values::read(ValueReader { words, bytes }, count));
    }

    /// Answers `Stop.Call` with a failure, so that the rows before it are still delivered. JavaScript keeps what was
    /// thrown, and throws it again when the job fails.
    pub fn fail(&mut self) {
        self.task.answer(Err(error!(Io, "a function of the host failed")));
    }

    #[wasm_bindgen(js_name = provideCodecs)]
    pub fn provide_codecs(&mut self, codecs: HostCodecs) {
        self.task.provide_codecs(Rc::new(codecs));
    }

    #[wasm_bindgen(js_name = providePlugIn)]
    pub fn provide_plug_in(&mut self, plug_in: HostPlugIn) {
        self.task.provide_plug_in(Rc::new(plug_in));
    }

    /// Where to put the `length` bytes that were read.
    pub fn room(&mut self, length: usize) -> Result<*mut u8> {
        self.task.room(length, <[u8]>::as_mut_ptr)
    }

    pub fn take(&mut self) -> JsValue {
        std::mem::take(&mut self.value)
    }

    /// Whether what was delivered last came from a filter that may yet find a fault in its condition.
    #[wasm_bindgen(js_name = hasOpenChecks)]
    pub fn has_open_checks(&self) -> bool {
        self.open_checks.get() > 0
    }

    pub fn progress(&self) -> f64 {
        self.task.progress() as f64
    }
}
