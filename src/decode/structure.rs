//! Converts between a spec and the struct columns that hold its components.

use arrow_schema::{DataType, Field};

use crate::batch::field::{self, NAME, SPEC};
use crate::batch::{Column, FieldExt, Role};
use crate::error::Result;
use crate::tensor::spec::Spec;

/// Keeps the keys that `select` names, `depth` levels down. Also returns whether each component is kept.
pub fn select_keys(spec: &Spec, select: Option<&[String]>, depth: u32) -> (Spec, Vec<bool>) {
    let (Spec::Dict(name, fields), Some(keys)) = (spec, select) else {
        return (spec.clone(), vec![true; spec.components().len()]);
    };
    let (mut kept_fields, mut is_kept) = (Vec::new(), Vec::new());
    for (key, field) in fields {
        let (field, components) = select_keys(field, select.filter(|_| depth > 0), depth.saturating_sub(1));
        let keeps = depth > 0 || keys.contains(key);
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
            Some(Spec::Dict(name, fields.collect::<Option<_>>()?))
        }
        _ => {
            let (mut inner, mut sizes) = (field, Vec::new());
            while let Some(items) = inner.items() {
                sizes.extend(inner.fixed_shape().map_or(vec![None], |shape| shape.into_iter().map(Some).collect()));
                inner = items;
            }
            Some(Spec::Tensor(inner.leaf()?.dtype, Some(sizes), name.unwrap_or_default()))
        }
    }
}
