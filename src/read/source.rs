//! Files of records as a [`Source`].

use std::ops::Range;
use std::rc::Rc;

use arrow_array::RecordBatch;
use arrow_schema::FieldRef;
use futures_lite::StreamExt;

use super::pass::{self, Purpose};
use super::{RecordFiles, seek};
use crate::batch::{self, BatchExt, Location};
use crate::container::tfrecord::framing::FRAME_BYTES;
use crate::container::{Place, Records, Storage};
use crate::dataset::{
    Annotations, Batches, Decoding, Description, Emitter, Partitioning, Pass, Properties, Source, generate,
};
use crate::decode::BatchBuilder;
use crate::error::{Error, Result};
use crate::layout::{Kind, Plan};
use crate::source::Pending;

/// Small records can decode to large elements, so a batch whose size the user did not choose ends at this size.
const MAX_DECODED_BYTES: u64 = 16 << 20;

pub struct RecordSource {
    files: Rc<RecordFiles>,
    /// The position in the plan of the only file to read, if this is one partition.
    only_file: Option<usize>,
}

impl RecordSource {
    pub fn new(plan: Plan) -> Self {
        Self { files: Rc::new(RecordFiles::new(plan)), only_file: None }
    }

    fn run(self: Rc<Self>, pass: Pass, purpose: Purpose, decoding: Decoding) -> Batches {
        generate(async move |output| {
            pass::run(pass.host, self.files.clone(), purpose, self.only_file, decoding, Some(output)).await.map(drop)
        })
    }
}

impl Source for RecordSource {
    fn describe(&self) -> Description {
        let plan = &self.files.plan;
        let files = self.only_file.map_or(&plan.files[..], |file| &plan.files[file..=file]);
        Description {
            kind: if plan.kind == Kind::Tfrecord { plan.format.name() } else { plan.kind.name() },
            format: plan.format.name(),
            location: plan.location.clone(),
            compression: plan.inner_compression.unwrap_or(plan.compression.name()),
            records: plan.content.name(),
            has_spec: plan.spec.is_some() || plan.options.declarations.is_some(),
            has_schema: false,
            dtypes: plan.content.name().is_none().then(|| plan.dtypes.clone()),
            files: files.iter().map(|file| file.entry.id).collect(),
            warnings: if self.only_file.is_some() { Vec::new() } else { plan.warnings.clone() },
        }
    }

    fn properties(&self) -> Properties {
        let plan = &self.files.plan;
        Properties {
            is_stream: plan.files.iter().any(|file| file.entry.once),
            is_shard: plan.options.shard.is_some_and(|(_, count)| count > 1),
            skips_damage: plan.options.skip_damage,
            has_sorted_keys: true,
            applies_select: true,
            finds_schema: false,
        }
    }

    fn declared(&self, select: Option<&[String]>) -> Result<FieldRef> {
        Ok(self.files.batch_builder(select).take()?.elements()?.field)
    }

    fn annotations(&self) -> Annotations {
        Annotations::clone(&self.files.plan.options.annotations)
    }

    fn stored(self: Rc<Self>, pass: Pass) -> Batches {
        let purpose = if pass.keeps_unreadable {
            Purpose::IntactRecords
        } else {
            Purpose::Records { validate: pass.validates, verify: pass.verifies }
        };
        self.run(pass, purpose, Decoding::default())
    }

    fn decode(self: Rc<Self>, pass: Pass, mut stored: Batches, decoding: Decoding) -> Batches {
        generate(async move |output| {
            let builder = self.files.batch_builder(decoding.select.as_deref());
            let mut decoder =
                StoredDecoder { source: &self, builder, batch_size: decoding.batch_size, output, warnings: Vec::new() };
            let outcome = async {
                while let Some(batch) = stored.try_next().await? {
                    decoder.decode(&batch).await?;
                }
                Ok(())
            };
            let outcome: Result<()> = outcome.await;
            if decoder.builder.rows() > 0 {
                decoder.output.emit(decoder.builder.take()?).await;
            }
            outcome?;
            for warning in decoder.warnings.into_iter().map(Into::into).chain(decoder.builder.final_warnings()) {
                decoding.warn(&pass.host, warning).await;
            }
            Ok(())
        })
    }

    fn locate(&self, Location { file, record, offset, .. }: Location, error: Error) -> Error {
        match self.files.plan.files.iter().find(|each| each.entry.id == file) {
            Some(found) => Place { file: &found.entry, record, offset }.add_to(error),
            None => error,
        }
    }

    fn read(self: Rc<Self>, pass: Pass, decoding: Decoding) -> Batches {
        self.run(pass, decoding.batch_size.map_or(Purpose::Elements, Purpose::Batches), decoding)
    }

    fn count(self: Rc<Self>, pass: Pass) -> Pending<'static, u64> {
        let purpose = if pass.verifies { Purpose::Verify } else { Purpose::Count };
        Box::pin(pass::run(pass.host, self.files.clone(), purpose, self.only_file, Decoding::default(), None))
    }

    fn get(self: Rc<Self>, pass: Pass, index: u64, decoding: Option<Decoding>) -> Batches {
        generate(async move |output| {
            if let Some(batch) = seek::get(pass.host, self.files.clone(), index, decoding).await? {
                output.emit(batch).await;
            }
            Ok(())
        })
    }

    fn seeks(&self) -> bool {
        true
    }

    fn partitioning(&self) -> Partitioning {
        let plan = &self.files.plan;
        // Batches from a server end wherever reading has to wait.
        let is_local = plan.files.iter().all(|file| !file.entry.remote);
        let sizes = plan.files.iter().map(|file| file.entry.size.unwrap_or(u64::MAX));
        Partitioning {
            shards: plan.shards.iter().filter(|_| plan.stride.1 == 1).map(|files| files.len() as u32).collect(),
            largest_bytes: sizes.max().filter(|_| is_local),
            total: plan.total.as_ref().map(|total| total.count),
            has_portable_records: is_local,
        }
    }

    fn partition(&self, file: usize) -> Option<Rc<dyn Source>> {
        Some(Rc::new(Self { files: self.files.clone(), only_file: Some(file) }))
    }

    fn storage(&self) -> Vec<Storage> {
        self.files.storage()
    }

    fn release_caches(&self) {
        self.files.release_caches();
    }
}

/// Decodes records that have been selected or reordered, as a pass over the files would have.
struct StoredDecoder<'a> {
    source: &'a RecordSource,
    builder: BatchBuilder,
    batch_size: Option<usize>,
    output: Emitter,
    warnings: Vec<Error>,
}

impl StoredDecoder<'_> {
    /// Only with a batch size do rows remain in the builder afterwards.
    async fn decode(&mut self, stored: &RecordBatch) -> Result<()> {
        let (records, mut spans) = (stored.records()?, Vec::new());
        let offsets = records.values.offsets.as_deref().unwrap_or_default();
        for row in 0..stored.num_rows() {
            spans.clear();
            spans.extend(records.range(row).map(|record| offsets[record] as usize..offsets[record + 1] as usize));
            let element = Records { window: &records.values.bytes, spans: &spans };
            if self.builder.bytes() >= MAX_DECODED_BYTES
                || self.builder.is_wide()
                || !self.builder.has_room_for(element)
            {
                self.emit_beside(stored, row).await?;
            }
            match self.builder.push(element) {
                Ok(Some(warning)) if self.warnings.len() < pass::MAX_ELEMENT_WARNINGS as usize => {
                    self.warnings.push(self.locate(stored.location(row).unwrap_or_default(), &[], warning));
                }
                Ok(_) => {}
                Err((record, error)) => {
                    self.emit_beside(stored, row).await?;
                    return Err(self.locate(stored.location(row).unwrap_or_default(), &spans[..record], error));
                }
            }
            if Some(self.builder.rows()) == self.batch_size {
                self.output.emit(self.builder.take()?).await;
            }
        }
        self.emit_beside(stored, stored.num_rows()).await
    }

    /// Emits the decoded rows, which end before the row `end` of `stored`, together with their stored columns.
    async fn emit_beside(&mut self, stored: &RecordBatch, end: usize) -> Result<()> {
        if self.batch_size.is_none() && self.builder.rows() > 0 {
            let rows = batch::slice(stored, end - self.builder.rows()..end)?;
            self.output.emit(rows.with(self.builder.take()?.elements()?)?).await;
        }
        Ok(())
    }

    /// `earlier` are the element's records before the one that has the error.
    fn locate(&self, first: Location, earlier: &[Range<usize>], error: Error) -> Error {
        let bytes: u64 = earlier.iter().map(|record| FRAME_BYTES as u64 + record.len() as u64).sum();
        let (record, offset) =
            (first.record.map(|record| record + earlier.len() as u64), first.offset.map(|offset| offset + bytes));
        self.source.locate(Location { record, offset, ..first }, error)
    }
}
