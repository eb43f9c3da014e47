//! Converts between a spec and the struct columns that hold its components.

use arrow_schema::{DataType, Field};

use super::selection::inside;
use crate::batch::field::{self, DECLARATION, NAME, SPEC};
use crate::batch::{Column, FieldExt, Role};
use crate::error::Result;
use crate::tensor::DType;
use crate::tensor::spec::Spec;

/// Keeps the fields of dicts that the paths in `select` lead to. Also returns whether each component is kept. With
/// `has_parts`, the keys of `spec` all stay, and a path may start below them.
pub fn select_keys(spec: &Spec, select: Option<&[String]>, has_parts: bool) -> (Spec, Vec<bool>) {
    let (Spec::Dict(name, fields), Some(paths)) = (spec, select) else {
        return (spec.clone(), vec![true; spec.components().len()]);
    };
    let (mut kept_fields, mut is_kept) = (Vec::new(), Vec::new());
    for (key, field) in fields {
        let inner = paths.iter().filter_map(|path| inside(path, key).map(str::to_owned));
        let inner: Vec<_> = inner.chain(paths.iter().filter(|_| has_parts).cloned()).collect();
        let is_whole = paths.contains(key);
        let (field, components) = select_keys(field, (!is_whole).then_some(&inner), false);
        let keeps = is_whole || has_parts || !inner.is_empty();
        is_kept.extend(components.into_iter().map(|is_kept| is_kept && keeps));
        kept_fields.extend(keeps.then(|| (key.clone(), field)));
    }
    (Spec::Dict(name.clone(), kept_fields), is_kept)
}

/// Puts the columns of the flat components together.
pub fn assemble(spec: &Spec, components: &mut dyn Iterator<Item = Column>, rows: usize) -> Result<Column> {
    let nulls = || Column::nulls(field::item(DataType::Null).into(), rows);
    match spec {
        Spec::Tuple(items) => tuple(items.iter().map(|item| assemble(item, components, rows)), rows),
        Spec::Dict(name, fields) => {
            let children = fields.iter().map(|(key, field)| Ok(assemble(field, components, rows)?.named(key)));
            let dict = Column::structure(None, children.collect::<Result<_>>()?, rows, None)?;
            Ok(name.iter().fold(dict, |dict, name| dict.map_field(|field| field.with_entry(NAME, name))))
        }
        Spec::None => Ok(nulls()),
        _ => Ok(components.next().unwrap_or_else(nulls)),
    }
}

pub fn tuple(items: impl Iterator<Item = Result<Column>>, rows: usize) -> Result<Column> {
    let children = items.enumerate().map(|(index, item)| Ok(item?.named(&index.to_string())));
    Column::structure(Some(Role::Tuple), children.collect::<Result<_>>()?, rows, None)
}

/// The spec of elements of a declared type. There is none if a part of it is known only from the values.
pub fn spec_of(field: &Field) -> Option<Spec> {
    let name = field.entry(NAME).map(str::to_owned);
    let children = field.children().iter();
    match (field.data_type(), field.role()) {
        _ if field.entry(SPEC).is_some() => field.declared_spec(),
        (DataType::Null, _) => Some(Spec::None),
        (DataType::Struct(_), Some(Role::Tuple)) => {
            children.map(|child| spec_of(child)).collect::<Option<_>>().map(Spec::Tuple)
        }
        (DataType::Struct(_), None | Some(Role::SequenceExample)) => {
            let fields = children.map(|child| Some((child.name().clone(), spec_of(child)?)));
            let mut fields: Vec<_> = fields.collect::<Option<_>>()?;
            // TensorFlow orders the components of a dict by their keys, whatever order the columns have.
            if name.is_none() {
                fields.sort_by(|a: &(String, Spec), b| a.0.cmp(&b.0));
            }
            Some(Spec::Dict(name, fields))
        }
        _ => {
            let (mut inner, mut sizes) = (field, Vec::new());
            while let Some(items) = inner.items() {
                sizes.extend(inner.fixed_shape().map_or(vec![None], |shape| shape.into_iter().map(Some).collect()));
                inner = items;
            }
            let Some(leaf) = inner.leaf() else {
                return (!sizes.is_empty()).then(|| in_sequences(spec_of(inner)?, &sizes))?;
            };
            Some(match field.entry(DECLARATION) {
                None if name.is_none() => tensor_or_ragged(leaf.dtype, sizes),
                _ => Spec::Tensor(leaf.dtype, Some(sizes), name.unwrap_or_default()),
            })
        }
    }
}

/// Lists of lists are a ragged tensor.
fn tensor_or_ragged(dtype: DType, sizes: Vec<Option<u64>>) -> Spec {
    match sizes.iter().rposition(Option::is_none) {
        Some(rank @ 1..) => Spec::Ragged(dtype, Some(sizes), rank as u32, DType::INT64),
        _ => Spec::Tensor(dtype, Some(sizes), String::new()),
    }
}

/// In an element, a list of dicts is a dict of sequences.
fn in_sequences(item: Spec, outer: &[Option<u64>]) -> Option<Spec> {
    Some(match item {
        Spec::Dict(name, fields) => {
            let fields = fields.into_iter().map(|(key, field)| Some((key, in_sequences(field, outer)?)));
            Spec::Dict(name, fields.collect::<Option<_>>()?)
        }
        Spec::Tensor(dtype, inner, _) | Spec::Ragged(dtype, inner, ..) => {
            tensor_or_ragged(dtype, [outer, &inner?].concat())
        }
        Spec::None => Spec::None,
        _ => return None,
    })
}
