//! Finds the fields of one batch, and the columns that hold each.

use super::column::{FieldColumn, Presence};
use super::totals::{Key, Section, Size};
use crate::batch::field::{DECLARATION, SPEC};
use crate::batch::nodes::{Node, nodes_at};
use crate::batch::{FieldExt, Form, Role, View};
use crate::dataset::Dataset;
use crate::tensor::DType;
use crate::tensor::spec::{Component, Spec};

/// Several have the same key if the field's values are of several ranks, for example.
pub struct Found<'a> {
    pub key: Key,
    /// Its position among those of its component.
    pub position: u32,
    pub listed: Listed,
    pub column: Option<FieldColumn<'a>>,
}

/// From when on a field is in the summary.
pub enum Listed {
    /// A spec declares it, with this shape.
    Always(Option<Vec<Size>>),
    /// As soon as a batch has its column, like a column of a table.
    WithColumn,
    /// Once an element has it.
    WhenPresent,
}

/// `messages` is the dataset, if its elements are messages.
pub fn find_fields<'a>(messages: Option<&Dataset>, elements: &'a View) -> Vec<Found<'a>> {
    let mut finder = Finder { found: Vec::new(), section: Section::FEATURES, components: 0, component_start: 0 };
    match messages {
        Some(dataset) => finder.message(dataset, elements),
        None => finder.structure(String::new(), elements),
    }
    finder.found
}

struct Finder<'a> {
    found: Vec<Found<'a>>,
    section: Section,
    components: u32,
    component_start: usize,
}

impl<'a> Finder<'a> {
    /// Divides the part of the elements whose structure is fixed into features and components.
    fn structure(&mut self, path: String, view: &'a View) {
        let is_fixed = matches!(view.role, None | Some(Role::Tuple | Role::SequenceExample | Role::Features));
        if !is_fixed || !matches!(view.form, Form::Struct(_)) || view.column.field.entry(SPEC).is_some() {
            return self.component(path, view);
        }
        let section = if path == "featureLists" { Section::FEATURE_LISTS } else { Section::FEATURES };
        for child in view.children() {
            let path = view.column.field.path_to(&path, child.name());
            if view.role == Some(Role::Features) && child.column.field.entry(DECLARATION).is_none() {
                self.feature(section, path, child);
            } else {
                self.structure(path, child);
            }
        }
    }

    fn feature(&mut self, section: Section, path: String, view: &'a View) {
        self.section = section;
        if view.role == Some(Role::Choice) {
            let column = FieldColumn::new(&Node::root(path.clone(), view), &[], Presence::NoKind);
            self.push(&path, None, Listed::WhenPresent, Some(column));
        }
        self.values(&nodes_at(path, view), || Listed::WhenPresent);
    }

    fn component(&mut self, path: String, view: &'a View) {
        (self.section, self.component_start) = (Section::component(self.components), self.found.len());
        self.components += 1;
        view.column.field.declared_spec().iter().for_each(|spec| self.declare(&path, spec));
        let nodes = nodes_at(path, view);
        if view.column.field.entry(SPEC).is_some() {
            return self.values(&nodes, || Listed::WhenPresent);
        }
        self.values(&nodes, || Listed::WithColumn);
        // A key whose values are all null has no column of values.
        for object in nodes.iter().filter(|node| node.view.role == Some(Role::Object)) {
            let is_null = |child: &&View| child.alternatives().iter().all(|each| matches!(each.form, Form::Null));
            for child in object.view.children().iter().filter(is_null) {
                self.push(
                    &object.view.column.field.path_to(&object.path, child.name()),
                    None,
                    Listed::WithColumn,
                    None,
                );
            }
        }
    }

    /// Lists the fields of a spec, so that an optional that never has a value is in the summary too.
    fn declare(&mut self, path: &str, spec: &Spec) {
        for Component { path, spec } in spec.components_at(path) {
            match spec {
                Spec::Optional(held) => self.declare(&path, &held),
                // A variant is described by the values inside it.
                Spec::Tensor(dtype, shape, _) | Spec::Sparse(dtype, shape) | Spec::Ragged(dtype, shape, ..)
                    if dtype != DType::VARIANT =>
                {
                    let shape =
                        shape.map(|sizes| sizes.iter().map(|size| size.map_or(Size::Varying, Size::Fixed)).collect());
                    self.push(&path, Some(dtype), Listed::Always(shape), None);
                }
                _ => {}
            }
        }
    }

    fn values(&mut self, nodes: &[Node<'a>], listed: fn() -> Listed) {
        for node in nodes {
            if let Some(tensors) = node.tensors() {
                let column = FieldColumn::new(node, nodes, Presence::Row);
                self.push(&node.path, Some(tensors.dtype()), listed(), Some(column));
            } else if is_list(node) && !node.parent.is_some_and(|parent| is_list(&nodes[parent])) {
                let column = FieldColumn::new(node, nodes, Presence::EmptyList);
                self.push(&node.path, None, Listed::WhenPresent, Some(column));
            }
        }
    }

    /// An empty repeated field is present only if the message's type gives it a dtype.
    fn message(&mut self, dataset: &Dataset, view: &'a View) {
        let nodes = nodes_at(String::new(), view);
        let mut is_hidden = Vec::new();
        for node in &nodes {
            // Keys such as `$unknown` are not fields, except in a map.
            let hides = |parent: usize| {
                let Node { path, view, .. } = &nodes[parent];
                let step = &node.path[path.len() + usize::from(!path.is_empty() && node.path.len() > path.len())..];
                is_hidden[parent] || view.role == Some(Role::Object) && step.starts_with('$')
            };
            is_hidden.push(node.parent.is_some_and(hides));
            let is_repeated = is_list(node) || node.tensors().is_some_and(|tensors| tensors.rank() > 0);
            let declared = is_repeated.then(|| declared_dtype(dataset, &node.path)).flatten();
            let presence = if is_repeated && declared.is_none() { Presence::Values } else { Presence::Row };
            let dtype = node.tensors().map(|tensors| tensors.dtype()).or(declared);
            if dtype.is_some() && is_hidden.last() == Some(&false) {
                let column = FieldColumn::new(node, &nodes, presence).flattened();
                self.push(&node.path, dtype, Listed::WhenPresent, Some(column));
            }
        }
    }

    fn push(&mut self, path: &str, dtype: Option<DType>, listed: Listed, column: Option<FieldColumn<'a>>) {
        let key = Key { section: self.section, path: path.to_owned(), dtype };
        self.found.push(Found { key, position: (self.found.len() - self.component_start) as u32, listed, column });
    }
}

fn is_list(node: &Node) -> bool {
    matches!(node.view.form, Form::List(..))
}

/// The message's type knows a field by its stored name.
fn declared_dtype(dataset: &Dataset, path: &str) -> Option<DType> {
    dataset.source.message_path(&dataset.projection.stored_name(path))?.dtype
}
