//! Derives the parts of an origin from the inferred type of the elements, and from their spec where they have one.

use arrow_schema::{DataType, Field};

use super::{Kind, Part};
use crate::batch::field::{DECLARATION, FROM_TFDS, NAME, SHAPE, SPEC, TEXT};
use crate::batch::infer::{alternatives, innermost, is_single_feature};
use crate::batch::{FieldExt, Role};
use crate::decode::spec_of;
use crate::format::Setup;
use crate::tensor::DType;
use crate::tensor::spec::Spec;

/// Also returns whether the dataset has a spec.
pub fn element(Setup { dataset, schema, .. }: &Setup, stored: &Field) -> (Part, bool) {
    if dataset.has_messages() {
        return (Part::default(), false);
    }
    let has_spec = dataset.source.describe().has_spec;
    let declared = dataset.declared().ok();
    let spec = declared.as_deref().filter(|_| has_spec).and_then(declared_spec);
    let known = Known { spec: spec.as_ref(), declared: declared.as_deref(), stored: Some(stored), ..Known::default() };
    (part(schema, known), has_spec)
}

/// Where undeclared features are kept beside declared ones, this is the spec of the declared ones.
fn declared_spec(field: &Field) -> Option<Spec> {
    spec_of(field).or_else(|| {
        let declared =
            field.children().iter().filter(|child| child.role().is_some() || child.entry(DECLARATION).is_some());
        Some(Spec::Dict(
            None,
            declared.filter_map(|child| Some((child.name().clone(), declared_spec(child)?))).collect(),
        ))
    })
}

/// What is known of a field besides its inferred type.
#[derive(Clone, Copy, Default)]
struct Known<'a> {
    spec: Option<&'a Spec>,
    declared: Option<&'a Field>,
    stored: Option<&'a Field>,
    /// Whether its lists are the dimensions of tensors, even without a spec.
    has_tensors: bool,
    /// Whether it is inside one component, such as an optional, which has the spec for all that it holds.
    is_in_component: bool,
}

impl<'a> Known<'a> {
    fn child(self, name: &str) -> Self {
        let spec = match self.spec {
            Some(Spec::Dict(_, fields)) => fields.iter().find(|(key, _)| key == name).map(|(_, spec)| spec),
            Some(Spec::Tuple(items)) => name.parse().ok().and_then(|position: usize| items.get(position)),
            _ => None,
        };
        let child = |parent: Option<&'a Field>| innermost(parent?).child(name).map(|child| &**child);
        Self { spec, declared: child(self.declared), stored: child(self.stored), ..self }
    }
}

fn part(field: &Field, known: Known) -> Part {
    // A source without a spec may still give a field the shape of a tensor.
    let shaped = known.declared.filter(|own| own.entry(SHAPE).or_else(|| own.items()?.entry(SHAPE)).is_some());
    let own_spec = field.declared_spec().or_else(|| spec_of(shaped.filter(|_| !known.has_tensors)?));
    let mut known = Known { spec: known.spec.or(own_spec.as_ref()), ..known };
    let component = match known.spec {
        _ if known.is_in_component => None,
        Some(Spec::Dict(..) | Spec::Tuple(_) | Spec::None) => None,
        // The restored type says all of this spec.
        Some(Spec::Tensor(dtype, Some(sizes), _))
            if *dtype != DType::VARIANT && sizes.iter().skip(1).all(Option::is_some) =>
        {
            None
        }
        Some(spec) => Some(spec.to_json()),
        None => field.entry(SPEC).map(str::to_owned),
    };
    known.is_in_component |= component.is_some();
    known.has_tensors |= known.is_in_component || known.spec.is_some();
    let mut part = match alternatives(field)[..] {
        [own] => of_type(own, known),
        _ => Part::default(),
    };
    let name = match known.spec {
        Some(Spec::Dict(Some(name), _) | Spec::Tensor(.., name)) if !name.is_empty() => Some(name.clone()),
        _ => None,
    };
    let declarations = [DECLARATION, FROM_TFDS, TEXT].map(|key| (key, field.entry(key).map(str::to_owned)));
    let entries = [(SPEC, component), (NAME, name)].into_iter().chain(declarations);
    part.entries = entries.filter_map(|(key, value)| Some((key.to_owned(), value?))).collect();
    Part { name: field.name().clone(), ..part }
}

fn of_type(field: &Field, known: Known) -> Part {
    let role = field.role();
    let holding = |kind, parts| Part { kind, role: role.map(|role| role.name().to_owned()), parts, ..Part::default() };
    let inner = Known { spec: None, ..known };
    match (field.data_type(), role) {
        (_, Some(Role::Map)) => Part::default(),
        (_, Some(Role::Optional)) => {
            let spec = if let Some(Spec::Optional(held)) = known.spec { Some(&**held) } else { None };
            let held = field.child("value").map(|held| part(held, Known { spec, has_tensors: true, ..known }));
            holding(Kind::Optional, vec![held.unwrap_or_default()])
        }
        (_, Some(Role::Ragged)) => {
            let levels = field.child("rowSplits").map_or(&[][..], |levels| levels.children());
            let splits = levels.first().and_then(|level| innermost(level).leaf());
            let values = field.child("values").and_then(|values| tensor(values, inner));
            values.zip(splits).map_or_else(Part::default, |(values, splits)| Part {
                dtype: Some(splits.dtype),
                shape: vec![None; levels.len()],
                ..holding(Kind::Ragged, vec![values])
            })
        }
        (DataType::Struct(children), _) => {
            // The objects of an iterable have the role of features too, whatever values they hold.
            let are_features = role == Some(Role::Features);
            let is_example = are_features && children.iter().all(|child| is_feature(child));
            let has_tensors = known.has_tensors || is_example || role == Some(Role::Sparse);
            let parts = children.iter().map(|child| {
                let has_tensors = has_tensors || are_features && child.items().is_some() && child.role().is_none();
                let part = part(child, Known { has_tensors, ..known.child(child.name()) });
                if is_single_feature(field, child) {
                    Part { kind: Kind::Single, shape: Vec::new(), ..part }
                } else {
                    part
                }
            });
            if let Some(Spec::Sparse(_, Some(sizes))) = known.spec {
                let with_rank = |part: Part| match part.name.as_str() {
                    "indices" => Part { shape: vec![None, Some(sizes.len() as u64)], ..part },
                    _ => part,
                };
                return holding(Kind::Struct, parts.map(with_rank).collect());
            }
            if has_tensors || matches!(role, Some(Role::Tuple | Role::SequenceExample)) {
                return holding(Kind::Struct, parts.collect());
            }
            let parts: Vec<_> = parts.filter(|part| part.kind != Kind::Stored).collect();
            if parts.is_empty() { Part::default() } else { Part { kind: Kind::Object, parts, ..Part::default() } }
        }
        _ if (known.has_tensors || field.items().is_none())
            && let Some(tensor) = tensor(field, known) =>
        {
            if known.has_tensors || tensor.stored_dtype.is_some() {
                tensor
            } else {
                Part::default()
            }
        }
        (DataType::List(items), _) => {
            match part(items, Known { declared: known.declared.and_then(Field::items).map(|own| &**own), ..inner }) {
                items if items.kind == Kind::Stored => Part::default(),
                items => holding(Kind::List, vec![items]),
            }
        }
        _ => Part::default(),
    }
}

/// Whether an `Example` or a `SequenceExample` could have given this field.
fn is_feature(field: &Field) -> bool {
    let list = field.items().filter(|_| field.role() == Some(Role::Array)).map_or(field, |step| step);
    field.entry(DECLARATION).is_some()
        || is_feature_of_tfds(field)
        || list.data_type().is_null()
        || list.role().is_none() && list.items().is_some_and(|items| items.leaf().is_some())
}

fn is_feature_of_tfds(field: &Field) -> bool {
    field.entry(FROM_TFDS).is_some() || field.children().iter().any(|inner| is_feature_of_tfds(inner))
}

/// There is none unless the field is a leaf, or plain lists of one.
fn tensor(field: &Field, known: Known) -> Option<Part> {
    let (mut inner, mut shape) = (field, Vec::new());
    while let Some(items) = inner.items().filter(|_| inner.role().is_none()) {
        // An empty list cannot show the sizes inside it, so those that never vary are recorded.
        shape.push(inner.common_length().filter(|_| !shape.is_empty()));
        inner = items;
    }
    let dtype = inner.leaf()?.dtype;
    if let Some(Spec::Tensor(_, Some(sizes), _)) = known.spec.filter(|_| !known.is_in_component) {
        shape = Some(sizes.clone()).filter(|sizes| sizes.len() == shape.len())?;
    }
    let leaf_of = |field: Option<&Field>| innermost(field?).leaf();
    let stored_dtype = leaf_of(known.stored).map(|leaf| leaf.dtype).filter(|stored| *stored != dtype);
    let is_text = leaf_of(known.declared).is_some_and(|leaf| leaf.is_text);
    Some(Part { kind: Kind::Tensor, dtype: Some(dtype), stored_dtype, shape, is_text, ..Part::default() })
}
