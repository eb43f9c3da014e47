//! Logs as a [`Source`]. An event may hold many scalars or none, so the stored batches hold the elements themselves.

use std::cell::Cell;
use std::rc::Rc;

use arrow_schema::{DataType, Field, FieldRef};
use futures_lite::StreamExt;

use super::SCALARS;
use super::event::{EventReader, Scalar};
use crate::batch::infer::observe;
use crate::batch::{
    BatchExt, Column, DEFAULT_BYTES, DEFAULT_ROWS, ELEMENT, Leaf, Location, Locations, View, batch_of, field,
};
use crate::codec::Compression;
use crate::container::{Buffering, Container, Context, Place};
use crate::dataset::derived::{INPUT, input_as_elements};
use crate::dataset::{
    Batches, Decoding, Description, Emitter, Needs, Pass, Properties, Source, forward, generate, with_batch_size,
};
use crate::error;
use crate::error::{Code, Error, Reason, Result};
use crate::layout::{Kind, Options};
use crate::source::{Entry, Pending, Request};
use crate::tensor::{DType, Items};
use crate::warning::Warning;

pub struct ScalarSource {
    pub location: String,
    pub compression: Compression,
    pub logs: Vec<Log>,
    pub options: Options,
    /// That of the values, once it is known.
    pub dtype: Cell<Option<DType>>,
}

pub struct Log {
    pub run: String,
    pub file: Entry,
    pub container: Rc<dyn Container>,
}

/// The elements of one batch.
struct Rows {
    dtype: DType,
    columns: [Items; 5],
    locations: Locations,
}

fn fits_float32(value: f64) -> bool {
    value.is_nan() || f64::from(value as f32) == value
}

impl Rows {
    fn new(dtype: DType) -> Self {
        Self { dtype, columns: Default::default(), locations: Locations::default() }
    }

    fn len(&self) -> usize {
        self.columns[0].ends.len()
    }

    fn push(&mut self, run: &str, Scalar { tag, step, wall_time, value }: Scalar, location: Location) -> Result<()> {
        let [runs, tags, steps, times, values] = &mut self.columns;
        match self.dtype {
            DType::FLOAT64 => values.push_bytes(&value.to_le_bytes())?,
            _ if fits_float32(value) => values.push_bytes(&(value as f32).to_le_bytes())?,
            _ => {
                let error = error!(Unsupported, "{value} needs float64, but the scalars of a stream are float32");
                return Err(error.with_advice("Save the stream to a file first").in_field(tag).about_valid_record());
            }
        }
        runs.push_string(run.as_bytes())?;
        tags.push_string(tag.as_bytes())?;
        steps.push_bytes(&step.to_le_bytes())?;
        self.locations.push(location);
        times.push_bytes(&wall_time.to_le_bytes())
    }

    fn take_elements(&mut self) -> Result<Column> {
        let rows = self.len();
        let numbers = [DType::INT64, DType::FLOAT64, self.dtype].map(Leaf::from);
        let leaves = [Leaf::TEXT; 2].into_iter().chain(numbers).zip(["run", "tag", "step", "wall_time", "value"]);
        let columns = leaves.zip(std::mem::take(&mut self.columns));
        let columns = columns.map(|((leaf, name), items)| Ok(Column::leaf(leaf, items)?.named(name)));
        Ok(Column::structure(None, columns.collect::<Result<_>>()?, rows, None)?.named(ELEMENT))
    }

    async fn deliver(&mut self, output: &Emitter) -> Result<()> {
        if self.len() > 0 {
            let batch = batch_of(self.len(), [self.take_elements()?.named(INPUT), self.locations.take()?])?;
            output.emit(batch).await;
        }
        Ok(())
    }
}

/// One reading of the logs.
struct Scan<'a> {
    context: Context,
    stride: (u64, u64),
    /// The number of scalars so far, before any stride.
    position: u64,
    events: EventReader,
    rows: Rows,
    output: &'a Emitter,
}

impl Scan<'_> {
    async fn read(&mut self, log: &Log) -> Result<()> {
        let (mut reader, (index, count)) = (log.container.clone().reader(&self.context, 0).await?, self.stride);
        loop {
            if reader.peek().is_none() {
                // The next bytes of a stream may take long to arrive, so the scalars so far should not wait for them.
                if log.file.once {
                    self.rows.deliver(self.output).await?;
                }
                self.context.host.note_progress(self.position / count);
                if !reader.fill(&self.context).await? {
                    return Ok(());
                }
            }
            let Place { record, offset, .. } = reader.place(0);
            let event = reader.peek().map_or(&[][..], |records| records.get(0));
            let outcome = self.events.read(event, &mut |scalar| {
                let location = Location { index: self.position / count, file: log.file.id, record, offset };
                let is_picked = self.position % count == index;
                self.position += 1;
                if is_picked { self.rows.push(&log.run, scalar, location) } else { Ok(()) }
            });
            if let Err(error) = outcome {
                self.context.report(reader.place(0).add_to(error)).await?;
            }
            reader.advance();
            if self.rows.len() >= DEFAULT_ROWS || self.rows.columns[1].bytes.len() >= DEFAULT_BYTES {
                self.rows.deliver(self.output).await?;
            }
        }
    }
}

impl ScalarSource {
    fn is_stream(&self) -> bool {
        self.logs.iter().any(|log| log.file.once)
    }

    fn scan(self: Rc<Self>, pass: Pass, dtype: DType, stride: (u64, u64)) -> Batches {
        generate(async move |output| {
            pass.host.request(Request::BeginPass).await;
            let context = Context {
                host: pass.host.clone(),
                skip_damage: pass.verifies || self.options.skip_damage,
                indexing: false,
                buffering: Buffering { read_bytes: 256 << 10, shared: false },
                search_limit: u64::MAX,
            };
            let (events, rows) = (EventReader::default(), Rows::new(dtype));
            let (mut scan, mut run) = (Scan { context, stride, position: 0, events, rows, output: &output }, "");
            for log in &self.logs {
                if std::mem::replace(&mut run, &log.run) != log.run {
                    scan.events = EventReader::default();
                }
                let outcome = scan.read(log).await;
                if !outcome.as_ref().is_err_and(Error::is_out_of_memory) {
                    scan.rows.deliver(&output).await?;
                }
                match outcome {
                    Err(error) if error.code == Code::Truncated => pass.host.warn(unfinished(&log.file)).await,
                    other => other?,
                }
            }
            Ok(())
        })
    }

    /// The values are float32, as nearly all writers log them, unless that would round one. All shards get one dtype.
    async fn settle(self: &Rc<Self>, pass: &Pass) -> Result<DType> {
        if let Some(dtype) = self.dtype.get().or(self.is_stream().then_some(DType::FLOAT32)) {
            return Ok(dtype);
        }
        let mut batches = input_as_elements(self.clone().scan(Pass::new(pass.host.clone()), DType::FLOAT64, (0, 1)));
        let mut dtype = DType::FLOAT32;
        // An error is left to the pass that reads the elements.
        while dtype == DType::FLOAT32
            && let Some(Ok(batch)) = batches.next().await
        {
            let elements = batch.elements()?.view();
            let values = elements.child("value").and_then(View::tensors).map(|tensors| &tensors.values);
            if values.is_some_and(|values| (0..values.len()).any(|row| !fits_float32(values.number(row).to_f64()))) {
                dtype = DType::FLOAT64;
            }
        }
        self.dtype.set(Some(dtype));
        Ok(dtype)
    }
}

fn unfinished(file: &Entry) -> Warning {
    let message = format!(
        "The last event in \"{}\" is incomplete, and is left out. The file may still be being written.",
        file.path
    );
    Warning::new(Reason::UnfinishedWrite, message).about_file(&file.path)
}

impl Source for ScalarSource {
    fn describe(&self) -> Description {
        Description {
            kind: Kind::Tfrecord.name(),
            format: SCALARS,
            location: self.location.clone(),
            compression: self.compression.name(),
            files: self.logs.iter().map(|log| log.file.id).collect(),
            ..Description::default()
        }
    }

    fn properties(&self) -> Properties {
        Properties {
            is_stream: self.is_stream(),
            is_shard: self.options.shard.is_some_and(|(_, count)| count > 1),
            skips_damage: self.options.skip_damage,
            finds_schema: true,
            ..Properties::default()
        }
    }

    fn declared(&self, _select: Option<&[String]>) -> Result<FieldRef> {
        Ok(field::item(DataType::Null).with_name(ELEMENT).into())
    }

    fn schema(self: Rc<Self>, pass: Pass) -> Pending<'static, Option<Field>> {
        Box::pin(async move { Ok(Some(observe(&Rows::new(self.settle(&pass).await?).take_elements()?.view()))) })
    }

    fn stored(self: Rc<Self>, pass: Pass) -> Batches {
        generate(async move |output| {
            let dtype = if pass.needs == Needs::Everything { self.settle(&pass).await? } else { DType::FLOAT64 };
            let stride = self.options.shard.unwrap_or((0, 1));
            forward(self.scan(pass, dtype, stride), &output).await
        })
    }

    fn decode(self: Rc<Self>, _pass: Pass, stored: Batches, decoding: Decoding) -> Batches {
        with_batch_size(input_as_elements(stored), decoding.batch_size)
    }

    fn locate(&self, Location { file, record, offset, .. }: Location, error: Error) -> Error {
        let log = self.logs.iter().find(|log| log.file.id == file);
        log.into_iter().fold(error, |error, log| Place { file: &log.file, record, offset }.add_to(error))
    }
}
