//! Lists the values of an element that are pictures, or that stand where pictures do.

use super::extension_of;
use crate::batch::{FieldExt, Form, Role, View};
use crate::content::Content;
use crate::numbering::Numbering;
use crate::tensor::DType;

/// One value of an element.
#[derive(Clone, Copy)]
pub struct Slot<'a> {
    /// The position of its field among [`Slots::paths`].
    pub field: usize,
    /// Its position among the element's values of that field.
    pub position: usize,
    /// Its index in the outermost list, if it is in one.
    pub step: Option<usize>,
    pub bytes: &'a [u8],
    /// It is `None` unless the value is a picture.
    pub extension: Option<&'static str>,
}

/// Some of the fields of one batch.
pub struct Slots<'a> {
    pub paths: Vec<String>,
    root: Option<Part<'a>>,
}

/// A view that has some of the wanted values.
struct Part<'a> {
    view: &'a View,
    /// It matters only if the view has tensors.
    field: usize,
    inner: Vec<Part<'a>>,
}

impl<'a> Slots<'a> {
    pub fn new(elements: &'a View, is_wanted: &dyn Fn(&str, DType) -> bool) -> Self {
        let (mut paths, mut numbers) = (Vec::new(), Numbering::default());
        let root = Part::new(elements, "", &mut |path, dtype| {
            is_wanted(path, dtype).then(|| numbers.item(path.as_bytes(), &mut paths, || path.to_owned()))?;
            numbers.get(path.as_bytes())
        });
        Self { paths, root }
    }

    /// Replaces the content of `slots` with the values of an element, field by field.
    pub fn find(&self, row: usize, slots: &mut Vec<Slot<'a>>) {
        slots.clear();
        self.root.iter().for_each(|root| root.add(row, None, None, slots));
        slots.sort_by_key(|slot| slot.field);
        for field in slots.chunk_by_mut(|a, b| a.field == b.field) {
            field.iter_mut().enumerate().for_each(|(position, slot)| slot.position = position);
        }
    }
}

impl<'a> Part<'a> {
    fn new(view: &'a View, path: &str, number: &mut dyn FnMut(&str, DType) -> Option<usize>) -> Option<Self> {
        let inner: Vec<_> = match &view.form {
            Form::Tensors(tensors) => return Some(Self { view, field: number(path, tensors.dtype())?, inner: vec![] }),
            Form::List(_, items) => Self::new(items, path, number).into_iter().collect(),
            _ => {
                let has_only_values = matches!(view.role, Some(Role::Ragged | Role::Sparse));
                let children = view.children().iter().filter(|child| !has_only_values || child.name() == "values");
                let path_of = |child: &View| view.column.field.path_to(path, child.name());
                children.filter_map(|child| Self::new(child, &path_of(child), number)).collect()
            }
        };
        (!inner.is_empty()).then_some(Self { view, field: 0, inner })
    }

    /// `holder` is the ragged or sparse tensor whose values these are.
    fn add(&self, row: usize, step: Option<usize>, holder: Option<&View>, slots: &mut Vec<Slot<'a>>) {
        let view = self.view;
        match &view.form {
            _ if !view.is_valid(row) => {}
            Form::Tensors(tensors) => {
                let (positions, is_string) = (tensors.range(row), tensors.dtype() == DType::STRING);
                let rows =
                    tensors.dimensions(row).next().filter(|_| holder.is_none_or(|of| of.role == Some(Role::Ragged)));
                let splits: Vec<Vec<u64>> =
                    holder.iter().flat_map(|of| of.row_splits(row)).map(|level| level.sizes(row).collect()).collect();
                for (index, bytes) in positions.clone().map(|position| tensors.values.get(position)).enumerate() {
                    let own_step = rows.map(|rows| {
                        let outer =
                            |inner: usize, level: &Vec<u64>| level.partition_point(|at| *at <= inner as u64) - 1;
                        splits.iter().rev().fold(index / (positions.len() / rows as usize), outer)
                    });
                    let extension = is_string.then(|| extension_of(Content::detect(bytes))).flatten();
                    slots.push(Slot { field: self.field, position: 0, step: step.or(own_step), bytes, extension });
                }
            }
            Form::List(offsets, _) => {
                for (index, item) in (offsets[row]..offsets[row + 1]).enumerate() {
                    self.inner[0].add(item as usize, step.or(Some(index)), None, slots);
                }
            }
            _ => {
                let holder = matches!(view.role, Some(Role::Ragged | Role::Sparse)).then_some(view).or(holder);
                self.inner.iter().for_each(|part| part.add(row, step, holder, slots));
            }
        }
    }
}
