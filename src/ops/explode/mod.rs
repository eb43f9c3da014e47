//! Gives one element for each item of a sequence.
//!
//! [`lengths`] finds how many items each row of a batch has. The items are then divided into [`Pick`]s that are small
//! enough for one batch, since each repeats its element's other fields, and [`items`] makes the columns of those.

mod items;
mod lengths;

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use arrow_array::{Int64Array, RecordBatch};
use arrow_schema::{DataType, FieldRef};
use futures_lite::StreamExt;
use items::{spread, without_lists_on_the_way};
use lengths::{lengths, repeated_bytes};

use crate::batch::field::{DECLARATION, NAME};
use crate::batch::{
    BatchExt, Column, DEFAULT_BYTES, DEFAULT_ROWS, ELEMENT, FieldExt, Leaf, Locations, Role, RowResult, batch_of,
};
use crate::dataset::derived::{INPUT, Keeps, Transformation, derive, input_as_elements};
use crate::dataset::paths::{HAS_PARTS, WHOLE_VALUE, has_parts, is_choice, is_group, resolve};
use crate::dataset::{Annotations, Batches, Dataset, Decoding, Emitter, FieldPath, NameCheck, Needs, Pass, generate};
use crate::decode::{PARTS, inside};
use crate::error;
use crate::error::{Reason, Result};
use crate::tensor::DType;

const INDEXES: [&str; 2] = ["parent_index", "item_index"];

/// A row, and some of its items.
type Pick = (usize, Range<usize>);

/// An element whose sequence is empty or missing gives no elements.
pub fn explode(parent: &Rc<Dataset>, name: &str) -> Result<Dataset> {
    NameCheck::new(parent, name)?;
    let declared = parent.declared()?;
    let sorts = parent.source.properties().has_sorted_keys || parent.source.describe().has_spec;
    let explode = Explode { name: name.to_owned(), sorts, declared: declared.clone() };
    explode.element_type(declared)?;
    Ok(derive(parent, explode))
}

struct Explode {
    name: String,
    /// Whether the keys of an element are in the order of their names.
    sorts: bool,
    declared: FieldRef,
}

impl Transformation for Explode {
    fn keeps(&self) -> Keeps {
        Keeps::Fields
    }

    fn element_type(&self, parent: FieldRef) -> Result<FieldRef> {
        if *parent.data_type() == DataType::Null {
            return Ok(parent);
        }
        let (elements, keys) = self.prepare(Column::nulls(parent, 0))?;
        if let Some(keys) = &keys {
            lengths(&elements.view(), keys).map_err(|error| error.error)?;
        }
        Ok(self.elements(&elements, keys.as_deref(), &[], 0)?.field)
    }

    fn annotations(&self, parent: Annotations) -> Annotations {
        let keys =
            resolve(&self.declared, &self.name).unwrap_or_else(|| self.name.split('.').map(Into::into).collect());
        let annotations = parent.exploded(&keys);
        if is_dict(&self.declared) || *self.declared.data_type() == DataType::Null {
            return annotations;
        }
        annotations.moved(|path| Some([&[WHOLE_VALUE.to_owned()], path].concat()))
    }

    fn stored(self: Rc<Self>, parent: Rc<Dataset>, pass: Pass, stored: Batches) -> Batches {
        let select = (pass.needs != Needs::Everything).then(|| [self.name.clone()].into());
        self.run(parent, pass, stored, select, INPUT)
    }

    fn decode(self: Rc<Self>, _parent: Rc<Dataset>, _pass: Pass, stored: Batches, _decoding: Decoding) -> Batches {
        input_as_elements(stored)
    }

    fn read(self: Rc<Self>, parent: Rc<Dataset>, pass: Pass, decoding: &Decoding) -> Option<Batches> {
        let select = decoding.select.as_deref().map(|names| {
            // Any field of a declared sequence shows its length, so the others need not be decoded.
            let shows_length =
                |name: &String| inside(name, &self.name).is_some() && resolve(&self.declared, name).is_some();
            let sequence = (!names.iter().any(shows_length)).then_some(&self.name);
            names.iter().filter(|name| !INDEXES.contains(&name.as_str())).chain(sequence).cloned().collect()
        });
        let stored = parent.stored(pass.needing(Needs::Everything));
        Some(self.run(parent, pass, stored, select, ELEMENT))
    }
}

impl Explode {
    /// `column` is the name that the new elements get in their batches.
    fn run(
        self: Rc<Self>,
        parent: Rc<Dataset>,
        pass: Pass,
        stored: Batches,
        select: Option<Rc<[String]>>,
        column: &'static str,
    ) -> Batches {
        generate(async move |output| {
            let (mut check, mut position) = (NameCheck::new(&parent, &self.name)?, 0);
            let mut batches = parent.decode(
                pass.needing(Needs::Everything),
                stored,
                Decoding { select, has_checked_names: true, ..Decoding::default() },
            );
            while let Some(batch) = batches.try_next().await? {
                check.note(&pass, &batch.elements()?.field).await?;
                if let Err(error) = self.emit(&batch, position, column, &pass, &output).await {
                    return Err(parent.locate(&pass, &batch, position, error).await);
                }
                position += batch.num_rows() as u64;
            }
            check.finish(&pass).await
        })
    }

    async fn emit(
        &self,
        batch: &RecordBatch,
        position: u64,
        column: &str,
        pass: &Pass,
        output: &Emitter,
    ) -> RowResult<()> {
        let (elements, Some(keys)) = self.prepare(batch.elements()?)? else { return Ok(()) };
        let view = elements.view();
        let counts = lengths(&view, &keys)?;
        let mut rows =
            counts.iter().enumerate().filter_map(|(row, count)| Some((row, 0..count.filter(|count| *count > 0)?)));
        let mut unfinished = rows.next();
        while unfinished.is_some() {
            let (mut picks, mut locations, mut count, mut bytes) = (Vec::new(), Locations::default(), 0, 0);
            while count < DEFAULT_ROWS
                && bytes < DEFAULT_BYTES
                && let Some((row, items)) = unfinished.clone()
            {
                let each = repeated_bytes(&view, &keys, row, counts[row].unwrap_or(1)).max(1);
                let taken = items.len().min(DEFAULT_ROWS - count).min((DEFAULT_BYTES - bytes).div_ceil(each));
                (count, bytes) = (count + taken, bytes + taken * each);
                picks.push((row, items.start..items.start + taken));
                (0..taken).for_each(|_| locations.push(batch.location(row).unwrap_or_default()));
                unfinished =
                    if taken < items.len() { Some((row, items.start + taken..items.end)) } else { rows.next() };
            }
            let exploded = self.elements(&elements, Some(&keys), &picks, position)?.named(column);
            output.emit(batch_of(count, [exploded, locations.take()?])?).await;
            pass.host.pause().await;
        }
        Ok(())
    }

    /// Makes the elements one dict, which has room for the indexes. Also returns the keys of the sequence, if it has that.
    fn prepare(&self, elements: Column) -> Result<(Column, Option<FieldPath>)> {
        let has_sequence = |each: &Column| is_dict(&each.field) && resolve(&each.field, &self.name).is_some();
        let chosen = elements.children().into_iter().filter(|_| is_choice(&elements.field)).find(has_sequence);
        let mut elements = chosen.map_or(elements, |chosen| chosen.named(ELEMENT));
        let mut keys = resolve(&elements.field, &self.name);
        if !is_dict(&elements.field) {
            let rows = elements.len();
            elements = Column::structure(None, vec![elements.named(WHOLE_VALUE)], rows, None)?.named(ELEMENT);
            keys.iter_mut().for_each(|keys| keys.insert(0, WHOLE_VALUE.to_owned()));
        }
        if let Some(index) = INDEXES.iter().find(|index| elements.field.child(index).is_some()) {
            let error =
                error!(InvalidArgument, "`explode` adds the field \"{index}\", which the elements have already");
            return Err(error
                .with_reason(Reason::NameCollision)
                .with_advice("Rename or drop it first, in a step of its own")
                .with_option("explode"));
        }
        let Some(keys) = keys else { return Ok((elements, None)) };
        Ok((without_lists_on_the_way(elements, &keys)?, Some(keys)))
    }

    /// `position` is the index of the first of `elements`.
    fn elements(&self, elements: &Column, keys: Option<&[String]>, picks: &[Pick], position: u64) -> Result<Column> {
        let spread = keys.map_or_else(|| Ok(elements.clone()), |keys| spread(elements, keys, picks))?;
        let parents = picks.iter().flat_map(|(row, items)| items.clone().map(move |_| (position + *row as u64) as i64));
        let items = picks.iter().flat_map(|(_, items)| items.clone().map(|item| item as i64));
        let mut children = spread.children();
        for (name, values) in
            INDEXES.into_iter().zip([Int64Array::from_iter_values(parents), Int64Array::from_iter_values(items)])
        {
            let field = Leaf::from(DType::INT64).field().with_name(name);
            // A stream of features can be written as a table only if all of them are declared.
            let is_feature = spread.field.role() == Some(Role::Features);
            children.push(Column::new(
                if is_feature { field.with_entry(DECLARATION, "plain") } else { field },
                Arc::new(values),
            ));
        }
        if self.sorts && spread.field.entry(NAME).is_none() {
            children.sort_by(|a, b| a.name().cmp(b.name()));
        }
        if has_parts(&spread.field) && PARTS.iter().any(|part| spread.field.child(part).is_some()) {
            let dict = Column::structure(None, children, spread.len(), None)?;
            return Ok(dict.map_field(|field| field.with_entry(HAS_PARTS, "").with_name(ELEMENT)));
        }
        spread.with_children(children)
    }
}

fn is_dict(field: &arrow_schema::Field) -> bool {
    is_group(field) && field.role() != Some(Role::Tuple)
}
