//! The bytes of one `.npy` file, which may be a deflated member of an archive.

use std::cell::RefCell;
use std::rc::Rc;

use crate::codec::checksum::gzip_crc;
use crate::codec::inflate::{BlockDecoder, Status};
use crate::error::{Error, Result};
use crate::source::{Entry, Host};
use crate::window::Window;
use crate::{bail, error};

pub const MIN_READ_BYTES: usize = 4 << 10;
pub const MAX_READ_BYTES: usize = 1 << 20;
/// Reading through a shorter gap is faster than opening a file at another offset.
const MAX_LOCAL_GAP: u64 = 64 << 10;
/// A restart point takes about 33 kB, and a member keeps this many at most.
const MAX_RESTARTS: u64 = 128;
/// The decoder may look a few bytes past the last symbol.
const LOOK_AHEAD_BYTES: u64 = 16;

pub struct Member {
    pub file: Entry,
    /// Where its stored bytes start in the file.
    start: u64,
    /// The number of its bytes after inflating, unless it is a stream.
    pub size: Option<u64>,
    deflated_size: Option<u64>,
    checksum: Option<u32>,
    restarts: RefCell<Vec<Restart>>,
}

/// A position from which inflating can go on.
#[derive(Clone, Default)]
struct Restart {
    inflated: u64,
    deflated: u64,
    decoder: BlockDecoder,
}

impl Member {
    pub fn whole(file: &Entry) -> Rc<Self> {
        let (file, size, restarts) = (file.clone(), file.size, RefCell::default());
        Rc::new(Self { file, start: 0, size, deflated_size: None, checksum: None, restarts })
    }

    pub fn archived(file: &Entry, start: u64, size: u64, deflated_size: Option<u64>, checksum: u32) -> Rc<Self> {
        let (file, size, checksum, restarts) = (file.clone(), Some(size), Some(checksum), RefCell::default());
        Rc::new(Self { file, start, size, deflated_size, checksum, restarts })
    }

    pub fn forget_restarts(&self) {
        self.restarts.take();
    }
}

/// Reads a member at any offset, and is fastest from start to end. It checks the checksum once it has seen all bytes.
pub struct Cursor {
    member: Rc<Member>,
    /// The bytes from `offset` on.
    window: Window,
    offset: u64,
    /// It doubles while the reads follow each other.
    read_bytes: usize,
    max_read_bytes: usize,
    decoder: BlockDecoder,
    deflated: Window,
    /// Where `deflated` ends.
    deflated_end: u64,
    /// The checksum of the first `checked` bytes.
    checksum: u32,
    checked: u64,
}

impl Cursor {
    pub fn new(member: &Rc<Member>, max_read_bytes: usize) -> Self {
        Self {
            member: member.clone(),
            window: Window::default(),
            offset: 0,
            read_bytes: MIN_READ_BYTES,
            max_read_bytes,
            decoder: BlockDecoder::default(),
            deflated: Window::default(),
            deflated_end: 0,
            checksum: 0,
            checked: 0,
        }
    }

    pub async fn exactly(&mut self, host: &Host, offset: u64, length: usize) -> Result<&[u8]> {
        if self.up_to(host, offset, length).await?.len() < length {
            return Err(cut_short().at_offset(self.end()));
        }
        Ok(&self.window[..length])
    }

    /// Gives fewer bytes only at the end.
    pub async fn up_to(&mut self, host: &Host, offset: u64, length: usize) -> Result<&[u8]> {
        self.move_near(offset)?;
        loop {
            let passed = (offset - self.offset).min(self.window.len() as u64);
            self.window.consume(passed as usize);
            self.offset += passed;
            let (before, lacking) = (self.window.len(), length.saturating_sub(self.window.len()));
            if lacking == 0 {
                break;
            }
            let wanted = lacking.clamp(self.read_bytes, MAX_READ_BYTES);
            match (self.member.deflated_size, self.member.size) {
                (Some(size), _) => self.inflate(host, size, wanted).await?,
                (None, size) => {
                    let left = size.map_or(u64::MAX, |size| size.saturating_sub(self.end()));
                    let start = self.member.start.saturating_add(self.end());
                    host.read(&self.member.file, start, left.min(wanted as u64) as usize, &mut self.window).await?;
                }
            }
            if self.window.len() == before {
                break;
            }
            self.read_bytes = (2 * self.read_bytes).min(self.max_read_bytes);
            self.check()?;
        }
        Ok(&self.window[..length.min(self.window.len())])
    }

    /// Reads whatever the checksum has not covered yet.
    pub async fn finish(&mut self, host: &Host) -> Result<()> {
        let Some(size) = self.member.size.filter(|_| self.member.checksum.is_some()) else { return Ok(()) };
        while self.checked < size {
            self.exactly(host, self.checked, (size - self.checked).min(self.max_read_bytes as u64) as usize).await?;
        }
        Ok(())
    }

    fn end(&self) -> u64 {
        self.offset + self.window.len() as u64
    }

    /// Makes the window start at `offset` or before it.
    fn move_near(&mut self, offset: u64) -> Result<()> {
        let (member, is_behind) = (self.member.clone(), offset < self.offset);
        let max_gap = if member.file.remote { MAX_READ_BYTES as u64 } else { MAX_LOCAL_GAP };
        if !is_behind && (member.file.once || offset <= self.end() + max_gap) {
            return Ok(());
        } else if member.file.once {
            bail!(Unsupported, "this array must be read more than once, which a stream does not allow. Save it first");
        } else if member.deflated_size.is_some() {
            let restarts = member.restarts.borrow();
            let nearest = restarts.iter().rfind(|restart| restart.inflated <= offset).cloned().unwrap_or_default();
            if !is_behind && nearest.inflated <= self.end() {
                return Ok(());
            }
            (self.offset, self.deflated_end, self.decoder) = (nearest.inflated, nearest.deflated, nearest.decoder);
            self.deflated.truncate(0);
        } else {
            self.offset = offset;
        }
        self.window.truncate(0);
        self.read_bytes = MIN_READ_BYTES;
        Ok(())
    }

    /// Adds nothing only at the end.
    async fn inflate(&mut self, host: &Host, deflated_size: u64, wanted: usize) -> Result<()> {
        let (member, before) = (self.member.clone(), self.window.len());
        loop {
            match self.decoder.decompress(&mut self.deflated, &mut self.window, wanted)? {
                Status::Damaged(reason) => {
                    let error = error!(Malformed, "its compressed data is damaged ({reason})");
                    return Err(error.at_offset(member.start + self.deflated_position()));
                }
                Status::NeedsInput if self.window.len() == before => {}
                _ => break,
            }
            let left = (deflated_size + LOOK_AHEAD_BYTES - self.deflated_end).min(self.read_bytes as u64) as usize;
            match host.read(&member.file, member.start + self.deflated_end, left, &mut self.deflated).await? {
                0 => return Err(cut_short().at_offset(member.start + deflated_size)),
                read => self.deflated_end += read as u64,
            }
        }
        let size = member.size.unwrap_or(0);
        if self.end() > size {
            bail!(Malformed, "it inflates to more than the {size} bytes that the archive states");
        }
        let mut restarts = member.restarts.borrow_mut();
        let spacing = (size / MAX_RESTARTS).max(MAX_READ_BYTES as u64);
        if self.end() >= restarts.last().map_or(0, |last| last.inflated) + spacing {
            let (deflated, decoder) = (self.deflated_position(), self.decoder.clone());
            restarts.push(Restart { inflated: self.end(), deflated, decoder });
        }
        Ok(())
    }

    fn deflated_position(&self) -> u64 {
        self.deflated_end - self.deflated.len() as u64
    }

    fn check(&mut self) -> Result<()> {
        let Some(expected) = self.member.checksum.filter(|_| (self.offset..self.end()).contains(&self.checked)) else {
            return Ok(());
        };
        self.checksum = gzip_crc(self.checksum, &self.window[(self.checked - self.offset) as usize..]);
        self.checked = self.end();
        if Some(self.checked) == self.member.size && self.checksum != expected {
            let error = error!(Checksum, "it does not match its checksum: the file was damaged on disk or in transfer");
            return Err(error.at_offset(self.member.start));
        }
        Ok(())
    }
}

fn cut_short() -> Error {
    error!(Truncated, "the file ends too early: its writer was never closed, or a download or copy was cut")
}
