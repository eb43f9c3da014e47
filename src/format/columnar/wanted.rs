//! Finds the stored columns that a selection needs, and the fields inside them that it does not.

use std::sync::Arc;

use arrow_schema::{DataType, Field, FieldRef};

use crate::batch::foreign::{Foreign, Mark};
use crate::batch::{FieldExt, Role};
use crate::dataset::FieldPath;
use crate::decode::is_wanted;

#[derive(Clone, Default, PartialEq)]
pub struct Wanted {
    /// The position of each column among those of the set, and its type without the omitted fields.
    pub columns: Vec<(usize, FieldRef)>,
    /// They are sorted.
    pub omitted: Vec<FieldPath>,
}

impl Wanted {
    /// `declared` is the type of the elements that are made from the `stored` columns.
    pub fn new(stored: &[FieldRef], declared: &Field, select: Option<&[String]>) -> Self {
        let mut wanted = Self::default();
        let positions: Vec<_> = (0..stored.len()).filter(|at| is_wanted(select, stored[*at].name())).collect();
        for column in positions.iter().map(|at| &stored[*at]).filter(|_| select.is_some()) {
            wanted.omit_inside(column, declared, &mut vec![column.name().clone()], select);
        }
        wanted.omitted.sort_unstable();
        wanted.columns = positions.into_iter().map(|at| (at, wanted.part_of(&stored[at]))).collect();
        wanted
    }

    /// The type of a column without the omitted fields.
    pub fn part_of(&self, column: &FieldRef) -> FieldRef {
        self.part_at(column, &mut vec![column.name().clone()])
    }

    /// Only a dict loses fields. The parts of a sparse tensor, of a map or of a file have a meaning only together.
    fn omit_inside(&mut self, stored: &Field, outer: &Field, path: &mut FieldPath, select: Option<&[String]>) {
        let Some(stored) = dict_in(stored) else { return };
        let Some(declared) = path.last().and_then(|name| outer.child(name)).and_then(|own| dict_in(own)) else {
            return;
        };
        let (prefix, fields) = (path.join("."), stored.children());
        let is_selected = |field: &FieldRef| is_wanted(select, &format!("{prefix}.{}", field.name()));
        // Whoever reports a selected name that is unknown needs the others, to suggest one.
        for field in if fields.iter().any(is_selected) { fields } else { &[] } {
            path.push(field.name().clone());
            if is_selected(field) {
                self.omit_inside(field, declared, path, select);
            } else {
                self.omitted.push(path.clone());
            }
            path.pop();
        }
    }

    fn part_at(&self, field: &FieldRef, path: &mut FieldPath) -> FieldRef {
        let data_type = match field.data_type() {
            _ if self.omitted.is_empty() => return field.clone(),
            DataType::List(items) => DataType::List(self.part_at(items, path)),
            DataType::FixedSizeList(items, size) => DataType::FixedSizeList(self.part_at(items, path), *size),
            DataType::Struct(children) => {
                let part = |child: &FieldRef| {
                    path.push(child.name().clone());
                    let part = self.omitted.binary_search(path).is_err().then(|| self.part_at(child, path));
                    path.pop();
                    part
                };
                DataType::Struct(children.iter().filter_map(part).collect())
            }
            _ => return field.clone(),
        };
        Arc::new(Field::clone(field).with_data_type(data_type))
    }
}

/// The dict that a field is, or that its lists hold.
fn dict_in(field: &Field) -> Option<&Field> {
    match field.items() {
        _ if Foreign::of(field).is_some() => None,
        Some(items) => dict_in(items),
        None => Some(field).filter(|field| {
            !field.children().is_empty() && matches!(field.role(), None | Some(Role::Object | Role::Features))
        }),
    }
}
