//! A source whose elements are made from those of a dataset.
//!
//! A [`Transformation`] says how, and [`derive`] makes it a [`Source`], so that every selection and every sink works on
//! the result. An element keeps the file and the record that it came from, and gets a new index.

use std::rc::Rc;

use arrow_array::RecordBatch;
use arrow_schema::{DataType, Field, FieldRef};
use futures_lite::{StreamExt, stream};

use super::{
    Annotations, Batches, Dataset, Decoding, Description, Inspection, MessagePath, Needs, Pass, Properties, Source,
    count_rows, forward, generate, slice, with_batch_size,
};
use crate::batch::{BatchExt, Column, ELEMENT, LOCATION, Location, Locations, batch_of, columns_of, field};
use crate::container::Storage;
use crate::error::{Error, Result};
use crate::source::Pending;

/// The stored column that a derived source decodes its elements from, unless it has records.
pub const INPUT: &str = "input";
/// Carries the stored columns of a derived source through the decoder of its parent.
const OUTER: &str = "outer";

/// What a transformation keeps of its parent, from the most to the least.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Keeps {
    /// Its stored records are of the same kind, and a sink may copy them.
    Records,
    /// It has one element for each, of the same type.
    Type,
    /// It has one element for each, which may be anything.
    Count,
    /// It has any number of elements for each, whose type follows from the parent's.
    Fields,
}

pub trait Transformation: 'static {
    fn keeps(&self) -> Keeps;

    /// Takes the parent's declared or inferred type.
    fn element_type(&self, parent: FieldRef) -> Result<FieldRef> {
        Ok(parent)
    }

    fn annotations(&self, parent: Annotations) -> Annotations {
        parent
    }

    /// Makes the stored batches from the parent's.
    fn stored(self: Rc<Self>, _parent: Rc<Dataset>, _pass: Pass, stored: Batches) -> Batches {
        keep_input(stored)
    }

    /// See [`Source::decode`]. The batch size is not its concern.
    fn decode(self: Rc<Self>, parent: Rc<Dataset>, pass: Pass, stored: Batches, decoding: Decoding) -> Batches {
        let decode = move |inner| parent.decode(pass, inner, Decoding { is_for_host: false, ..decoding });
        Box::pin(decode_input(stored, decode).map(|pair| pair.and_then(|(outer, inner)| outer.with(inner.elements()?))))
    }

    /// The decoded elements, if there is a faster way to them than through the stored batches.
    fn read(self: Rc<Self>, _parent: Rc<Dataset>, _pass: Pass, _decoding: &Decoding) -> Option<Batches> {
        None
    }
}

/// Changes nothing. It lets a dataset that has a projection get another.
pub struct Unchanged;

impl Transformation for Unchanged {
    fn keeps(&self) -> Keeps {
        Keeps::Type
    }
}

/// Stores the parent's rows whole, so that nothing is decoded until it is needed.
pub fn keep_input(stored: Batches) -> Batches {
    Box::pin(stored.map(|batch| {
        let batch = batch?;
        batch_of(batch.num_rows(), batch.find(LOCATION).into_iter().chain([pack(&batch, INPUT)?]))
    }))
}

/// Has `decode` decode the rows that [`keep_input`] stored. Gives each result after its stored rows.
pub fn decode_input(
    stored: Batches,
    decode: impl FnOnce(Batches) -> Batches,
) -> impl futures_lite::Stream<Item = Result<(RecordBatch, RecordBatch)>> {
    let inner = stored.map(|batch| {
        let batch = batch?.without(ELEMENT)?;
        unpack(&batch, INPUT)?.with(pack(&batch, OUTER)?)
    });
    decode(Box::pin(inner)).map(|batch| batch.and_then(|batch| Ok((unpack(&batch, OUTER)?, batch.without(OUTER)?))))
}

/// Makes the columns of a batch the fields of one column.
pub fn pack(batch: &RecordBatch, name: &str) -> Result<Column> {
    Ok(Column::structure(None, columns_of(batch).collect(), batch.num_rows(), None)?.named(name))
}

fn unpack(batch: &RecordBatch, name: &str) -> Result<RecordBatch> {
    batch_of(batch.num_rows(), batch.find(name).iter().flat_map(Column::children))
}

/// Gives the rows consecutive indexes.
pub fn renumber(batches: Batches, mut next_index: u64) -> Batches {
    Box::pin(batches.map(move |batch| {
        let (batch, mut locations) = (batch?, Locations::default());
        for row in 0..batch.num_rows() {
            locations.push(Location { index: next_index, ..batch.location(row).unwrap_or_default() });
            next_index += 1;
        }
        batch.with(locations.take()?)
    }))
}

pub fn derive(parent: &Rc<Dataset>, transformation: impl Transformation) -> Dataset {
    Dataset::of(Rc::new(Derived { parent: parent.clone(), transformation: Rc::new(transformation) }), Rc::default())
}

struct Derived {
    parent: Rc<Dataset>,
    transformation: Rc<dyn Transformation>,
}

impl Derived {
    fn keeps(&self, what: Keeps) -> bool {
        self.transformation.keeps() <= what
    }

    fn has_own_type(&self) -> bool {
        self.transformation.keeps() == Keeps::Count
    }

    fn transform(&self, pass: Pass, stored: Batches, first_index: u64) -> Batches {
        renumber(self.transformation.clone().stored(self.parent.clone(), pass, stored), first_index)
    }
}

impl Source for Derived {
    fn describe(&self) -> Description {
        let parent = self.parent.source.describe();
        match self.transformation.keeps() {
            Keeps::Records => parent,
            Keeps::Count => Description { files: parent.files, location: parent.location, ..Description::default() },
            Keeps::Type | Keeps::Fields => Description { format: "", records: None, ..parent },
        }
    }

    fn properties(&self) -> Properties {
        let parent = self.parent.source.properties();
        Properties {
            has_sorted_keys: parent.has_sorted_keys && !self.has_own_type(),
            finds_schema: parent.finds_schema && !self.has_own_type(),
            applies_select: parent.applies_select && self.keeps(Keeps::Type) && self.parent.projection.is_empty(),
            ..parent
        }
    }

    fn declared(&self, _select: Option<&[String]>) -> Result<FieldRef> {
        if self.has_own_type() {
            return Ok(field::item(DataType::Null).with_name(ELEMENT).into());
        }
        self.transformation.element_type(self.parent.declared()?)
    }

    fn schema(self: Rc<Self>, pass: Pass) -> Pending<'static, Option<Field>> {
        Box::pin(async move {
            let found = if self.has_own_type() { None } else { self.parent.source.clone().schema(pass).await? };
            let own = found.map(|found| self.transformation.element_type(self.parent.project_type(found.into())?));
            Ok(own.transpose()?.map(std::sync::Arc::unwrap_or_clone))
        })
    }

    fn annotations(&self) -> Annotations {
        self.transformation.annotations(self.parent.annotations())
    }

    fn stored(self: Rc<Self>, pass: Pass) -> Batches {
        let needs =
            if self.keeps(Keeps::Count) && !self.keeps(Keeps::Records) { pass.needs } else { Needs::Everything };
        // Only what can be read can be changed. New elements are made in the parent's order, and reordered afterwards.
        let pass = Pass { keeps_unreadable: false, reorders: pass.reorders && self.keeps(Keeps::Count), ..pass };
        self.transform(pass.clone(), self.parent.stored(pass.needing(needs)), 0)
    }

    fn decode(self: Rc<Self>, pass: Pass, stored: Batches, mut decoding: Decoding) -> Batches {
        let batch_size = decoding.batch_size.take();
        with_batch_size(self.transformation.clone().decode(self.parent.clone(), pass, stored, decoding), batch_size)
    }

    fn read(self: Rc<Self>, pass: Pass, decoding: Decoding) -> Batches {
        match self.transformation.clone().read(self.parent.clone(), pass.clone(), &decoding) {
            Some(decoded) => with_batch_size(decoded, decoding.batch_size),
            None => self.clone().decode(pass.clone(), self.stored(pass.needing(Needs::Everything)), decoding),
        }
    }

    fn count(self: Rc<Self>, pass: Pass) -> Pending<'static, u64> {
        match self.keeps(Keeps::Count) {
            true => Box::pin(async move { self.parent.count(&pass).await }),
            false => Box::pin(count_rows(self.stored(pass.needing(Needs::Count)))),
        }
    }

    fn get(self: Rc<Self>, pass: Pass, index: u64, decoding: Option<Decoding>) -> Batches {
        generate(async move |output| {
            let stored = if self.keeps(Keeps::Count) {
                let found = self.parent.get(&pass, index, false).await?;
                self.transform(pass.clone(), Box::pin(stream::iter(found.map(Ok))), index)
            } else {
                slice(self.clone().stored(pass.clone()), index..index.saturating_add(1), pass.clone())
            };
            forward(if let Some(decoding) = decoding { self.decode(pass, stored, decoding) } else { stored }, &output)
                .await
        })
    }

    fn seeks(&self) -> bool {
        self.keeps(Keeps::Count) && !self.parent.is_selection() && self.parent.source.seeks()
    }

    fn locate(&self, location: Location, error: Error) -> Error {
        self.parent.source.locate(location, error)
    }

    fn expand(&self, declared: &Field, found: &Field) -> Field {
        self.parent.source.expand(declared, found)
    }

    fn message_type(&self) -> Option<&str> {
        self.parent.source.message_type().filter(|_| self.keeps(Keeps::Records))
    }

    fn message_path(&self, path: &str) -> Option<MessagePath> {
        self.parent.source.message_path(path).filter(|_| self.keeps(Keeps::Records))
    }

    fn inspection(self: Rc<Self>) -> Option<Rc<dyn Inspection>> {
        self.parent.source.clone().inspection().filter(|_| !self.has_own_type())
    }

    fn storage(&self) -> Vec<Storage> {
        self.parent.source.storage()
    }
}

/// Decodes the stored batches of a source that keeps its elements themselves in the [`INPUT`] column. They cannot be in
/// the `element` column, which a selection may replace with projected elements.
pub fn input_as_elements(stored: Batches) -> Batches {
    Box::pin(stored.map(|batch| {
        let batch = batch?;
        batch.find(INPUT).map_or(Ok(batch.clone()), |elements| batch.with(elements.named(ELEMENT)))
    }))
}
