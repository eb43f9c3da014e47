//! Checks elements against their spec, and takes them apart into their flat components.

use arrow_buffer::OffsetBuffer;

use super::tensor_proto::{Component, Tensor, Variant};
use super::{describe, format_shape, is_dict};
use crate::batch::fit::{self, Expected};
use crate::batch::{Cell, Form, Layout, Role, RowError, RowResult, Tensors, View};
use crate::error::{Error, Result};
use crate::tensor::DType;
use crate::tensor::spec::{Shape, Spec};
use crate::{bail, error};

/// One part of a spec, paired with its column. It is made once for each batch, so that a row needs no look-up.
pub struct Components<'a> {
    spec: &'a Spec,
    view: Option<&'a View>,
    /// There is one for each type that the values have.
    cases: Vec<(&'a View, Case<'a>)>,
}

enum Case<'a> {
    Dense(Tensors),
    /// Each field with its step in a path, and the columns that the spec lacks.
    Fields(Vec<(String, Components<'a>)>, Vec<&'a View>),
    /// The steps of a feature list, which are stored as a tuple.
    Steps(&'a OffsetBuffer<i32>, Vec<Components<'a>>),
    /// What an optional holds.
    Held(Box<Components<'a>>),
    /// It is a variant, or else it does not fit the spec.
    Other,
}

impl<'a> Components<'a> {
    /// With `lifts_scalars`, a scalar counts as a list of one where the spec has a vector.
    pub fn new(spec: &'a Spec, view: Option<&'a View>, lifts_scalars: bool) -> RowResult<Self> {
        let present = view.map_or(&[][..], View::alternatives).iter().filter(|each| each.valid_rows().next().is_some());
        let cases = present.map(|each| Ok((each, Case::new(spec, each, view.map_or("", View::name), lifts_scalars)?)));
        Ok(Self { spec, view, cases: cases.collect::<RowResult<_>>()? })
    }

    /// Appends the components of one row.
    pub fn read<'b>(&'b self, row: usize, out: &mut Vec<Component<'b>>) -> Result<()> {
        let Some((view, case)) = self.case(row) else {
            match self.spec {
                Spec::None => {}
                Spec::Optional(_) => out.push(Variant::Optional(None).into()),
                _ if matches!(self.view.map(|view| view.cell(row)), Some(Cell::Null)) => {
                    bail!(InvalidArgument, "is null, but a saved dataset needs a value in every element")
                }
                _ => bail!(InvalidArgument, "is missing"),
            }
            return Ok(());
        };
        match (self.spec, case) {
            (Spec::Tensor(dtype, shape, _) | Spec::Ragged(dtype, shape, ..), Case::Dense(tensors)) => {
                check_dtype(tensors.dtype(), *dtype)?;
                check_shape(tensors.dimensions(row).map(Some), shape)?;
                out.push(match self.spec {
                    Spec::Tensor(..) => Component::Dense((tensors, row)),
                    _ => Variant::Ragged(vec![(tensors, row)]).into(),
                });
            }
            (_, Case::Fields(fields, others)) => {
                if let Some(other) = others.iter().rfind(|other| other.is_valid(row)) {
                    let error = error!(InvalidArgument, "is not in the spec, and would be lost");
                    return Err(error.in_field(&step_to(view, other.name())));
                }
                for (step, field) in fields {
                    field.read(row, out).map_err(|error| error.in_field(step))?;
                }
            }
            (_, Case::Steps(offsets, steps)) => {
                let (start, length) = (offsets[row] as usize, (offsets[row + 1] - offsets[row]) as usize);
                if length != steps.len() {
                    bail!(InvalidArgument, "must be an array of {}, but is an array of {length}", steps.len());
                }
                for (index, step) in steps.iter().enumerate() {
                    step.read(start + index, out).map_err(|error| error.in_field(&format!("[{index}]")))?;
                }
            }
            (_, Case::Held(held)) => {
                let mut inner = held.case(row).map(|_| Vec::new());
                inner.iter_mut().try_for_each(|inner| held.read(row, inner))?;
                out.push(Variant::Optional(inner).into());
            }
            _ => out.push(checked_variant(self.spec, view, row)?),
        }
        Ok(())
    }

    #[inline]
    fn case(&self, row: usize) -> Option<&(&'a View, Case<'a>)> {
        self.cases.iter().find(|(view, _)| view.is_valid(row))
    }
}

impl<'a> Case<'a> {
    fn new(spec: &'a Spec, view: &'a View, name: &str, lifts: bool) -> RowResult<Self> {
        let fields = |specs: &mut dyn Iterator<Item = (String, &'a Spec)>| {
            let (mut fields, mut others): (_, Vec<_>) = (Vec::new(), view.children().iter().rev().collect());
            for (key, spec) in specs {
                let child =
                    others.iter().rposition(|child| child.name() == key).map(|position| others.remove(position));
                let step = step_to(view, &key);
                let components = Components::new(spec, child, lifts).map_err(|error| error.in_field(&step))?;
                fields.push((step, components));
            }
            Ok(Self::Fields(fields, others))
        };
        match (spec, &view.form) {
            (Spec::Tensor(DType::VARIANT, ..), _) => Ok(Self::Other),
            (Spec::Tensor(dtype, shape, _) | Spec::Ragged(dtype, shape, 0, _), Form::Tensors(_) | Form::List(..)) => {
                let shape = shape.as_deref().unwrap_or_default();
                let mut tensors =
                    fit::stack(view, Expected { name, dtype: Some(*dtype), shape }).map_err(with_way_on)?;
                if lifts && shape.len() == 1 && tensors.rank() == 0 {
                    tensors.layout = Layout::Fixed { shape: vec![1], size: 1 };
                }
                Ok(Self::Dense(tensors))
            }
            // No spec could be inferred for this list, and stacking it says why.
            (Spec::None, Form::List(..)) => {
                fit::stack(view, Expected { name, dtype: None, shape: &[] }).map(|_| Self::Other).map_err(with_way_on)
            }
            (Spec::Dict(_, specs), _) if is_dict(view) => {
                fields(&mut specs.iter().map(|(key, spec)| (key.clone(), spec)))
            }
            (Spec::Tuple(specs), _) if view.role == Some(Role::Tuple) => {
                fields(&mut specs.iter().enumerate().map(|(index, spec)| (index.to_string(), spec)))
            }
            (Spec::Tuple(specs), Form::List(offsets, items)) => {
                let steps = specs.iter().map(|spec| Components::new(spec, Some(items), lifts));
                let row_of = |item| offsets.partition_point(|offset| *offset as usize <= item) - 1;
                Ok(Self::Steps(offsets, steps.collect::<RowResult<_>>().map_err(|error| error.map_row(row_of))?))
            }
            (Spec::Optional(inner), _) => {
                let held = if view.role == Some(Role::Optional) { view.child("value") } else { Some(view) };
                Ok(Self::Held(Box::new(Components::new(inner, held, lifts)?)))
            }
            _ => Ok(Self::Other),
        }
    }
}

fn with_way_on(mut failure: RowError) -> RowError {
    if failure.error.advice.is_none() {
        let advice = "Leave the field out with `drop`, or write a format that holds any list, such as Parquet";
        failure.error = failure.error.with_advice(advice).with_option("drop");
    }
    failure
}

fn step_to(parent: &View, key: &str) -> String {
    if parent.role == Some(Role::Tuple) { format!("[{key}]") } else { key.to_owned() }
}

fn checked_variant<'a>(spec: &Spec, view: &'a View, row: usize) -> Result<Component<'a>> {
    let wanted = match (spec, view.role) {
        (Spec::Tensor(DType::VARIANT, Some(sizes), _), Some(Role::Tuple)) if !sizes.is_empty() => {
            return batch_of_variants(sizes, view, row);
        }
        (Spec::Tensor(DType::VARIANT, shape, _), _) if !is_dict(view) => {
            check_shape((view.role == Some(Role::Sparse)).then_some(Some(3)).into_iter(), shape)?;
            return variant(view, row);
        }
        (Spec::Ragged(dtype, shape, rank, splits_dtype), Some(Role::Ragged)) => {
            check_ragged(view, row, (*dtype, shape, *rank, *splits_dtype))?;
            return variant(view, row);
        }
        (Spec::Sparse(dtype, shape), Some(Role::Sparse)) => {
            check_shape(part(view, "denseShape", row)?.0.sizes(row).map(Some), shape)?;
            check_dtype(part(view, "values", row)?.0.dtype(), *dtype)?;
            return variant(view, row);
        }
        (Spec::Tensor(DType::VARIANT, ..), _) => "an array of tensors, to be compressed",
        (Spec::Tensor(..), _) => "a dense tensor",
        (Spec::Ragged(..), _) => "a ragged tensor",
        (Spec::Sparse(..), _) => "a sparse tensor",
        (Spec::Tuple(_), _) => "an array",
        (Spec::Dict(..), _) => "an object of fields",
        _ => "null, as the spec says",
    };
    bail!(InvalidArgument, "must be {wanted}, but is {}", describe(view))
}

/// A `variant` spec does not describe the content, so the value alone decides. A tuple is a compressed element.
fn variant(view: &View, row: usize) -> Result<Component<'_>> {
    let flat = |view| {
        let mut components = Vec::new();
        flatten(view, row, &mut components).map(|()| components)
    };
    Ok(match (view.tensors(), view.role) {
        (Some(tensors), _) => Variant::Ragged(vec![(tensors, row)]).into(),
        (_, Some(Role::Ragged)) => Variant::Ragged(
            view.row_splits(row).map(|splits| (splits, row)).chain([part(view, "values", row)?]).collect(),
        )
        .into(),
        (_, Some(Role::Sparse)) => {
            let parts =
                ["indices", "values", "denseShape"].into_iter().map(|name| part(view, name, row).map(Variant::Tensor));
            Component::Variants(vec![3], parts.collect::<Result<_>>()?)
        }
        (_, Some(Role::Optional)) => {
            Variant::Optional(view.child("value").and_then(|held| held.value(row)).map(flat).transpose()?).into()
        }
        (_, Some(Role::Tuple)) => Variant::Compressed(flat(view)?).into(),
        _ => bail!(InvalidArgument, "is {}, which a variant cannot hold", describe(view)),
    })
}

/// Appends the components of a value that has no spec.
fn flatten<'a>(view: &'a View, row: usize, out: &mut Vec<Component<'a>>) -> Result<()> {
    if view.role != Some(Role::Tuple) && !is_dict(view) {
        out.push(view.tensors().map_or_else(|| variant(view, row), |tensors| Ok(Component::Dense((tensors, row))))?);
        return Ok(());
    }
    let mut children: Vec<_> = view.children().iter().collect();
    if is_dict(view) {
        children.sort_by_key(|child| child.name());
    }
    for child in children.into_iter().filter_map(|child| child.value(row)) {
        if child.role == Some(Role::Tuple) { out.push(variant(child, row)?) } else { flatten(child, row, out)? }
    }
    Ok(())
}

/// The value is nested tuples, with one level for each dimension of the spec.
fn batch_of_variants<'a>(sizes: &[Option<u64>], view: &'a View, row: usize) -> Result<Component<'a>> {
    let items_of = |tuple: &'a View| tuple.children().iter().filter_map(move |item| item.value(row));
    let (mut items, mut shape) = (vec![view], Vec::new());
    for size in sizes {
        let length = items.first().map_or(size.unwrap_or(0), |first| items_of(first).count() as u64);
        if items.iter().any(|item| item.role != Some(Role::Tuple) || items_of(item).count() as u64 != length) {
            bail!(InvalidArgument, "must be arrays of equal length, {} deep, as the spec's shape says", sizes.len());
        }
        items = items.into_iter().flat_map(items_of).collect();
        shape.push(length);
    }
    check_shape(shape.iter().copied().map(Some), &Some(sizes.to_vec()))?;
    let mut all = Vec::new();
    for item in items {
        let scalar = Spec::Tensor(DType::VARIANT, Some(Vec::new()), String::new());
        if let Component::Variants(_, variants) = checked_variant(&scalar, item, row)? {
            all.extend(variants);
        }
    }
    Ok(Component::Variants(shape, all))
}

fn part<'a>(view: &'a View, name: &str, row: usize) -> Result<Tensor<'a>> {
    Ok((view.part(name, row).ok_or_else(|| error!(InvalidArgument, "is missing").in_field(name))?, row))
}

fn check_ragged(
    view: &View,
    row: usize,
    (dtype, shape, rank, splits_dtype): (DType, &Shape, u32, DType),
) -> Result<()> {
    let ((values, _), levels) = (part(view, "values", row)?, view.row_splits(row).count());
    if levels != rank as usize {
        bail!(InvalidArgument, "has a ragged rank of {levels}, but the spec says {rank}");
    }
    check_dtype(values.dtype(), dtype)?;
    let rows =
        view.row_splits(row).next().map_or(values.dimension(row, 0), |splits| splits.range(row).len() as u64 - 1);
    let mut sizes = vec![Some(rows)];
    for (level, splits) in view.row_splits(row).enumerate() {
        check_dtype(splits.dtype(), splits_dtype).map_err(|error| error.in_field(&format!("rowSplits[{level}]")))?;
        let length = shape.as_ref().and_then(|sizes| *sizes.get(level + 1)?);
        sizes
            .push(length.filter(|length| {
                (0..).zip(splits.sizes(row)).all(|(at, split)| Some(split) == length.checked_mul(at))
            }));
    }
    sizes.extend(values.dimensions(row).skip(1).map(Some));
    check_shape(sizes.into_iter(), shape)
}

#[inline]
fn check_dtype(found: DType, wanted: DType) -> Result<()> {
    if found != wanted {
        bail!(InvalidArgument, "is {found}, but the spec says {wanted}. Convert it with cast()");
    }
    Ok(())
}

#[inline]
fn check_shape(found: impl ExactSizeIterator<Item = Option<u64>> + Clone, wanted: &Shape) -> Result<()> {
    let agrees = |(size, wanted): (Option<u64>, &Option<u64>)| wanted.is_none() || *wanted == size;
    match wanted {
        Some(wanted) if found.len() != wanted.len() || !found.clone().zip(wanted).all(agrees) => {
            Err(shape_mismatch(found.collect(), wanted.clone()))
        }
        _ => Ok(()),
    }
}

#[cold]
fn shape_mismatch(found: Vec<Option<u64>>, wanted: Vec<Option<u64>>) -> Error {
    let [found, wanted] = [found, wanted].map(|shape| format_shape(shape, "null"));
    error!(InvalidArgument, "has the shape {found}, but the spec says {wanted}")
}
