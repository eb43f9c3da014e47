//! Gives a feature one kind in all the splits of an output of records.
//!
//! Records need no schema, so each split would otherwise keep its own types. But a column of CSV that happens to have
//! only whole numbers in one split must be floats there too, or no one `FixedLenFeature` parses both.

use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::{DataType, Field, FieldRef};

use crate::batch::fit::{Rules, fit};
use crate::batch::infer::{alternatives, innermost, merge};
use crate::batch::{BatchExt, FieldExt, Leaf, RowResult};
use crate::error;
use crate::error::Result;
use crate::tensor::{Class, DType};

/// The top-level fields of one split whose integers become floats, with their new types.
#[derive(Default)]
pub struct Widening(Vec<FieldRef>);

impl Widening {
    /// `all` has the inferred type of each split that has one, and `own` is among them.
    pub fn new<'a>(own: &Field, all: impl Iterator<Item = &'a FieldRef>) -> Result<Self> {
        let widened = widened(own, &all.fold(own.clone(), |merged, each| merge(&merged, each)))?;
        let fields = widened.children().iter().zip(own.children());
        Ok(Self(fields.filter(|(new, old)| new != old).map(|(new, _)| new.clone()).collect()))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn apply(&self, batch: RecordBatch) -> RowResult<RecordBatch> {
        if self.0.is_empty() {
            return Ok(batch);
        }
        let (elements, rules) = (batch.elements()?, Rules { converts_numbers: true, ..Rules::default() });
        let mut children = Vec::new();
        for child in elements.children() {
            children.push(match self.0.iter().find(|field| field.name() == child.name()) {
                Some(field) => fit(&child.view(), field, rules).map_err(|error| error.in_field(field.name()))?,
                None => child,
            });
        }
        Ok(batch.with(elements.with_children(children)?)?)
    }
}

/// A feature is a list, so a scalar in one split and a list in another have the same kind.
fn widened(own: &Field, merged: &Field) -> Result<Field> {
    let others: Vec<_> = alternatives(merged).into_iter().flat_map(|each| alternatives(innermost(each))).collect();
    if let Some(Leaf { dtype, .. }) = own.leaf() {
        let dtypes: Vec<_> = others.iter().filter_map(|each| Some(each.leaf()?.dtype)).collect();
        if dtypes.iter().any(|other| (other.size() == 0) != (dtype.size() == 0)) {
            let error = error!(InvalidArgument, "it is text in one split and a number in another");
            return Err(error.with_advice("Declare its dtype with `dtypes`").with_option("dtypes"));
        }
        let is_float = |dtype: &DType| dtype.class() == Class::Float;
        let becomes_float = !is_float(&dtype) && dtypes.iter().any(is_float);
        return Ok(if becomes_float { Leaf::from(DType::FLOAT64).field().with_name(own.name()) } else { own.clone() });
    }
    let child = |child: &FieldRef| match others.iter().find_map(|each| each.child(child.name())) {
        Some(merged) => widened(child, merged).map(Arc::new).map_err(|error| error.in_field(child.name())),
        None => Ok(child.clone()),
    };
    Ok(own.clone().with_data_type(match own.data_type() {
        DataType::List(items) => DataType::List(widened(items, merged)?.into()),
        DataType::Struct(children) => DataType::Struct(children.iter().map(child).collect::<Result<_>>()?),
        other => other.clone(),
    }))
}
