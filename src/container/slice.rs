//! Limits a file to a range of its elements, as a slice of a TensorFlow Datasets split does.

use std::rc::Rc;

use super::{Container, Context, Counts, ElementReader, Place, Records, Storage};
use crate::source::{Entry, Pending};

pub fn apply(file: Rc<dyn Container>, entry: &Entry) -> Rc<dyn Container> {
    match entry.elements {
        // A slice that reaches the recorded end is read to the real end, so that extra records are noticed.
        Some((count, start, end)) if start > 0 || end < count => {
            Rc::new(Slice { file, start, end: if end < count { end } else { u64::MAX } })
        }
        _ => file,
    }
}

struct Slice {
    file: Rc<dyn Container>,
    start: u64,
    end: u64,
}

impl Container for Slice {
    fn reader(self: Rc<Self>, context: &Context, element: u64) -> Pending<'_, Box<dyn ElementReader>> {
        Box::pin(async move {
            // The file's index does not count damaged elements, but the slice's bounds do.
            let first = if context.skip_damage { 0 } else { self.start.saturating_add(element) };
            let mut reader = self.file.clone().reader(context, first).await?;
            while position(&*reader) < self.start && (reader.peek().is_some() || reader.fill(context).await?) {
                if position(&*reader) < self.start {
                    reader.advance();
                }
            }
            let Counts { intact, lost } = reader.counts();
            let before = Counts { intact: intact.min(self.start), lost };
            Ok(Box::new(Reader { reader, before, end: self.end }) as Box<dyn ElementReader>)
        })
    }

    fn start_before(&self, element: u64) -> u64 {
        self.file.start_before(self.start.saturating_add(element)).saturating_sub(self.start)
    }

    fn release_caches(&self) {
        self.file.release_caches();
    }

    fn storage(&self) -> Storage {
        self.file.storage()
    }
}

fn position(reader: &dyn ElementReader) -> u64 {
    let Counts { intact, lost } = reader.counts();
    intact + lost
}

struct Reader {
    reader: Box<dyn ElementReader>,
    before: Counts,
    end: u64,
}

impl ElementReader for Reader {
    fn peek(&mut self) -> Option<Records<'_>> {
        if position(&*self.reader) < self.end { self.reader.peek() } else { None }
    }

    fn fill<'a>(&'a mut self, context: &'a Context) -> Pending<'a, bool> {
        Box::pin(async {
            Ok(position(&*self.reader) < self.end && self.reader.fill(context).await? && self.peek().is_some())
        })
    }

    fn advance(&mut self) {
        self.reader.advance();
    }

    fn discard(&mut self) {
        self.reader.discard();
    }

    fn counts(&self) -> Counts {
        let Counts { intact, lost } = self.reader.counts();
        Counts { intact: intact - self.before.intact, lost: lost - self.before.lost }
    }

    fn place(&self, record: usize) -> Place<'_> {
        self.reader.place(record)
    }
}
