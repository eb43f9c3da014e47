//! Looks at the start of the files, to tell their compression and what their records are.

use std::rc::Rc;

use super::Opener;
use crate::dataset::Dataset;
use crate::dataset::columns::Examples;
use crate::dataset::elements::{ElementReader, Reading};
use crate::dataset::index::Mark;
use crate::dataset::plan::{Content, DataFile, Kind, Plan};
use crate::error::{Error, Result};
use crate::record::sniff::{Sniffed, sniff};
use crate::record::stream::Allowance;
use crate::window::Window;
use crate::{bail, message};

/// These records must all be Examples for the file to be taken for one of Examples.
const DECIDING_RECORDS: usize = 8;
/// A SequenceExample with no lists is also an Example, so lists are looked for further than that.
const SAMPLE_RECORDS: usize = 1000;
const SAMPLE_BYTES: usize = 256 << 10;
/// How far into a file a sound record is looked for after damage.
const SAMPLE_HORIZON: u64 = 16 << 20;
/// How many files are tried, where the first are empty or damaged.
const SAMPLE_FILES: usize = 64;

#[derive(Default)]
struct Sample {
    records: usize,
    bytes: usize,
    /// Those of the records that are not empty: an empty one is of every kind.
    telling: usize,
    sequences: bool,
    foreign: bool,
}

impl Opener {
    /// Sets the plan's compression. Gives the reason if no file proves to hold records.
    pub(super) async fn find_compression(&self, plan: &mut Plan) -> Result<Option<Error>> {
        let (mut refusal, mut damaged) = (None, None);
        for file in filled(&plan.files).filter(|_| self.options.compression.is_none()) {
            match sniff(&self.host, &plan.files[file].entry, &mut Window::default()).await? {
                Sniffed::Sound(compression) => {
                    plan.compression = compression;
                    return Ok(None);
                }
                Sniffed::Damaged(compression) => damaged = damaged.or(Some(compression)),
                Sniffed::Foreign(error) | Sniffed::Unknown(error) => refusal = refusal.or(Some(error)),
                Sniffed::Empty => {}
            }
        }
        plan.compression = damaged.unwrap_or(plan.compression);
        Ok(refusal.filter(|_| damaged.is_none()))
    }

    pub(super) async fn find_content(&self, mut plan: Plan) -> Result<Plan> {
        plan.content = match self.options.records.as_deref() {
            Some("example") => Content::Examples { sequences: false, detected: false },
            Some("sequence-example") => Content::Examples { sequences: true, detected: false },
            Some("bytes") => Content::Bytes(None),
            Some(name) => match message::validator(name) {
                None => bail!(InvalidArgument, "`records` names \"{name}\", which is not a known message"),
                validator => Content::Bytes(validator),
            },
            None => match self.sample(&plan).await? {
                Sample { telling: 0, .. } | Sample { foreign: true, .. } => Content::Bytes(None),
                Sample { sequences, .. } => Content::Examples { sequences, detected: true },
            },
        };
        Ok(plan)
    }

    /// Reads the first records as bytes, past any damage: it is the passes that report it.
    async fn sample(&self, plan: &Plan) -> Result<Sample> {
        let mut trial = Plan::new(&self.options, Kind::Tfrecord, "");
        trial.content = Content::Bytes(None);
        trial.add_lane(filled(&plan.files).map(|file| DataFile { entry: plan.files[file].entry.clone(), count: None }));
        let allowance = Allowance { step: 64 << 10, shared: false };
        let mut reading = Reading::new(self.host.clone(), Rc::new(Dataset::new(trial)), true, allowance);
        reading.horizon = SAMPLE_HORIZON;
        let (mut sample, mut examples) = (Sample::default(), Examples::new(false, true, None));
        for file in 0..reading.dataset.plan.files.len() {
            let mut reader = ElementReader::open(&reading, file, Mark::default()).await?;
            while reader.is_ready() || reader.wait(&reading).await? {
                if !sample.add(reader.records().get(0), &mut examples) {
                    return Ok(sample);
                }
                reader.advance(&reading);
            }
            if sample.telling >= DECIDING_RECORDS {
                break;
            }
        }
        Ok(sample)
    }
}

impl Sample {
    /// False when it has seen enough.
    fn add(&mut self, record: &[u8], examples: &mut Examples) -> bool {
        self.records += 1;
        self.bytes += record.len();
        self.telling += usize::from(!record.is_empty());
        if examples.push(record, self.records).is_err() {
            let is_sequence = Examples::is_sequence(record);
            self.sequences |= is_sequence;
            self.foreign = !is_sequence && self.telling <= DECIDING_RECORDS;
        }
        let decided = self.telling >= DECIDING_RECORDS && (self.sequences || self.bytes >= SAMPLE_BYTES);
        !(self.foreign || decided || self.records >= SAMPLE_RECORDS || self.bytes >= 32 * SAMPLE_BYTES)
    }
}

/// The first files that are not known to be empty.
fn filled(files: &[DataFile]) -> impl Iterator<Item = usize> {
    (0..files.len()).filter(|file| files[*file].entry.size != Some(0)).take(SAMPLE_FILES)
}
