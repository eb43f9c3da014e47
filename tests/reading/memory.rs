//! A host whose files are in memory, and files to put there.

use std::io::Write;
use std::rc::Rc;

use arrow_array::RecordBatch;
use futures_lite::StreamExt;
use tfdata_wasm::codec::Compression;
use tfdata_wasm::codec::checksum::masked_crc;
use tfdata_wasm::dataset::{Decoding, Pass, Source};
use tfdata_wasm::error::{Error, Result};
use tfdata_wasm::layout::{self, Options};
use tfdata_wasm::read::RecordSource;
use tfdata_wasm::source::{Entry, Request, Step, Task};

/// One file, which is handed over at most `part` bytes at a time.
pub struct Memory<'a> {
    pub bytes: &'a [u8],
    pub part: usize,
}

/// All that a task handed over, and how it ended.
pub struct Run<T> {
    pub batches: Vec<RecordBatch>,
    pub problems: Vec<Error>,
    pub outcome: Result<T>,
}

impl Memory<'_> {
    pub fn open(&self, options: Options) -> Result<Rc<dyn Source>> {
        let file = Entry { size: Some(self.bytes.len() as u64), ..Entry::default() };
        let input = layout::Source { entries: vec![file], pattern: None };
        let plan = self.run(Task::new(|host| layout::open(host, input, options))).outcome?;
        Ok(Rc::new(RecordSource::new(plan)))
    }

    /// The outcome is the number of elements.
    pub fn read(&self, source: &Rc<dyn Source>, batch_size: usize) -> Run<u64> {
        let (source, decoding) = (source.clone(), Decoding { batch_size: Some(batch_size), ..Decoding::default() });
        self.run(Task::new(async |host| {
            let (mut batches, mut count) = (source.read(Pass::new(host.clone()), decoding), 0);
            while let Some(batch) = batches.try_next().await? {
                count += batch.num_rows() as u64;
                host.request(Request::Batch(batch)).await;
            }
            Ok(count)
        }))
    }

    pub fn count(&self, source: &Rc<dyn Source>, verifies: bool) -> Run<u64> {
        self.run(Task::new(|host| source.clone().count(Pass { verifies, ..Pass::new(host) })))
    }

    pub fn get(&self, source: &Rc<dyn Source>, index: u64) -> Option<RecordBatch> {
        let source = source.clone();
        let get = async move |host| source.get(Pass::new(host), index, Some(Decoding::default())).try_next().await;
        self.run(Task::new(get)).outcome.ok()?
    }

    fn run<T>(&self, mut task: Task<T>) -> Run<T> {
        let (mut batches, mut problems) = (Vec::new(), Vec::new());
        loop {
            match task.step() {
                Ok(Step::Request(Request::Read { offset, length, .. })) => {
                    let part = &self.bytes[offset as usize..][..length.min(self.part)];
                    task.room(part.len(), |room| room.copy_from_slice(part)).unwrap();
                }
                Ok(Step::Request(Request::Batch(batch))) => batches.push(batch),
                Ok(Step::Request(Request::Part { .. })) => panic!("only a saved dataset has large columns"),
                Ok(Step::Request(Request::Problem(problem))) => problems.push(problem),
                Ok(Step::Request(_)) => {}
                Ok(Step::Done(done)) => return Run { batches, problems, outcome: Ok(done) },
                Err(error) => return Run { batches, problems, outcome: Err(error) },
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
