//! Starts a task for each partition, a few at a time, and takes their replies in order.

use std::rc::Rc;

use arrow_array::RecordBatch;
use arrow_schema::Field;
use futures_lite::{StreamExt, stream};

use super::message::{self, Reply, Task, Work};
use super::{Division, Supply, totals};
use crate::batch::{FieldExt, Role};
use crate::dataset::{Batches, Dataset, Decoding, Pass, count_rows};
use crate::error::Reason;
use crate::numbering::Numbering;
use crate::source::Request;
use crate::warning::Warning;

/// The batches that are sent for one task. Sending them then costs little beside the work, and they stay in the cache.
const PARTITION_BYTES: usize = 1 << 20;
const MAX_DECISIONS: usize = 100_000;

pub struct Tasks {
    dataset: Rc<Dataset>,
    pass: Pass,
    /// The next task to start.
    task: Task,
    supply: Remaining,
    /// How many tasks may be under way, which bounds the memory that their input and their replies take.
    window: u32,
    finished: u32,
    has_given_up: bool,
    count: u64,
    /// The selected names that no partition has had.
    unseen: Option<Vec<String>>,
    decided: (Numbering, Vec<String>),
}

enum Remaining {
    Own { partitions: u32, total: Option<u64> },
    Batches(Batches),
    Nothing,
}

impl Tasks {
    /// There are none if the host has no threads for this input, or if the work cannot be divided.
    pub async fn start(division: &Division, pass: &Pass, work: Work) -> Option<Self> {
        let Division { dataset, reading, supply, is_whole } = division.clone();
        // A stream cannot be read again if the threads are given up.
        if pass.is_undivided || dataset.source.properties().is_stream {
            return None;
        }
        if supply == Supply::Finished && matches!(&work, Work::Encode(encoding) if encoding.is_cheap) {
            return None;
        }
        let threads = pass.host.threads(division.least_bytes(&work)).await?;
        let inspection = dataset.source.clone().inspection();
        let source_schema = match &inspection {
            Some(inspection) if !matches!(work, Work::Inspect) => {
                Box::pin(totals::settle(&dataset, pass)).await;
                check_text(&dataset, pass, &work).await?;
                Some(inspection.export().ok()?)
            }
            _ => None,
        };
        let (window, remaining) = match (supply, &work, inspection) {
            (Supply::Own, ..) => {
                pass.host.request(Request::BeginPass).await;
                let partitioning = dataset.source.partitioning();
                let is_small = !matches!(work, Work::Batches | Work::Encode(_));
                let own = Remaining::Own { partitions: partitioning.shards.iter().sum(), total: partitioning.total };
                (if is_small { 16 * threads } else { threads + 1 }, own)
            }
            (Supply::Finished, ..) => (3 * threads, Remaining::Batches(reading.batches(&dataset, pass))),
            // The workers decode every row, and so find whatever is wrong with one.
            (_, Work::Inspect | Work::Count { verifies: true }, Some(text)) => {
                (3 * threads, Remaining::Batches(text.rows(pass.clone())))
            }
            _ => {
                let keeps_unreadable = matches!(work, Work::Count { verifies: true });
                (
                    3 * threads,
                    Remaining::Batches(dataset.unfiltered().stored(Pass { keeps_unreadable, ..pass.clone() })),
                )
            }
        };
        let written = pass.written.as_ref().filter(|_| matches!(work, Work::Batches | Work::Encode(_)));
        let written = written.map(|(format, _)| (*format).to_owned());
        Some(Self {
            dataset,
            pass: pass.clone(),
            task: Task { work, reading, supply, number: 0, is_whole, written, source_schema },
            supply: remaining,
            window,
            finished: 0,
            has_given_up: false,
            count: 0,
            unseen: None,
            decided: Default::default(),
        })
    }

    /// There is none at the end, or once the threads have been given up.
    pub async fn next(&mut self) -> Option<(Reply, Option<RecordBatch>)> {
        while !self.has_given_up {
            self.has_given_up = self.start_more().await.is_none();
            if self.has_given_up || self.finished == self.task.number {
                break;
            }
            match message::read(self.pass.host.task_output(self.finished).await) {
                Ok((Reply::Done { count, unseen }, _)) => self.note_end(count, unseen),
                Ok((reply, mut batches)) if self.agrees(&reply) => return Some((reply, batches.pop())),
                _ => self.has_given_up = true,
            }
        }
        None
    }

    /// Returns the number of elements, unless an ordinary pass is needed. That is also so if there is something to say
    /// about the whole dataset, such as that no element matches.
    pub async fn finish(self) -> Option<u64> {
        self.pass.host.request(Request::EndTasks).await;
        let is_complete = match self.supply {
            Remaining::Own { partitions, total } => {
                self.finished == partitions && total.is_none_or(|total| total == self.count)
            }
            Remaining::Batches(_) => false,
            Remaining::Nothing => self.finished == self.task.number,
        };
        let has_report = self.count == 0 || self.unseen.is_some_and(|names| !names.is_empty());
        (is_complete && !self.has_given_up && !has_report).then_some(())?;
        if !matches!(self.task.work, Work::Inspect | Work::Count { verifies: true }) {
            self.dataset.note_count(self.count);
        }
        Some(self.count)
    }

    async fn start_more(&mut self) -> Option<()> {
        let host = &self.pass.host;
        while self.task.number - self.finished < self.window {
            let (mut batches, mut bytes) = (Vec::new(), 0);
            while bytes < PARTITION_BYTES
                && let Remaining::Batches(supply) = &mut self.supply
            {
                match host.tentatively(supply.try_next(), &mut |_| false).await? {
                    Some(batch) => bytes += batches.push_mut(batch).get_array_memory_size(),
                    None => self.supply = Remaining::Nothing,
                }
            }
            let is_own = matches!(self.supply, Remaining::Own { partitions, .. } if self.task.number < partitions);
            if !is_own && batches.is_empty() {
                break;
            }
            host.start_task(self.task.number, is_own, &mut message::write(&self.task, &batches).ok()?).await;
            self.task.number += 1;
            // Very large elements are not sent ahead.
            if bytes > PARTITION_BYTES * self.window as usize {
                self.window = self.window.min((64 * PARTITION_BYTES / bytes).max(2) as u32);
            }
        }
        Some(())
    }

    fn note_end(&mut self, count: u64, unseen: Vec<String>) {
        (self.finished, self.count) = (self.finished + 1, self.count + count);
        if count > 0 {
            self.unseen.get_or_insert_with(|| unseen.clone()).retain(|name| unseen.contains(name));
        }
        if self.task.supply == Supply::Own {
            self.pass.host.note_progress(self.count);
        }
    }

    /// Whether a worker's sink has decided everything as the earlier ones did.
    fn agrees(&mut self, reply: &Reply) -> bool {
        let (Reply::Rows { decisions, .. }, (subjects, choices)) = (reply, &mut self.decided) else { return true };
        let is_same = |(subject, choice): &(String, String)| {
            subjects.item(subject.as_bytes(), choices, || choice.clone()) == choice
        };
        decisions.iter().all(is_same) && choices.len() <= MAX_DECISIONS
    }
}

/// A worker gets the types of a text file, but not the doubts about them. And where a key has values of several sorts, a
/// writer names the first line that differs from all those before it.
async fn check_text(dataset: &Rc<Dataset>, pass: &Pass, work: &Work) -> Option<()> {
    fn is_mixed(field: &Field) -> bool {
        field.role() == Some(Role::Choice) || field.children().iter().chain(field.items()).any(|inner| is_mixed(inner))
    }
    let (host, source) = (&pass.host, dataset.source.clone());
    let schema = host.tentatively(source.clone().schema(pass.clone()), &mut |_| false).await??;
    if pass.written.is_some() && is_mixed(&schema) {
        return None;
    }
    let reads_all = dataset.is_filtered() || matches!(work, Work::Count { .. });
    let decoding = if reads_all { Decoding::default() } else { dataset.projection.decoding(&*source) };
    let nothing = count_rows(source.decode(pass.clone(), Box::pin(stream::empty()), decoding));
    let is_unseen = &mut |warning: &Warning| warning.reason == Some(Reason::UnknownSelection);
    host.tentatively(nothing, is_unseen).await.map(drop)
}
