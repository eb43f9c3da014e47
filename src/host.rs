//! Lets the core read files while doing no I/O: a [`Task`] runs until it has something to [`Ask`], and is answered.
//!
//! The compiler makes the state machine out of plain `async` code. There is no executor: whoever owns a task steps it.

use std::cell::RefCell;
use std::future::poll_fn;
use std::mem::take;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

use serde::Deserialize;

use crate::error::{Error, Result};
use crate::tensor::Value;
use crate::window::Window;

/// A file or a folder, which the host knows by its `id`.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct Entry {
    pub id: u32,
    pub name: String,
    pub path: String,
    pub folder: bool,
    pub size: Option<u64>,
    /// A stream, which gives one pass.
    pub once: bool,
}

#[derive(Debug)]
pub enum Ask {
    /// Answer with [`Task::listed`].
    List { folder: u32 },
    /// Answer by filling [`Task::room`] with up to `length` bytes, or with none at the end of the file.
    Read { file: u32, offset: u64, length: usize },
    /// Take `size` elements, as columns.
    Chunk { size: usize, columns: Value },
    /// Take the next bytes of a column of the coming chunk, which will hold only those that follow them.
    Part { column: usize, bytes: Vec<u8>, batch_bytes: usize },
    /// Take note of damage that is being skipped.
    Problem(Error),
    /// Long work with nothing else to ask: a chance to report progress or to stop.
    Pause,
}

pub enum Step<T> {
    Ask(Ask),
    Done(T),
}

#[derive(Default)]
struct Mailbox {
    ask: Option<Ask>,
    entries: Vec<Entry>,
    lent: Window,
    elements: u64,
}

/// The asking side.
#[derive(Clone, Default)]
pub struct Host(Rc<RefCell<Mailbox>>);

impl Host {
    pub fn ask(&self, ask: Ask) -> impl Future<Output = ()> {
        self.0.borrow_mut().ask = Some(ask);
        poll_fn(|_| if self.0.borrow().ask.is_some() { Poll::Pending } else { Poll::Ready(()) })
    }

    pub async fn list(&self, folder: &Entry) -> Vec<Entry> {
        self.ask(Ask::List { folder: folder.id }).await;
        take(&mut self.0.borrow_mut().entries)
    }

    /// Appends up to `length` bytes to `window`, and says how many: none only at the end of the file.
    pub async fn read(&self, file: &Entry, offset: u64, length: usize, window: &mut Window) -> Result<usize> {
        let left = file.size.map_or(u64::MAX, |size| size.saturating_sub(offset));
        let length = left.min(length as u64) as usize;
        if length == 0 {
            return Ok(0);
        }
        window.room(length)?;
        let before = window.len();
        self.0.borrow_mut().lent = take(window);
        self.ask(Ask::Read { file: file.id, offset, length }).await;
        *window = take(&mut self.0.borrow_mut().lent);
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

    pub fn note_progress(&self, elements: u64) {
        self.0.borrow_mut().elements = elements;
    }
}

/// The answering side.
pub struct Task<T> {
    host: Host,
    work: Pin<Box<dyn Future<Output = Result<T>>>>,
}

impl<T> Task<T> {
    pub fn new<F: Future<Output = Result<T>> + 'static>(work: impl FnOnce(Host) -> F) -> Self {
        let host = Host::default();
        Self { work: Box::pin(work(host.clone())), host }
    }

    /// Not to be called again after it is done or has failed.
    pub fn step(&mut self) -> Result<Step<T>> {
        match self.work.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(result) => result.map(Step::Done),
            Poll::Pending => Ok(Step::Ask(self.host.0.borrow_mut().ask.take().unwrap_or(Ask::Pause))),
        }
    }

    pub fn listed(&mut self, entries: Vec<Entry>) {
        self.host.0.borrow_mut().entries = entries;
    }

    /// Hands `fill` the place for the `length` bytes that were read.
    pub fn room<R>(&mut self, length: usize, fill: impl FnOnce(&mut [u8]) -> R) -> Result<R> {
        let window = &mut self.host.0.borrow_mut().lent;
        let result = fill(window.room(length)?);
        window.commit(length);
        Ok(result)
    }

    /// How many elements the task has got through.
    pub fn progress(&self) -> u64 {
        self.host.0.borrow().elements
    }
}
