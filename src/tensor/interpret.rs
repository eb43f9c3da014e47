//! Converts stored components to values, and checks them against the spec if there is one.

use crate::error::{Error, Result};
use crate::tensor::budget::Budget;
use crate::tensor::proto::count_of;
use crate::tensor::spec::{Shape, Spec};
use crate::tensor::stored::{Stored, Variant, unwrapped};
use crate::tensor::{DType, Items, Tensor, Value, ragged, sparse};
use crate::{bail, error};

/// Builds one element from its flat components. Without a spec, the element is the list of them.
pub fn element(components: Vec<Stored>, spec: Option<&Spec>, budget: &mut Budget) -> Result<Value> {
    let Some(spec) = spec else {
        return components
            .into_iter()
            .map(|stored| component(stored, None, budget))
            .collect::<Result<_>>()
            .map(Value::List);
    };
    let wanted = spec.components().len();
    if components.len() != wanted {
        bail!(Malformed, "there are {} components, but the spec has {wanted}", components.len());
    }
    assemble(spec, &mut components.into_iter(), budget)
}

fn assemble(spec: &Spec, flat: &mut std::vec::IntoIter<Stored>, budget: &mut Budget) -> Result<Value> {
    Ok(match spec {
        Spec::Tuple(items) => {
            let mut values = Vec::new();
            for (index, item) in items.iter().enumerate() {
                values.push(assemble(item, flat, budget).map_err(|error| error.in_field(&format!("[{index}]")))?);
            }
            Value::List(values)
        }
        Spec::Dict(_, fields) => {
            let mut values = Vec::new();
            for (key, field) in fields {
                values.push((key.clone(), assemble(field, flat, budget).map_err(|error| error.in_field(key))?));
            }
            Value::Dict(values)
        }
        Spec::None => Value::None,
        leaf => flat.next().map_or(Ok(Value::None), |stored| component(stored, Some(leaf), budget))?,
    })
}

/// Converts one component. `spec` must be a leaf of the element spec.
pub fn component(stored: Stored, spec: Option<&Spec>, budget: &mut Budget) -> Result<Value> {
    if let Some(Spec::Tensor(dtype, shape, _)) = spec {
        check_dense(stored.dtype(), stored.shape(), *dtype, shape)?;
    }
    let (shape, variants) = match (stored, spec) {
        (Stored::Dense(tensor), None | Some(Spec::Tensor(..))) => return Ok(Value::Tensor(tensor)),
        (Stored::Dense(tensor), _) => {
            bail!(Malformed, "it is a dense {} tensor, but the spec says otherwise", tensor.dtype)
        }
        (Stored::Variants(shape, variants), _) => (shape, variants),
    };
    let value = match (spec, variants.first()) {
        (Some(Spec::Ragged(..)), _) | (_, Some(Variant::Ragged(_))) => read_ragged(&shape, variants, spec, budget)?,
        (Some(Spec::Sparse(..)), _) => read_sparse(&shape, variants, spec, budget)?,
        (_, Some(Variant::Tensor(_))) if shape.last() == Some(&3) => read_sparse(&shape, variants, spec, budget)?,
        (_, None) => Value::List(Vec::new()),
        _ => nest(&shape, &mut variants.into_iter(), spec, budget)?,
    };
    match (spec, &value) {
        (None | Some(Spec::Tensor(..)), _) | (Some(Spec::Optional(_)), Value::Optional(_)) => Ok(value),
        (Some(Spec::Sparse(dtype, _)), Value::Sparse(parts)) if parts[1].dtype == *dtype => Ok(value),
        (Some(Spec::Ragged(dtype, _, 0, _)), Value::Tensor(values)) if values.dtype == *dtype => Ok(value),
        (Some(Spec::Ragged(dtype, _, rank, _)), Value::Ragged { values, row_splits })
            if values.dtype == *dtype && row_splits.len() == *rank as usize =>
        {
            Ok(value)
        }
        _ => Err(spec_mismatch()),
    }
}

fn spec_mismatch() -> Error {
    error!(Malformed, "the variant's kind, dtype or rank is not what the spec says")
}

/// Arranges variants that do not combine into one value in nested lists of the given shape.
fn nest(
    shape: &[u64],
    variants: &mut std::vec::IntoIter<Variant>,
    spec: Option<&Spec>,
    budget: &mut Budget,
) -> Result<Value> {
    if let [size, inner @ ..] = shape {
        budget.spend(crate::tensor::budget::OBJECT_BYTES)?;
        return (0..*size).map(|_| nest(inner, variants, spec, budget)).collect::<Result<_>>().map(Value::List);
    }
    let inner_spec = if let Some(Spec::Optional(inner)) = spec { Some(&**inner) } else { None };
    Ok(match variants.next().ok_or_else(spec_mismatch)? {
        Variant::Ragged(parts) => ragged::from_parts(parts)?,
        Variant::Tensor(tensor) => Value::Tensor(tensor),
        Variant::Optional(None) => Value::Optional(Box::new(Value::None)),
        Variant::Optional(Some(inner)) => Value::Optional(Box::new(element(inner, inner_spec, budget)?)),
        Variant::Compressed(inner) => element(inner, None, budget)?,
    })
}

fn read_ragged(batch: &[u64], variants: Vec<Variant>, spec: Option<&Spec>, budget: &mut Budget) -> Result<Value> {
    let parts_of = |variant| if let Variant::Ragged(parts) = variant { Ok(parts) } else { Err(spec_mismatch()) };
    let mut items = variants.into_iter().map(parts_of).collect::<Result<Vec<_>>>()?;
    if batch.is_empty() {
        return ragged::from_parts(items.pop().ok_or_else(spec_mismatch)?);
    }
    let Some(Spec::Ragged(dtype, shape, rank, splits_dtype)) = spec else {
        let own_dtype = items.first().filter(|parts| parts.len() > 1).map(|parts| parts[0].dtype);
        return ragged::stack(batch, &items, own_dtype.unwrap_or(DType::INT64), budget);
    };
    if items.is_empty() {
        let levels = (*rank as usize).checked_sub(batch.len()).ok_or_else(spec_mismatch)?;
        let inner = shape.iter().flatten().skip(*rank as usize + 1).map(|size| size.unwrap_or(0));
        let mut placeholder = vec![Tensor::from_integers(*splits_dtype, [0]); levels];
        placeholder.push(empty(*dtype, std::iter::once(0).chain(inner).collect()));
        items.push(placeholder);
    }
    ragged::stack(batch, &items, *splits_dtype, budget)
}

fn read_sparse(shape: &[u64], variants: Vec<Variant>, spec: Option<&Spec>, budget: &mut Budget) -> Result<Value> {
    let [batch @ .., 3] = shape else { return Err(spec_mismatch()) };
    let mut tensors = unwrapped(variants)?.into_iter();
    let mut items: Vec<_> = std::iter::from_fn(|| Some([tensors.next()?, tensors.next()?, tensors.next()?])).collect();
    if batch.is_empty() {
        return sparse::from_parts(items.pop().ok_or_else(spec_mismatch)?);
    }
    if count_of(batch) == 0 {
        let Some(Spec::Sparse(dtype, shape)) = spec else { return Err(spec_mismatch()) };
        let sizes = shape.iter().flatten().skip(batch.len()).map(|size| size.unwrap_or(0) as i64);
        let dense_shape = Tensor::from_integers(DType::INT64, sizes);
        items.push([empty(DType::INT64, vec![0, dense_shape.shape[0]]), empty(*dtype, vec![0]), dense_shape]);
    }
    sparse::stack(batch, &items, budget)
}

fn empty(dtype: DType, shape: Vec<u64>) -> Tensor {
    Tensor { dtype, shape, items: Items::default() }
}

pub fn check_dense(dtype: DType, shape: &[u64], wanted_dtype: DType, wanted_shape: &Shape) -> Result<()> {
    if dtype != wanted_dtype {
        bail!(Malformed, "its dtype is {dtype}, but the dataset says {wanted_dtype}");
    }
    let Some(wanted) = wanted_shape else { return Ok(()) };
    if wanted.len() != shape.len()
        || wanted.iter().zip(shape).any(|(wanted, size)| wanted.is_some_and(|wanted| wanted != *size))
    {
        let (shape, wanted) =
            (format_shape(&mut shape.iter().copied().map(Some)), format_shape(&mut wanted.iter().copied()));
        bail!(Malformed, "its shape is [{shape}], but the spec says [{wanted}]");
    }
    Ok(())
}

fn format_shape(sizes: &mut dyn Iterator<Item = Option<u64>>) -> String {
    sizes.map(|size| size.map_or("null".to_owned(), |size| size.to_string())).collect::<Vec<_>>().join(", ")
}
