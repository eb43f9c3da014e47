//! A file that is one record with no framing, such as a serialized `CompressedElement`.

use std::ops::Range;
use std::rc::Rc;

use super::{Container, Context, Counts, Detection, ElementReader, Format, Place, Records, Settings, Storage};
use crate::codec::Compression;
use crate::source::{Entry, Host, Pending};
use crate::window::Window;

/// Any file has this format, so it is not among those that are detected. A layout chooses it.
pub struct WholeFile;

impl Format for WholeFile {
    fn name(&self) -> &'static str {
        "whole-file"
    }

    fn detect<'a>(&self, _: &'a Host, _: &'a Entry, _: &'a mut Window) -> Pending<'a, Detection> {
        Box::pin(async { Ok(Detection::Valid(Compression::None)) })
    }

    fn container(&self, entry: Entry, settings: Rc<Settings>) -> Rc<dyn Container> {
        Rc::new(File { entry, size_limit: settings.record_limit as usize })
    }
}

struct File {
    entry: Entry,
    size_limit: usize,
}

impl Container for File {
    fn reader(self: Rc<Self>, context: &Context, _element: u64) -> Pending<'_, Box<dyn ElementReader>> {
        Box::pin(async move {
            let mut bytes = Window::default();
            context.host.read_head(&self.entry, self.size_limit, &mut bytes).await?;
            let reader = Reader { file: self, span: Some(0..bytes.len()), bytes, counts: Counts::default() };
            Ok(Box::new(reader) as Box<dyn ElementReader>)
        })
    }

    fn storage(&self) -> Storage {
        Storage::default()
    }
}

struct Reader {
    file: Rc<File>,
    bytes: Window,
    /// The record, until the reader has moved past it.
    span: Option<Range<usize>>,
    counts: Counts,
}

impl ElementReader for Reader {
    fn peek(&mut self) -> Option<Records<'_>> {
        self.span.is_some().then(|| Records { window: &self.bytes, spans: self.span.as_slice() })
    }

    fn fill<'a>(&'a mut self, _: &'a Context) -> Pending<'a, bool> {
        Box::pin(async { Ok(self.span.is_some()) })
    }

    fn advance(&mut self) {
        (self.span, self.bytes, self.counts.intact) = (None, Window::default(), 1);
    }

    fn discard(&mut self) {
        (self.span, self.bytes, self.counts.lost) = (None, Window::default(), 1);
    }

    fn counts(&self) -> Counts {
        self.counts
    }

    fn place(&self, _record: usize) -> Place<'_> {
        Place { file: &self.file.entry, record: None, offset: None }
    }
}
