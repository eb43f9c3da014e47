//! Divides a batch into fields that are the same whichever format stored it.
//!
//! Nested keys and joined names give one path. A list of structs becomes a list for each of their fields, an optional
//! its value, and a ragged tensor nested lists. A null is the same as a missing key.

use std::collections::BTreeMap;

use arrow_buffer::OffsetBuffer;

use super::conventions::{Conventions, Fact};
use super::digits::{digits_of, padded};
use super::leaf::{Kind, Leaf, Unwrapping};
use crate::batch::fit::nest;
use crate::batch::foreign::{Foreign, Mark, with_times_as_text};
use crate::batch::infer::innermost;
use crate::batch::{FieldExt, Form, Role, Tensors, View};
use crate::error::Result;
use crate::ops::digest::encoder::Numbers;
use crate::tensor::{Class, DType};

/// It precedes each step of a path, and sorts first, so the paths inside another come directly after it.
const SEPARATOR: char = '\0';
/// A longer list is not taken for a tuple.
const MAX_TUPLE_ITEMS: usize = 1024;
/// A name with more parts is not a path, and each part would cost a copy of all those before it.
const MAX_STEPS: usize = 128;

pub struct Field {
    pub path: String,
    /// The path as this dataset writes it.
    pub name: String,
    pub number: usize,
    pub unwrapping: Unwrapping,
    pub leaf: Leaf,
    /// The value for the rows in which the field is an object, and no field inside it has anything.
    empty_object: Option<Leaf>,
    /// The number of lists that belong to the sequences around the field.
    outer_lists: usize,
    /// The same with its own, if it is a sequence.
    lists: usize,
    /// The position of the next field that is not inside it.
    end: usize,
}

/// The fields of one batch, in the order of their paths.
#[derive(Default)]
pub struct Fields(pub Vec<Field>);

impl Fields {
    /// The result may be used only if `conventions` then settle.
    pub fn new(elements: &View, conventions: &mut Conventions) -> Result<Self> {
        let mut found = Found::new();
        Finder(conventions).find(elements, &Location::default(), &mut found)?;
        let (mut fields, mut open): (Vec<Field>, Vec<usize>) = Default::default();
        for (path, Entry { name, leaf, empty_object }) in found {
            let position = fields.len();
            while open.pop_if(|outer| !is_inside(&path, &fields[*outer].path)).is_some() {}
            // Only a field that has others inside it is affected by being a sequence.
            if let Some(parent) = open.last().map(|parent| &mut fields[*parent]) {
                parent.lists = parent.lists.max(conventions.value(&parent.path, Fact::Sequence));
            }
            let lists = open.last().map_or(0, |parent| fields[*parent].lists);
            open.iter().for_each(|outer| fields[*outer].end = position + 1);
            open.push(position);
            let is_feature_list = is_inside(&path, "\0featureLists");
            fields.push(Field {
                number: conventions.number(&path),
                unwrapping: if is_feature_list { Unwrapping::Everywhere } else { Unwrapping::Outermost },
                empty_object: empty_object.filter(|_| lists == 0),
                outer_lists: lists,
                end: position + 1,
                path,
                name,
                leaf,
                lists,
            });
        }
        Ok(Self(fields))
    }

    /// Sets each item of `values` to the leaf that has that field's value in a row, if the row has one.
    ///
    /// A list of no structs has no fields, whereas a struct of empty lists has. So inside a sequence, a field counts
    /// only if one of the steps has it. If none does, the sequence itself has the lists.
    pub fn values<'a>(&'a self, row: usize, values: &mut Vec<Option<&'a Leaf>>) {
        values.resize(self.0.len(), None);
        let mut next_with_value = self.0.len();
        for (position, field) in self.0.iter().enumerate().rev() {
            values[position] = if field.leaf.depth(row) > field.lists {
                Some(&field.leaf)
            } else if next_with_value < field.end {
                None
            } else {
                let inner = if field.lists > field.outer_lists { &self.0[position..field.end] } else { &[] };
                let lists = inner.iter().map(|each| &each.leaf).max_by_key(|leaf| leaf.depth(row));
                lists.into_iter().chain(&field.empty_object).find(|leaf| leaf.depth(row) > field.outer_lists)
            };
            if values[position].is_some() {
                next_with_value = position;
            }
        }
    }
}

fn is_inside(path: &str, outer: &str) -> bool {
    path.strip_prefix(outer).is_some_and(|rest| rest.starts_with(SEPARATOR))
}

struct Entry {
    name: String,
    leaf: Leaf,
    empty_object: Option<Leaf>,
}

type Found = BTreeMap<String, Entry>;

#[derive(Clone, Default)]
struct Location {
    path: String,
    name: String,
    lists: usize,
}

impl Location {
    fn entry<'a>(&self, found: &'a mut Found) -> &'a mut Entry {
        let new = || Entry { name: self.name.clone(), leaf: Leaf::NOTHING, empty_object: None };
        found.entry(self.path.clone()).or_insert_with(new)
    }

    fn add(&self, leaf: Leaf, found: &mut Found) {
        self.entry(found).leaf.join(leaf);
    }
}

struct Finder<'a>(&'a mut Conventions);

impl Finder<'_> {
    fn find(&mut self, view: &View, at: &Location, found: &mut Found) -> Result<()> {
        let is_wrapper = view.role.is_some_and(|role| role == Role::Tuple || role.is_wrapper());
        let is_dict = matches!(view.form, Form::Struct(_)) && !is_wrapper;
        if at.path.is_empty() && !is_dict && view.role != Some(Role::Choice) {
            self.0.learn("", Fact::NotDict);
        }
        at.entry(found);
        match (&view.form, view.role) {
            (Form::Null, _) => Ok(()),
            (Form::Tensors(tensors), _) => self.tensors(view, tensors, at, found),
            (Form::List(offsets, items), _) => self.list(view, offsets, items, at, found),
            (Form::Struct(types), Some(Role::Choice | Role::Optional)) => {
                types.iter().try_for_each(|each| self.find(each, at, found))
            }
            (_, Some(Role::Ragged)) if let Some(lists) = nest::ragged(view)? => self.find(&lists.view(), at, found),
            (Form::Struct(_), _) => self.structure(view, at, found),
        }
    }

    fn tensors(&mut self, view: &View, tensors: &Tensors, at: &Location, found: &mut Found) -> Result<()> {
        if tensors.rank() > 0 && self.0.has(&at.path, Fact::Tuple) {
            let (offsets, items) = nest::outermost(view, tensors)?;
            return self.list(view, &offsets, &items.view(), at, found);
        }
        let (dtype, mut numbers) = (tensors.dtype().complex_part().unwrap_or(tensors.dtype()), Numbers::ByValue);
        let (foreign, mut tensors) = (Foreign::of(innermost(&view.column.field)), tensors.clone());
        match dtype.class() {
            // As text, a time shows its unit. Only beside a format that has no times is it the bare number.
            Class::Signed if foreign.is_some() => {
                if !self.0.has(&at.path, Fact::Integers) {
                    return self.find(&with_times_as_text(view.column.clone())?.view(), at, found);
                }
            }
            Class::Signed => self.0.learn(&at.path, Fact::Integers),
            Class::Bytes if let Some(own) = foreign.as_ref().and_then(digits_of) => {
                self.0.raise(&at.path, Fact::Digits, own);
                let most = self.0.value(&at.path, Fact::Digits);
                if own < most {
                    tensors.values = padded(&tensors.values, own, most)?;
                }
            }
            Class::Bool => self.0.learn(&at.path, Fact::Booleans),
            Class::Float if dtype != DType::FLOAT64 => self.0.learn(&at.path, Fact::NarrowFloats),
            Class::Float if self.0.has(&at.path, Fact::NarrowFloats) => numbers = Numbers::AsFloat32,
            _ => {}
        }
        at.add(Leaf { nulls: view.nulls.clone(), kind: Kind::Tensors(tensors, numbers) }, found);
        Ok(())
    }

    fn list(
        &mut self,
        view: &View,
        offsets: &OffsetBuffer<i32>,
        items: &View,
        at: &Location,
        found: &mut Found,
    ) -> Result<()> {
        let longest = self.0.has(&at.path, Fact::Tuple).then(|| offsets.lengths().max().unwrap_or(0));
        if let Some(length) = longest.filter(|length| *length <= MAX_TUPLE_ITEMS) {
            return (0..length).try_for_each(|position| {
                let (path, name) = (format!("{}{SEPARATOR}{position}", at.path), format!("{}[{position}]", at.name));
                let wrap = |leaf| Kind::Item(offsets.clone(), position, leaf);
                self.inside(view, items, &Location { path, name, ..*at }, &wrap, found)
            });
        }
        let inner = Location { lists: at.lists + 1, ..at.clone() };
        if items.alternatives().iter().all(|each| matches!(each.form, Form::Null)) {
            self.0.raise(&at.path, Fact::Sequence, inner.lists);
        }
        self.inside(view, items, &inner, &|leaf| Kind::List(offsets.clone(), leaf), found)
    }

    /// Adds the fields of the items of `lists`, each with what `wrap` puts around it.
    fn inside(
        &mut self,
        lists: &View,
        items: &View,
        at: &Location,
        wrap: &dyn Fn(Box<Leaf>) -> Kind,
        found: &mut Found,
    ) -> Result<()> {
        let mut inner = Found::new();
        self.find(items, at, &mut inner)?;
        for (path, Entry { name, leaf, empty_object }) in inner {
            let wrapped = |leaf| Leaf { nulls: lists.nulls.clone(), kind: wrap(Box::new(leaf)) };
            let entry = Location { path, name, lists: 0 }.entry(found);
            entry.leaf.join(wrapped(leaf));
            entry.empty_object = entry.empty_object.take().or(empty_object.map(wrapped));
        }
        Ok(())
    }

    fn structure(&mut self, view: &View, at: &Location, found: &mut Found) -> Result<()> {
        match view.role {
            Some(Role::Tuple) => [Fact::Tuple, Fact::Implied].into_iter().for_each(|fact| self.0.learn(&at.path, fact)),
            Some(Role::Features) => self.0.learn(&at.path, Fact::Implied),
            None if view.children().is_empty() => self.0.learn(&at.path, Fact::Implied),
            _ => {}
        }
        if at.lists > 0 {
            self.0.raise(&at.path, Fact::Sequence, at.lists);
        } else if !at.path.is_empty() && !self.0.has(&at.path, Fact::Implied) {
            let kind = Kind::EmptyObject { is_true: self.0.has(&at.path, Fact::Booleans) };
            at.entry(found).empty_object = Some(Leaf { nulls: view.nulls.clone(), kind });
        }
        let mut children: Vec<_> = view.children().iter().collect();
        children.sort_unstable_by_key(|child| child.name());
        for child in children {
            let name = match view.role {
                Some(role) if role.is_wrapper() => format!("{}.{}", at.name, child.name()),
                _ => view.column.field.path_to(&at.name, child.name()),
            };
            let mut inner = Location { name, ..at.clone() };
            if !(at.name.is_empty() && child.name() == "value" && self.0.has("", Fact::NotDict)) {
                for step in steps(child.name()) {
                    if inner.path.len() > at.path.len() {
                        self.0.learn(&inner.path, Fact::Implied);
                        inner.entry(found);
                    }
                    inner.path.extend([SEPARATOR].into_iter().chain(step.chars()));
                }
            }
            self.find(child, &inner, found)?;
        }
        Ok(())
    }
}

/// Divides a joined name, such as `meta[1].weight` or `image/height`.
fn steps(name: &str) -> Vec<&str> {
    let mut steps = Vec::new();
    for mut part in name.split(['/', '.']) {
        let start = steps.len();
        while let Some((before, index)) = part.strip_suffix(']').and_then(|rest| rest.rsplit_once('['))
            && index.parse::<u32>().is_ok()
        {
            steps.push(index);
            part = before;
        }
        steps.extend(Some(part).filter(|part| !part.is_empty() || steps.len() == start));
        steps[start..].reverse();
    }
    if steps.len() > MAX_STEPS { vec![name] } else { steps }
}
