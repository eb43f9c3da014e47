//! A host whose files are in memory, and files to put there.

use std::io::Write;
use std::rc::Rc;

use tfdata_wasm::codec::Compression;
use tfdata_wasm::codec::checksum::masked_crc;
use tfdata_wasm::error::{Error, Result};
use tfdata_wasm::layout::Options;
use tfdata_wasm::layout::{Source, open};
use tfdata_wasm::read::pass::{self, Purpose};
use tfdata_wasm::read::{Dataset, seek};
use tfdata_wasm::source::{Entry, Request, Step, Task};
use tfdata_wasm::tensor::Value;

/// One file, which is handed over at most `part` bytes at a time.
pub struct Memory<'a> {
    pub bytes: &'a [u8],
    pub part: usize,
}

/// All that a task handed over, and how it ended.
pub struct Run<T> {
    pub chunks: Vec<Value>,
    pub problems: Vec<Error>,
    pub outcome: Result<T>,
}

impl Memory<'_> {
    pub fn open(&self, options: Options) -> Result<Rc<Dataset>> {
        let file = Entry { size: Some(self.bytes.len() as u64), ..Entry::default() };
        let source = Source { entries: vec![file], pattern: None };
        self.run(Task::new(|host| open(host, source, options))).outcome.map(|plan| Rc::new(Dataset::new(plan)))
    }

    pub fn pass(&self, dataset: &Rc<Dataset>, purpose: Purpose) -> Run<u64> {
        self.run(Task::new(|host| pass::run(host, dataset.clone(), purpose)))
    }

    pub fn get(&self, dataset: &Rc<Dataset>, index: u64) -> Option<Value> {
        self.run(Task::new(|host| seek::get(host, dataset.clone(), index, false))).chunks.pop()
    }

    fn run<T>(&self, mut task: Task<T>) -> Run<T> {
        let (mut chunks, mut problems) = (Vec::new(), Vec::new());
        loop {
            match task.step() {
                Ok(Step::Request(Request::Read { offset, length, .. })) => {
                    let part = &self.bytes[offset as usize..][..length.min(self.part)];
                    task.room(part.len(), |room| room.copy_from_slice(part)).unwrap();
                }
                Ok(Step::Request(Request::Chunk { columns, .. })) => chunks.push(columns),
                Ok(Step::Request(Request::Part { .. })) => panic!("only a saved dataset has large columns"),
                Ok(Step::Request(Request::Problem(problem))) => problems.push(problem),
                Ok(Step::Request(
                    Request::List { .. } | Request::Records { .. } | Request::Warning(_) | Request::Pause,
                )) => {}
                Ok(Step::Done(done)) => return Run { chunks, problems, outcome: Ok(done) },
                Err(error) => return Run { chunks, problems, outcome: Err(error) },
            }
        }
    }
}

pub fn framed(records: &[impl AsRef<[u8]>]) -> Vec<u8> {
    let mut file = Vec::new();
    for record in records {
        for part in [&(record.as_ref().len() as u64).to_le_bytes(), record.as_ref()] {
            file.extend(part);
            file.extend(masked_crc(part).to_le_bytes());
        }
    }
    file
}

/// Snappy's blocks are small here, so that records straddle them.
pub fn compress(plain: &[u8], compression: Compression) -> Vec<u8> {
    let (mut file, level) = (Vec::new(), flate2::Compression::fast());
    match compression {
        Compression::None => file.extend(plain),
        Compression::Gzip => flate2::write::GzEncoder::new(&mut file, level).write_all(plain).unwrap(),
        Compression::Zlib => flate2::write::ZlibEncoder::new(&mut file, level).write_all(plain).unwrap(),
        Compression::Snappy => {
            for block in plain.chunks(100) {
                let block = snap::raw::Encoder::new().compress_vec(block).unwrap();
                file.extend((block.len() as u32).to_be_bytes());
                file.extend(block);
            }
        }
    }
    file
}
