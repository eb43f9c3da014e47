//! Finds what a name stands for in one batch, and gives its values, length and size in each row.

use super::Value;
use crate::batch::nodes::Node;
use crate::batch::{Form, Role, View};
use crate::dataset::MessagePath;
use crate::tensor::DType;

/// The rule by which a name stands for a path.
#[derive(Clone, Copy, Default)]
pub struct Naming {
    /// The features of a `SequenceExample` can also be named without their part.
    pub is_sequence: bool,
}

impl Naming {
    /// An element that is not a group of fields has the name `value`.
    pub fn names_of(self, path: &str, is_group: bool) -> impl Iterator<Item = &str> {
        let own = if path.is_empty() { (!is_group).then_some("value") } else { Some(path) };
        let parts = if self.is_sequence { &["context.", "featureLists."][..] } else { &[] };
        own.into_iter().chain(parts.iter().filter_map(|part| path.strip_prefix(part)))
    }
}

/// One name can stand for several nodes, such as the types of a choice.
#[derive(Default)]
pub struct NamedField<'a> {
    named: Vec<Node<'a>>,
    /// The nodes with values among those and inside them.
    leaves: Vec<Node<'a>>,
    /// The nodes that have a first dimension, each with the outermost list around it, or else itself.
    measured: Vec<(Node<'a>, Node<'a>)>,
    message: Option<&'a MessagePath>,
    /// The messages that get the field's default if they lack the field.
    holders: Vec<Node<'a>>,
}

/// Where a node is, relative to the name.
#[derive(Clone, Copy, PartialEq)]
enum Relation {
    Outside,
    /// It is a group, or a choice, whose length is that of its fields.
    Unmeasured,
    /// It has a length of its own, or is inside a node that has.
    Measured,
}

fn is_group(view: &View) -> bool {
    matches!(view.form, Form::Struct(_)) && !view.role.is_some_and(Role::is_wrapper)
}

impl<'a> NamedField<'a> {
    pub(super) fn new(name: &str, nodes: &[Node<'a>], naming: Naming, message: Option<&'a MessagePath>) -> Self {
        let has_name = |node: &Node| {
            node.view.role != Some(Role::Features)
                && naming.names_of(&node.path, is_group(node.view)).any(|own| own == name)
        };
        let is_key = |node: &Node| node.parent.is_some_and(|parent| nodes[parent].path.is_empty());
        // A key that exists as written wins over a path.
        let only_keys = !naming.is_sequence && nodes.iter().any(|node| is_key(node) && node.path == name);
        let mut field = Self { message, ..Self::default() };
        let mut relations = Vec::with_capacity(nodes.len());
        for node in nodes {
            let outer = node.parent.map_or(Relation::Outside, |parent| relations[parent]);
            let is_named = has_name(node) && (!only_keys || is_key(node) || outer != Relation::Outside);
            let role = node.view.role;
            let has_length = role != Some(Role::Choice) && (!is_group(node.view) || role == Some(Role::Map));
            let relation = match outer {
                Relation::Outside if !is_named => Relation::Outside,
                Relation::Measured => Relation::Measured,
                _ if has_length || message.is_some() => {
                    let around = std::iter::successors(Some(node), |node| Some(&nodes[node.parent?]));
                    let list = around.filter(|node| matches!(node.view.form, Form::List(..))).last();
                    field.measured.push((node.clone(), list.unwrap_or(node).clone()));
                    Relation::Measured
                }
                _ => Relation::Unmeasured,
            };
            relations.push(relation);
            field.named.extend(is_named.then(|| node.clone()));
            field.leaves.extend((relation != Relation::Outside && node.tensors().is_some()).then(|| node.clone()));
        }
        if let Some(default) = message.and_then(|message| message.default.as_ref()) {
            let is_holder = |node: &&Node| node.view.role == Some(Role::Object) && node.path == default.holder;
            field.holders = nodes.iter().filter(is_holder).cloned().collect();
        }
        field
    }

    pub(super) fn is_complex(&self) -> bool {
        self.named.iter().filter_map(Node::tensors).any(|tensors| tensors.dtype().complex_part().is_some())
    }

    pub(super) fn has_default(&self) -> bool {
        !self.holders.is_empty()
    }

    /// A feature with no kind is present. An explicit null is not, and nor is a message's empty map or list of messages.
    pub(super) fn is_present(&self, row: usize) -> bool {
        match self.message {
            Some(MessagePath { dtype: None, .. }) => self.size(row) > 0,
            _ => self.named.iter().any(|node| node.is_present(row)),
        }
    }

    /// The number of values. For a message's field it is the number of items, which may be messages themselves.
    pub(super) fn size(&self, row: usize) -> u64 {
        if self.message.is_some() {
            let items = |node: &Node| node.rows(row).map(|row| first_dimension(node.view, row)).sum::<u64>();
            return self.measured.iter().map(|(node, _)| items(node)).sum();
        }
        let leaves = self.leaves.iter().filter_map(|node| Some((node, node.tensors()?)));
        leaves.flat_map(|(node, tensors)| node.rows(row).map(|row| tensors.range(row).len() as u64)).sum()
    }

    /// The first dimension, or the one that a group's fields share. The error has two paths whose lengths differ.
    pub(super) fn length(&self, row: usize) -> Result<u64, [(&str, u64); 2]> {
        if self.message.is_some() {
            return Ok(self.size(row));
        }
        let present = self.measured.iter().filter(|(node, _)| node.is_present(row));
        let mut lengths = present.map(|(node, outermost)| (node.path.as_str(), first_dimension(outermost.view, row)));
        let Some(first) = lengths.next() else { return Ok(0) };
        lengths.find(|(_, length)| *length != first.1).map_or(Ok(first.1), |other| Err([first, other]))
    }

    /// Whether `test` accepts one of the row's values, among which are the defaults of unset proto2 fields.
    pub(super) fn any(&self, row: usize, test: &mut dyn FnMut(Value<&'a [u8]>) -> bool) -> bool {
        self.any_stored(row, test)
            || self.message.and_then(|message| message.default.as_ref()).is_some_and(|default| {
                let holders: usize = self.holders.iter().map(|node| node.rows(row).count()).sum();
                let value = match default.dtype {
                    DType::STRING => Value::String(&default.bytes[..]),
                    dtype => Value::Number(dtype.read(&default.bytes), dtype),
                };
                (self.size(row)..holders as u64).any(|_| test(value))
            })
    }

    pub(super) fn for_each(&self, row: usize, mut visit: impl FnMut(Value<&'a [u8]>)) {
        self.any(row, &mut |value| {
            visit(value);
            false
        });
    }

    /// Whether `test` accepts one of the values that the row stores. A complex number is given as its two parts.
    pub fn any_stored(&self, row: usize, test: &mut dyn FnMut(Value<&'a [u8]>) -> bool) -> bool {
        self.named.iter().any(|node| {
            let Some(tensors) = node.tensors() else { return false };
            let (values, dtype) = (&tensors.values, tensors.dtype());
            if values.offsets.is_some() {
                return node.positions(row).any(|position| test(Value::String(values.get(position))));
            }
            let part = dtype.complex_part().unwrap_or(dtype);
            node.rows(row).any(|row| {
                let mut items = values.slice(tensors.range(row)).chunks_exact(part.size());
                items.any(|bytes| test(Value::Number(part.read(bytes), dtype)))
            })
        })
    }
}

/// It is 1 for a scalar or a message, and the number of entries for a map.
fn first_dimension(view: &View, row: usize) -> u64 {
    let dimension = match (&view.form, view.role) {
        (Form::Tensors(tensors), _) => tensors.dimensions(row).next(),
        (Form::List(offsets, _), _) => Some((offsets[row + 1] - offsets[row]) as u64),
        (Form::Struct(entries), Some(Role::Map)) => {
            Some(entries.iter().filter(|entry| entry.is_valid(row)).count() as u64)
        }
        (_, Some(Role::Sparse)) => view.part("denseShape", row).and_then(|shape| shape.sizes(row).next()),
        (_, Some(Role::Ragged)) => match view.row_splits(row).next() {
            Some(splits) => Some(splits.range(row).len().saturating_sub(1) as u64),
            None => view.part("values", row).and_then(|values| values.dimensions(row).next()),
        },
        _ => None,
    };
    dimension.unwrap_or(1)
}
