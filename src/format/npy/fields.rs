//! Divides a batch into the fields that each become an array.

use std::ops::Range;

use arrow_array::RecordBatch;
use arrow_schema::{Field, FieldRef};

use crate::batch::infer::innermost;
use crate::batch::{BatchExt, Builder, Cell, FieldExt, Form, Role, RowError, RowResult, Values, View};
use crate::dataset::Dataset;
use crate::error;
use crate::error::{Error, Result};
use crate::numbering::Numbering;
use crate::tensor::budget::Budget;
use crate::tensor::stored::Stored;
use crate::tensor::{DType, Items, Tensor, Value, interpret};

/// What the elements are.
#[derive(Clone)]
pub enum Elements {
    Values,
    /// Each record is one tensor.
    TensorProtos,
    /// Messages of this declared type.
    Messages(Option<FieldRef>),
}

#[derive(Clone, Default)]
pub struct Name {
    /// Two fields can have the same path, but never the same id.
    pub id: String,
    pub path: String,
    /// The keys, joined by dots.
    pub stem: String,
}

pub fn has_tensor_protos(dataset: &Dataset) -> bool {
    dataset.source.message_type() == Some("tensorflow.TensorProto") && dataset.projection.is_empty()
}

impl Elements {
    pub fn of(dataset: &Dataset) -> Self {
        match dataset.source.message_type() {
            Some(_) if has_tensor_protos(dataset) => Self::TensorProtos,
            Some(_) => Self::Messages(dataset.declared().ok()),
            None => Self::Values,
        }
    }

    /// Each view has a row for each element. A field of the structs in a list becomes a list.
    pub fn fields(&self, batch: &RecordBatch) -> RowResult<Vec<(Name, View)>> {
        let (mut builder, rows) = (Builder::default(), 0..batch.num_rows());
        let elements = match self {
            Self::Values => batch.elements()?,
            Self::TensorProtos => {
                let records = batch.records()?;
                for row in rows {
                    let value = read_tensor(records.values.get(records.start(row)));
                    builder.value(row, value.map_err(|error| RowError::new(row, error))?)?;
                }
                builder.finish(batch.num_rows())?
            }
            Self::Messages(declared) => {
                let messages = batch.elements()?.view();
                for row in rows {
                    let mut flat = FlatMessage::default();
                    flat.add(&messages, row, "", false, declared.as_deref())
                        .map_err(|error| RowError::new(row, error))?;
                    let fields = builder.fields(row, Some(Role::Object));
                    for (path, tensor) in flat.tensors {
                        fields.get(&path).value(row, Value::Tensor(tensor))?;
                    }
                }
                builder.finish(batch.num_rows())?
            }
        };
        let mut fields = Vec::new();
        collect(&elements.view(), Name::default(), &mut fields)?;
        Ok(fields)
    }
}

fn read_tensor(message: &[u8]) -> Result<Value> {
    let budget = &mut Budget::default();
    interpret::component(Stored::parse(message, budget)?, None, budget)
}

fn collect(view: &View, name: Name, fields: &mut Vec<(Name, View)>) -> Result<()> {
    match &view.form {
        Form::Struct(types) if view.role == Some(Role::Choice) && types.len() == 1 => collect(&types[0], name, fields)?,
        Form::Struct(children) if !view.role.is_some_and(Role::is_wrapper) => {
            for child in children {
                let (key, dot) = (child.name(), if name.id.is_empty() { "" } else { "." });
                let inner = Name {
                    id: format!("{}{}:{key}", name.id, key.len()),
                    path: view.column.field.path_to(&name.path, key),
                    stem: format!("{}{dot}{key}", name.stem),
                };
                collect(child, inner, fields)?;
            }
        }
        Form::List(offsets, items) => {
            let first = fields.len();
            collect(items, name, fields)?;
            for (_, field) in &mut fields[first..] {
                *field = field.column.clone().into_lists(offsets.clone(), view.nulls.clone())?.view();
            }
        }
        _ => fields.push((name, view.clone())),
    }
    Ok(())
}

/// The first dimension of a row, which is 1 for a scalar and 0 if the row has no value.
pub fn length(view: &View, row: usize) -> u64 {
    match view.value(row).map(|view| &view.form) {
        Some(Form::Tensors(tensors)) => tensors.dimensions(row).next().unwrap_or(1),
        Some(Form::List(offsets, _)) => (offsets[row + 1] - offsets[row]) as u64,
        _ => 0,
    }
}

/// Some consecutive values.
pub type Run<'a> = (&'a Values, Range<usize>);

/// Adds the values of a row in their order. Returns `false` if the row, or an item of it, has none.
pub fn add_runs<'a>(view: &'a View, row: usize, runs: &mut Vec<Run<'a>>) -> bool {
    let Cell::Value(view) = view.cell(row) else { return false };
    match &view.form {
        Form::Tensors(tensors) => {
            let positions = tensors.range(row);
            match runs.last_mut() {
                Some((values, run)) if std::ptr::eq(*values, &tensors.values) && run.end == positions.start => {
                    run.end = positions.end;
                }
                _ => runs.push((&tensors.values, positions)),
            }
            true
        }
        Form::List(offsets, items) => (offsets[row]..offsets[row + 1]).all(|item| add_runs(items, item as usize, runs)),
        Form::Null | Form::Struct(_) => false,
    }
}

/// The values of one message by their paths, in which a map's keys are steps too. A path that leads through a list has a
/// vector of the values in all the items.
#[derive(Default)]
struct FlatMessage {
    paths: Numbering,
    tensors: Vec<(String, Tensor)>,
}

impl FlatMessage {
    fn add(&mut self, view: &View, row: usize, path: &str, is_in_list: bool, declared: Option<&Field>) -> Result<()> {
        let Some(view) = view.value(row) else { return Ok(()) };
        match &view.form {
            Form::Tensors(tensors) => {
                let tensor = self.tensor(path, tensors.dtype(), is_in_list || tensors.rank() > 0)?;
                for bytes in tensors.range(row).map(|position| tensors.values.get(position)) {
                    let is_string = tensor.dtype == DType::STRING;
                    if is_string { tensor.items.push_string(bytes)? } else { tensor.items.push_bytes(bytes)? }
                }
                let count = tensor.items.count(tensor.dtype) as u64;
                if count > 1 || !tensor.shape.is_empty() {
                    tensor.shape = vec![count];
                }
            }
            Form::List(offsets, items) => {
                // A list that is always empty does not show its dtype.
                if let Some(leaf) = declared.and_then(|list| innermost(list).leaf()) {
                    self.tensor(path, leaf.dtype, true)?;
                }
                for item in offsets[row]..offsets[row + 1] {
                    self.add(items, item as usize, path, true, declared.map(innermost))?;
                }
            }
            Form::Struct(children) => {
                for child in children.iter().filter(|child| child.is_valid(row)) {
                    let key = if view.role == Some(Role::Map) { "value" } else { child.name() };
                    let declared = declared.and_then(|message| Some(&**message.child(key)?));
                    self.add(child, row, &view.column.field.path_to(path, child.name()), is_in_list, declared)?;
                }
            }
            Form::Null => {}
        }
        Ok(())
    }

    fn tensor(&mut self, path: &str, dtype: DType, is_vector: bool) -> Result<&mut Tensor> {
        let empty = || Tensor { dtype, shape: vec![0; is_vector.into()], items: Items::default() };
        let (_, tensor) = self.paths.item(path.as_bytes(), &mut self.tensors, || (path.to_owned(), empty()));
        if tensor.dtype == dtype {
            return Ok(tensor);
        }
        Err(in_array(error!(InvalidArgument, "holds both {} and {dtype} values", tensor.dtype), path))
    }
}

/// Names the field of an error, and the ways around it.
pub fn in_array(error: Error, path: &str) -> Error {
    let error = error.in_field(if path.is_empty() { "value" } else { path });
    error.with_advice("Leave the field out with `drop`, or convert to jsonl").with_option("drop")
}
