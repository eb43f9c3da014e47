//! Decodes Parquet and Arrow files for the engine, which does the I/O. `tfdata_columnar` describes their exchange.
//!
//! A [`Decoder`] runs one task as `async` code, which stops whenever its [`Link`] has a message for the engine. The
//! modules [`parquet`] and [`ipc`] give Arrow batches of any type, and [`rows`] writes those in the engine's form.

mod choice;
mod codecs;
mod encode;
mod ipc;
mod link;
mod parquet;
mod rows;
mod runs;
mod schema;

use std::pin::Pin;
use std::task::{Context, Waker};

use arrow_array::RecordBatch;
use link::Link;
use rows::Rows;
use tfdata_columnar::{BATCH, Code, Command, Failure, FileFormat, Node, Reply, RowGroup, Task};
use wasm_bindgen::prelude::*;

type Result<T> = std::result::Result<T, Failure>;

fn malformed(cause: impl ToString) -> Failure {
    Failure::new(Code::Malformed, cause.to_string())
}

fn out_of_memory<E>(_: E) -> Failure {
    Failure::new(Code::OutOfMemory, "")
}

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = WebAssembly)]
    type RuntimeError;

    #[wasm_bindgen(constructor, js_namespace = WebAssembly)]
    fn new(message: &str) -> RuntimeError;
}

#[wasm_bindgen]
pub struct Decoder {
    link: Link,
    work: Pin<Box<dyn Future<Output = ()>>>,
}

#[wasm_bindgen]
impl Decoder {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        // The crates `parquet` and `arrow` panic on some damaged input. The host reports that as damage, and restarts
        // this instance, which it uses only for decoding.
        std::panic::set_hook(Box::new(|panic| {
            let message = format!("panic: {}", panic.payload_as_str().unwrap_or_default());
            wasm_bindgen::throw_val(RuntimeError::new(&message).into());
        }));
        let link = Link::default();
        let own = link.clone();
        let work = Box::pin(async move {
            let reply = run(&own).await.unwrap_or_else(Reply::Failure);
            own.exchange(link::message_of(&reply)).await;
        });
        Self { link, work }
    }

    /// Takes the engine's next message, and returns the decoder's.
    pub fn resume(&mut self, message: Vec<u8>) -> Vec<u8> {
        self.link.deliver(message);
        let _ = self.work.as_mut().poll(&mut Context::from_waker(Waker::noop()));
        self.link.collect()
    }
}

/// An open file of either format.
trait RowGroups {
    /// The columns that are decoded.
    fn columns(&self) -> &[Node];

    async fn seek(&mut self, group: RowGroup, row: u64) -> Result<()>;

    /// The next rows of the row group, which may be any number.
    async fn next(&mut self) -> Result<Option<RecordBatch>>;
}

async fn run(link: &Link) -> Result<Reply> {
    let task: Task = link::parse(&link.receive().await)?;
    match (task.format, &task.columns) {
        (FileFormat::Parquet, None) => parquet::describe(link, &task).await.map(Reply::Contents),
        (FileFormat::Arrow, None) => ipc::describe(link, &task).await.map(Reply::Contents),
        (FileFormat::Parquet, Some(columns)) => serve(link, &task, parquet::open(link, &task, columns).await?).await,
        (FileFormat::Arrow, Some(columns)) => serve(link, &task, ipc::open(link, &task, columns).await?).await,
    }
}

/// Obeys commands until one fails.
async fn serve(link: &Link, task: &Task, mut file: impl RowGroups) -> Result<Reply> {
    let (mut rows, mut message) = (Rows::new(task, file.columns()), link::message_of(&Reply::End));
    loop {
        if let Command::Seek(group, row) = link::parse(&link.exchange(message).await)? {
            rows.clear();
            file.seek(group, row).await?;
        }
        while rows.is_empty()
            && let Some(batch) = file.next().await?
        {
            rows.set(batch);
        }
        message = match rows.take(file.columns())? {
            Some(mut buffers) => {
                buffers.push(BATCH);
                buffers
            }
            None => link::message_of(&Reply::End),
        };
    }
}

fn changed() -> Failure {
    malformed("the file has changed since it was opened")
}
