//! What the formats with typed columns share.
//!
//! A [`Table`] derives its columns from the inferred type of the elements, and fits each batch to them. [`first_pass`]
//! says what happens where the elements cannot be read twice. A file's [`origin`] says what its columns were before,
//! and [`Conventions`] applies that on reading.

mod columns;
mod conventions;
mod file_metadata;
pub mod first_pass;
pub mod origin;

use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::{DataType, Field, FieldRef, Metadata, Schema, SchemaRef};
use columns::Mapping;
pub use conventions::Conventions;
pub use file_metadata::FileMetadata;
use first_pass::Features;
use origin::Origin;

use super::huggingface::features;
use super::{Input, Setup};
use crate::batch::fit::{Rules, fit};
use crate::batch::foreign::{Target, restore, restored_type};
use crate::batch::infer::{Inference, alternatives};
use crate::batch::{BatchExt, Column, FieldExt, Role, RowError, RowResult};
use crate::dataset::Annotations;
use crate::error;
use crate::error::{Error, Reason, Result};

/// The name of the only column, if the elements are not dicts.
pub const VALUE: &str = "value";

pub struct Table {
    schema: SchemaRef,
    /// The type that a whole element is fitted to.
    fitted: FieldRef,
    /// The same with the types that TensorFlow lacks, and the inferred type that marks those.
    element: FieldRef,
    inferred: FieldRef,
    /// Whether the element's fields are the columns.
    is_dict: bool,
    rules: Rules,
    features: Features,
    has_first_pass: bool,
    hides_fixed_lists: bool,
    /// The format's name in messages.
    title: &'static str,
}

impl Table {
    /// `hides_fixed_lists` says that the format stores a `FixedSizeList` as any other list, so that no reader can tell.
    pub fn new(setup: &Setup, title: &'static str, hides_fixed_lists: bool) -> Result<Self> {
        let table = Self::create(setup, title, hides_fixed_lists, false)?;
        table.ok_or_else(|| error!(Unsupported, "no element has any values, and {title} needs at least one column"))
    }

    /// Here even a feature may hold both integers and floats, as float64. The result is `None` if there is no column.
    pub fn joining_numbers(setup: &Setup, title: &'static str) -> Result<Option<Self>> {
        Self::create(setup, title, false, true)
    }

    fn create(
        setup: &Setup,
        title: &'static str,
        hides_fixed_lists: bool,
        joins_numbers: bool,
    ) -> Result<Option<Self>> {
        let Setup { dataset, schema: inferred, .. } = setup;
        let (features, has_first_pass) = (Features::new(setup)?, first_pass::is_possible(dataset));
        let rules = Rules {
            converts_numbers: joins_numbers || !features.are_present,
            keeps_types: true,
            is_message: dataset.has_messages(),
            ..setup.options.rules()
        };
        let mut expanded = Inference::default();
        expanded.add_type(&dataset.source.expand(inferred, inferred))?;
        expanded.add_type(inferred)?;
        let mapping = Mapping {
            trusts_text: first_pass::has_settled_text(setup),
            converts_numbers: rules.converts_numbers,
            fixes_channels: hides_fixed_lists && setup.input != Input::SchemaOfStart,
        };
        let element = mapping.stored_type(expanded.field()).map_err(|error| refusal(error, title))?;
        let Some(element) = element.filter(|element| *element.data_type() != DataType::Null) else {
            return Ok(None);
        };
        let is_dict = alternatives(inferred).first().is_some_and(|first| is_dict(first)) && is_dict(&element);
        let fitted = Arc::new(element.with_name(VALUE));
        // A table that joins numbers may be printed as JSON, which knows only the engine's types.
        let element = match if hides_fixed_lists { Target::Parquet } else { Target::Arrow } {
            _ if joins_numbers => fitted.clone(),
            target => restored_type(inferred, &fitted, target).map_err(|error| refusal(error, title))?.into(),
        };
        let columns = if is_dict { element.children().to_vec() } else { vec![element.clone()] };
        Ok(Some(Self {
            schema: Arc::new(Schema::new(columns)),
            fitted,
            element,
            inferred: inferred.clone(),
            is_dict,
            rules,
            features,
            has_first_pass,
            hides_fixed_lists,
            title,
        }))
    }

    pub fn schema(&self) -> &SchemaRef {
        &self.schema
    }

    /// The schema for a file, whose metadata says what the columns mean.
    pub fn described_schema(&self, setup: &Setup) -> Schema {
        let annotations = setup.dataset.annotations();
        let has_classes = annotations.fields.iter().any(|field| features::label_names(field).is_some());
        let features = has_classes.then(|| self.hugging_face_entry(&self.element, &annotations));
        let origin = Origin::new(setup, &self.fitted, self.is_dict, annotations).into_entry();
        Schema::new(self.schema.fields().clone())
            .with_metadata(features.into_iter().chain(origin).collect::<Metadata>())
    }

    /// The entry of the schema's metadata that tells Hugging Face the features of elements of this stored type.
    pub fn hugging_face_entry(&self, element: &Field, annotations: &Annotations) -> (String, String) {
        features::entry(element, self.is_dict, annotations, self.hides_fixed_lists)
    }

    /// The type of the column that [`Table::fit_elements`] gives.
    pub fn element(&self) -> &FieldRef {
        &self.element
    }

    pub fn is_dict(&self) -> bool {
        self.is_dict
    }

    /// Converts one of the engine's batches to the table's schema.
    pub fn fit(&mut self, batch: &RecordBatch) -> RowResult<RecordBatch> {
        let arrays = self.columns_of(self.fit_elements(batch)?).into_iter().map(|column| column.array);
        Ok(RecordBatch::try_new(self.schema.clone(), arrays.collect())?)
    }

    /// The same as one column, for a sink that changes it further.
    pub fn fit_elements(&self, batch: &RecordBatch) -> RowResult<Column> {
        let elements = batch.elements()?.view();
        self.features.check(&elements)?;
        fit(&elements, &self.fitted, self.rules)
            .and_then(|fitted| restore(fitted, &self.inferred, &self.element))
            .map_err(|RowError { row, error }| RowError { row, error: self.explain(error) })
    }

    pub fn columns_of(&self, elements: Column) -> Vec<Column> {
        if self.is_dict { elements.children() } else { vec![elements] }
    }

    fn explain(&self, error: Error) -> Error {
        if error.reason != Some(Reason::LateField) {
            return refusal(error, self.title);
        }
        let late = match self.has_first_pass {
            true => Error::file_changed(),
            false => error!(
                Unsupported,
                "its type is not known before it is read, and a stream or a shard has no first pass"
            )
            .with_advice("Read the whole of a file, or leave the field out with `drop`")
            .with_option("drop"),
        };
        late.in_field(error.field.as_deref().unwrap_or(VALUE))
    }
}

/// Whether the fields of a struct have names of their own, unlike those of a tuple or a sparse tensor.
pub fn is_dict(field: &Field) -> bool {
    matches!(field.data_type(), DataType::Struct(_))
        && !field.role().is_some_and(|role| role == Role::Tuple || role.is_wrapper())
}

/// Completes an error about a value that no column can hold.
fn refusal(error: Error, title: &str) -> Error {
    if error.code != error::Code::Unsupported {
        return error;
    }
    error!(Unsupported, "{}, which {title} cannot hold", error.cause)
        .in_field(error.field.as_deref().unwrap_or(VALUE))
        .with_advice("Leave the field out with `drop`, or write JSON lines")
        .with_option("drop")
}
