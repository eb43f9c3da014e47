//! Decodes `Example`s and `SequenceExample`s whose features were declared, into one column of tensors for each.
//!
//! `js/features` builds the declarations, from the user's options or from the `features.json` of TensorFlow Datasets.

mod convert;
mod feature;
pub mod float_image;
mod keys;

use std::rc::Rc;

use serde::Deserialize;

pub use feature::Encoding;
use feature::{Declaration, Scratch};
use keys::Keys;

use super::example::{self, EXAMPLE, SEQUENCE_EXAMPLE, sorted_features};
use super::selection::Selection;
use super::structure::{assemble, select_keys};
use super::tensors::column::Column;
use super::{ColumnPart, Content, Decoder, ElementState, RecordError};
use crate::batch::{self, FieldExt, Role};
use crate::container::Records;
use crate::error;
use crate::error::{Code, Error, Reason, Result};
use crate::tensor::budget::Budget;
use crate::tensor::spec::Spec;
use crate::warning::Warning;

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Declarations {
    spec: Spec,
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
        let Declarations { spec, features, keys, sequences, .. } = &*self.declarations;
        let (spec, is_selected) = select_keys(spec, select, *sequences);
        let selected = || features.iter().enumerate().filter(|(index, _)| is_selected[*index]);
        let column = |(index, feature): (usize, &Declaration)| {
            let dense = Spec::Tensor(feature.dtype, feature.dense_shape.clone(), String::new());
            (index, Column::new(feature.dtype, Some(dense)))
        };
        let names = [&keys.0[..], &keys.1].concat();
        let used: Vec<_> = selected().flat_map(|(_, feature)| feature.keys()).map(|key| names[key].clone()).collect();
        Box::new(DeclaredDecoder {
            columns: selected().map(column).collect(),
            leaves: spec.components().into_iter().map(|component| component.spec.to_json()).collect(),
            spec,
            keys: Keys::new(&keys.0, &keys.1),
            selection: Selection::new(Some(&used)),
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
    /// It has only the selected keys.
    spec: Spec,
    /// The spec of each selected feature, as JSON.
    leaves: Vec<String>,
    /// For each selected feature, its position among the declarations and its column.
    columns: Vec<(usize, Column)>,
    keys: Keys,
    selection: Selection,
    scratch: Scratch,
    others: Option<Box<dyn Decoder>>,
}

impl DeclaredDecoder {
    fn push_declared(&mut self, record: &[u8], budget: &mut Budget) -> Result<()> {
        example::check_size(record, self.declarations.sequences, &self.selection, budget)?;
        let found = self.keys.find_in(record)?;
        for (index, column) in &mut self.columns {
            let feature = &self.declarations.features[*index];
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
            self.columns.iter_mut().for_each(|(_, column)| column.truncate(row));
        }
        pushed
    }

    fn take(&mut self, rows: usize) -> Result<batch::Column> {
        let others = self.others.as_mut().map(|others| others.take(rows));
        let columns = self.columns.iter_mut().zip(&self.leaves).map(|((index, column), leaf)| {
            let feature = &self.declarations.features[*index];
            Ok(column.take(rows)?.map_field(|field| feature.describe(field, leaf)))
        });
        let mut declared = assemble(&self.spec, &mut columns.collect::<Result<Vec<_>>>()?.into_iter(), rows)?;
        if self.declarations.sequences {
            declared = declared.map_field(|field| field.with_role(Some(Role::SequenceExample)));
        }
        others.map_or(Ok(declared.clone()), |others| with_declared(&others?, &declared))
    }

    fn is_wide(&self, rows: usize) -> bool {
        self.others.as_ref().is_some_and(|others| others.is_wide(rows))
    }

    /// Among features that were not declared, the position of a column is not known before its batch ends.
    fn take_part(&mut self, batch_size: usize) -> Option<ColumnPart> {
        let columns = if self.others.is_none() { &mut self.columns[..] } else { &mut [] };
        columns.iter_mut().enumerate().find_map(|(index, (_, column))| column.take_part(index, batch_size))
    }

    fn final_warnings(&self) -> Vec<Warning> {
        self.others.as_ref().map(|others| others.final_warnings()).unwrap_or_default()
    }
}

/// Replaces the stored features by the declared ones of the same names.
fn with_declared(stored: &batch::Column, declared: &batch::Column) -> Result<batch::Column> {
    if stored.field.role() == Some(Role::SequenceExample) {
        let parts = stored.children().into_iter().zip(declared.children());
        let parts = parts.map(|(stored, declared)| Ok(with_declared(&stored, &declared)?.named(stored.name())));
        return stored.with_children(parts.collect::<Result<_>>()?);
    }
    let others = stored.children().into_iter().filter(|feature| declared.field.child(feature.name()).is_none());
    sorted_features(others.chain(declared.children()).collect(), stored.len())
}

#[cold]
fn explain(error: Error) -> Error {
    if error.code != Code::Malformed {
        return error;
    }
    error!(Malformed, "features were declared, but this record is not an Example: {}", error.cause)
        .with_reason(Reason::WrongRecordKind)
}
