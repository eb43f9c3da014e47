//! Finds the fields whose values are all picture files, or all sound files, from their content.

use std::collections::BTreeMap;

use crate::batch::{Form, Role, Tensors, View};
use crate::content::Content;
use crate::dataset::{FieldPath, Media};
use crate::tensor::DType;

/// What the strings of each field have been so far.
#[derive(Default)]
pub struct MediaFields(BTreeMap<FieldPath, Found>);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Found {
    All(Media),
    /// Some value is no such file, so the field's other values need not be looked at.
    Other,
}

impl MediaFields {
    pub fn add(&mut self, elements: &View) {
        for_each_string_field(elements, &mut Vec::new(), &mut |path, view, strings| {
            let mut found = self.0.get(path).copied();
            for position in view.valid_rows().flat_map(|row| strings.range(row)) {
                if found == Some(Found::Other) {
                    break;
                }
                let own = Media::of(Content::detect(strings.values.get(position))).map_or(Found::Other, Found::All);
                found = Some(if found.is_none_or(|found| found == own) { own } else { Found::Other });
            }
            self.0.extend(found.map(|found| (path.to_vec(), found)));
        });
    }

    /// Each field that has at least one value, and only files of one kind.
    pub fn fields(&self) -> impl Iterator<Item = (&FieldPath, Media)> {
        self.0
            .iter()
            .filter_map(|(path, found)| if let Found::All(media) = found { Some((path, *media)) } else { None })
    }
}

/// Passes over sparse tensors and maps, whose values have no path of their own.
pub fn for_each_string_field(view: &View, path: &mut FieldPath, visit: &mut dyn FnMut(&[String], &View, &Tensors)) {
    match (&view.form, view.role) {
        (Form::Tensors(tensors), _) if tensors.dtype() == DType::STRING => visit(path, view, tensors),
        (Form::List(_, items), _) => for_each_string_field(items, path, visit),
        (_, Some(Role::Sparse | Role::Map)) => {}
        (_, Some(role)) if role.is_wrapper() => {
            view.children().iter().for_each(|child| for_each_string_field(child, path, visit));
        }
        _ => {
            for child in view.children() {
                path.push(child.name().to_owned());
                for_each_string_field(child, path, visit);
                path.pop();
            }
        }
    }
}
