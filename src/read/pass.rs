//! One pass over a dataset. It takes an element from each shard in turn, and compares the counts with the metadata.

use std::collections::VecDeque;
use std::ops::Range;
use std::rc::Rc;

use super::{Decoded, FileReader, RecordFiles};
use crate::codec::Compression;
use crate::container::{Buffering, Context};
use crate::dataset::{Decoding, Emitter};
use crate::decode::BatchBuilder;
use crate::decode::ColumnPart;
use crate::error::{Error, Result};
use crate::layout::RecordedCount;
use crate::source::{Host, Request};

/// The number of bytes that all shards together read at a time, and the bounds for one shard.
const TOTAL_READ_BYTES: usize = 16 << 20;
const READ_BYTES: Range<usize> = 4 << 10..1 << 20;
/// The memory that decompressing one gzip or zlib stream takes, nearly all of it for the history.
const INFLATER_BYTES: usize = 33 << 10;
/// A file can have something to warn of in every record.
pub const MAX_ELEMENT_WARNINGS: u32 = 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// Delivers batches of exactly this many elements, except for the last.
    Batches(usize),
    /// Delivers batches of a convenient size.
    Elements,
    Count,
    /// Decodes everything, and reports all damage.
    Verify,
    /// Delivers the records undecoded, with their places. `validate` makes sure that they can be decoded, and `verify`
    /// also reports all damage.
    Records {
        validate: bool,
        verify: bool,
    },
    /// Delivers every record whose checksums match, whether or not it can be decoded.
    IntactRecords,
}

impl Purpose {
    fn verifies(self) -> bool {
        matches!(self, Self::Verify | Self::Records { verify: true, .. })
    }
}

/// Reads the files of one shard, one after another.
struct ShardReader {
    remaining_files: Range<usize>,
    current: Option<FileReader>,
}

struct Pass {
    dataset: Rc<RecordFiles>,
    context: Context,
    purpose: Purpose,
    decoding: Decoding,
    output: Option<Emitter>,
    batch: BatchBuilder,
    /// Takes the elements that are decoded only to see whether they are valid.
    discarded: BatchBuilder,
    /// The intact elements of all shards, those among them that the stride picks, and the damaged ones.
    seen: u64,
    picked: u64,
    lost: u64,
    warnings_given: u32,
    warned_of_other_kind: bool,
}

/// Returns the number of elements. `only_file` is a position in the plan, and a pass that delivers nothing needs no
/// `output`.
pub async fn run(
    host: Host,
    dataset: Rc<RecordFiles>,
    purpose: Purpose,
    only_file: Option<usize>,
    decoding: Decoding,
    output: Option<Emitter>,
) -> Result<u64> {
    host.request(Request::BeginPass).await;
    let plan = &dataset.plan;
    let one_file = only_file.map(|file| file..file + 1);
    // A pass that is sure to reach a missing file reports it at once.
    let may_stop_early = only_file.is_none() && purpose != Purpose::Count && !purpose.verifies();
    let gap = dataset.gap().filter(|_| may_stop_early);
    let (shards, total) = match one_file.as_ref().or(gap.as_ref().map(|gap| &gap.files_before)) {
        Some(files) => (std::slice::from_ref(files), None),
        None => (&plan.shards[..], plan.total.as_ref()),
    };
    let (verify, select) = (purpose.verifies(), plan.options.select.as_deref());
    let buffering = divide_memory(shards.len().max(1), plan.compression);
    let mut context = dataset.begin(host, verify || plan.options.skip_damage, buffering, gap.as_ref()).await?;
    // Verifying decodes features that are not selected, and so may lose elements that other passes keep.
    context.indexing &= !verify || select.is_none();
    context.indexing &= purpose != Purpose::IntactRecords;
    let validator = || dataset.batch_builder(select.filter(|_| !verify));
    let mut pass = Pass {
        batch: match purpose {
            Purpose::Records { validate, .. } => {
                dataset.stored_builder(0, (validate || context.skip_damage).then(validator))
            }
            Purpose::IntactRecords => dataset.stored_builder(0, None),
            _ => dataset.batch_builder(decoding.select.as_deref()),
        },
        discarded: validator(),
        dataset: dataset.clone(),
        context,
        purpose,
        decoding,
        output,
        seen: 0,
        picked: 0,
        lost: 0,
        warnings_given: 0,
        warned_of_other_kind: false,
    };
    let outcome = pass.read_shards(shards, total).await;
    // The elements before an error are still delivered.
    if !outcome.as_ref().is_err_and(Error::is_out_of_memory) {
        pass.deliver().await?;
    }
    outcome?;
    gap.map_or(Ok(pass.picked), |gap| Err(gap.error))
}

/// Decides how much each shard may buffer, and grows the memory for all of them at once.
fn divide_memory(shards: usize, compression: Compression) -> Buffering {
    let inflater = if matches!(compression, Compression::Gzip | Compression::Zlib) { INFLATER_BYTES } else { 0 };
    let read_bytes = (TOTAL_READ_BYTES / shards).saturating_sub(inflater).clamp(READ_BYTES.start, READ_BYTES.end);
    if shards > 1 {
        // V8 collects all garbage whenever a large memory grows. Pages that stay untouched cost nothing.
        let mut reserved = Vec::<u8>::new();
        let _ = reserved.try_reserve_exact(shards.saturating_mul(inflater + 4 * read_bytes));
        std::hint::black_box(reserved);
    }
    Buffering { read_bytes, shared: shards > 1 }
}

impl Pass {
    async fn read_shards(&mut self, shards: &[Range<usize>], total: Option<&RecordedCount>) -> Result<()> {
        let reader = |files: &Range<usize>| ShardReader { remaining_files: files.clone(), current: None };
        let mut waiting: VecDeque<_> = shards.iter().map(reader).collect();
        // If no elements are delivered, their order does not matter, and one file at a time is cheapest.
        let interleave = self.delivers() || self.dataset.plan.stride.1 > 1;
        while let Some(mut shard) = waiting.pop_front() {
            if self.read_shard(&mut shard, interleave && !waiting.is_empty()).await? {
                waiting.push_back(shard);
            }
        }
        for warning in self.batch.final_warnings() {
            self.decoding.warn(&self.context.host, warning).await;
        }
        self.compare_count(total, self.seen + self.lost).await
    }

    fn delivers(&self) -> bool {
        !matches!(self.purpose, Purpose::Count | Purpose::Verify)
    }

    /// Reads one element, or else all that are left. Returns false at the end of the shard.
    async fn read_shard(&mut self, shard: &mut ShardReader, just_one: bool) -> Result<bool> {
        loop {
            let file = match &mut shard.current {
                Some(file) => file,
                none => match shard.remaining_files.next() {
                    Some(file) => none.insert(self.dataset.open_file(&self.context, file, 0).await?),
                    None => return Ok(false),
                },
            };
            loop {
                let (index, count) = self.dataset.plan.stride;
                let picked = count == 1 || self.seen % count == index;
                let may_end_batch = picked && self.purpose == Purpose::Elements;
                match file.decode(self.destination(picked), may_end_batch) {
                    Decoded::NoRoom => {
                        self.deliver().await?;
                        continue;
                    }
                    Decoded::Done => {}
                    Decoded::DoneWithWarning(warning) => self.warn_of_element(warning).await,
                    Decoded::NotAvailable if self.fill(file).await? => continue,
                    Decoded::NotAvailable => break,
                    Decoded::Failed(error) if error.is_valid_record && self.purpose == Purpose::Verify => {
                        self.warn_of_other_kind(error).await;
                    }
                    Decoded::Failed(error) => {
                        self.context.report(error).await?;
                        file.reader.discard();
                        continue;
                    }
                }
                file.reader.advance();
                self.seen += 1;
                self.picked += u64::from(picked);
                if self.is_full() {
                    self.deliver().await?;
                } else if let Some(part) = self.take_part(false) {
                    self.deliver_parts(part, false).await;
                }
                if just_one {
                    return Ok(true);
                }
            }
            let counts = file.reader.counts();
            self.lost += counts.lost;
            self.compare_count(self.dataset.plan.files[file.file].count.as_ref(), counts.intact + counts.lost).await?;
            shard.current = None;
            // The batches of files that follow each other are then the same if each file is read by itself.
            if self.dataset.plan.shards.len() == 1 && !matches!(self.purpose, Purpose::Batches(_)) {
                self.deliver().await?;
            }
        }
    }

    /// Where the next element is decoded to. If damage is skipped, every element is decoded to see whether it counts.
    #[inline(always)]
    fn destination(&mut self, picked: bool) -> Option<&mut BatchBuilder> {
        if picked && self.delivers() {
            Some(&mut self.batch)
        } else {
            (self.context.skip_damage && self.purpose != Purpose::IntactRecords).then(|| self.discarded.scratch())
        }
    }

    async fn fill(&mut self, file: &mut FileReader) -> Result<bool> {
        // The next bytes of a stream may take long to arrive, so the elements so far should not wait for them. From a
        // server the first batches are short, so that a reader who wants only a few elements causes few requests.
        let entry = &self.dataset.plan.files[file.file].entry;
        let should_not_wait = entry.once || (entry.remote && 2 * self.batch.rows() as u64 >= self.picked);
        if should_not_wait && !matches!(self.purpose, Purpose::Batches(_)) {
            self.deliver().await?;
        }
        self.context.host.note_progress(self.picked);
        self.dataset.fill(&self.context, file).await
    }

    #[inline]
    fn is_full(&self) -> bool {
        match self.purpose {
            Purpose::Batches(size) => self.batch.rows() == size,
            _ => self.batch.has_default_size(),
        }
    }

    async fn deliver(&mut self) -> Result<()> {
        self.context.host.note_progress(self.picked);
        if let Some(part) = self.take_part(true) {
            self.deliver_parts(part, true).await;
        }
        if let Some(output) = self.output.as_ref().filter(|_| self.batch.rows() > 0) {
            output.emit(self.batch.take()?).await;
        }
        Ok(())
    }

    #[inline]
    fn take_part(&mut self, is_last: bool) -> Option<ColumnPart> {
        if let Purpose::Batches(size) = self.purpose { self.batch.take_part(size, is_last) } else { None }
    }

    async fn deliver_parts(&mut self, first: ColumnPart, is_last: bool) {
        let mut next = Some(first);
        while let Some(ColumnPart { column, bytes, batch_bytes }) = next {
            self.context.host.request(Request::Part { column, bytes, batch_bytes }).await;
            next = self.take_part(is_last);
        }
    }

    async fn warn_of_element(&mut self, warning: Error) {
        if self.warnings_given < MAX_ELEMENT_WARNINGS {
            self.warnings_given += 1;
            self.context.host.warn(warning.into()).await;
        }
    }

    /// The first such record says all there is to say, since the remedy is the same for the rest.
    async fn warn_of_other_kind(&mut self, error: Error) {
        if !std::mem::replace(&mut self.warned_of_other_kind, true) {
            self.context.host.warn(error.into()).await;
        }
    }

    async fn compare_count(&self, recorded: Option<&RecordedCount>, found: u64) -> Result<()> {
        let Some(recorded) = recorded.filter(|recorded| recorded.count != found) else { return Ok(()) };
        if recorded.advisory && !self.purpose.verifies() {
            self.context.host.warn(recorded.mismatch(found).into()).await;
            return Ok(());
        }
        self.context.report(recorded.mismatch(found)).await
    }
}
