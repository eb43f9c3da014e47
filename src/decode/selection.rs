//! Matches the wanted paths with the fields that a decoder meets. A [`Selection`] does that for records without a spec,
//! whose feature names are known only as they are read.

use crate::error::Reason;
use crate::warning::Warning;

/// Longer names are compared by their start, since the comparison takes quadratic time.
const COMPARED_BYTES: usize = 128;

/// The keys of a `SequenceExample`.
pub const PARTS: [&str; 2] = ["context", "featureLists"];

/// The rest of a path that leads through the field `start`, such as `b[0]` for `a.b[0]` and `a`.
pub fn inside<'a>(path: &'a str, start: &str) -> Option<&'a str> {
    let rest = path.strip_prefix(start)?;
    rest.strip_prefix('.').or(rest.starts_with('[').then_some(rest))
}

/// Whether the field at `path` is among the wanted ones, holds one of them, or is inside one.
pub fn is_wanted(select: Option<&[String]>, path: &str) -> bool {
    let touches = |name: &String| name == path || inside(name, path).or(inside(path, name)).is_some();
    select.is_none_or(|names| names.iter().any(touches))
}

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
    /// The name without the part of a `SequenceExample` that it starts with.
    feature: Option<String>,
    found: bool,
    /// The most similar name in the data so far, and its edit distance.
    closest: Option<(usize, String)>,
}

impl SelectedName {
    fn matches(&self, name: &[u8]) -> bool {
        self.name.as_bytes() == name || self.feature.as_ref().is_some_and(|feature| feature.as_bytes() == name)
    }
}

impl Selection {
    pub fn new(select: Option<&[String]>) -> Self {
        let unfound = |name: &String| SelectedName { name: name.clone(), feature: None, found: false, closest: None };
        Self(select.map(|names| names.iter().map(unfound).collect()))
    }

    /// A feature of a `SequenceExample` may be named with its part. To name a part selects everything.
    pub fn of_sequences(select: Option<&[String]>) -> Self {
        let mut selection = Self::new(select.filter(|names| !names.iter().any(|name| PARTS.contains(&name.as_str()))));
        for selected in selection.0.iter_mut().flatten() {
            selected.feature = PARTS.iter().find_map(|part| inside(&selected.name, part)).map(str::to_owned);
        }
        selection
    }

    pub fn includes(&self, name: &[u8]) -> bool {
        self.0.as_ref().is_none_or(|names| names.iter().any(|selected| selected.matches(name)))
    }

    /// Records that the data has a feature of this name, and returns whether it is selected.
    pub fn observe(&mut self, name: &str) -> bool {
        for selected in self.0.iter_mut().flatten().filter(|selected| !selected.found) {
            selected.found = selected.matches(name.as_bytes());
            let distance = distance(&selected.name, name);
            if selected.closest.as_ref().is_none_or(|(least, _)| distance < *least) {
                selected.closest = Some((distance, name.to_owned()));
            }
        }
        self.includes(name.as_bytes())
    }

    /// A warning for each selected name that was never observed, unless the data had no features at all.
    pub fn warnings(&self) -> Vec<Warning> {
        let warning = |SelectedName { name, found, closest, .. }: &SelectedName| {
            let (_, closest) = closest.as_ref().filter(|_| !found)?;
            let message = format!("No element has the selected feature \"{name}\". The closest name is \"{closest}\".");
            let warning = Warning::new(Reason::UnknownSelection, message).about_field(name);
            Some(Warning { choices: Some(vec![closest.clone()]), ..warning })
        };
        self.0.iter().flatten().filter_map(warning).collect()
    }
}
