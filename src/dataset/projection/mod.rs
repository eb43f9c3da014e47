//! The options `select`, `drop` and `rename`, which name keys of decoded elements or paths into them.
//!
//! A [`Projection`] tells the decoder which fields are wanted, and then prunes and renames what that has decoded. A
//! [`Scope`] holds the names that concern one group of fields on the way.

mod scope;

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use arrow_array::cast::AsArray;
use arrow_schema::{DataType, Field, FieldRef};
use scope::{Kept, Scope, last_key};
use serde::Deserialize;

use super::name_check::Suggestions;
use super::paths::{
    for_each_name, groups_in, has_parts, inner_groups, is_choice, is_group, is_open, may_appear, resolve,
};
use super::{Decoding, FieldPath, Source};
use crate::batch::field::NAME;
use crate::batch::fit::nest::items_of;
use crate::batch::{Column, FieldExt, Role};
use crate::decode::{closest_name, inside};
use crate::error;
use crate::error::{Error, Reason, Result, quoted_list};
use crate::warning::Warning;

#[derive(Default, Deserialize)]
pub struct Projection {
    pub select: Option<Rc<[String]>>,
    pub drop: Vec<String>,
    /// Pairs of a stored name and a new one.
    pub rename: Vec<(String, String)>,
    /// The type that the source declares.
    #[serde(skip)]
    declared: OnceCell<FieldRef>,
    /// The names that the options give and that no element has had so far, each with its option.
    #[serde(skip)]
    unseen: RefCell<Vec<(&'static str, String)>>,
    #[serde(skip)]
    suggestions: RefCell<Suggestions>,
}

impl Projection {
    pub fn selecting(name: &str) -> Self {
        Self { select: Some([name.to_owned()].into()), ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.select.is_none() && self.drop.is_empty() && self.rename.is_empty()
    }

    /// Whether it only chooses top-level keys, which a decoder that applies `select` has done already.
    pub fn only_selects_keys(&self) -> bool {
        self.options().all(|(option, name)| option == "select" && !name.contains(['.', '[']))
    }

    /// The name that a stored top-level key gets, or `None` if it is left out.
    pub fn name_for(&self, stored: &str) -> Option<String> {
        self.path_for(&[stored.to_owned()])?.pop()
    }

    /// The path that a stored field gets, or `None` if it is left out.
    pub fn path_for(&self, stored: &[String]) -> Option<FieldPath> {
        let mut groups = self.declared.get().map(|declared| groups_in(declared)).unwrap_or_default();
        let (mut scope, mut path) = (Scope::of_element(self, groups.iter().any(|group| has_parts(group))), Vec::new());
        for key in stored {
            let step = groups.first().map_or_else(|| key.clone(), |group| group.step_to(key));
            let kept = scope.enter(&step, &|name| groups.iter().any(|group| group.child(name).is_some()))?;
            path.push(kept.new_name.unwrap_or(key).to_owned());
            groups = groups.iter().filter_map(|group| group.child(key)).flat_map(|child| inner_groups(child)).collect();
            scope = kept.inner;
        }
        Some(path)
    }

    /// The stored name of a field that the elements have under this name.
    pub fn stored_name(&self, name: &str) -> String {
        let mut stored = name.to_owned();
        let mut renames: Vec<_> = self.rename.iter().collect();
        // A group gets its stored name back before the fields inside it do, and each key only once.
        renames.sort_by_key(|(from, _)| from.len());
        let mut done = 0;
        for (from, to) in renames {
            let key = from.rsplit('.').next().unwrap_or(from);
            let nested = [&from[..from.len() - key.len()], last_key(from, key, to)].concat();
            let is_start = |new: &&str| new.len() > done && (stored == *new || inside(&stored, new).is_some());
            let is_key = key == from
                || self.declared.get().and_then(|declared| resolve(declared, from)).is_some_and(|keys| keys.len() == 1);
            if let Some(new) = Some(if is_key { &**to } else { &*nested }).filter(is_start) {
                (stored, done) = ([from, &stored[new.len()..]].concat(), from.len());
            }
        }
        stored
    }

    /// For the last key of a path in a message that JavaScript has decoded: its new name, and whether anything inside
    /// it changes. It is `None` if the key is left out.
    pub fn meet(&self, stored: &[String]) -> Result<Option<(String, bool)>> {
        let (mut scope, mut new_name, joined) = (Scope::of_element(self, false), "", stored.join("."));
        self.note_seen(&joined);
        self.suggestions.borrow_mut().add(&joined);
        for key in stored {
            let Some(kept) = scope.enter(key, &|_| false) else { return Ok(None) };
            new_name = kept.new_name.unwrap_or(key);
            scope.check_name(key, new_name, &|_| false)?;
            scope = kept.inner;
        }
        Ok(Some((new_name.to_owned(), !scope.changes_nothing())))
    }

    /// Fails if the options cannot apply to the source's elements, as far as that is known without reading them.
    pub(super) fn check(&self, source: &dyn Source) -> Result<()> {
        if self.is_empty() {
            return Ok(());
        }
        let declared = source.declared(None)?;
        let declared = self.declared.get_or_init(|| declared);
        let scope = Scope::of_element(self, false);
        for (from, _) in self.rename.iter().filter(|(from, _)| !from.contains(['.', '['])) {
            let new_name = scope.enter(from, &|_| false).and_then(|kept| kept.new_name);
            new_name.map(|name| scope.check_name(from, name, &|_| false)).transpose()?;
        }
        self.unseen.replace(self.options().map(|(option, name)| (option, name.to_owned())).collect());
        let is_indexed = self.options().all(|(_, name)| name.starts_with('['));
        let has_keys = groups_in(declared).iter().any(|group| group.role() != Some(Role::Tuple) || is_indexed);
        match declared.data_type() {
            DataType::Null => return Ok(()),
            _ if has_keys => {}
            // The source has refused `select` already, unless it is empty.
            _ if self.drop.is_empty() && self.rename.is_empty() && source.properties().applies_select => return Ok(()),
            _ => {
                let error = error!(
                    InvalidArgument,
                    "`select`, `drop` and `rename` need elements with keys or features, and these have none"
                );
                return Err(error.with_option("select").with_option("drop").with_option("rename"));
            }
        }
        let is_wrong = |name: &str| resolve(declared, name).is_none() && !may_appear(declared, name);
        if let Some((option, name)) = self.options().find(|(_, name)| is_wrong(name)) {
            return Err(unknown_key(declared, option, name));
        }
        self.apply(Column::nulls(declared.clone(), 0), source).map(drop)
    }

    /// Asks a decoder for the fields that are kept. What remains after `drop` is known only from a declared type.
    pub fn decoding(&self, source: &dyn Source) -> Decoding {
        // Whether an element counts as damage must not depend on the pass, and counting decodes the dropped fields.
        let narrows = !self.drop.is_empty() && !source.properties().skips_damage && source.message_type().is_none();
        let remaining = self
            .declared
            .get()
            .filter(|declared| narrows && is_group(declared))
            .and_then(|declared| remaining_paths(declared, "", &Scope::of_element(self, has_parts(declared))));
        Decoding { select: remaining.map(Rc::from).or_else(|| self.select.clone()), ..Decoding::default() }
    }

    pub fn apply(&self, elements: Column, source: &dyn Source) -> Result<Column> {
        if self.is_empty() {
            return Ok(elements);
        }
        let mut unseen = self.unseen.borrow_mut();
        unseen.retain(|(_, name)| resolve(&elements.field, name).is_none());
        if !unseen.is_empty() {
            self.suggestions.borrow_mut().add_type(&elements.field);
        }
        let scope = Scope::of_element(self, has_parts(&elements.field));
        Ok(prune(&elements, &scope, source.properties().has_sorted_keys)?.unwrap_or(elements))
    }

    /// The names that no element has had so far.
    pub fn unseen_names(&self) -> Vec<String> {
        self.unseen.borrow().iter().map(|(_, name)| name.clone()).collect()
    }

    pub fn note_seen(&self, name: &str) {
        self.unseen.borrow_mut().retain(|(_, unseen)| unseen != name);
    }

    pub fn closest_name(&self, name: &str) -> Option<String> {
        self.suggestions.borrow().closest(name)
    }

    /// A warning for each name that no element has had. A source that applies `select` reports that option's names itself.
    pub fn warnings(&self, source: &dyn Source) -> Vec<Warning> {
        let is_own = |option: &str| option != "select" || !source.properties().applies_select;
        let warning = |(option, name): &(&str, String)| {
            let closest = self.closest_name(name)?;
            let message =
                format!("No element has \"{name}\", which `{option}` names. The closest name is \"{closest}\".");
            Some(Warning::new(Reason::UnknownSelection, message).about_field(name).with_option(*option))
        };
        self.unseen.borrow().iter().filter(|(option, _)| is_own(option)).filter_map(warning).collect()
    }

    /// Each name that an option gives, with that option.
    fn options(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let selected = self.select.iter().flat_map(|names| names.iter()).map(|name| ("select", name.as_str()));
        let dropped = self.drop.iter().map(|name| ("drop", name.as_str()));
        selected.chain(dropped).chain(self.rename.iter().map(|(from, _)| ("rename", from.as_str())))
    }
}

fn unknown_key(declared: &Field, option: &str, name: &str) -> Error {
    let groups = if has_parts(declared) {
        declared.children().iter().map(|part| &**part).collect()
    } else {
        groups_in(declared)
    };
    let keys =
        quoted_list(groups.iter().flat_map(|group| group.children().iter().map(|key| group.step_to(key.name()))));
    let mut paths = Vec::new();
    for_each_name(declared, &mut |path| paths.push(path.to_owned()));
    let hint = closest_name(name, paths).filter(|closest| closest.contains('.'));
    let hint = hint.map(|closest| format!(". The closest path is \"{closest}\"")).unwrap_or_default();
    error!(InvalidArgument, "`{option}` names \"{name}\", but the keys are {keys}{hint}")
        .with_reason(Reason::UnknownField)
        .in_field(name)
        .with_option(option)
}

fn enter<'a>(scope: &Scope<'a>, group: &Field, key: &str) -> Option<Kept<'a>> {
    scope.enter(&group.step_to(key), &|name| group.child(name).is_some())
}

/// Paths that together cover what is kept of a declared group, unless the group may have other keys.
fn remaining_paths(group: &Field, path: &str, scope: &Scope) -> Option<Vec<String>> {
    if is_open(group) {
        return None;
    }
    let mut paths = Vec::new();
    for child in group.children() {
        let Some(kept) = enter(scope, group, child.name()) else { continue };
        let path = group.path_to(path, child.name());
        let inner = match inner_groups(child)[..] {
            // An object that loses all its fields must still show in which rows it is.
            [inner] if !kept.inner.changes_nothing() => {
                remaining_paths(inner, &path, &kept.inner).filter(|paths| !paths.is_empty() || inner.role().is_none())
            }
            _ => None,
        };
        if inner.is_none() && scope.is_part(child.name()) && is_open(child) {
            return None;
        }
        paths.extend(inner.unwrap_or(vec![path]));
    }
    Some(paths)
}

/// Returns `None` if nothing of the column is selected.
fn prune(column: &Column, scope: &Scope, sorts: bool) -> Result<Option<Column>> {
    let field = &*column.field;
    // The one field of a map's declared or inferred type stands for all its keys.
    if scope.changes_nothing() || field.role() == Some(Role::Map) && column.is_empty() {
        return Ok(Some(column.clone()));
    }
    if let Some(lists) = column.array.as_list_opt::<i32>() {
        let Some(items) = prune(&items_of(column), scope, sorts)? else { return Ok(None) };
        return Ok(Some(items.into_lists(lists.offsets().clone(), column.array.nulls().cloned())?.described_as(field)));
    }
    if is_choice(field) {
        let children = column.children();
        let kept =
            children.iter().filter_map(|each| prune(each, scope, sorts).transpose()).collect::<Result<Vec<_>>>()?;
        return (scope.is_selected || !kept.is_empty()).then(|| column.with_children(kept)).transpose();
    }
    if !is_group(field) {
        return Ok(scope.is_selected.then(|| column.clone()));
    }
    let mut children = Vec::new();
    for child in column.children() {
        let Some(kept) = enter(scope, field, child.name()) else { continue };
        let name = kept.new_name.unwrap_or(child.name());
        scope.check_name(&field.step_to(child.name()), name, &|key| field.child(key).is_some())?;
        let has_fields = !inner_groups(&child.field).is_empty();
        let pruned =
            if has_fields { prune(&child, &kept.inner, sorts)? } else { kept.inner.is_selected.then(|| child.clone()) };
        // A dict that has lost all its fields says nothing, and its decoder may have left it out.
        let is_emptied = |pruned: &Column| {
            let is_empty_dict = |group: &&Field| group.role().is_none() && group.children().is_empty();
            !kept.inner.changes_nothing()
                && !scope.is_part(child.name())
                && groups_in(&pruned.field).iter().any(is_empty_dict)
        };
        children.extend(pruned.filter(|pruned| !is_emptied(pruned)).map(|pruned| pruned.named(name)));
    }
    if field.role() == Some(Role::Tuple) {
        children = children.into_iter().enumerate().map(|(index, item)| item.named(&index.to_string())).collect();
    } else if sorts && field.entry(NAME).is_none() {
        children.sort_by(|a, b| a.name().cmp(b.name()));
    }
    column.with_children(children).map(Some)
}
