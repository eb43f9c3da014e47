//! The `select` option for records without a spec, whose feature names are known only as they are read.

use crate::error::Reason;
use crate::warning::Warning;

/// Longer names are compared by their start, since the comparison takes quadratic time.
const COMPARED_BYTES: usize = 128;

fn distance(a: &str, b: &str) -> usize {
    let start = |text: &'_ str| text[..text.floor_char_boundary(COMPARED_BYTES)].to_ascii_lowercase();
    strsim::osa_distance(&start(a), &start(b))
}

pub fn closest_name(wanted: &str, names: Vec<String>) -> Option<String> {
    names.into_iter().min_by_key(|name| distance(wanted, name))
}

/// `None` selects everything.
#[derive(Default)]
pub struct Selection(Option<Vec<SelectedName>>);

struct SelectedName {
    name: String,
    found: bool,
    /// The most similar name in the data so far, and its edit distance.
    closest: Option<(usize, String)>,
}

impl Selection {
    pub fn new(select: Option<&[String]>) -> Self {
        let unfound = |name: &String| SelectedName { name: name.clone(), found: false, closest: None };
        Self(select.map(|names| names.iter().map(unfound).collect()))
    }

    pub fn includes(&self, name: &[u8]) -> bool {
        self.0.as_ref().is_none_or(|names| names.iter().any(|selected| selected.name.as_bytes() == name))
    }

    /// Records that the data has a feature of this name, and returns whether it is selected.
    pub fn observe(&mut self, name: &str) -> bool {
        for selected in self.0.iter_mut().flatten().filter(|selected| !selected.found) {
            selected.found = selected.name == name;
            let distance = distance(&selected.name, name);
            if selected.closest.as_ref().is_none_or(|(least, _)| distance < *least) {
                selected.closest = Some((distance, name.to_owned()));
            }
        }
        self.includes(name.as_bytes())
    }

    /// A warning for each selected name that was never observed, unless the data had no features at all.
    pub fn warnings(&self) -> Vec<Warning> {
        let warning = |SelectedName { name, found, closest }: &SelectedName| {
            let (_, closest) = closest.as_ref().filter(|_| !found)?;
            let message = format!("No element has the selected feature \"{name}\". The closest name is \"{closest}\".");
            let warning = Warning::new(Reason::UnknownSelection, message).about_field(name);
            Some(Warning { choices: Some(vec![closest.clone()]), ..warning })
        };
        self.0.iter().flatten().filter_map(warning).collect()
    }
}
