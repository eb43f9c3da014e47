//! What passes learn of a file, so that `get` can start near an element.

use crate::codec::Compression;
use crate::record::stream::{Restart, Stream};

/// How far apart marks are in the uncompressed stream.
pub const MARK_BYTES: u64 = 64 << 10;
/// A gzip restart point takes about 33 kB, so a dataset keeps no more than about this many.
pub const MOST_RESTARTS: u64 = 256;

/// Where an element starts.
#[derive(Clone, Copy, Default)]
pub struct Mark {
    pub element: u64,
    pub record: u64,
    pub offset: u64,
}

#[derive(Default)]
pub struct FileIndex {
    pub compression: Option<Compression>,
    marks: Vec<Mark>,
    restarts: Vec<Restart>,
    /// The file has at least this many elements.
    pub known: u64,
    /// And no more.
    pub complete: bool,
}

impl FileIndex {
    /// Keeps `mark` if it is far enough past the last, and a restart point if `spacing` packed bytes have gone by.
    pub fn note(&mut self, mark: Mark, stream: &Stream, spacing: u64) {
        self.known = self.known.max(mark.element + 1);
        if mark.offset >= self.marks.last().map_or(0, |last| last.offset) + MARK_BYTES {
            self.marks.push(mark);
        }
        let last = self.restarts.last().map_or(0, |last| last.position.packed);
        // With no size to go by, the spacing grows with the file.
        let spacing = if stream.file.size.is_some() { spacing } else { spacing.max(last / 16) };
        if stream.position().packed >= last + spacing {
            self.restarts.extend(stream.restart_point());
        }
    }

    pub fn mark_before(&self, element: u64) -> Mark {
        self.marks[..self.marks.partition_point(|mark| mark.element <= element)].last().copied().unwrap_or_default()
    }

    pub fn restart_before(&self, offset: u64) -> Option<&Restart> {
        self.restarts[..self.restarts.partition_point(|restart| restart.position.plain <= offset)].last()
    }

    /// The marks go with them, so that the next search starts at the beginning and makes both again.
    pub fn forget_restarts(&mut self) {
        if !self.restarts.is_empty() {
            (self.restarts, self.marks) = Default::default();
        }
    }
}
