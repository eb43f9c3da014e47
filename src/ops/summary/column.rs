//! Adds the columns that one field has in a batch to the field's totals.

use std::ops::Range;

use super::extremes::Extreme;
use super::totals::{FieldTotals, LENGTH, Size};
use crate::batch::nodes::Node;
use crate::batch::{Cell, Form, Layout, Role, Tensors, Values, View};
use crate::content::Content;
use crate::error::Result;
use crate::tensor::Items;

/// What an element must have in a column in order to have the field.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Presence {
    /// A row that is not null.
    Row,
    /// At least one value.
    Values,
    /// Lists in which no item has a type.
    EmptyList,
    /// A feature with no kind.
    NoKind,
}

pub struct FieldColumn<'a> {
    node: Node<'a>,
    presence: Presence,
    /// The lists around the node, with the outermost first. Each gives the field a dimension.
    lists: Vec<Node<'a>>,
    /// The ragged or sparse tensors whose values these are.
    holder: Option<&'a View>,
    /// A message's field is one vector of the values in all its lists.
    is_flat: bool,
}

impl<'a> FieldColumn<'a> {
    pub fn new(node: &Node<'a>, nodes: &[Node<'a>], presence: Presence) -> Self {
        let parent_of = |node: &Node| node.parent.map(|parent| &nodes[parent]);
        let around = std::iter::successors(Some(node), |node| parent_of(node));
        let mut lists: Vec<_> = around.filter(|node| matches!(node.view.form, Form::List(..))).cloned().collect();
        lists.reverse();
        let parent = parent_of(node).map(|parent| parent.view);
        let holder = parent.filter(|parent| matches!(parent.role, Some(Role::Ragged | Role::Sparse)));
        Self { node: node.clone(), presence, lists, holder, is_flat: false }
    }

    pub fn flattened(self) -> Self {
        Self { is_flat: true, ..self }
    }

    pub fn is_present(&self, element: usize) -> bool {
        let Self { node, .. } = self;
        match self.presence {
            Presence::Row => node.is_present(element),
            Presence::Values => self.length(element) > 0,
            Presence::EmptyList => node.is_present(element) && !node.rows(element).any(|row| has_type(node.view, row)),
            Presence::NoKind => matches!(node.view.cell(element), Cell::Null),
        }
    }

    /// Appends all the column's values.
    pub fn copy_values(&self, items: &mut Items) -> Result<()> {
        let Some(tensors @ Tensors { values, .. }) = self.node.tensors() else { return Ok(()) };
        self.runs(tensors).into_iter().try_for_each(|mut run| match values.offsets {
            Some(_) => run.try_for_each(|position| items.push_string(values.get(position))),
            None => items.push_bytes(values.slice(run)),
        })
    }

    /// The values, and the positions of those that the elements have.
    pub fn values(&self) -> Option<(&Values, Vec<Range<usize>>)> {
        self.node.tensors().map(|tensors| (&tensors.values, self.runs(tensors)))
    }

    /// The size of the last axis, wherever that has values. A scalar has no axis, and counts as varying.
    pub fn last_size(&self) -> Size {
        let (view, Some(tensors)) = (self.node.view, self.node.tensors()) else { return Size::Unseen };
        let rows = view.valid_rows().filter(|row| !tensors.range(*row).is_empty());
        let of_lengths = |lengths: &mut dyn Iterator<Item = u64>| common_size(lengths.filter(|length| *length > 0));
        let of_ragged = |ragged: &View, row| match ragged.row_splits(row).last() {
            Some(splits) => of_lengths(&mut splits.sizes(row).zip(splits.sizes(row).skip(1)).map(|(a, b)| b - a)),
            None => Size::Fixed(tensors.dimension(row, 0)),
        };
        match (tensors.rank(), self.holder, self.lists.last().map(|list| &list.view.form)) {
            _ if rows.clone().next().is_none() => Size::Unseen,
            (_, Some(holder), _) if holder.role == Some(Role::Sparse) => Size::Varying,
            (1, Some(ragged), _) => rows.map(|row| of_ragged(ragged, row)).fold(Size::Unseen, Size::merge),
            (0, _, Some(Form::List(offsets, _))) => of_lengths(&mut offsets.lengths().map(|length| length as u64)),
            (0, ..) => Size::Varying,
            (rank, ..) => common_size(rows.map(|row| tensors.dimension(row, rank - 1))),
        }
    }

    /// The number of an element's values.
    fn length(&self, element: usize) -> usize {
        self.node.tensors().map_or(0, |tensors| self.node.rows(element).map(|row| tensors.range(row).len()).sum())
    }

    /// The positions of the values, without those that only fill the null rows. No run is empty.
    fn runs(&self, tensors: &Tensors) -> Vec<Range<usize>> {
        let mut runs: Vec<Range<usize>> = Vec::new();
        let mut add = |(start, end): (usize, usize)| match (runs.last_mut(), tensors.start(start)..tensors.start(end)) {
            (_, run) if run.is_empty() => {}
            (Some(last), run) if last.end == run.start => last.end = run.end,
            (_, run) => runs.push(run),
        };
        match &self.node.view.nulls {
            Some(nulls) => nulls.valid_slices().for_each(add),
            None => add((0, self.node.view.len())),
        }
        runs
    }

    /// If at most the first dimension varies, three elements tell all about the shapes and the lengths: the first, the
    /// first of the shortest, and the first of the longest.
    fn telling_elements(&self) -> Option<[usize; 3]> {
        let view = self.node.view;
        if self.presence != Presence::Row || !self.lists.is_empty() || self.holder.is_some() {
            return None;
        }
        let first = view.valid_rows().next()?;
        let offsets = match &view.tensors()?.layout {
            Layout::Fixed { .. } => return Some([first; 3]),
            Layout::Varying { offsets, .. } => offsets,
            Layout::PerRow { .. } => return None,
        };
        let (mut shortest, mut longest) = ((i32::MAX, first), (0, first));
        for (row, [start, end]) in offsets.array_windows().enumerate() {
            let size = end - start;
            if (size < shortest.0 || size > longest.0) && view.is_valid(row) {
                shortest = if size < shortest.0 { (size, row) } else { shortest };
                longest = if size > longest.0 { (size, row) } else { longest };
            }
        }
        Some([first, shortest.1, longest.1])
    }

    /// `shape` is only a buffer. `length` is the element's in all the field's columns.
    fn add_shapes(&self, field: &mut FieldTotals, element: usize, length: usize, shape: &mut Vec<Size>) {
        let tensors = self.node.tensors();
        shape.clear();
        if self.is_flat {
            let is_vector = !self.lists.is_empty() || length != 1 || tensors.is_some_and(|tensors| tensors.rank() > 0);
            shape.extend(is_vector.then_some(Size::Fixed(length as u64)));
            return field.add_shape(Some(shape));
        }
        for list in &self.lists {
            let Form::List(offsets, _) = &list.view.form else { continue };
            shape.push(common_size(list.rows(element).map(|row| (offsets[row + 1] - offsets[row]) as u64)));
        }
        let Some(tensors) = tensors else {
            // The steps of a feature list are vectors, also if there are none.
            shape.extend((self.node.view.role == Some(Role::Array)).then_some(Size::Unseen));
            return field.add_shape(Some(shape));
        };
        for row in self.node.rows(element) {
            shape.truncate(self.lists.len());
            self.push_dimensions(tensors, row, shape);
            field.add_shape(Some(shape));
        }
    }

    fn push_dimensions(&self, tensors: &Tensors, row: usize, shape: &mut Vec<Size>) {
        if let Some(dense_shape) = self.holder.and_then(|sparse| sparse.part("denseShape", row)) {
            return shape.extend(dense_shape.sizes(row).map(Size::Fixed));
        }
        let mut is_ragged = false;
        for splits in self.holder.into_iter().flat_map(|ragged| ragged.row_splits(row)) {
            let (starts, ends) = (splits.sizes(row), splits.sizes(row).skip(1));
            shape.extend((!is_ragged).then_some(Size::Fixed(ends.len() as u64)));
            shape.push(common_size(starts.zip(ends).map(|(start, end)| end.wrapping_sub(start))));
            is_ragged = true;
        }
        shape.extend(tensors.dimensions(row).skip(is_ragged.into()).map(Size::Fixed));
    }

    fn add_values(&self, field: &mut FieldTotals, indexes: &Range<u64>) {
        let Some(tensors @ Tensors { values, .. }) = self.node.tensors() else { return };
        let runs = self.runs(tensors);
        if values.offsets.is_some() {
            return runs.into_iter().for_each(|run| add_strings(field, values, run));
        }
        field.numbers.add(values, &runs, &|position| {
            let ends_after = |element: usize| tensors.start(self.node.slots(element).end) > position;
            let (mut low, mut high) = (0, (indexes.end - indexes.start) as usize);
            while low < high {
                let middle = low.midpoint(high);
                if ends_after(middle) { high = middle } else { low = middle + 1 }
            }
            indexes.start + low as u64
        });
    }
}

/// `indexes` are those of the batch's elements.
pub fn add_columns(field: &mut FieldTotals, columns: &[&FieldColumn], indexes: Range<u64>) {
    let mut shape = Vec::new();
    let mut add_element = |field: &mut FieldTotals, element: usize| {
        let (length, mut is_present) = (columns.iter().map(|column| column.length(element)).sum(), false);
        for column in columns.iter().filter(|column| column.is_present(element)) {
            is_present = true;
            if column.presence == Presence::NoKind {
                break;
            }
            column.add_shapes(field, element, length, &mut shape);
            field.lengths.add(LENGTH, Extreme { bits: length as u64, index: indexes.start + element as u64 });
        }
        is_present
    };
    if let [only] = columns
        && let Some(elements) = only.telling_elements()
    {
        elements.into_iter().for_each(|element| _ = add_element(field, element));
        let View { nulls, column, .. } = only.node.view;
        field.present += (column.len() - nulls.as_ref().map_or(0, |nulls| nulls.null_count())) as u64;
    } else {
        for element in 0..(indexes.end - indexes.start) as usize {
            field.present += u64::from(add_element(field, element));
        }
    }
    columns.iter().for_each(|column| column.add_values(field, &indexes));
}

/// Empty strings are ignored.
fn add_strings(field: &mut FieldTotals, values: &Values, run: Range<usize>) {
    // It is much faster to check short strings as one. No part of ASCII text starts inside a character.
    let joined = values.slice(run.clone());
    if !field.is_mixed && !joined.is_empty() && joined.is_ascii() && Content::detect(joined) == Content::Text {
        return field.add_content(Content::Text);
    }
    for string in run.map(|position| values.get(position)).filter(|string| !string.is_empty()) {
        if field.is_mixed {
            return;
        }
        field.add_content(Content::detect(string));
    }
}

fn common_size(sizes: impl Iterator<Item = u64>) -> Size {
    sizes.fold(Size::Unseen, |common, size| common.merge(Size::Fixed(size)))
}

/// Whether a row holds anything but nulls and lists of them.
fn has_type(view: &View, row: usize) -> bool {
    view.value(row).is_some_and(|view| match &view.form {
        Form::List(offsets, items) => (offsets[row]..offsets[row + 1]).any(|item| has_type(items, item as usize)),
        _ => true,
    })
}
