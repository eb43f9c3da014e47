//! The schema of a whole dataset as JSON, so that the tasks that each write one of its shards all take the same.

use std::rc::Rc;
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::Field;
use futures_lite::{StreamExt, stream};
use serde::{Deserialize, Serialize};

use super::partitions::totals;
use crate::batch::field_json::FieldJson;
use crate::batch::infer::{self, Inference, misfit};
use crate::batch::{self, BatchExt, RowError, RowResult};
use crate::codec::checksum::masked_crc;
use crate::dataset::{Dataset, Pass, count_rows, from_json, to_json};
use crate::error;
use crate::error::{Reason, Result};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Contents {
    tfdata_schema: u32,
    /// Sinks rely on the normal form of an inferred type, which an edit could break in many ways.
    checksum: u32,
    elements: FieldJson,
    /// The format of a text file, and the types that its rows are decoded to. A task then need not read the other shards.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    text: Option<(String, serde_json::Value)>,
}

impl Contents {
    fn expected_checksum(&self) -> Result<u32> {
        Ok(masked_crc(to_json(&(&self.elements, &self.text))?.as_bytes()))
    }
}

pub struct SchemaFile {
    pub elements: Field,
    text: Option<(String, serde_json::Value)>,
}

impl SchemaFile {
    /// Reads the dataset unless it states its type, and returns the file's text.
    pub async fn infer(dataset: &Rc<Dataset>, pass: Pass) -> Result<String> {
        let (source, declared) = (&dataset.source, dataset.declared()?);
        let pass = &Pass { written: Some(("schema", dataset.projection.clone())), ..pass };
        totals::settle(dataset, pass).await;
        let mut inference = Inference::default();
        match source.clone().schema(pass.clone()).await? {
            Some(own) => inference.add_type(&Arc::unwrap_or_clone(dataset.project_type(own.into())?))?,
            None if infer::is_settled(&declared) => inference.add_type(&infer::declared(&declared, false))?,
            None => {
                inference.add_type(&infer::declared(&declared, true))?;
                add_elements(&mut inference, dataset, false, pass).await?;
            }
        }
        let mut text = None;
        if let Some(inspection) = source.clone().inspection() {
            // A writer refuses a doubtful column. The type of a stream is that of its start, which the rest must have too.
            let rows =
                if source.properties().is_stream { dataset.stored(pass.clone()) } else { Box::pin(stream::empty()) };
            count_rows(source.clone().decode(pass.clone(), rows, dataset.projection.decoding(&**source))).await?;
            text = Some((source.describe().kind.to_owned(), from_json(&inspection.export()?)?));
        }
        let elements = FieldJson::new(inference.field())?;
        let contents = Contents { tfdata_schema: VERSION, checksum: 0, elements, text };
        to_json(&Contents { checksum: contents.expected_checksum()?, ..contents })
    }

    pub fn parse(text: &str) -> Result<Self> {
        let refusal = |cause: &str| {
            error!(InvalidArgument, "{cause}")
                .in_field("schema")
                .with_reason(Reason::InvalidSchema)
                .with_advice("Infer it again")
        };
        let contents: Contents =
            from_json(text).map_err(|_| refusal("is not a schema that was inferred from a dataset"))?;
        if contents.tfdata_schema != VERSION {
            return Err(refusal("was inferred by another version of this package"));
        } else if contents.checksum != contents.expected_checksum()? {
            return Err(refusal("has been changed since it was inferred"));
        }
        Ok(Self { elements: contents.elements.to_field()?, text: contents.text })
    }

    /// Has a source of text decode its rows as those of the whole dataset were.
    pub fn apply_to(&self, dataset: &Dataset) -> Result<()> {
        match (&self.text, dataset.source.clone().inspection()) {
            (Some((kind, schema)), Some(text)) if kind == dataset.source.describe().kind && !schema.is_null() => {
                text.import(&to_json(schema)?)
            }
            _ => Ok(()),
        }
    }

    /// Names the first element that the schema does not describe.
    pub fn check(&self, batch: &RecordBatch) -> RowResult<()> {
        let elements = batch.elements()?;
        let Some(of_batch) = misfit(&self.elements, &elements.view()) else { return Ok(()) };
        let mut found = RowError::from(of_batch);
        for row in 0..batch.num_rows() {
            if let Some(error) = misfit(&self.elements, &batch::slice(batch, row..row + 1)?.elements()?.view()) {
                found = RowError::new(row, error);
                break;
            }
        }
        let advice = "Infer `schema` from all the data, with the same options";
        let error = found.error.with_reason(Reason::SchemaMismatch).with_advice(advice).with_option("schema");
        Err(RowError { error, ..found })
    }
}

/// Adds the type of all the elements. `is_whole` says that the dataset is the one that the job's was split from.
pub async fn add_elements(inference: &mut Inference, dataset: &Rc<Dataset>, is_whole: bool, pass: &Pass) -> Result<()> {
    if let Some(complete) = totals::infer(dataset, is_whole, pass, inference).await {
        *inference = complete;
        return Ok(());
    }
    let mut batches = dataset.read(pass.clone(), None);
    while let Some(batch) = batches.try_next().await? {
        inference.add(&batch.elements()?.view())?;
    }
    Ok(())
}
