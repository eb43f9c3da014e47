//! Runs the stages over an opened dataset: [`pass`] reads it from start to end, and [`seek`] finds one element.
//! [`RecordSource`] offers both as a source.

pub mod pass;
pub mod seek;
mod source;

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::rc::Rc;

pub use source::RecordSource;

use crate::container::{Buffering, Container, Context, ElementReader, Storage, slice};
use crate::decode::BatchBuilder;
use crate::error::{Error, Result};
use crate::layout::Plan;
use crate::source::Host;

/// An opened dataset, which any number of passes share.
pub struct RecordFiles {
    pub plan: Plan,
    /// One for each of the plan's files.
    files: Vec<File>,
    /// The readers that `get` used last, with the most recent at the end.
    cached_readers: RefCell<Vec<FileReader>>,
}

struct File {
    container: Rc<dyn Container>,
    /// The file is known to have at least this many elements.
    known_elements: Cell<u64>,
    /// Whether it is also known to have no more.
    counted: Cell<bool>,
}

/// The first missing file of a dataset whose files are read one after another.
struct Gap {
    files_before: Range<usize>,
    error: Error,
}

impl RecordFiles {
    pub fn new(plan: Plan) -> Self {
        let settings = Rc::new(plan.container_settings());
        let files = plan.files.iter().map(|file| File {
            container: slice::apply(plan.format.container(file.entry.clone(), settings.clone()), &file.entry),
            known_elements: Cell::default(),
            counted: Cell::default(),
        });
        Self { files: files.collect(), plan, cached_readers: RefCell::default() }
    }

    /// Frees the memory that only makes `get` faster.
    pub fn release_caches(&self) {
        self.cached_readers.take();
        self.files.iter().for_each(|file| file.container.release_caches());
    }

    /// How each file is stored. This is complete after a whole pass.
    pub fn storage(&self) -> Vec<Storage> {
        self.files.iter().map(|file| file.container.storage()).collect()
    }

    /// Starts a pass. Files that are known to be missing are reported first, so that the rest can still be saved.
    /// With a `gap`, that is left to the caller.
    async fn begin(&self, host: Host, skip_damage: bool, buffering: Buffering, gap: Option<&Gap>) -> Result<Context> {
        let indexing = skip_damage == self.plan.options.skip_damage;
        let context = Context { host, skip_damage, indexing, buffering, search_limit: u64::MAX };
        for error in self.plan.missing.iter().filter(|_| gap.is_none()) {
            context.report(error.clone()).await?;
        }
        Ok(context)
    }

    /// A missing file stops only a reader that gets as far as that file.
    fn gap(&self) -> Option<Gap> {
        let Plan { missing, files_before_gap, options, .. } = &self.plan;
        let error = missing.first().filter(|_| *files_before_gap > 0 && !options.skip_damage)?;
        Some(Gap { files_before: 0..*files_before_gap, error: error.clone() })
    }

    fn batch_builder(&self, select: Option<&[String]>) -> BatchBuilder {
        BatchBuilder::new(self.plan.content.decoder(select), self.plan.options.element_limit())
    }

    fn stored_builder(&self, first_index: u64, validator: Option<BatchBuilder>) -> BatchBuilder {
        BatchBuilder::for_records(self.plan.content.records_per_element(), first_index, validator)
    }

    /// Opens a file at `element`, or at some element before it.
    async fn open_file(&self, context: &Context, file: usize, element: u64) -> Result<FileReader> {
        Ok(FileReader { file, reader: self.files[file].container.clone().reader(context, element).await? })
    }

    /// Reads until the next element is available. At the end of the file, records its count and returns false.
    async fn fill(&self, context: &Context, FileReader { file, reader }: &mut FileReader) -> Result<bool> {
        let has_element = reader.fill(context).await?;
        if !has_element && context.indexing {
            self.files[*file].known_elements.set(reader.counts().intact);
            self.files[*file].counted.set(true);
        }
        Ok(has_element)
    }
}

struct FileReader {
    /// The file's position in the plan.
    file: usize,
    reader: Box<dyn ElementReader>,
}

/// What [`FileReader::decode`] did with the current element.
enum Decoded {
    /// More must be read first, or the file has ended.
    NotAvailable,
    /// The batch must be delivered first.
    NoRoom,
    Done,
    DoneWithWarning(Error),
    Failed(Error),
}

impl FileReader {
    /// Adds the current element to `batch`, or without one only checks that it is available.
    #[inline(always)]
    fn decode(&mut self, batch: Option<&mut BatchBuilder>, may_end_batch: bool) -> Decoded {
        let Some(records) = self.reader.peek() else { return Decoded::NotAvailable };
        let Some(batch) = batch else { return Decoded::Done };
        if may_end_batch && !batch.has_room_for(records) {
            return Decoded::NoRoom;
        }
        let pushed = batch.push(records);
        if batch.needs_locations() && pushed.is_ok() {
            batch.push_location(self.reader.place(0));
        }
        match pushed {
            Ok(None) => Decoded::Done,
            Ok(Some(warning)) => Decoded::DoneWithWarning(self.reader.place(0).add_to(warning)),
            Err((record, error)) => Decoded::Failed(self.reader.place(record).add_to(error)),
        }
    }
}
