//! The TFRecord container: records framed by a length and two checksums, in a file that may be compressed as a whole.

mod damage;
mod detect;
pub mod framing;
mod index;
mod reader;
mod resync;
mod stream;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

pub use detect::{inflate, starts_with_record};
pub use index::{Checkpoint, Index};
use reader::Reader;
pub use stream::Stream;

use super::{Container, Context, Detection, ElementReader, Format, Settings, Storage};
use crate::source::{Entry, Host, Pending};
use crate::window::Window;

pub struct TfRecord;

impl Format for TfRecord {
    fn name(&self) -> &'static str {
        "tfrecord"
    }

    fn detect<'a>(&self, host: &'a Host, file: &'a Entry, head: &'a mut Window) -> Pending<'a, Detection> {
        Box::pin(detect::detect(host, file, head))
    }

    fn container(&self, entry: Entry, settings: Rc<Settings>) -> Rc<dyn Container> {
        let index = RefCell::new(Index::new(settings.total_bytes));
        Rc::new(File { entry, settings, index, storage: Cell::default() })
    }
}

struct File {
    entry: Entry,
    settings: Rc<Settings>,
    index: RefCell<Index>,
    storage: Cell<Storage>,
}

impl Container for File {
    fn reader(self: Rc<Self>, context: &Context, element: u64) -> Pending<'_, Box<dyn ElementReader>> {
        Box::pin(async move { Ok(Box::new(Reader::open(self, context, element).await?) as Box<dyn ElementReader>) })
    }

    fn start_before(&self, element: u64) -> u64 {
        self.index.borrow().checkpoint_before(element).element
    }

    fn release_caches(&self) {
        self.index.borrow_mut().forget_restarts();
    }

    fn storage(&self) -> Storage {
        self.storage.get()
    }
}
