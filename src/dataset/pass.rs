//! One pass over a dataset: takes elements from each lane in turn, and compares with the counts that the files hold.

use std::collections::VecDeque;
use std::ops::Range;
use std::rc::Rc;

use super::Dataset;
use super::columns::Columns;
use super::elements::{ElementReader, Reading};
use super::index::Mark;
use super::plan::Total;
use crate::codec::Compression;
use crate::error;
use crate::error::{Error, Result};
use crate::host::{Ask, Host};
use crate::record::stream::Allowance;

/// What all the lanes together read at a time, and the bounds for one.
const SHARED_STEP: usize = 16 << 20;
const STEP: Range<usize> = 4 << 10..1 << 20;
/// About what inflating one stream takes: nearly all of it history.
const INFLATER_BYTES: usize = 33 << 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// Chunks of exactly this many elements, but for the last.
    Batches(usize),
    /// Chunks of whatever size suits.
    Elements,
    Count,
    /// Decodes everything, and skips all damage.
    Verify,
}

struct Lane {
    files: Range<usize>,
    reader: Option<ElementReader>,
}

struct Pass {
    reading: Reading,
    purpose: Purpose,
    wanted: Columns,
    /// Takes the elements that are decoded only to see whether they are sound.
    unwanted: Columns,
    /// Elements of all lanes, and those among them that the stride picks.
    seen: u64,
    picked: u64,
    lost: u64,
}

/// Decides what each lane may take, and grows the memory for them all in one go.
fn share_memory(lanes: usize, compression: Compression) -> Allowance {
    let inflater = if matches!(compression, Compression::Gzip | Compression::Zlib) { INFLATER_BYTES } else { 0 };
    let step = (SHARED_STEP / lanes).saturating_sub(inflater).clamp(STEP.start, STEP.end);
    if lanes > 1 {
        // V8 collects all garbage whenever a large memory grows. Pages that stay untouched cost nothing.
        let mut room = Vec::<u8>::new();
        let _ = room.try_reserve_exact(lanes.saturating_mul(inflater + 4 * step));
        std::hint::black_box(room);
    }
    Allowance { step, shared: lanes > 1 }
}

/// Gives the number of elements.
pub async fn run(host: Host, dataset: Rc<Dataset>, purpose: Purpose) -> Result<u64> {
    let plan = &dataset.plan;
    let lanes = plan.lanes.len().max(1);
    let allowance = share_memory(lanes, plan.compression);
    let verify = purpose == Purpose::Verify;
    let mut pass = Pass {
        wanted: Columns::new(plan, false),
        unwanted: Columns::new(plan, verify),
        reading: Reading::new(host, dataset.clone(), verify || plan.options.skip_damage, allowance),
        purpose,
        seen: 0,
        picked: 0,
        lost: 0,
    };
    pass.reading.indexing &= !verify || plan.options.select.is_none();
    let outcome = pass.read_lanes().await;
    // What was sound before an error is not lost with it.
    if !outcome.as_ref().is_err_and(Error::is_out_of_memory) {
        pass.hand_over().await;
    }
    outcome.map(|()| pass.picked)
}

impl Pass {
    async fn read_lanes(&mut self) -> Result<()> {
        self.reading.meet_faults().await?;
        let dataset = self.reading.dataset.clone();
        let lane = |files: &Range<usize>| Box::new(Lane { files: files.clone(), reader: None });
        let mut waiting: VecDeque<_> = dataset.plan.lanes.iter().map(lane).collect();
        // With no elements to deliver, their order does not matter, and one file at a time costs least.
        let in_turn = self.delivers() || dataset.plan.stride.1 > 1;
        while let Some(mut lane) = waiting.pop_front() {
            if self.read_lane(&mut lane, in_turn && !waiting.is_empty()).await? {
                waiting.push_back(lane);
            }
        }
        match &dataset.plan.total {
            Some(total) if total.count != self.seen + self.lost => {
                self.reading.meet(miscount(total, self.seen + self.lost)).await
            }
            _ => Ok(()),
        }
    }

    fn delivers(&self) -> bool {
        matches!(self.purpose, Purpose::Batches(_) | Purpose::Elements)
    }

    /// Takes one element, or else all that are left. False when the lane is at its end.
    async fn read_lane(&mut self, lane: &mut Lane, just_one: bool) -> Result<bool> {
        loop {
            let reader = match &mut lane.reader {
                Some(reader) => reader,
                idle => match lane.files.next() {
                    Some(file) => idle.insert(ElementReader::open(&self.reading, file, Mark::default()).await?),
                    None => return Ok(false),
                },
            };
            while reader.is_ready() || self.wait(reader).await? {
                if let Err(error) = self.take(reader) {
                    self.reading.meet(error).await?;
                    reader.drop_element();
                    continue;
                }
                if self.is_full() {
                    self.hand_over().await;
                } else if let Purpose::Batches(size) = self.purpose {
                    while let Some(part) = self.wanted.take_part(size) {
                        self.reading.host.ask(part).await;
                    }
                }
                if just_one {
                    return Ok(true);
                }
            }
            self.end_file(reader).await?;
            lane.reader = None;
        }
    }

    async fn wait(&mut self, reader: &mut ElementReader) -> Result<bool> {
        // The next bytes of a stream may be long in coming.
        if self.purpose == Purpose::Elements && reader.is_stream() {
            self.hand_over().await;
        }
        self.reading.host.note_progress(self.picked);
        reader.wait(&self.reading).await
    }

    #[inline]
    fn take(&mut self, reader: &mut ElementReader) -> Result<()> {
        let (index, count) = self.reading.dataset.plan.stride;
        let picked = count == 1 || self.seen % count == index;
        if picked && self.delivers() {
            reader.decode_into(&mut self.wanted)?;
        } else if self.reading.skip_damage {
            reader.try_out(&mut self.unwanted)?;
        }
        reader.advance(&self.reading);
        self.seen += 1;
        self.picked += u64::from(picked);
        Ok(())
    }

    #[inline]
    fn is_full(&self) -> bool {
        match self.purpose {
            Purpose::Batches(size) => self.wanted.rows() == size,
            _ => self.wanted.is_modestly_full(),
        }
    }

    async fn hand_over(&mut self) {
        self.reading.host.note_progress(self.picked);
        if self.wanted.rows() > 0 {
            self.reading.host.ask(Ask::Chunk { size: self.wanted.rows(), columns: self.wanted.take() }).await;
        }
    }

    async fn end_file(&mut self, reader: &ElementReader) -> Result<()> {
        self.lost += reader.lost;
        let (file, found) = (&self.reading.dataset.plan.files[reader.file], reader.element + reader.lost);
        match file.count {
            Some(count) if count != found => {
                self.reading.meet(miscount(&Total { count, path: file.entry.path.clone(), suspect: None }, found)).await
            }
            _ => Ok(()),
        }
    }
}

fn miscount(Total { count, path, suspect }: &Total, found: u64) -> Error {
    let cause = suspect.as_deref().unwrap_or("a file is missing, or was cut between two elements");
    if found < *count {
        error!(Incomplete, "it records {count} elements, but only {found} were found: {cause}").in_file(path)
    } else {
        error!(Malformed, "it records {count} elements, but {found} were found: files of two datasets are mixed")
            .in_file(path)
    }
}
