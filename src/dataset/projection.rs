//! The options `select`, `drop` and `rename`, which apply to the top-level keys of decoded elements.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use serde::Deserialize;

use super::{FieldPath, Source};
use crate::batch::field::NAME;
use crate::batch::{Column, FieldExt, Role};
use crate::decode::closest_name;
use crate::error;
use crate::error::{Reason, Result, quoted_list};
use crate::warning::Warning;

const MAX_REMEMBERED_NAMES: usize = 10_000;

#[derive(Default, Deserialize)]
pub struct Projection {
    pub select: Option<Rc<[String]>>,
    pub drop: Vec<String>,
    /// Pairs of a stored name and a new one.
    pub rename: Vec<(String, String)>,
    /// The stored names that have been met.
    #[serde(skip)]
    seen: RefCell<BTreeSet<String>>,
}

impl Projection {
    pub fn is_empty(&self) -> bool {
        self.select.is_none() && self.drop.is_empty() && self.rename.is_empty()
    }

    /// The name that a stored key gets, or `None` if it is left out.
    pub fn name_for<'a>(&'a self, stored: &'a str) -> Option<&'a str> {
        let is_among = |names: &[String]| names.iter().any(|name| name == stored);
        let renamed = self.rename.iter().find(|(from, _)| from == stored).map_or(stored, |(_, to)| to);
        (!is_among(&self.drop) && self.select.as_deref().is_none_or(is_among)).then_some(renamed)
    }

    /// The path that a stored field gets, or `None` if it is left out.
    pub fn path_for(&self, stored: &[String]) -> Option<FieldPath> {
        let Some((first, rest)) = stored.split_first() else { return Some(Vec::new()) };
        Some([&[self.name_for(first)?.to_owned()], rest].concat())
    }

    /// Like [`Projection::name_for`], for a key that an element has. It fails if another key has taken that name.
    pub fn meet<'a>(&'a self, stored: &'a str) -> Result<Option<&'a str>> {
        let mut seen = self.seen.borrow_mut();
        let is_named =
            || self.options().any(|(_, name)| name == stored) || self.rename.iter().any(|(_, to)| to == stored);
        if !seen.contains(stored) && (seen.len() < MAX_REMEMBERED_NAMES || is_named()) {
            seen.insert(stored.to_owned());
        }
        self.name_for(stored).map(|name| self.check_collision(stored, name)).transpose()
    }

    /// Fails if the options cannot apply to the source's elements, as far as that is known without reading them.
    pub(super) fn check(&self, source: &dyn Source) -> Result<()> {
        for (from, _) in &self.rename {
            self.name_for(from).map(|name| self.check_collision(from, name)).transpose()?;
        }
        if self.changes_nothing(source) {
            return Ok(());
        }
        let declared = source.declared(None)?;
        let parts = match (declared.role(), declared.data_type()) {
            (_, arrow_schema::DataType::Null) => return Ok(()),
            (Some(Role::SequenceExample), _) => declared.children(),
            (None | Some(Role::Features | Role::Object), arrow_schema::DataType::Struct(_)) => {
                std::slice::from_ref(&declared)
            }
            _ => {
                let error = error!(
                    InvalidArgument,
                    "`drop` and `rename` need elements with keys or features, and these have none"
                );
                return Err(error.with_option("drop").with_option("rename"));
            }
        };
        // Features that were not declared, and the keys of objects, are known only once they have been read.
        if parts
            .iter()
            .any(|part| part.role() == Some(Role::Features) || part.role().is_some() && part.children().is_empty())
        {
            return Ok(());
        }
        let keys: Vec<_> = parts.iter().flat_map(|part| part.children()).map(|child| child.name().as_str()).collect();
        if let Some((option, name)) = self.options().find(|(_, name)| !keys.contains(name)) {
            let error = error!(InvalidArgument, "`{option}` names \"{name}\", but the keys are {}", quoted_list(&keys));
            return Err(error.with_option(option));
        }
        keys.into_iter().try_for_each(|key| self.meet(key).map(drop))
    }

    pub(super) fn apply(&self, elements: Column, source: &dyn Source) -> Result<Column> {
        match elements.field.role() {
            _ if self.changes_nothing(source) => Ok(elements),
            Some(Role::SequenceExample | Role::Choice) => {
                let parts = elements.children().into_iter().map(|part| self.apply(part, source));
                elements.with_children(parts.collect::<Result<_>>()?)
            }
            None | Some(Role::Features | Role::Object) if !elements.field.children().is_empty() => {
                let mut kept = Vec::new();
                for child in elements.children() {
                    kept.extend(self.meet(child.name())?.map(|name| child.clone().named(name)));
                }
                if source.properties().has_sorted_keys && elements.field.entry(NAME).is_none() {
                    kept.sort_by(|a, b| a.name().cmp(b.name()));
                }
                elements.with_children(kept)
            }
            _ => Ok(elements),
        }
    }

    /// A warning for each name that no element has had. A source that applies `select` reports those names itself.
    pub fn warnings(&self, source: &dyn Source) -> Vec<Warning> {
        let seen = self.seen.borrow();
        let is_own = |option: &str| option != "select" || !source.properties().applies_select;
        let unknown = self.options().filter(|(option, name)| is_own(option) && !seen.contains(*name));
        let warning = |(option, name): (&str, &str)| {
            let closest = closest_name(name, seen.iter().cloned().collect())?;
            let message =
                format!("No element has \"{name}\", which `{option}` names. The closest name is \"{closest}\".");
            Some(Warning::new(Reason::UnknownSelection, message).about_field(name).with_option(option))
        };
        unknown.filter_map(warning).collect()
    }

    fn changes_nothing(&self, source: &dyn Source) -> bool {
        self.drop.is_empty() && self.rename.is_empty() && (self.select.is_none() || source.properties().applies_select)
    }

    /// Each name that an option gives, with that option.
    fn options(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let selected = self.select.iter().flat_map(|names| names.iter()).map(|name| ("select", name.as_str()));
        let dropped = self.drop.iter().map(|name| ("drop", name.as_str()));
        selected.chain(dropped).chain(self.rename.iter().map(|(from, _)| ("rename", from.as_str())))
    }

    fn check_collision<'a>(&self, stored: &str, name: &'a str) -> Result<&'a str> {
        let mut renamed = self.rename.iter().map(|(from, _)| from.as_str());
        match renamed.find(|other| *other != stored && self.name_for(other) == Some(name)) {
            Some(other) => Err(error!(
                InvalidArgument,
                "`rename` would give both \"{other}\" and \"{stored}\" the name \"{name}\""
            )
            .with_reason(Reason::NameCollision)
            .with_option("rename")),
            None => Ok(name),
        }
    }
}
