//! Decodes each line as an element of a given spec.

use std::rc::Rc;

use arrow_schema::Field;

use super::document::{Document, Json, Token};
use super::tensors::{Cast, dense, describe_shape, has_shape, stack};
use crate::batch::field::SPEC;
use crate::batch::{Builder, Column, FieldExt};
use crate::dataset::Projection;
use crate::decode::assemble;
use crate::error::{Error, Result};
use crate::format::text::{Decoder, Row, Schema};
use crate::tensor::spec::{Shape, Spec};
use crate::tensor::{DType, Tensor, Value};
use crate::{bail, error};

impl Schema for Spec {
    fn field(&self) -> Result<Option<Field>> {
        Ok(None)
    }

    fn decoder(self: Rc<Self>, _select: Option<&[String]>, _written: Option<&Projection>) -> Result<Box<dyn Decoder>> {
        let components = self.components().iter().map(|each| (Builder::default(), each.spec.to_json())).collect();
        Ok(Box::new(WithSpec { spec: self, document: Document::default(), components }))
    }
}

struct WithSpec {
    spec: Rc<Spec>,
    document: Document,
    /// Each has its spec as JSON.
    components: Vec<(Builder, String)>,
}

impl Decoder for WithSpec {
    fn push(&mut self, row: Row, position: usize) -> Result<()> {
        let mut values = Vec::new();
        flatten(value_of(Some(self.document.parse(row.bytes)?), &self.spec)?, &mut values);
        self.components.iter_mut().zip(values).try_for_each(|((builder, _), value)| builder.value(position, value))
    }

    fn take(&mut self, rows: usize) -> Result<Column> {
        let columns = self.components.iter_mut().map(|(builder, spec)| {
            Ok(std::mem::take(builder).finish(rows)?.map_field(|field| field.with_entry(SPEC, &*spec)))
        });
        assemble(&self.spec, &mut columns.collect::<Result<Vec<_>>>()?.into_iter(), rows)
    }
}

fn flatten(value: Value, components: &mut Vec<Value>) {
    match value {
        Value::List(items) => items.into_iter().for_each(|item| flatten(item, components)),
        Value::Dict(fields) => fields.into_iter().for_each(|(_, field)| flatten(field, components)),
        Value::None => {}
        leaf => components.push(leaf),
    }
}

/// `json` is absent if the key is.
fn value_of(json: Option<Json>, spec: &Spec) -> Result<Value> {
    let is_null = json.is_none_or(|json| json.token() == Token::Null);
    let json = match spec {
        Spec::None if is_null => return Ok(Value::None),
        Spec::Optional(_) if is_null => return Ok(Value::Optional(Box::new(Value::None))),
        _ => json.ok_or_else(|| error!(Malformed, "is missing"))?,
    };
    Ok(match spec {
        Spec::None => bail!(Malformed, "must be null, as the spec says"),
        Spec::Optional(held) => {
            // The tag marks an optional that contains another optional, if that one alone would be written as null.
            let tagged =
                json.get("$optional").filter(|_| json.entries().len() == 1 && matches!(**held, Spec::Optional(_)));
            Value::Optional(Box::new(value_of(tagged.or(Some(json)), held)?))
        }
        Spec::Tuple(items) if json.is_list() && json.items().len() == items.len() => {
            let items = json.items().zip(items).enumerate().map(|(index, (item, spec))| {
                value_of(Some(item), spec).map_err(|error| error.in_field(&format!("[{index}]")))
            });
            Value::List(items.collect::<Result<_>>()?)
        }
        Spec::Tuple(items) => bail!(Malformed, "must be a list of {}, as the spec says", items.len()),
        Spec::Dict(_, fields) => {
            check_keys(json, &|key| fields.iter().any(|(name, _)| name == key))?;
            let fields = fields.iter().map(|(key, spec)| {
                Ok((key.clone(), value_of(json.get(key), spec).map_err(|error| error.in_field(key))?))
            });
            Value::Dict(fields.collect::<Result<_>>()?)
        }
        Spec::Tensor(dtype, shape, _) | Spec::Ragged(dtype, shape, 0, _) => {
            Value::Tensor(tensor_of(json, *dtype, shape)?)
        }
        Spec::Ragged(dtype, shape, rank, splits) => ragged_of(json, *dtype, shape, *rank as usize, *splits)?,
        Spec::Sparse(dtype, shape) => sparse_of(json, *dtype, shape)?,
    })
}

fn check_keys(json: Json, is_known: &dyn Fn(&str) -> bool) -> Result<()> {
    match json.entries().find(|(key, _)| !is_known(key)) {
        _ if !json.is_object() => Err(error!(Malformed, "must be an object, as the spec says")),
        Some((key, _)) => Err(error!(Malformed, "is not in the spec, and would be lost").in_field(key)),
        None => Ok(()),
    }
}

fn tensor_of(json: Json, dtype: DType, shape: &Shape) -> Result<Tensor> {
    match json.empty_tensor() {
        _ if dtype == DType::VARIANT => bail!(Unsupported, "is a variant, whose dtypes the spec does not give"),
        Some((tagged, sizes)) if tagged != dtype && sizes.len() > 1 => {
            bail!(Malformed, "is {tagged}, but the spec says {dtype}")
        }
        _ => in_shape(dense(json, Cast::declared(dtype))?, shape),
    }
}

fn in_shape(mut tensor: Tensor, shape: &Shape) -> Result<Tensor> {
    // An empty list has no inner dimensions, so they are taken from the spec.
    if let (Some(0), Some(sizes)) = (tensor.shape.last(), shape) {
        tensor.shape.extend(sizes.iter().skip(tensor.shape.len()).map(|size| size.unwrap_or(0)));
    }
    check_shape(&tensor.shape, shape).map(|()| tensor)
}

fn check_shape(found: &[u64], shape: &Shape) -> Result<()> {
    match shape {
        Some(sizes) if !has_shape(found, sizes) => {
            Err(error!(Malformed, "has the shape {found:?}, but the spec says {}", describe_shape(sizes)))
        }
        _ => Ok(()),
    }
}

/// A ragged tensor is written in parts if it has no values, and nested lists would not show its inner sizes.
fn ragged_of(json: Json, dtype: DType, shape: &Shape, rank: usize, splits_dtype: DType) -> Result<Value> {
    let not_lists = || error!(Malformed, "must be nested lists, since the spec says that it is ragged");
    let inner = shape.as_ref().map(|sizes| [&[None], sizes.get(rank + 1..).unwrap_or_default()].concat());
    let mut levels: Vec<Vec<i64>> = Vec::new();
    let values = if let (Some(values), Some(splits), 2) =
        (json.get("values"), json.get("rowSplits"), json.entries().len())
    {
        for level in splits.items() {
            levels.push(integers_of(&tensor_of(level, DType::INT64, &Some(vec![None]))?));
        }
        tensor_of(values, dtype, &inner)?
    } else {
        let items_of = |list: Json<'_>| if list.is_list() { Ok(list.items().len() as i64) } else { Err(not_lists()) };
        items_of(json)?;
        let mut rows: Vec<_> = json.items().collect();
        for _ in 0..rank {
            let mut splits = vec![0];
            for row in &rows {
                splits.push(splits[splits.len() - 1] + items_of(*row)?);
            }
            levels.push(splits);
            rows = rows.iter().flat_map(|row| row.items()).collect();
        }
        in_shape(stack(&rows, Cast::declared(dtype))?, &inner)?
    };
    let ends =
        levels.iter().skip(1).map(|level| level.len() as i64 - 1).chain(values.shape.first().map(|size| *size as i64));
    let divides =
        |(level, end): &(&Vec<i64>, i64)| level.first() == Some(&0) && level.is_sorted() && level.last() == Some(end);
    if levels.len() != rank || levels.iter().zip(ends).filter(divides).count() != rank {
        return Err(not_lists());
    }
    let declared = |axis: usize| shape.as_ref().and_then(|sizes| Some(*sizes.get(axis)?.as_ref()? as i64));
    let is_uniform = |(axis, level): (usize, &Vec<i64>)| {
        declared(axis + 1).is_none_or(|size| level.windows(2).all(|pair| pair[1] - pair[0] == size))
    };
    if declared(0).is_some_and(|size| size != levels[0].len() as i64 - 1) || !levels.iter().enumerate().all(is_uniform)
    {
        bail!(
            Malformed,
            "has lists of other lengths, but the spec says {}",
            describe_shape(shape.as_deref().unwrap_or_default())
        );
    }
    let row_splits = levels.into_iter().map(|level| Tensor::from_integers(splits_dtype, level)).collect();
    Ok(Value::Ragged { values, row_splits })
}

fn sparse_of(json: Json, dtype: DType, shape: &Shape) -> Result<Value> {
    check_keys(json, &|key| ["indices", "values", "denseShape"].contains(&key))?;
    let part = |key: &str, dtype, shape: &[Option<u64>]| {
        let tensor = json.get(key).ok_or_else(|| error!(Malformed, "is missing"));
        tensor
            .and_then(|json| tensor_of(json, dtype, &Some(shape.to_vec())))
            .map_err(|error: Error| error.in_field(key))
    };
    let (dense_shape, values) = (part("denseShape", DType::INT64, &[None])?, part("values", dtype, &[None])?);
    let indices = part("indices", DType::INT64, &[Some(values.shape[0]), Some(dense_shape.shape[0])])?;
    let sizes = integers_of(&dense_shape);
    let is_outside = |(index, size): (i64, &i64)| !(0..*size).contains(&index);
    if sizes.iter().any(|size| *size < 0) || integers_of(&indices).into_iter().zip(sizes.iter().cycle()).any(is_outside)
    {
        bail!(Malformed, "has an index outside its dense shape {sizes:?}");
    }
    check_shape(&sizes.iter().map(|size| *size as u64).collect::<Vec<_>>(), shape)?;
    Ok(Value::Sparse(Box::new([indices, values, dense_shape])))
}

fn integers_of(tensor: &Tensor) -> Vec<i64> {
    tensor.integers().into_iter().flatten().collect()
}
