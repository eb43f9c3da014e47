//! Derives a spec from the type that [`batch::infer`](crate::batch::infer) finds.

use arrow_schema::{DataType, Field};

use crate::batch::field::{self, DECLARATION, LENGTH, SPEC, list_of, struct_of};
use crate::batch::infer::{self, Inference, alternatives};
use crate::batch::{FieldExt, Form, Role, View};
use crate::error::Result;
use crate::tensor::DType;
use crate::tensor::spec::{Shape, Spec};

/// The spec of the elements so far. The first fixes the structure and the dtypes, and a size or a rank that varies
/// becomes unknown. So an element that fitted once fits every later spec.
#[derive(Default)]
pub struct SpecInference {
    types: Inference,
    /// The keys that the first element has. It is not used if all the elements were inspected beforehand.
    first: Option<Field>,
    /// Whether a scalar in an object counts as a list of one.
    pub lifts_scalars: bool,
    spec: Option<Spec>,
}

impl SpecInference {
    /// `inspected` is the type of all the elements, if that is known.
    pub fn new(inspected: Option<&Field>, lifts_scalars: bool) -> Result<Self> {
        let mut inference = Self { lifts_scalars, ..Self::default() };
        if let Some(inspected) = inspected {
            inference.types.add_type(inspected)?;
            inference.update();
        }
        Ok(inference)
    }

    pub fn add(&mut self, elements: &View) -> Result<&Spec> {
        let before = self.types.field().clone();
        self.types.add(elements)?;
        if self.spec.is_none() {
            self.first = Some(keys_of_first(elements, self.lifts_scalars));
        }
        if self.spec.is_none() || before != *self.types.field() {
            self.update();
        }
        Ok(self.spec.get_or_insert(Spec::None))
    }

    pub fn spec(&self) -> Option<&Spec> {
        self.spec.as_ref()
    }

    fn update(&mut self) {
        let all = self.types.field();
        let lifted = self.lifts_scalars.then(|| with_lifted_scalars(all, false));
        self.spec = Some(spec_of(lifted.as_ref().unwrap_or(all), self.first.as_ref(), false));
    }
}

/// A struct of the keys that the first row has. An explicit null has the null type, and a list has its length.
///
/// In JSON, a null among values is the mistake, even if it comes first.
fn keys_of_first(view: &View, is_json: bool) -> Field {
    let found = match view.value(0).map(|value| &value.form) {
        None if !is_json || view.children().is_empty() => field::item(DataType::Null),
        Some(Form::Struct(children)) => struct_of(
            None,
            children.iter().filter(|child| child.is_valid(0)).map(|child| keys_of_first(child, is_json)),
        ),
        Some(Form::List(offsets, _)) => field::item(DataType::Boolean).with_entry(LENGTH, offsets[1].to_string()),
        _ => field::item(DataType::Boolean),
    };
    found.with_name(view.name())
}

fn with_lifted_scalars(field: &Field, is_in_object: bool) -> Field {
    let lifted = |each: &Field| match each.data_type() {
        // A list of steps is then a tensor like any other list.
        DataType::Struct(keys) => struct_of(None, keys.iter().map(|key| with_lifted_scalars(key, true))),
        _ if is_in_object && each.leaf().is_some() && field.entry(DECLARATION).is_none() => {
            list_of(each.clone()).with_entry(LENGTH, "1")
        }
        _ => each.clone(),
    };
    let none = field::item(DataType::Null).with_name(field.name());
    alternatives(field).into_iter().fold(none, |all, each| infer::merge(&all, &lifted(each)))
}

/// `is_flat` is set within a component that was read without a spec, where a tuple is a compressed element.
fn spec_of(field: &Field, first: Option<&Field>, is_flat: bool) -> Spec {
    if let Some(declared) = field.declared_spec() {
        return declared;
    }
    let is_null = first.is_some_and(|first| first.data_type().is_null());
    let Some(own) = alternatives(field).into_iter().next().filter(|_| !is_null) else { return Spec::None };
    let is_flat = is_flat || field.entry(SPEC).is_some();
    let children = |parent: &Field, first: Option<&Field>| -> Vec<(String, Spec)> {
        let known = parent.children().iter().filter_map(|child| {
            let first = first.map(|first| first.child(child.name()).map(|key| &**key).ok_or(())).transpose().ok()?;
            let spec = match (child.items(), child.role()) {
                (Some(step), Some(Role::Array)) if parent.role() == Some(Role::Features) => {
                    let length = first.unwrap_or(child).common_length().unwrap_or(0);
                    Spec::Tuple(vec![spec_of(step, None, false); length as usize])
                }
                _ => spec_of(child, first, is_flat),
            };
            Some((child.name().clone(), spec))
        });
        known.collect()
    };
    let tuple = |parent, first| Spec::Tuple(children(parent, first).into_iter().map(|(_, spec)| spec).collect());
    let part = |name| own.child(name).and_then(|part| tensor_type(part));
    match (own.data_type(), own.role()) {
        (_, Some(Role::Tuple)) if is_flat => Spec::Tensor(DType::VARIANT, Some(Vec::new()), String::new()),
        (_, Some(Role::Tuple)) => tuple(own, first),
        (_, Some(Role::Optional)) => Spec::Optional(Box::new(match own.child("value") {
            Some(held) if held.role() == Some(Role::Tuple) => tuple(held, None),
            held => held.map_or(Spec::None, |held| spec_of(held, None, is_flat)),
        })),
        (_, Some(Role::Ragged)) => {
            let levels = own.child("rowSplits").map_or(&[][..], |levels| levels.children());
            let rank =
                first.and_then(|first| first.child("rowSplits")).map_or(levels.len(), |own| own.children().len());
            part("values").map_or(Spec::None, |values| ragged_spec(values, levels.first().map(|level| &**level), rank))
        }
        (_, Some(Role::Sparse)) => {
            part("values").map_or(Spec::None, |(dtype, _)| Spec::Sparse(dtype, infer::dense_shape(own)))
        }
        (DataType::Struct(_), _) => {
            let mut fields = children(own, first);
            fields.sort_by(|a, b| a.0.cmp(&b.0));
            Spec::Dict(None, fields)
        }
        _ => tensor_type(field).map_or(Spec::None, |(dtype, shape)| Spec::Tensor(dtype, shape, String::new())),
    }
}

fn ragged_spec((dtype, values): (DType, Shape), outermost: Option<&Field>, rank: usize) -> Spec {
    let Some(splits) = outermost.filter(|_| rank > 0) else { return Spec::Ragged(dtype, values, 0, DType::INT64) };
    let rows = splits.common_length().map(|length| length - 1);
    let shape = values.map(|sizes| [&[rows], &vec![None; rank][..], sizes.get(1..).unwrap_or_default()].concat());
    Spec::Ragged(dtype, shape, rank as u32, tensor_type(splits).map_or(DType::INT64, |(dtype, _)| dtype))
}

/// There is none if the lists hold no scalars.
fn tensor_type(field: &Field) -> Option<(DType, Shape)> {
    let types = alternatives(field);
    let (dtype, shape) = match types.first()?.items() {
        Some(items) => {
            let (dtype, inner) = tensor_type(items)?;
            (dtype, inner.map(|inner| [vec![types[0].common_length()], inner].concat()))
        }
        None => (types[0].leaf()?.dtype, Some(Vec::new())),
    };
    Some((dtype, shape.filter(|_| types.iter().all(|each| each.items().is_some() == types[0].items().is_some()))))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::batch::Builder;

    #[test]
    fn the_first_element_fixes_the_keys_and_later_ones_widen_the_shapes() {
        let mut inference = SpecInference::default();
        for (size, keys) in [(0, &["a"][..]), (1, &["a", "b"])] {
            let mut builder = Builder::default();
            let fields = builder.fields(0, Some(Role::Object));
            keys.iter().for_each(|key| _ = fields.get(key).tensor(0, DType::INT8, &[0, size]));
            inference.add(&builder.finish(1).unwrap().view()).unwrap();
        }
        let a = Spec::Tensor(DType::INT8, Some(vec![Some(0), None]), String::new());
        assert_eq!(inference.spec(), Some(&Spec::Dict(None, vec![("a".to_owned(), a)])));
    }
}
