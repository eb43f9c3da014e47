//! The source stage: how the core gets bytes although it does no I/O.
//!
//! The core is ordinary `async` code that calls a [`Host`]. Each call suspends the surrounding [`Task`] with a
//! [`Request`]. There is no executor: the owner of the task, which is `js/dataset/run-job.ts` or a test, answers the
//! request and calls [`Task::step`] again.

use std::cell::RefCell;
use std::future::poll_fn;
use std::mem::take;
use std::ops::Range;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

use arrow_array::RecordBatch;
use arrow_buffer::BooleanBuffer;
use serde::Deserialize;

use crate::batch::{Column, View};
use crate::error::{Error, Result};
use crate::warning::Warning;
use crate::window::Window;

/// A file or a folder, which the host knows by its `id`.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct Entry {
    pub id: u32,
    pub name: String,
    pub path: String,
    pub folder: bool,
    pub size: Option<u64>,
    /// Whether this is a stream, which can be read only once.
    pub once: bool,
    /// Whether each read waits for a server.
    pub remote: bool,
    /// For a symbolic link, how many folders up its real target is from the link's folder, and then how many names down.
    pub link: Option<(u32, u32)>,
    /// The number of elements that TensorFlow Datasets recorded for the file, and the start and end of those to read.
    pub elements: Option<(u64, u64, u64)>,
}

/// The codecs that the engine lacks, because they are large and only ArrayRecord needs them.
pub trait Codecs {
    /// Returns whether `input` is valid and fills `output` exactly. `codec` is the byte by which a chunk names it.
    fn decompress(&self, codec: u8, input: &[u8], output: &mut [u8]) -> Result<bool>;

    /// Writes one frame at the start of `output`, which has room for the largest, and returns its length.
    fn compress_zstd(&self, input: &[u8], output: &mut [u8]) -> Result<usize>;
}

/// An optional module that decodes a format, and does no I/O either.
pub trait PlugIn {
    fn start(&self) -> Result<Box<dyn PlugInTask>>;
}

pub trait PlugInTask {
    /// Takes a message, and runs until it has one to return.
    fn resume(&mut self, message: &[u8]) -> Result<Vec<u8>>;
}

/// What the host is asked to do.
#[derive(Debug)]
pub enum Request {
    /// Answer with [`Task::listed`].
    List { folder: u32 },
    /// Answer by filling [`Task::room`] with up to `length` bytes, or with none at the end of the file.
    Read { file: u32, offset: u64, length: usize },
    /// Answer with [`Task::provide_plug_in`], if the option `formats` has a plug-in of this name.
    PlugIn(&'static str),
    /// Take a batch.
    Batch(RecordBatch),
    /// Take the next bytes of a large column of the coming batch, which will have only that column's type.
    Part { column: usize, bytes: Vec<u8>, batch_bytes: usize },
    /// Answer with [`Task::answer`], giving what one of the host's functions returns. `position` is the number of rows
    /// that it has been asked about in this pass.
    Call { function: Function, position: u64, batch: Option<RecordBatch> },
    /// Append [`Task::written`] to a file of one part of the output.
    Write { part: u32, path: String, is_last: bool },
    /// Append [`Task::written`] to a temporary file, which is created when it is first named.
    WriteTemporary { file: u32 },
    /// Answer as for `Read`, but with all of the bytes.
    ReadTemporary { file: u32, offset: u64, length: usize },
    /// Note that the files are about to be read from their start.
    BeginPass,
    /// Report damage that is being skipped.
    Problem(Error),
    /// Report something that was noticed while reading.
    Warning(Box<Warning>),
    /// Report the dtypes that the columns of a table were found to have, as JSON.
    Columns(String),
    /// Answer with [`Task::provide_threads`]. Unless the user has chosen their number, a smaller input gets none.
    Threads { least_bytes: u64 },
    /// Have a thread run the task in [`Task::written`]. A long one should wait for a thread that is free.
    StartTask { task: u32, is_long: bool },
    /// Answer by filling [`Task::room`] with the task's next message, or with nothing if it has no more.
    TaskOutput { task: u32 },
    /// Forget all the tasks.
    EndTasks,
    /// Lets the host report progress or cancel during long work that needs no other request.
    Pause,
}

/// The host's number for one of its functions, such as one that a user gave to `filter`.
pub type Function = u32;

/// The result of an `async` method of a trait object.
pub type Pending<'a, T> = Pin<Box<dyn Future<Output = Result<T>> + 'a>>;

pub enum Step<T> {
    Request(Request),
    Done(T),
}

#[derive(Default)]
struct Exchange {
    request: Option<Request>,
    entries: Vec<Entry>,
    codecs: Option<Rc<dyn Codecs>>,
    plug_in: Option<Rc<dyn PlugIn>>,
    read_buffer: Window,
    write_buffer: Vec<u8>,
    answer: Option<Result<Vec<Column>>>,
    has_temporary_files: bool,
    temporary_files: u32,
    has_threads: bool,
    threads: u32,
    elements: u64,
}

/// Makes requests on behalf of the code in a task.
#[derive(Clone, Default)]
pub struct Host(Rc<RefCell<Exchange>>);

impl Host {
    pub fn request(&self, request: Request) -> impl Future<Output = ()> {
        self.0.borrow_mut().request = Some(request);
        poll_fn(|_| if self.0.borrow().request.is_some() { Poll::Pending } else { Poll::Ready(()) })
    }

    pub async fn list(&self, folder: &Entry) -> Vec<Entry> {
        self.request(Request::List { folder: folder.id }).await;
        take(&mut self.0.borrow_mut().entries)
    }

    pub fn codecs(&self) -> Option<Rc<dyn Codecs>> {
        self.0.borrow().codecs.clone()
    }

    pub async fn plug_in(&self, name: &'static str) -> Option<Rc<dyn PlugIn>> {
        self.request(Request::PlugIn(name)).await;
        self.0.borrow_mut().plug_in.take()
    }

    pub async fn warn(&self, warning: Warning) {
        self.request(Request::Warning(Box::new(warning))).await;
    }

    /// Appends up to `length` bytes to `window` and returns their number, which is zero only at the end of the file.
    pub async fn read(&self, file: &Entry, offset: u64, length: usize, window: &mut Window) -> Result<usize> {
        let left = file.size.map_or(u64::MAX, |size| size.saturating_sub(offset));
        let length = left.min(length as u64) as usize;
        if length == 0 {
            return Ok(0);
        }
        window.room(length)?;
        let before = window.len();
        self.0.borrow_mut().read_buffer = take(window);
        self.request(Request::Read { file: file.id, offset, length }).await;
        *window = take(&mut self.0.borrow_mut().read_buffer);
        Ok(window.len() - before)
    }

    /// Extends `head`, the start of a file, to `length` bytes or to the whole file.
    pub async fn read_head(&self, file: &Entry, length: usize, head: &mut Window) -> Result<()> {
        while head.len() < length {
            let step = (length - head.len()).min(1 << 20);
            if self.read(file, head.len() as u64, step, head).await? == 0 {
                break;
            }
        }
        Ok(())
    }

    /// The answer has the values for consecutive rows, in one or more columns. It has none if there are no more rows.
    pub async fn call(&self, function: Function, position: u64, batch: Option<RecordBatch>) -> Result<Vec<Column>> {
        self.request(Request::Call { function, position, batch }).await;
        self.0.borrow_mut().answer.take().unwrap_or(Ok(Vec::new()))
    }

    /// Calls a function that answers with a `bool` for each row.
    pub async fn test(&self, function: Function, position: u64, batch: &RecordBatch) -> Result<BooleanBuffer> {
        let answer = self.call(function, position, Some(batch.clone())).await?.pop().map(|answers| answers.view());
        let truths = answer.as_ref().and_then(View::tensors).map_or(&[][..], |truths| &truths.values.bytes);
        Ok(BooleanBuffer::collect_bool(batch.num_rows(), |row| truths.get(row) == Some(&1)))
    }

    /// Leaves `bytes` empty, with their capacity.
    pub async fn write(&self, part: u32, path: &str, bytes: &mut Vec<u8>, is_last: bool) {
        self.lend(bytes, Request::Write { part, path: path.to_owned(), is_last }).await;
    }

    pub async fn pause(&self) {
        self.request(Request::Pause).await;
    }

    /// A browser has none.
    pub fn has_temporary_files(&self) -> bool {
        self.0.borrow().has_temporary_files
    }

    /// The file disappears when the task ends.
    pub fn temporary_file(&self) -> TemporaryFile {
        self.0.borrow_mut().temporary_files += 1;
        TemporaryFile { host: self.clone(), file: self.0.borrow().temporary_files, length: 0 }
    }

    /// The number of threads that can run tasks, if there are any.
    pub async fn threads(&self, least_bytes: u64) -> Option<u32> {
        if self.0.borrow().has_threads {
            self.request(Request::Threads { least_bytes }).await;
        }
        Some(self.0.borrow().threads).filter(|threads| *threads > 0)
    }

    pub async fn start_task(&self, task: u32, is_long: bool, message: &mut Vec<u8>) {
        self.lend(message, Request::StartTask { task, is_long }).await;
    }

    pub async fn task_output(&self, task: u32) -> Vec<u8> {
        self.request(Request::TaskOutput { task }).await;
        take(&mut self.0.borrow_mut().read_buffer).into_vec()
    }

    /// Runs `work` until it has something to report, of which the host then hears nothing. There is no result after an
    /// error, damage, or a warning that `ignores` does not accept.
    pub async fn tentatively<T>(
        &self,
        work: impl Future<Output = Result<T>>,
        ignores: &mut dyn FnMut(&Warning) -> bool,
    ) -> Option<T> {
        let mut work = std::pin::pin!(work);
        poll_fn(|context| {
            loop {
                if let Poll::Ready(result) = work.as_mut().poll(context) {
                    return Poll::Ready(result.ok());
                }
                let is_report = |request: &mut Request| matches!(request, Request::Problem(_) | Request::Warning(_));
                let report = self.0.borrow_mut().request.take_if(is_report);
                match report {
                    None => return Poll::Pending,
                    Some(Request::Warning(warning)) if ignores(&warning) => {}
                    Some(_) => return Poll::Ready(None),
                }
            }
        })
        .await
    }

    pub fn note_progress(&self, elements: u64) {
        self.0.borrow_mut().elements = elements;
    }

    /// The number of elements that the current pass has read from its source.
    pub fn progress(&self) -> u64 {
        self.0.borrow().elements
    }

    async fn lend(&self, bytes: &mut Vec<u8>, request: Request) {
        self.0.borrow_mut().write_buffer = take(bytes);
        self.request(request).await;
        *bytes = take(&mut self.0.borrow_mut().write_buffer);
        bytes.clear();
    }
}

pub struct TemporaryFile {
    host: Host,
    file: u32,
    length: u64,
}

impl TemporaryFile {
    pub fn size(&self) -> u64 {
        self.length
    }

    /// Leaves `bytes` empty, with their capacity.
    pub async fn append(&mut self, bytes: &mut Vec<u8>) {
        self.length += bytes.len() as u64;
        self.host.lend(bytes, Request::WriteTemporary { file: self.file }).await;
    }

    pub async fn read(&self, range: Range<u64>) -> Result<Vec<u8>> {
        let length = usize::try_from(range.end - range.start).map_err(|_| Error::out_of_memory())?;
        if length > 0 {
            self.host.request(Request::ReadTemporary { file: self.file, offset: range.start, length }).await;
        }
        Ok(take(&mut self.host.0.borrow_mut().read_buffer).into_vec())
    }
}

/// Suspended work, and the methods that answer its requests.
pub struct Task<T> {
    host: Host,
    work: Pending<'static, T>,
}

impl<T> Task<T> {
    pub fn new<F: Future<Output = Result<T>> + 'static>(work: impl FnOnce(Host) -> F) -> Self {
        let host = Host::default();
        Self { work: Box::pin(work(host.clone())), host }
    }

    /// Runs until the next request. It must not be called again after the task has finished or failed.
    pub fn step(&mut self) -> Result<Step<T>> {
        match self.work.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(result) => result.map(Step::Done),
            Poll::Pending => Ok(Step::Request(self.host.0.borrow_mut().request.take().unwrap_or(Request::Pause))),
        }
    }

    pub fn listed(&mut self, entries: Vec<Entry>) {
        self.host.0.borrow_mut().entries = entries;
    }

    pub fn provide_codecs(&mut self, codecs: Rc<dyn Codecs>) {
        self.host.0.borrow_mut().codecs = Some(codecs);
    }

    pub fn provide_plug_in(&mut self, plug_in: Rc<dyn PlugIn>) {
        self.host.0.borrow_mut().plug_in = Some(plug_in);
    }

    pub fn answer(&mut self, answer: Result<Vec<Column>>) {
        self.host.0.borrow_mut().answer = Some(answer);
    }

    pub fn allow_temporary_files(&mut self) {
        self.host.0.borrow_mut().has_temporary_files = true;
    }

    pub fn allow_threads(&mut self) {
        self.host.0.borrow_mut().has_threads = true;
    }

    pub fn provide_threads(&mut self, threads: u32) {
        self.host.0.borrow_mut().threads = threads;
    }

    /// Calls `read` with the bytes that are to be written.
    pub fn written<R>(&self, read: impl FnOnce(&[u8]) -> R) -> R {
        read(&self.host.0.borrow().write_buffer)
    }

    /// Calls `fill` with the place for the `length` bytes that were read.
    pub fn room<R>(&mut self, length: usize, fill: impl FnOnce(&mut [u8]) -> R) -> Result<R> {
        let window = &mut self.host.0.borrow_mut().read_buffer;
        let result = fill(window.room(length)?);
        window.commit(length);
        Ok(result)
    }

    /// The number of elements that the task has read.
    pub fn progress(&self) -> u64 {
        self.host.progress()
    }
}
