//! Runs one task, on a thread that has opened the same dataset as the one that sent it.

use std::rc::Rc;

use arrow_array::RecordBatch;
use arrow_schema::FieldRef;
use futures_lite::{StreamExt, stream};

use super::message::{self, Encoding, Reply, Task, Work};
use super::{Reading, Supply};
use crate::batch::field_json::FieldJson;
use crate::batch::infer::batch_type;
use crate::batch::{self, BatchExt, Location, RECORDS};
use crate::dataset::{
    Annotations, Batches, Dataset, Decoding, Description, Pass, Properties, Source, count_rows, to_json,
};
use crate::error::{Error, Reason, Result};
use crate::format::{self, FORMATS, Output, Setup};
use crate::ops::split::rows_of_part;
use crate::ops::summary;
use crate::warning::Warning;

/// The replies go to the host as the bytes of a file. They end without [`Reply::Done`] if there is anything to report.
pub async fn run(dataset: Rc<Dataset>, pass: Pass, task: Vec<u8>) -> Result<()> {
    let mut unseen = Vec::new();
    // Only the whole dataset can tell that no element matches a condition, or has a selected field.
    let mut concerns_whole = |warning: &Warning| match warning.reason {
        Some(Reason::UnknownSelection) => {
            unseen.extend(warning.field.clone());
            true
        }
        reason => reason == Some(Reason::NoMatches),
    };
    match pass.host.tentatively(work(dataset, pass.clone(), task), &mut concerns_whole).await {
        Some(count) => reply(&pass, Reply::Done { count, unseen }, None).await,
        None => Ok(()),
    }
}

async fn reply(pass: &Pass, reply: Reply, batch: Option<RecordBatch>) -> Result<()> {
    pass.host.write(0, "", &mut message::write(&reply, batch.as_slice())?, false).await;
    Ok(())
}

/// Returns the number of elements.
async fn work(own: Rc<Dataset>, mut pass: Pass, task: Vec<u8>) -> Result<u64> {
    let (task, given): (Task, _) = message::read(task)?;
    let dataset = own.whole.clone().filter(|_| task.is_whole).unwrap_or(own);
    let format = FORMATS.iter().find(|format| Some(format.name) == task.written.as_deref());
    pass.written = format.map(|format| (format.name, dataset.projection.clone()));

    let mut results = Vec::new();
    if let Some(text) = dataset.source.clone().inspection() {
        task.source_schema.iter().try_for_each(|schema| text.import(schema))?;
        for rows in given.iter().filter(|_| task.supply == Supply::Stored) {
            text.prepare(&pass, rows).await?;
            if matches!(task.work, Work::Inspect) {
                results.push(text.inspect(rows)?);
            }
        }
    }
    let partition = dataset.filtering(match task.supply {
        Supply::Own => dataset.source.partition(task.number as usize).ok_or_else(Error::file_changed)?,
        _ => Rc::new(Given { whole: dataset.source.clone(), stored: given.clone() }),
    });
    let mut batches = match task.supply {
        Supply::Finished => replay(&given),
        _ => task.reading.batches(&partition, &pass),
    };
    let mut count = 0;
    match &task.work {
        Work::Count { verifies: true } if task.supply == Supply::Stored => {
            count = count_rows(partition.source.clone().read(pass.clone(), Decoding::default())).await?;
        }
        Work::Count { verifies } => count = partition.count(&Pass { verifies: *verifies, ..pass.clone() }).await?,
        Work::Inspect => count = count_rows(replay(&given)).await?,
        Work::Summarize => {
            let totals = summary::totals(&dataset, batches).await?;
            count = totals.count();
            results.push(totals.to_text());
        }
        Work::Infer { is_flat } => {
            let mut latest = None;
            while let Some(batch) = batches.try_next().await? {
                count += batch.num_rows() as u64;
                let found = batch_type(&batch.elements()?.view(), *is_flat);
                if latest.as_ref() != Some(&found) {
                    results.push(to_json(&FieldJson::new(latest.insert(found))?)?);
                }
            }
        }
        Work::Batches => {
            while let Some(mut batch) = batches.try_next().await? {
                count += batch.num_rows() as u64;
                if task.reading == Reading::Elements {
                    batch = batch.without(RECORDS)?;
                }
                reply(&pass, Reply::Rows { part: 0, decisions: Vec::new() }, Some(batch)).await?;
            }
            return Ok(count);
        }
        Work::Encode(encoding) => return encode(dataset, &pass, encoding, batches).await,
    }
    reply(&pass, Reply::Results(results), None).await?;
    Ok(count)
}

async fn encode(dataset: Rc<Dataset>, pass: &Pass, encoding: &Encoding, mut batches: Batches) -> Result<u64> {
    let Encoding { options, input, schema, is_inferred, settings, parts, .. } = encoding;
    let setup = Setup {
        options: options.clone(),
        dataset,
        split: String::new(),
        pass: pass.clone(),
        input: *input,
        schema: schema.to_field()?.into(),
        is_inferred: *is_inferred,
        output: Output { host: pass.host.clone(), part: 0 },
    };
    let writer = format::writer_named(&options.format)?;
    let mut sink = match writer.encoder {
        Some(create) => create(setup, settings)?,
        None => (writer.create)(setup)?,
    };
    let mut count = 0;
    while let Some(batch) = batches.try_next().await? {
        count += batch.num_rows() as u64;
        for part in 0..parts.len().max(1) {
            let rows = parts
                .get(part)
                .map_or(Ok(batch.clone()), |number| batch::filter(&batch, &rows_of_part(&batch, *number)))?;
            if rows.num_rows() > 0 {
                let encoded = sink.encode(&rows).map_err(|failure| failure.error)?;
                let batch = encoded.rows.into_batch()?;
                reply(pass, Reply::Rows { part, decisions: encoded.decisions }, Some(batch)).await?;
            }
        }
    }
    Ok(count)
}

fn replay(batches: &[RecordBatch]) -> Batches {
    Box::pin(stream::iter(batches.iter().cloned().map(Ok).collect::<Vec<_>>()))
}

/// Some stored batches of a source, as if they were all of it. So nothing that looks ahead reads beyond the partition.
struct Given {
    whole: Rc<dyn Source>,
    stored: Vec<RecordBatch>,
}

impl Source for Given {
    fn describe(&self) -> Description {
        self.whole.describe()
    }

    fn properties(&self) -> Properties {
        self.whole.properties()
    }

    fn declared(&self, select: Option<&[String]>) -> Result<FieldRef> {
        self.whole.declared(select)
    }

    fn annotations(&self) -> Annotations {
        self.whole.annotations()
    }

    fn stored(self: Rc<Self>, _pass: Pass) -> Batches {
        replay(&self.stored)
    }

    fn decode(self: Rc<Self>, pass: Pass, stored: Batches, decoding: Decoding) -> Batches {
        self.whole.clone().decode(pass, stored, decoding)
    }

    fn locate(&self, location: Location, error: Error) -> Error {
        self.whole.locate(location, error)
    }
}
