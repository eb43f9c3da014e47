//! The ArrayRecord container. Its codecs would make this module too large, so the host asks `tfdata-wasm/array-record`
//! to decode the file's chunks, and this side only hands out their records.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use super::{Container, Context, Counts, Detection, ElementReader, Format, Place, Records, Settings, Storage};
use crate::codec::Compression;
use crate::error::{Code, Error, Result};
use crate::source::{Entry, Host, Pending, RecordGroup};
use crate::window::Window;

const SIGNATURE: &[u8] = b"\x83\xaf\x70\xd1\x0d\x88\x4a\x3f";
/// Reading on over this many records costs about as much as a jump through the file's index.
const NEARBY_RECORDS: u64 = 512;

pub struct ArrayRecord;

impl Format for ArrayRecord {
    fn detect<'a>(&self, _host: &'a Host, _file: &'a Entry, head: &'a mut Window) -> Pending<'a, Detection> {
        let is_ours = head.starts_with(SIGNATURE);
        let other = || Detection::Unknown(Error::new(Code::UnknownFormat, format_args!("")));
        Box::pin(std::future::ready(Ok(if is_ours { Detection::Valid(Compression::None) } else { other() })))
    }

    fn name(&self) -> &'static str {
        "array-record"
    }

    fn container(&self, entry: Entry, _settings: Rc<Settings>) -> Rc<dyn Container> {
        Rc::new(File { entry, checkpoints: RefCell::default() })
    }
}

/// A place between two groups of records.
#[derive(Clone, Copy, Default)]
struct Position {
    element: u64,
    record: u64,
    offset: u64,
}

struct File {
    entry: Entry,
    /// The file's own index also counts damaged records, so passes that skip damage note these instead.
    checkpoints: RefCell<Vec<Position>>,
}

impl Container for File {
    fn reader(self: Rc<Self>, context: &Context, element: u64) -> Pending<'_, Box<dyn ElementReader>> {
        Box::pin(async move {
            let checkpoint = self.checkpoints.borrow().iter().rfind(|point| point.element <= element).copied();
            let start = checkpoint.filter(|_| element > 0).unwrap_or_default();
            let counts = Counts { intact: start.element, lost: 0 };
            let group =
                RecordGroup { first_record: start.record, next_offset: Some(start.offset), ..RecordGroup::default() };
            let mut reader = Reader { file: self, group, index: 0, span: Default::default(), counts };
            if element > 0 && !context.skip_damage {
                reader.request(context, element, 0).await?;
                reader.counts.intact = reader.group.first_record;
            }
            Ok(Box::new(reader) as Box<dyn ElementReader>)
        })
    }

    fn start_before(&self, element: u64) -> u64 {
        let checkpoints = self.checkpoints.borrow();
        let checkpoint = checkpoints.iter().rfind(|point| point.element <= element);
        checkpoint.map_or(element.saturating_sub(NEARBY_RECORDS), |point| point.element)
    }

    fn storage(&self) -> Storage {
        Storage::default()
    }
}

struct Reader {
    file: Rc<File>,
    group: RecordGroup,
    /// The position of the current record in the group.
    index: usize,
    span: [Range<usize>; 1],
    counts: Counts,
}

impl Reader {
    async fn request(&mut self, context: &Context, record: u64, offset: u64) -> Result<()> {
        let entry = &self.file.entry;
        self.group = context.host.read_records(entry, record, offset, context.buffering.read_bytes).await;
        self.index = 0;
        self.counts.lost += self.group.lost;
        match self.group.problem.take() {
            Some(error) => context.report(error.in_file(&entry.path).at_record(self.group.first_record)).await,
            None => Ok(()),
        }
    }
}

impl ElementReader for Reader {
    fn peek(&mut self) -> Option<Records<'_>> {
        let end = *self.group.ends.get(self.index)? as usize;
        self.span[0] = self.index.checked_sub(1).map_or(0, |before| self.group.ends[before] as usize)..end;
        Some(Records { window: &self.group.bytes, spans: &self.span })
    }

    fn fill<'a>(&'a mut self, context: &'a Context) -> Pending<'a, bool> {
        Box::pin(async {
            while self.index == self.group.ends.len() {
                let Some(offset) = self.group.next_offset else { return Ok(false) };
                let record = self.group.first_record + self.index as u64 + self.group.lost;
                let is_new = self.file.checkpoints.borrow().last().is_none_or(|last| last.offset < offset);
                if context.skip_damage && context.indexing && is_new {
                    self.file.checkpoints.borrow_mut().push(Position { element: self.counts.intact, record, offset });
                }
                self.request(context, record, offset).await?;
            }
            Ok(true)
        })
    }

    fn advance(&mut self) {
        self.counts.intact += 1;
        self.index += 1;
    }

    fn discard(&mut self) {
        self.counts.lost += 1;
        self.index += 1;
    }

    fn counts(&self) -> Counts {
        self.counts
    }

    fn place(&self, _record: usize) -> Place<'_> {
        Place { file: &self.file.entry, record: Some(self.group.first_record + self.index as u64), offset: None }
    }
}
