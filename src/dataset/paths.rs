//! Finds the field that a name such as `steps.observation.image` or `meta[1].weight` stands for.
//!
//! A path passes through lists, choices and optionals without a step. At each struct, a key that is the whole rest of
//! the name wins over a key that only starts it.

use arrow_schema::{DataType, Field};

use super::FieldPath;
use crate::batch::field::SPEC;
use crate::batch::{FieldExt, Role};
use crate::decode::{PARTS, inside};

/// Marks the elements that came from `SequenceExample`s and have other fields beside their two parts.
pub const HAS_PARTS: &str = "tfdata:parts";
/// The name of an element that is not a group of fields.
pub const WHOLE_VALUE: &str = "value";

/// Whether the features in `context` and `featureLists` can also be named without their part.
pub fn has_parts(element: &Field) -> bool {
    element.role() == Some(Role::SequenceExample) || element.entry(HAS_PARTS).is_some()
}

/// Whether it is a struct whose fields are steps of a path.
pub fn is_group(field: &Field) -> bool {
    matches!(field.data_type(), DataType::Struct(_)) && !field.role().is_some_and(Role::is_wrapper)
}

/// Whether it is a struct that has its value in one of its fields.
pub fn is_choice(field: &Field) -> bool {
    matches!(field.role(), Some(Role::Choice | Role::Optional))
}

/// The groups that a field holds: the field itself, its items, or its alternatives.
pub fn groups_in(field: &Field) -> Vec<&Field> {
    match field.items() {
        Some(items) => groups_in(items),
        None if is_choice(field) => field.children().iter().flat_map(|each| groups_in(each)).collect(),
        None => Vec::from_iter(is_group(field).then_some(field)),
    }
}

/// The same for a part of an element. A component whose type follows from its values is one value, with no fields.
pub fn inner_groups(field: &Field) -> Vec<&Field> {
    if field.entry(SPEC).is_some() { Vec::new() } else { groups_in(field) }
}

/// The keys that lead to the field of this name in the type of some elements.
pub fn resolve(element: &Field, name: &str) -> Option<FieldPath> {
    let groups = groups_in(element);
    let in_part = |part: &&str| {
        let keys = resolve_in(&inner_groups(element.child(part).filter(|_| has_parts(element))?), name)?;
        Some([vec![(*part).to_owned()], keys].concat())
    };
    let is_whole = name == WHOLE_VALUE && groups.is_empty() && *element.data_type() != DataType::Null;
    PARTS.iter().rev().find_map(in_part).or_else(|| resolve_in(&groups, name)).or_else(|| is_whole.then(Vec::new))
}

fn resolve_in(groups: &[&Field], name: &str) -> Option<FieldPath> {
    let children =
        || groups.iter().flat_map(|group| group.children().iter().map(|child| (group.step_to(child.name()), child)));
    if let Some((_, child)) = children().find(|(step, _)| step == name) {
        return Some(vec![child.name().clone()]);
    }
    children().find_map(|(step, child)| {
        let keys = resolve_in(&inner_groups(child), inside(name, &step)?)?;
        Some([vec![child.name().clone()], keys].concat())
    })
}

/// The field that some keys lead to.
pub fn field_at<'a>(element: &'a Field, keys: &[String]) -> Option<&'a Field> {
    keys.iter().try_fold(element, |field, key| {
        groups_in(field).into_iter().find_map(|group| group.child(key)).map(|child| &**child)
    })
}

/// Whether elements of this declared type may have a field of this name that the type does not list.
pub fn may_appear(element: &Field, name: &str) -> bool {
    let parts = element.children().iter().filter(|_| has_parts(element));
    *element.data_type() == DataType::Null
        || is_open_to(element, name)
        || parts.into_iter().any(|part| is_open_to(part, name))
}

fn is_open_to(field: &Field, name: &str) -> bool {
    let is_unknown = |field: &Field| *field.data_type() == DataType::Null && field.entry(SPEC).is_none();
    let leads_on = |group: &Field| {
        group
            .children()
            .iter()
            .any(|child| inside(name, &group.step_to(child.name())).is_some_and(|rest| is_open_to(child, rest)))
    };
    is_unknown(field) || groups_in(field).into_iter().any(|group| is_open(group) || leads_on(group))
}

/// Whether the keys of a declared group are known only once they have been read.
pub fn is_open(group: &Field) -> bool {
    matches!(group.role(), Some(Role::Features | Role::Map))
        || group.role() == Some(Role::Object) && group.children().is_empty()
}

/// Calls `visit` with the name of every field, and of every group of fields.
pub fn for_each_name(element: &Field, visit: &mut dyn FnMut(&str)) {
    fn walk(groups: Vec<&Field>, path: &str, visit: &mut dyn FnMut(&str)) {
        for group in groups {
            for child in group.children() {
                let path = group.path_to(path, child.name());
                visit(&path);
                walk(inner_groups(child), &path, visit);
            }
        }
    }
    walk(groups_in(element), "", visit);
    element.children().iter().filter(|_| has_parts(element)).for_each(|part| walk(inner_groups(part), "", visit));
}
