//! Cuts one file into elements, checking every checksum.

mod damage;

use std::ops::Range;
use std::rc::Rc;

use super::Dataset;
use super::columns::{Columns, Records};
use super::index::{MARK_BYTES, MOST_RESTARTS, Mark};
use super::plan::{Content, Kind};
use crate::codec::Compression;
use crate::error::{Error, Result};
use crate::host::{Ask, Host};
use crate::record::HEADER_BYTES;
use crate::record::framing::{FRAME_BYTES, Header, data_is_sound};
use crate::record::resync::Resync;
use crate::record::sniff::{Sniffed, sniff};
use crate::record::stream::{Allowance, Stream};
use crate::window::Window;

/// What the readers of one pass share.
pub struct Reading {
    pub host: Host,
    pub dataset: Rc<Dataset>,
    pub skip_damage: bool,
    /// Whether it numbers elements as the dataset does, and so may add to the indexes.
    pub indexing: bool,
    pub allowance: Allowance,
    /// Damage that reaches past this offset ends the file.
    pub horizon: u64,
    /// The packed bytes between restart points.
    restart_spacing: u64,
}

impl Reading {
    pub fn new(host: Host, dataset: Rc<Dataset>, skip_damage: bool, allowance: Allowance) -> Self {
        let indexing = skip_damage == dataset.plan.options.skip_damage;
        let restart_spacing = (dataset.plan.total_bytes().unwrap_or(0) / MOST_RESTARTS).max(256 << 10);
        Self { host, dataset, skip_damage, indexing, allowance, horizon: u64::MAX, restart_spacing }
    }

    /// Fails with `error`, or reports it where damage is skipped.
    pub async fn meet(&self, error: Error) -> Result<()> {
        if !self.skip_damage || error.is_out_of_memory() {
            return Err(error);
        }
        self.host.ask(Ask::Problem(error)).await;
        Ok(())
    }

    pub async fn meet_faults(&self) -> Result<()> {
        for fault in &self.dataset.plan.faults {
            self.meet(fault.clone()).await?;
        }
        Ok(())
    }
}

/// Why framing stopped.
enum Framing {
    /// The element's records are all there.
    Whole,
    /// The window must grow to this length.
    Needs(usize),
    BadHeader,
    BadData(usize),
    TooLong(u64),
}

pub struct ElementReader {
    /// Its place in the plan.
    pub file: usize,
    /// The window starts at the current element.
    stream: Stream,
    width: usize,
    record_limit: u64,
    /// The data of the element's records so far, and where the next record starts.
    spans: Vec<Range<usize>>,
    cursor: usize,
    /// For each component, the last header that proved sound: most repeat.
    headers: Vec<Header>,
    /// The numbers of the element and of its first record.
    pub element: u64,
    record: u64,
    /// Elements that are known to have been lost to damage.
    pub lost: u64,
    next_mark: u64,
    state: State,
    resync: Resync,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Sound,
    /// One of this element's records was damaged, and the rest are being passed over.
    Spoiled,
    /// An unknown number of records was lost, so it is not known where elements begin.
    Adrift,
    /// The file is one message with no frame.
    Unframed,
    Ended,
}

impl ElementReader {
    /// Starts at `mark`, which is the default for the start of the file.
    pub async fn open(reading: &Reading, file: usize, mark: Mark) -> Result<Self> {
        let plan = &reading.dataset.plan;
        let entry = &plan.files[file].entry;
        let (mut head, mut state) = (Window::default(), State::Sound);
        let known = reading.dataset.indexes[file].borrow().compression;
        let compression = match plan.options.compression.or(known) {
            _ if matches!(plan.content, Content::Compressed) => {
                state = State::Unframed;
                Compression::None
            }
            Some(compression) => compression,
            None => match sniff(&reading.host, entry, &mut head).await? {
                Sniffed::Sound(compression) | Sniffed::Damaged(compression) => compression,
                Sniffed::Empty => Compression::None,
                // Its place in the folder says that it is a file of records, however damaged.
                Sniffed::Unknown(_) if plan.kind != Kind::Tfrecord => plan.compression,
                Sniffed::Foreign(error) | Sniffed::Unknown(error) => {
                    reading.meet(error).await?;
                    state = State::Ended;
                    Compression::None
                }
            },
        };
        let record_limit = plan.options.record_limit();
        // TensorFlow puts a large record into one snappy block, with what it had gathered before.
        let block_limit = record_limit + (1 << 20);
        let mut stream = Stream::new(entry.clone(), compression, head, reading.allowance, block_limit);
        let mut index = reading.dataset.indexes[file].borrow_mut();
        index.compression = (state == State::Sound).then_some(compression);
        if let Some(restart) = index.restart_before(mark.offset) {
            stream.restart(restart);
        }
        stream.skip(mark.offset - stream.offset);
        Ok(Self {
            file,
            stream,
            width: plan.width(),
            record_limit,
            spans: Vec::new(),
            cursor: 0,
            headers: vec![Header::of(0); plan.width()],
            element: mark.element,
            record: mark.record,
            lost: 0,
            next_mark: if entry.once || !reading.indexing { u64::MAX } else { mark.offset },
            state,
            resync: Resync::new(record_limit, reading.horizon),
        })
    }

    /// Whether the next element is there with no more reading. If not, [`ElementReader::wait`].
    #[inline]
    pub fn is_ready(&mut self) -> bool {
        self.state == State::Sound && matches!(self.frame(), Framing::Whole)
    }

    /// Reads until the next element is there. False at the end of the file.
    pub async fn wait(&mut self, reading: &Reading) -> Result<bool> {
        if self.state == State::Unframed {
            return self.read_whole_file(reading).await;
        }
        while self.state != State::Ended {
            match self.frame() {
                Framing::Whole if self.state == State::Sound => return Ok(true),
                Framing::Whole if self.state == State::Spoiled => self.drop_element(),
                Framing::Whole => self.realign(reading).await?,
                Framing::Needs(length) => {
                    let within_file = self.stream.remaining().is_none_or(|remaining| length as u64 <= remaining);
                    let cut_in_data = !within_file && self.stream.window.len() >= self.cursor + HEADER_BYTES;
                    if cut_in_data || !self.stream.fill(&reading.host, length).await? {
                        self.meet_end(reading).await?;
                    }
                }
                damage => self.meet_damage(reading, damage).await?,
            }
        }
        if reading.indexing {
            let mut index = reading.dataset.indexes[self.file].borrow_mut();
            (index.known, index.complete) = (self.element, true);
        }
        Ok(false)
    }

    async fn read_whole_file(&mut self, reading: &Reading) -> Result<bool> {
        if self.spans.is_empty() && self.record == 0 {
            self.stream.fill(&reading.host, self.record_limit as usize).await?;
            self.cursor = self.stream.window.len();
            self.spans.push(0..self.cursor);
        }
        Ok(!self.spans.is_empty())
    }

    #[inline]
    fn frame(&mut self) -> Framing {
        let window = &*self.stream.window;
        while self.spans.len() < self.width {
            let Some(header) = Header::at_start_of(&window[self.cursor..]) else {
                return Framing::Needs(self.cursor + HEADER_BYTES);
            };
            let sound = &mut self.headers[self.spans.len()];
            if header != *sound {
                if !header.is_sound() {
                    return Framing::BadHeader;
                }
                if header.length > self.record_limit {
                    return Framing::TooLong(header.length);
                }
                *sound = header;
            }
            let (start, length) = (self.cursor + HEADER_BYTES, header.length as usize);
            let end = self.cursor + length + FRAME_BYTES;
            match window.get(start..end) {
                None => return Framing::Needs(end),
                Some(data) if !data_is_sound(data) => return Framing::BadData(length),
                Some(_) => self.spans.push(start..start + length),
            }
            self.cursor = end;
        }
        Framing::Whole
    }

    /// The element that is ready.
    #[inline]
    pub fn records(&self) -> Records<'_> {
        Records { window: &self.stream.window, spans: &self.spans }
    }

    /// Adds the element that is ready to `columns`.
    #[inline]
    pub fn decode_into(&self, columns: &mut Columns) -> Result<()> {
        columns.push(self.records()).map_err(|(index, error)| match self.state {
            State::Unframed => error.in_file(&self.stream.file.path),
            _ => self.locate(error, index, self.spans[index].start - HEADER_BYTES),
        })
    }

    /// Decodes the element that is ready only to see whether it is sound.
    pub fn try_out(&self, scratch: &mut Columns) -> Result<()> {
        if scratch.is_modestly_full() {
            scratch.take();
        }
        self.decode_into(scratch)
    }

    /// Moves past the element that is ready.
    #[inline(always)]
    pub fn advance(&mut self, reading: &Reading) {
        if self.stream.offset >= self.next_mark {
            self.leave_mark(reading);
        }
        self.element += 1;
        self.consume_records();
    }

    #[cold]
    #[inline(never)]
    fn leave_mark(&mut self, reading: &Reading) {
        let mark = Mark { element: self.element, record: self.record, offset: self.stream.offset };
        reading.dataset.indexes[self.file].borrow_mut().note(mark, &self.stream, reading.restart_spacing);
        self.next_mark = mark.offset + MARK_BYTES;
    }

    /// Moves past an element that is lost.
    pub fn drop_element(&mut self) {
        self.lost += 1;
        self.consume_records();
        if self.state == State::Spoiled {
            self.state = State::Sound;
        }
    }

    #[inline]
    fn consume_records(&mut self) {
        self.record += self.spans.len() as u64;
        self.spans.clear();
        self.stream.consume(std::mem::take(&mut self.cursor));
    }

    pub fn is_stream(&self) -> bool {
        self.stream.file.once
    }

    /// Places `error` at the element's record `index`, which starts `at` bytes into the window.
    fn locate(&self, error: Error, index: usize, at: usize) -> Error {
        error
            .in_file(&self.stream.file.path)
            .at_record(self.record + index as u64)
            .at_offset(self.stream.offset + at as u64)
    }
}
