//! Finds the part of a file's columns that a task asks for.

use tfdata_columnar::{Kind, Node};

use super::{Result, changed};

#[derive(Default)]
pub struct Choice {
    /// The chosen columns, without their omitted fields.
    pub nodes: Vec<Node>,
    /// The numbers of the leaves that must be read for them, in ascending order.
    pub leaves: Vec<usize>,
    /// The leaves that have been passed so far.
    passed: usize,
}

impl Choice {
    /// `positions` and `omitted` are sorted.
    pub fn new(all: &[Node], positions: &[usize], omitted: &[Vec<String>]) -> Result<Self> {
        let mut choice = Self::default();
        for (position, column) in all.iter().enumerate() {
            if positions.binary_search(&position).is_ok() {
                let node = choice.keep(column, &mut vec![column.name.clone()], omitted);
                choice.nodes.push(node);
            } else {
                choice.pass(column);
            }
        }
        if choice.nodes.len() == positions.len() { Ok(choice) } else { Err(changed()) }
    }

    fn keep(&mut self, node: &Node, path: &mut Vec<String>, omitted: &[Vec<String>]) -> Node {
        let (first_leaf, depth, mut children) = (self.passed, path.len(), Vec::new());
        for child in &node.children {
            path.extend((node.kind == Kind::Struct).then(|| child.name.clone()));
            if omitted.binary_search(path).is_ok() {
                self.pass(child);
            } else {
                children.push(self.keep(child, path, omitted));
            }
            path.truncate(depth);
        }
        self.passed += usize::from(node.children.is_empty());
        // A struct that keeps no field still needs a leaf, whose levels say where it is null.
        if children.is_empty() {
            self.leaves.push(first_leaf);
        }
        Node { children, ..node.clone() }
    }

    fn pass(&mut self, node: &Node) {
        self.passed += usize::from(node.children.is_empty());
        node.children.iter().for_each(|child| self.pass(child));
    }
}
