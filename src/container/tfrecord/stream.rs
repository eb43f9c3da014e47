//! Provides a file's uncompressed bytes through a sliding window.

use crate::codec::decompress::{Decompressor, Progress};
use crate::codec::{Compression, SNAPPY_BLOCK_BYTES};
use crate::container::{Buffering, Storage};
use crate::error::{Code, Error, Reason, Result};
use crate::source::{Entry, Host, Request};
use crate::window::Window;

/// How much is decompressed at a time. It is small enough to stay in the processor's cache until it is decoded.
const DECOMPRESS_BYTES: usize = 128 << 10;
/// A few bytes may decompress to gigabytes, so the host gets a chance to cancel this often.
const PAUSE_BYTES: u64 = 16 << 20;

/// The same place in a file and in its uncompressed stream.
#[derive(Clone, Copy, Default)]
pub struct Position {
    pub compressed: u64,
    pub uncompressed: u64,
}

/// A place in a compressed file from which decompression can go on.
pub struct Restart {
    pub position: Position,
    decompressor: Decompressor,
}

pub struct Stream {
    pub file: Entry,
    pub compression: Compression,
    /// The bytes from `offset` on.
    pub window: Window,
    pub offset: u64,
    buffering: Buffering,
    /// Above this capacity, the window is shrunk.
    max_capacity: usize,
    decompressor: Option<Decompressor>,
    compressed: Window,
    /// The next byte to read, and the next to decompress.
    next: Position,
    /// Where the latest step of decompression began and ended: for snappy, the latest block.
    block: (Position, u64),
    large_block_seen: bool,
    file_ended: bool,
    /// Once set, no more bytes come.
    end: Option<Result<()>>,
}

impl Stream {
    /// `head` is the start of the file, which was read to tell its compression.
    pub fn new(file: Entry, compression: Compression, head: Window, buffering: Buffering, limit: u64) -> Self {
        let decompressor = Decompressor::new(compression, limit);
        let read = head.len() as u64;
        let (window, compressed) =
            if decompressor.is_some() { (Window::default(), head) } else { (head, Window::default()) };
        Self {
            file,
            compression,
            next: Position { compressed: read, uncompressed: window.len() as u64 },
            window,
            offset: 0,
            buffering,
            max_capacity: if buffering.shared { 2 * buffering.read_bytes } else { usize::MAX },
            decompressor,
            compressed,
            block: Default::default(),
            large_block_seen: false,
            file_ended: false,
            end: None,
        }
    }

    /// Makes the window `length` bytes long or more. Returns false if the stream ends first.
    pub async fn fill(&mut self, host: &Host, length: usize) -> Result<bool> {
        let mut paused_at = self.next.uncompressed;
        while self.window.len() < length && self.end.is_none() {
            if self.decompressor.is_none() {
                self.read_uncompressed(host).await?;
            } else if let Some(needed) = self.decompress()? {
                self.read_compressed(host, needed).await?;
            }
            if self.next.uncompressed / PAUSE_BYTES != paused_at / PAUSE_BYTES {
                paused_at = self.next.uncompressed;
                host.request(Request::Pause).await;
            }
        }
        Ok(self.window.len() >= length)
    }

    async fn read_uncompressed(&mut self, host: &Host) -> Result<()> {
        let read = host.read(&self.file, self.next.compressed, self.buffering.read_bytes, &mut self.window).await?;
        self.next.compressed += read as u64;
        self.produced(read);
        if read == 0 {
            self.end = Some(Ok(()));
        }
        Ok(())
    }

    async fn read_compressed(&mut self, host: &Host, needed: usize) -> Result<()> {
        while self.compressed.len() < needed && !self.file_ended {
            let length = (needed - self.compressed.len()).min(1 << 20).max(self.buffering.read_bytes);
            let read = host.read(&self.file, self.next.compressed, length, &mut self.compressed).await?;
            self.next.compressed += read as u64;
            self.file_ended = read == 0;
        }
        Ok(())
    }

    /// Performs one step of decompression, or else returns how many compressed bytes the step needs.
    fn decompress(&mut self) -> Result<Option<usize>> {
        let (start, before) = (self.position(), self.window.len());
        let Some(decompressor) = &mut self.decompressor else { return Ok(None) };
        let length = DECOMPRESS_BYTES.min(self.buffering.read_bytes);
        let outcome = decompressor.decompress(&mut self.compressed, self.file_ended, &mut self.window, length);
        self.produced(self.window.len() - before);
        match outcome {
            Ok(Progress::NeedsInput(needed)) => return Ok(Some(needed)),
            Ok(Progress::Advanced) => {
                self.block = (start, self.next.uncompressed);
                self.large_block_seen |= self.next.uncompressed - start.uncompressed > SNAPPY_BLOCK_BYTES as u64;
            }
            Ok(Progress::End) => self.end = Some(Ok(())),
            Err(error) if error.is_out_of_memory() => return Err(error),
            Err(error) if error.code == Code::Malformed && error.reason.is_none() => {
                self.end = Some(Err(error.with_reason(Reason::RestLeftOut)));
            }
            Err(error) => self.end = Some(Err(error)),
        }
        Ok(None)
    }

    /// Accounts for `length` new bytes in the window, dropping those that were skipped or are there already.
    fn produced(&mut self, length: usize) {
        let kept = self.window.len() - length;
        let unwanted = (self.offset + kept as u64).saturating_sub(self.next.uncompressed).min(length as u64) as usize;
        self.window.remove(kept, unwanted);
        self.next.uncompressed += length as u64;
    }

    #[inline]
    pub fn consume(&mut self, length: usize) {
        self.window.consume(length);
        self.offset += length as u64;
        if self.window.capacity() > self.max_capacity {
            self.free_memory();
        }
    }

    /// Moves forward by any distance, without holding what lies between.
    pub fn skip(&mut self, distance: u64) {
        self.window.consume(distance.min(self.window.len() as u64) as usize);
        self.offset = self.offset.saturating_add(distance);
        if self.decompressor.is_none()
            && self.file.size.is_some()
            && !self.file.once
            && self.offset > self.next.uncompressed
        {
            self.next = Position { compressed: self.offset, uncompressed: self.offset };
        }
    }

    /// Thousands of shards cannot each hold a whole snappy block: most of it is dropped, and decompressed again later.
    #[cold]
    fn free_memory(&mut self) {
        let (start, end) = self.block;
        let keep = self.buffering.read_bytes.max(start.uncompressed.saturating_sub(self.offset) as usize);
        let small_block = end - start.uncompressed <= 2 * SNAPPY_BLOCK_BYTES as u64;
        if self.compression == Compression::Snappy && small_block && self.window.len() > 2 * keep {
            self.window.truncate(keep);
            self.go_to(start);
        }
        if self.window.len() <= self.window.capacity() / 2 {
            self.window.shrink();
            self.compressed.shrink();
        }
    }

    fn go_to(&mut self, position: Position) {
        (self.next, self.compressed, self.file_ended, self.end) = (position, Window::default(), false, None);
    }

    /// How far decompression has got.
    pub fn position(&self) -> Position {
        Position {
            compressed: self.next.compressed - self.compressed.len() as u64,
            uncompressed: self.next.uncompressed,
        }
    }

    /// Where the latest snappy block ends in the uncompressed stream.
    pub fn block_end(&self) -> u64 {
        self.block.1
    }

    /// How many bytes are left, where that is known without reading them.
    pub fn remaining(&self) -> Option<u64> {
        self.file.size.filter(|_| self.decompressor.is_none()).map(|size| size.saturating_sub(self.offset))
    }

    /// Why decompression stopped early, if it did.
    pub fn failure(&self) -> Option<Error> {
        self.end.clone()?.err()
    }

    /// Whether zeros followed the compressed data.
    pub fn is_padded(&self) -> bool {
        matches!((&self.decompressor, &self.end), (Some(Decompressor::Deflate(inflater)), Some(Ok(()))) if inflater.streams.padded)
    }

    /// Adds what this stream has seen to what is known of the file.
    pub fn add_to(&self, mut storage: Storage) -> Storage {
        match (&self.decompressor, self.compression) {
            (Some(Decompressor::Deflate(inflater)), Compression::Zlib) => {
                storage.several_zlib_streams |= inflater.streams.count > 1;
            }
            (Some(Decompressor::Deflate(inflater)), _) => {
                storage.empty_first_gzip_member |= inflater.streams.count > 1 && inflater.streams.first_is_empty;
            }
            _ => storage.large_snappy_block |= self.large_block_seen,
        }
        storage
    }

    pub fn restart_point(&self) -> Option<Restart> {
        let decompressor = self.decompressor.as_ref().filter(|_| self.end.is_none())?.clone();
        Some(Restart { position: self.position(), decompressor })
    }

    /// Moves a new stream to a restart point.
    pub fn restart(&mut self, restart: &Restart) {
        self.decompressor = Some(restart.decompressor.clone());
        self.go_to(restart.position);
        self.offset = restart.position.uncompressed;
    }
}
