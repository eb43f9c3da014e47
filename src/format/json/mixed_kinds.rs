//! Notices a feature that has two kinds. Reading JSON lines gives each name one kind, so it would not convert back.

use std::collections::HashMap;

use crate::batch::{Role, View};
use crate::error::Reason;
use crate::tensor::DType;
use crate::warning::Warning;

/// Every element may have new feature names, so the number that is tracked is bounded.
const MAX_TRACKED_FEATURES: usize = 100_000;

/// The kind of each feature so far, or `None` once it has had its warning.
#[derive(Default)]
pub struct MixedKinds(HashMap<String, Option<DType>>);

impl MixedKinds {
    pub fn find(&mut self, elements: &View) -> Vec<Warning> {
        let mut warnings = Vec::new();
        for (name, dtype) in kinds(elements) {
            let has_room = self.0.len() < MAX_TRACKED_FEATURES;
            match self.0.get_mut(name).map(|kind| kind.take_if(|kind| *kind != dtype)) {
                None if has_room => drop(self.0.insert(name.to_owned(), Some(dtype))),
                Some(Some(first)) => {
                    let kinds = format!("{} and {}", first.name(), dtype.name());
                    let message = format!("{name} is both {kinds}, so these JSON lines will not convert back.");
                    warnings.push(Warning::new(Reason::ChangedType, message).about_field(name));
                }
                _ => {}
            }
        }
        warnings
    }
}

/// The name of each feature, with each kind that it has in these elements.
pub fn kinds(elements: &View) -> impl Iterator<Item = (&str, DType)> {
    elements.children().iter().filter(|_| elements.role == Some(Role::Features)).flat_map(|feature| {
        let present = feature.alternatives().iter().filter(|kind| kind.valid_rows().next().is_some());
        present.filter_map(|kind| Some((feature.name(), kind.tensors()?.dtype())))
    })
}
