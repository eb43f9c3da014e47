//! Replaces some values of one field, all at once.
//!
//! [`Replacements`] changes the field's column. Where the elements are stored as records that can be edited, the changed
//! field is put back into those, so that a sink still copies every other byte. Otherwise it is replaced after decoding.

mod table;

use std::rc::Rc;

use arrow_array::{RecordBatch, make_array};
use arrow_buffer::BooleanBuffer;
use arrow_schema::Field;
use futures_lite::StreamExt;
pub use table::Literal;
use table::Replacements;

use super::digest::digests;
use crate::batch::field::DECLARATION;
use crate::batch::{self, BatchExt, Column, ELEMENT, FieldExt, RECORDS, Role, RowResult};
use crate::dataset::derived::{Keeps, Transformation, decode_input, derive, keep_input};
use crate::dataset::paths::{field_at, is_group, resolve};
use crate::dataset::{Batches, Dataset, Decoding, FieldPath, NameCheck, Pass, Projection, generate};
use crate::error;
use crate::error::Result;
use crate::protobuf::writer::Buffer;
use crate::source::Function;
use crate::tensor::{DType, Items};
use crate::write::edit::Edits;
use crate::write::example::Kind;
use crate::write::feature_map::FeatureOptions;
use crate::write::stored_tensor::StoredTensor;

/// What it takes to put a changed field back into its record, beyond what its type says.
#[derive(Default)]
pub struct Encoders {
    /// It is given for messages that the host can encode. It gets a batch whose `element` has only the changed field,
    /// and answers with the new record of each row.
    pub messages: Option<Function>,
    /// How TensorFlow Datasets stored each field, by its stored path.
    pub tensors: Vec<(FieldPath, StoredTensor)>,
}

pub fn replace(
    parent: &Rc<Dataset>,
    field: &str,
    pairs: Vec<(Literal, Literal)>,
    encoders: Encoders,
) -> Result<Dataset> {
    replace_values(parent, field, pairs, encoders, true)
}

/// Gives classes other numbers, which may be beyond those that the field has names for.
pub fn renumber_classes(parent: &Rc<Dataset>, field: &str, pairs: &[(usize, usize)]) -> Result<Dataset> {
    let literal = |number: &usize| Literal::Number(number.to_string());
    replace_values(
        parent,
        field,
        pairs.iter().map(|(old, new)| (literal(old), literal(new))).collect(),
        Encoders::default(),
        false,
    )
}

fn replace_values(
    parent: &Rc<Dataset>,
    field: &str,
    pairs: Vec<(Literal, Literal)>,
    encoders: Encoders,
    keeps_classes: bool,
) -> Result<Dataset> {
    let (whole, name) = (parent.unprojected(), parent.projection.stored_name(field));
    NameCheck::new(&whole, &name)?;
    let declared = whole.declared()?;
    let keys = resolve(&declared, &name);
    let class_names = whole.annotations().class_names(&declared, &name).filter(|_| keeps_classes);
    let replacements = Replacements::new(pairs, class_names.as_deref()).map_err(|error| error.in_field(&name))?;
    let tensor = encoders.tensors.into_iter().find(|(path, _)| Some(path) == keys.as_ref());
    // The type of a value that is spread over several features or strings does not say how to encode it.
    let is_spread = |field: &Field| field.entry(DECLARATION) == Some("");
    let can_encode = tensor.is_some() || !keys.and_then(|keys| field_at(&declared, &keys)).is_some_and(is_spread);
    let storage = match (encoders.messages, whole.source.describe().records.map(Kind::from_name)) {
        (Some(encode), _) => Storage::Messages(encode),
        (_, Some(kind @ (Kind::Example | Kind::SequenceExample))) if can_encode => {
            let stored = tensor.into_iter().map(|(path, tensor)| (path.join("/"), tensor)).collect();
            let edits = Edits::new(Rc::default(), &declared, kind == Kind::SequenceExample);
            Storage::Examples(Box::new((edits, FeatureOptions { stored, ..FeatureOptions::default() })))
        }
        _ => Storage::Decoded,
    };
    let replace = Replace { only_field: Projection::selecting(&name), name, replacements, storage };
    replace.elements(Column::nulls(declared, 0))?;
    replace.check_used()?;
    Ok(Rc::new(derive(&whole, replace)).with_projection(parent.projection.clone()))
}

struct Replace {
    name: String,
    only_field: Projection,
    replacements: Replacements,
    storage: Storage,
}

enum Storage {
    Examples(Box<(Edits, FeatureOptions)>),
    Messages(Function),
    Decoded,
}

impl Transformation for Replace {
    fn keeps(&self) -> Keeps {
        if matches!(self.storage, Storage::Decoded) { Keeps::Type } else { Keeps::Records }
    }

    fn stored(self: Rc<Self>, parent: Rc<Dataset>, pass: Pass, stored: Batches) -> Batches {
        if self.keeps() != Keeps::Records {
            return keep_input(stored);
        }
        generate(async move |output| {
            let decoding = Decoding { on_warning: Some(Rc::new(drop)), ..self.only_field.decoding(&*parent.source) };
            let (mut batches, mut check) =
                (parent.decode(pass.clone(), stored, decoding), NameCheck::new(&parent, &self.name)?);
            let mut position = 0;
            while let Some(batch) = batches.try_next().await? {
                check.note(&pass, &batch.elements()?.field).await?;
                match self.edit_records(&batch, &parent, &pass).await {
                    Ok(edited) => output.emit(edited).await,
                    Err(error) => return Err(parent.locate(&pass, &batch, position, error).await),
                }
                position += batch.num_rows() as u64;
            }
            check.finish(&pass).await?;
            self.check_used()
        })
    }

    fn decode(self: Rc<Self>, parent: Rc<Dataset>, pass: Pass, stored: Batches, decoding: Decoding) -> Batches {
        let mut decoding = Decoding { is_for_host: false, ..decoding };
        if self.keeps() == Keeps::Records {
            return parent.decode(pass, stored, decoding);
        }
        // Even a field that is left out afterwards must exist, and suit the values.
        if let Some(names) = decoding.select.as_mut().filter(|names| !names.contains(&self.name)) {
            *names = names.iter().chain([&self.name]).cloned().collect();
        }
        generate(async move |output| {
            let mut check = NameCheck::new(&parent, &self.name)?;
            let mut pairs = Box::pin(decode_input(stored, |inner| parent.decode(pass.clone(), inner, decoding)));
            while let Some((outer, inner)) = pairs.try_next().await? {
                check.note(&pass, &inner.elements()?.field).await?;
                output.emit(outer.with(self.elements(inner.elements()?)?)?).await;
            }
            check.finish(&pass).await?;
            self.check_used()
        })
    }
}

impl Replace {
    fn check_used(&self) -> Result<()> {
        self.replacements.check_used().map_err(|error| error.in_field(&self.name))
    }

    fn elements(&self, elements: Column) -> Result<Column> {
        let Some(keys) = resolve(&elements.field, &self.name) else { return Ok(elements) };
        self.replace_at(elements, &keys).map_err(|error| error.in_field(&self.name))
    }

    /// The result has the same type.
    fn replace_at(&self, column: Column, keys: &[String]) -> Result<Column> {
        let field: &Field = &column.field;
        if field.leaf().is_some() {
            return if keys.is_empty() { self.replacements.apply(&column) } else { Ok(column) };
        }
        // To name a map is to name all its values.
        if keys.is_empty() && is_group(field) && field.role() != Some(Role::Map) {
            let error = error!(InvalidArgument, "this is a group of fields, and `replace` needs one of them");
            return Err(error.with_option("replace"));
        }
        let keys_in = |inner: &Field| match (field.role(), keys) {
            (Some(Role::Ragged | Role::Sparse), _) => (inner.name() == "values").then_some(keys),
            (Some(Role::Tensor), _) => (inner.name() == "data").then_some(keys),
            (_, [key, rest @ ..]) if is_group(field) => (inner.name() == key).then_some(rest),
            _ => Some(keys),
        };
        let data = column.array.to_data();
        let mut children = data.child_data().to_vec();
        for (inner, child) in field.children().iter().chain(field.items()).zip(&mut children) {
            if let Some(keys) = keys_in(inner) {
                *child = self
                    .replace_at(Column { field: inner.clone(), array: make_array(child.clone()) }, keys)?
                    .array
                    .to_data();
            }
        }
        Ok(Column { field: column.field.clone(), array: make_array(data.into_builder().child_data(children).build()?) })
    }

    /// A record in which nothing changes stays as it is.
    async fn edit_records(&self, batch: &RecordBatch, parent: &Dataset, pass: &Pass) -> RowResult<RecordBatch> {
        let old = self.only_field.apply(batch.elements()?, &*parent.source)?;
        let new = self.elements(old.clone())?;
        let changed: BooleanBuffer =
            digests(&old.view())?.into_iter().zip(digests(&new.view())?).map(|(old, new)| old != new).collect();
        if changed.count_set_bits() == 0 {
            return Ok(batch.without(ELEMENT)?);
        }
        let (records, mut edited) = (batch.records()?.values, Items::default());
        match &self.storage {
            Storage::Examples(examples) => {
                let (edits, options) = &**examples;
                let (mut editor, mut out) = (edits.replacing(&new.view(), options)?, Buffer::default());
                for row in 0..batch.num_rows() {
                    out.0.clear();
                    if changed.value(row) {
                        editor.write(&mut out, records.get(row), row)?
                    } else {
                        out.raw(records.get(row))?
                    }
                    edited.push_string(&out.0)?;
                }
            }
            Storage::Messages(encode) => {
                let answer = pass.host.call(*encode, 0, Some(batch::filter(&batch.with(new)?, &changed)?)).await?;
                let answer = answer.first().and_then(|encoded| Some(encoded.view().tensors()?.values.clone()));
                let mut encoded =
                    answer.iter().flat_map(|values| (0..values.len()).map(|position| values.get(position)));
                for row in 0..batch.num_rows() {
                    edited.push_string(
                        changed.value(row).then(|| encoded.next()).flatten().unwrap_or(records.get(row)),
                    )?;
                }
            }
            Storage::Decoded => unreachable!("only records are edited"),
        }
        let records = Column::leaf(DType::STRING, edited)?.into_tensors(&[1], batch.num_rows())?.named(RECORDS);
        Ok(batch.without(ELEMENT)?.with(records)?)
    }
}
