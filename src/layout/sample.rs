//! Reads the start of the data files, to find their container format and the kind of their records.

use std::rc::Rc;

use super::{DataFile, Opener, Plan};
use crate::container::{self, Buffering, Context, Detection, Settings};
use crate::decode::{Bytes, Declared, RECORD_KINDS, RecordKind, record_kind};
use crate::error::{Error, Result};

/// A kind of record is ruled out unless it fits this many of the first records that are not empty.
const DECIDING_RECORDS: usize = 8;
/// Later records decide among the kinds that remain. For example, the first `SequenceExample`s may have no lists.
const SAMPLE_RECORDS: usize = 1000;
const SAMPLE_BYTES: usize = 256 << 10;
/// How far into a file a valid record is looked for after damage.
const SEARCH_LIMIT: u64 = 16 << 20;
/// How many files are tried if the first ones are empty or damaged.
const SAMPLE_FILES: usize = 64;

/// Sets the plan's container format and compression. If no file proves to hold records, returns the reason.
pub(super) async fn detect_container(opener: &Opener, plan: &mut Plan) -> Result<Option<Error>> {
    let (mut unrecognized, mut found) = (None, None);
    for file in first_files(plan).filter(|_| opener.options.compression.is_none()) {
        match container::detect(&opener.host, &file.entry).await? {
            (format, Detection::Valid(compression)) => {
                found = Some((format, compression));
                break;
            }
            (format, Detection::Damaged(compression)) => found = found.or(Some((format, compression))),
            (_, Detection::OtherFormat(error) | Detection::Unknown(error)) => {
                unrecognized = unrecognized.or(Some(error))
            }
            (_, Detection::Empty) => {}
        }
    }
    (plan.format, plan.compression) = found.unwrap_or((plan.format, plan.compression));
    Ok(unrecognized.filter(|_| found.is_none()))
}

/// Sets the plan's content from the declared features or the `records` option, or else from the first records.
pub(super) async fn choose_content(opener: &Opener, plan: &mut Plan) -> Result<()> {
    let declarations = opener.options.declarations.clone();
    if declarations.as_ref().is_none_or(|declarations| declarations.keeps_others) {
        choose_record_kind(opener, plan).await?;
    }
    if let Some(declarations) = declarations {
        // Records that are not Examples have no other features, and fail when the declared ones are decoded.
        let others = Some(plan.content.clone()).filter(|content| content.name().is_some_and(|name| name != "bytes"));
        plan.content = Rc::new(Declared { declarations, others });
    }
    Ok(())
}

async fn choose_record_kind(opener: &Opener, plan: &mut Plan) -> Result<()> {
    let Some(name) = opener.options.records.as_deref() else {
        let kind = detect_record_kind(opener, plan).await?;
        plan.content = kind.map_or_else(|| Rc::new(Bytes) as _, |kind| (kind.content)(true));
        plan.warnings.extend(kind.and_then(|kind| kind.warning).map(|warning| warning()));
        return Ok(());
    };
    plan.content = record_kind(name).map_or_else(|| Rc::new(Bytes) as _, |kind| (kind.content)(false));
    Ok(())
}

/// Damage is skipped here, and reported later by the passes.
pub(super) async fn detect_record_kind(opener: &Opener, plan: &Plan) -> Result<Option<&'static RecordKind>> {
    let buffering = Buffering { read_bytes: 64 << 10, shared: false };
    let context = Context {
        host: opener.host.clone(),
        skip_damage: true,
        indexing: false,
        buffering,
        search_limit: SEARCH_LIMIT,
    };
    let record_limit = plan.options.detection_limit();
    let settings = Rc::new(Settings { records_per_element: 1, record_limit, ..plan.container_settings() });
    let mut sample = Sample { candidates: RECORD_KINDS.iter().map(|kind| (kind, 0)).collect(), ..Sample::default() };
    for file in first_files(plan) {
        let mut reader = plan.format.container(file.entry.clone(), settings.clone()).reader(&context, 0).await?;
        while !sample.is_enough() && reader.fill(&context).await? {
            reader.peek().inspect(|records| sample.add(records.get(0)));
            reader.advance();
        }
        if sample.is_enough() || sample.non_empty >= DECIDING_RECORDS {
            break;
        }
    }
    let best = sample.candidates.iter().min_by_key(|(_, misses)| *misses);
    Ok(best.filter(|_| sample.non_empty > 0).map(|(kind, _)| *kind))
}

#[derive(Default)]
struct Sample {
    /// The kinds that are still possible, each with the number of later records that it does not fit.
    candidates: Vec<(&'static RecordKind, usize)>,
    records: usize,
    /// An empty record fits every kind, and so shows nothing.
    non_empty: usize,
    bytes: usize,
}

impl Sample {
    fn add(&mut self, record: &[u8]) {
        self.records += 1;
        self.non_empty += usize::from(!record.is_empty());
        self.bytes += record.len();
        for (kind, misses) in &mut self.candidates {
            *misses += usize::from(!(kind.recognizes)(record, self.records == 1));
        }
        if self.non_empty <= DECIDING_RECORDS {
            self.candidates.retain(|(_, misses)| *misses == 0);
        }
    }

    fn is_enough(&self) -> bool {
        let decided = self.non_empty >= DECIDING_RECORDS && (self.candidates.len() == 1 || self.bytes >= SAMPLE_BYTES);
        self.candidates.is_empty() || decided || self.records >= SAMPLE_RECORDS || self.bytes >= 32 * SAMPLE_BYTES
    }
}

/// The first files that are not known to be empty.
fn first_files(plan: &Plan) -> impl Iterator<Item = &DataFile> {
    plan.files.iter().filter(|file| file.entry.size != Some(0)).take(SAMPLE_FILES)
}
