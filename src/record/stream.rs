//! A file's uncompressed bytes, a window at a time.

use crate::codec::decompress::{Decompressor, Progress};
use crate::codec::{Compression, SNAPPY_BLOCK_BYTES};
use crate::error::{Error, Result};
use crate::host::{Ask, Entry, Host};
use crate::window::Window;

/// Small enough to be still in the processor's cache when it is decoded.
const UNPACK_BYTES: usize = 128 << 10;
/// A few bytes may unpack to gigabytes; the host gets a turn this often.
const PAUSE_BYTES: u64 = 16 << 20;

/// How much memory a stream may take.
#[derive(Clone, Copy)]
pub struct Allowance {
    /// How much to read at a time.
    pub step: usize,
    /// Many streams are open at once, so each gives back what it can between elements.
    pub shared: bool,
}

/// The same place in a file and in its uncompressed stream.
#[derive(Clone, Copy, Default)]
pub struct Position {
    pub packed: u64,
    pub plain: u64,
}

/// A place in a compressed file from which unpacking can go on.
pub struct Restart {
    pub position: Position,
    unpacker: Decompressor,
}

pub struct Stream {
    pub file: Entry,
    pub compression: Compression,
    /// The bytes from `offset` on.
    pub window: Window,
    pub offset: u64,
    allowance: Allowance,
    /// Above this capacity, the window is cut back.
    slack: usize,
    unpacker: Option<Decompressor>,
    packed: Window,
    /// The next byte to read, and the next to unpack.
    next: Position,
    /// Where the latest step of unpacking began and ended: for snappy, the latest block.
    block: (Position, u64),
    file_ended: bool,
    /// Once set, no more bytes come.
    end: Option<Result<()>>,
}

impl Stream {
    /// `head` is the start of the file, which was read to tell its compression.
    pub fn new(file: Entry, compression: Compression, head: Window, allowance: Allowance, limit: u64) -> Self {
        let unpacker = Decompressor::new(compression, limit);
        let read = head.len() as u64;
        let (window, packed) = if unpacker.is_some() { (Window::default(), head) } else { (head, Window::default()) };
        Self {
            file,
            compression,
            next: Position { packed: read, plain: window.len() as u64 },
            window,
            offset: 0,
            allowance,
            slack: if allowance.shared { 2 * allowance.step } else { usize::MAX },
            unpacker,
            packed,
            block: Default::default(),
            file_ended: false,
            end: None,
        }
    }

    /// Makes the window `length` bytes long or more. False where the stream ends first.
    pub async fn fill(&mut self, host: &Host, length: usize) -> Result<bool> {
        let mut paused_at = self.next.plain;
        while self.window.len() < length && self.end.is_none() {
            if self.unpacker.is_none() {
                self.read_plain(host).await?;
            } else if let Some(needed) = self.unpack()? {
                self.read_packed(host, needed).await?;
            }
            if self.next.plain / PAUSE_BYTES != paused_at / PAUSE_BYTES {
                paused_at = self.next.plain;
                host.ask(Ask::Pause).await;
            }
        }
        Ok(self.window.len() >= length)
    }

    async fn read_plain(&mut self, host: &Host) -> Result<()> {
        let read = host.read(&self.file, self.next.packed, self.allowance.step, &mut self.window).await?;
        self.next.packed += read as u64;
        self.produced(read);
        if read == 0 {
            self.end = Some(Ok(()));
        }
        Ok(())
    }

    async fn read_packed(&mut self, host: &Host, needed: usize) -> Result<()> {
        while self.packed.len() < needed && !self.file_ended {
            let length = (needed - self.packed.len()).min(1 << 20).max(self.allowance.step);
            let read = host.read(&self.file, self.next.packed, length, &mut self.packed).await?;
            self.next.packed += read as u64;
            self.file_ended = read == 0;
        }
        Ok(())
    }

    /// One step of unpacking, or else how many packed bytes it needs.
    fn unpack(&mut self) -> Result<Option<usize>> {
        let (start, before) = (self.position(), self.window.len());
        let Some(unpacker) = &mut self.unpacker else { return Ok(None) };
        let length = UNPACK_BYTES.min(self.allowance.step);
        let outcome = unpacker.unpack(&mut self.packed, self.file_ended, &mut self.window, length);
        self.produced(self.window.len() - before);
        match outcome {
            Ok(Progress::Needs(needed)) => return Ok(Some(needed)),
            Ok(Progress::Advanced) => self.block = (start, self.next.plain),
            Ok(Progress::End) => self.end = Some(Ok(())),
            Err(error) if error.is_out_of_memory() => return Err(error),
            Err(error) => self.end = Some(Err(error)),
        }
        Ok(None)
    }

    /// Accounts for `length` new bytes in the window, dropping those that were skipped or are there already.
    fn produced(&mut self, length: usize) {
        let kept = self.window.len() - length;
        let unwanted = (self.offset + kept as u64).saturating_sub(self.next.plain).min(length as u64) as usize;
        self.window.remove(kept, unwanted);
        self.next.plain += length as u64;
    }

    #[inline]
    pub fn consume(&mut self, length: usize) {
        self.window.consume(length);
        self.offset += length as u64;
        if self.window.capacity() > self.slack {
            self.shed();
        }
    }

    /// Moves forward by any distance, without holding what lies between.
    pub fn skip(&mut self, distance: u64) {
        self.window.consume(distance.min(self.window.len() as u64) as usize);
        self.offset = self.offset.saturating_add(distance);
        if self.unpacker.is_none() && self.file.size.is_some() && !self.file.once && self.offset > self.next.plain {
            self.next = Position { packed: self.offset, plain: self.offset };
        }
    }

    /// Thousands of shards cannot each hold a whole snappy block: most of it is dropped, and unpacked again later.
    #[cold]
    fn shed(&mut self) {
        let (start, end) = self.block;
        let keep = self.allowance.step.max(start.plain.saturating_sub(self.offset) as usize);
        let small_block = end - start.plain <= 2 * SNAPPY_BLOCK_BYTES as u64;
        if self.compression == Compression::Snappy && small_block && self.window.len() > 2 * keep {
            self.window.truncate(keep);
            self.go_to(start);
        }
        if self.window.len() <= self.window.capacity() / 2 {
            self.window.shrink();
            self.packed.shrink();
        }
    }

    fn go_to(&mut self, position: Position) {
        (self.next, self.packed, self.file_ended, self.end) = (position, Window::default(), false, None);
    }

    /// How far unpacking has got.
    pub fn position(&self) -> Position {
        Position { packed: self.next.packed - self.packed.len() as u64, plain: self.next.plain }
    }

    /// Where the latest snappy block ends in the uncompressed stream.
    pub fn block_end(&self) -> u64 {
        self.block.1
    }

    /// How many bytes are left, where that is known without reading them.
    pub fn remaining(&self) -> Option<u64> {
        self.file.size.filter(|_| self.unpacker.is_none()).map(|size| size.saturating_sub(self.offset))
    }

    /// Why unpacking stopped early, if it did.
    pub fn failure(&self) -> Option<Error> {
        self.end.clone()?.err()
    }

    pub fn restart_point(&self) -> Option<Restart> {
        let unpacker = self.unpacker.as_ref().filter(|_| self.end.is_none())?.clone();
        Some(Restart { position: self.position(), unpacker })
    }

    /// Moves a new stream to a restart point.
    pub fn restart(&mut self, restart: &Restart) {
        self.unpacker = Some(restart.unpacker.clone());
        self.go_to(restart.position);
        self.offset = restart.position.plain;
    }
}
