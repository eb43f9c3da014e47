//! Lists the parts of a column by their paths, for the operations that name a field or look at all of them.

use std::ops::Range;
use std::rc::Rc;

use super::field::{FieldExt, Role};
use super::view::{Form, Tensors, View};

/// One part of the elements. Several nodes have the same path if it leads to a list and its items, to values of
/// several types, or to a ragged or sparse tensor and its values.
#[derive(Clone)]
pub struct Node<'a> {
    /// Such as `steps.reward` or `meta[1]`. It is empty for the whole element.
    pub path: String,
    pub view: &'a View,
    /// The position of the enclosing node among all the nodes.
    pub parent: Option<usize>,
    /// Inside a list, the first of the view's rows that belongs to each element, and then their number.
    starts: Option<Rc<[usize]>>,
}

/// Returns every node, each before those inside it. Choices and optionals are looked through, except that a feature's
/// choice is a node, because a feature with no kind is still present.
pub fn nodes(elements: &View) -> Vec<Node<'_>> {
    nodes_at(String::new(), elements)
}

/// The same for one part of the elements, which has this path and is not inside a list.
pub fn nodes_at(path: String, part: &View) -> Vec<Node<'_>> {
    let mut nodes = Vec::new();
    collect(Node::root(path, part), &mut nodes);
    nodes
}

fn collect<'a>(node: Node<'a>, nodes: &mut Vec<Node<'a>>) {
    let view = node.view;
    let is_feature = node.parent.is_some_and(|parent| nodes[parent].view.role == Some(Role::Features));
    let is_listed = match view.role {
        Some(Role::Optional) => false,
        Some(Role::Choice) => is_feature,
        _ => true,
    };
    let parent = if is_listed { Some(nodes.len()) } else { node.parent };
    if is_listed {
        nodes.push(node.clone());
    }
    match &view.form {
        Form::List(offsets, items) => {
            let start = |row: usize| offsets[row] as usize;
            let starts = match &node.starts {
                Some(starts) => starts.iter().copied().map(start).collect(),
                None => (0..=view.len()).map(start).collect(),
            };
            collect(Node { view: items, parent, starts: Some(starts), ..node }, nodes);
        }
        Form::Struct(children) => {
            let has_only_values = matches!(view.role, Some(Role::Ragged | Role::Sparse));
            for child in children.iter().filter(|child| !has_only_values || child.name() == "values") {
                let path = view.column.field.path_to(&node.path, child.name());
                collect(Node { path, view: child, parent, starts: node.starts.clone() }, nodes);
            }
        }
        Form::Null | Form::Tensors(_) => {}
    }
}

impl<'a> Node<'a> {
    pub fn root(path: String, view: &'a View) -> Self {
        Self { path, view, parent: None, starts: None }
    }

    pub fn is_inside_list(&self) -> bool {
        self.starts.is_some()
    }

    /// The rows of the view that belong to an element, null or not. Outside a list that is the element's own row.
    #[inline]
    pub fn slots(&self, element: usize) -> Range<usize> {
        self.starts.as_ref().map_or(element..element + 1, |starts| starts[element]..starts[element + 1])
    }

    /// The rows of the view that belong to an element, and are not null.
    #[inline]
    pub fn rows(&self, element: usize) -> impl Iterator<Item = usize> + Clone + use<'a> {
        let view = self.view;
        self.slots(element).filter(move |row| view.is_valid(*row))
    }

    pub fn is_present(&self, element: usize) -> bool {
        self.rows(element).next().is_some()
    }

    pub fn tensors(&self) -> Option<&'a Tensors> {
        self.view.tensors()
    }

    /// The positions of an element's values among those of [`Node::tensors`]. A list or a struct has none of its own.
    #[inline]
    pub fn positions(&self, element: usize) -> impl Iterator<Item = usize> + Clone + use<'a> {
        let tensors = self.tensors();
        self.rows(element).flat_map(move |row| tensors.map_or(0..0, |tensors| tensors.range(row)))
    }
}
