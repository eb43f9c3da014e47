//! Decodes `Example`s and `SequenceExample`s whose features were declared, into one column of tensors for each.
//!
//! `js/features` builds the declarations, from the user's options or from the `features.json` of TensorFlow Datasets.

mod convert;
mod feature;
pub mod float_image;
mod keys;

use std::rc::Rc;

use serde::Deserialize;

use feature::{Declaration, Scratch};
use keys::Keys;

use super::example::{self, EXAMPLE, SEQUENCE_EXAMPLE};
use super::selection::Selection;
use super::tensors::column::Column;
use super::{Content, Decoder, ElementState, RecordError};
use crate::container::Records;
use crate::error;
use crate::error::{Code, Error, Reason, Result};
use crate::tensor::Value;
use crate::tensor::budget::Budget;
use crate::tensor::spec::Spec;
use crate::warning::Warning;

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Declarations {
    /// They are in the order of the element's flat components.
    features: Vec<Declaration>,
    /// The names that the declarations refer to by number: first those of features, and then those of feature lists.
    keys: (Vec<String>, Vec<String>),
    pub sequences: bool,
    pub keeps_others: bool,
}

pub struct Declared {
    pub declarations: Rc<Declarations>,
    /// Decodes the features that were not declared, if they are kept.
    pub others: Option<Rc<dyn Content>>,
}

impl Content for Declared {
    fn name(&self) -> Option<&'static str> {
        let own = if self.declarations.sequences { SEQUENCE_EXAMPLE.name } else { EXAMPLE.name };
        self.others.as_ref().map_or(Some(own), |others| others.name())
    }

    fn decoder(&self, select: Option<&[String]>) -> Box<dyn Decoder> {
        let Declarations { features, keys, .. } = &*self.declarations;
        let column = |feature: &Declaration| {
            Column::new(feature.dtype, Some(Spec::Tensor(feature.dtype, feature.dense_shape.clone(), String::new())))
        };
        Box::new(DeclaredDecoder {
            columns: features.iter().map(column).collect(),
            keys: Keys::new(&keys.0, &keys.1),
            selection: Selection::new(Some(&[&keys.0[..], &keys.1].concat())),
            scratch: Scratch::default(),
            others: self.others.as_ref().map(|others| others.decoder(select)),
            declarations: self.declarations.clone(),
        })
    }

    fn check_selection(&self, _select: &[String]) -> Result<()> {
        Ok(())
    }
}

struct DeclaredDecoder {
    declarations: Rc<Declarations>,
    columns: Vec<Column>,
    keys: Keys,
    selection: Selection,
    scratch: Scratch,
    others: Option<Box<dyn Decoder>>,
}

impl DeclaredDecoder {
    fn push_declared(&mut self, record: &[u8], budget: &mut Budget) -> Result<()> {
        example::check_size(record, self.declarations.sequences, &self.selection, budget)?;
        let found = self.keys.find_in(record)?;
        for (feature, column) in self.declarations.features.iter().zip(&mut self.columns) {
            feature.push(found, column, &mut self.scratch, budget).map_err(|error| error.in_field(&feature.name))?;
        }
        Ok(())
    }
}

impl Decoder for DeclaredDecoder {
    fn push(
        &mut self,
        records: Records,
        row: usize,
        element: &mut ElementState,
    ) -> std::result::Result<(), RecordError> {
        let pushed = self.push_declared(records.get(0), &mut element.budget).map_err(|error| (0, explain(error)));
        let pushed =
            pushed.and_then(|()| self.others.as_mut().map_or(Ok(()), |others| others.push(records, row, element)));
        if pushed.is_err() {
            self.columns.iter_mut().for_each(|column| column.truncate(row));
        }
        pushed
    }

    /// Returns the list of the declared columns. If the other features are kept, their columns follow it.
    fn take(&mut self, rows: usize) -> Vec<Value> {
        let mut parts = vec![Value::List(self.columns.iter_mut().map(|column| column.take(rows)).collect())];
        parts.extend(self.others.as_mut().map(|others| Value::List(others.take(rows))));
        parts
    }

    fn final_warnings(&self) -> Vec<Warning> {
        self.others.as_ref().map(|others| others.final_warnings()).unwrap_or_default()
    }
}

#[cold]
fn explain(error: Error) -> Error {
    if error.code != Code::Malformed {
        return error;
    }
    error!(Malformed, "features were declared, but this record is not an Example: {}", error.cause)
        .with_reason(Reason::WrongRecordKind)
}
