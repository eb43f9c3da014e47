//! The places in a file that passes have recorded, so that a reader can start near any element.

use super::stream::{Restart, Stream};

/// The distance between checkpoints in the uncompressed stream.
pub const CHECKPOINT_BYTES: u64 = 64 << 10;
/// A gzip restart point takes about 33 kB, so a dataset keeps about this many at most.
const MAX_RESTARTS: u64 = 256;

/// The start of an element.
#[derive(Clone, Copy, Default)]
pub struct Checkpoint {
    pub element: u64,
    pub record: u64,
    pub offset: u64,
}

pub struct Index {
    checkpoints: Vec<Checkpoint>,
    restarts: Vec<Restart>,
    /// The number of compressed bytes between restart points.
    restart_spacing: u64,
}

impl Index {
    pub fn new(dataset_bytes: Option<u64>) -> Self {
        let restart_spacing = (dataset_bytes.unwrap_or(0) / MAX_RESTARTS).max(256 << 10);
        Self { checkpoints: Vec::new(), restarts: Vec::new(), restart_spacing }
    }

    /// Keeps `checkpoint`, and a restart point of `stream`, if each is far enough past the previous one.
    pub fn add(&mut self, checkpoint: Checkpoint, stream: &Stream) {
        if checkpoint.offset >= self.checkpoints.last().map_or(0, |last| last.offset) + CHECKPOINT_BYTES {
            self.checkpoints.push(checkpoint);
        }
        let last = self.restarts.last().map_or(0, |last| last.position.compressed);
        // If the size is unknown, the spacing grows with the file.
        let spacing = self.restart_spacing.max(if stream.file.size.is_some() { 0 } else { last / 16 });
        if stream.position().compressed >= last + spacing {
            self.restarts.extend(stream.restart_point());
        }
    }

    pub fn checkpoint_before(&self, element: u64) -> Checkpoint {
        let count = self.checkpoints.partition_point(|checkpoint| checkpoint.element <= element);
        self.checkpoints[..count].last().copied().unwrap_or_default()
    }

    pub fn restart_before(&self, offset: u64) -> Option<&Restart> {
        self.restarts[..self.restarts.partition_point(|restart| restart.position.uncompressed <= offset)].last()
    }

    /// The checkpoints are dropped too, so that the next search starts at the beginning and records both again.
    pub fn forget_restarts(&mut self) {
        if !self.restarts.is_empty() {
            (self.restarts, self.checkpoints) = Default::default();
        }
    }
}
