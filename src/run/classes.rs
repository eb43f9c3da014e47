//! Gives the splits of one output one numbering of their classes.
//!
//! Each folder of pictures numbers its own classes, so where one split lacks a class, a number means another class there.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use crate::dataset::{Annotations, Dataset, FieldAnnotation};
use crate::error;
use crate::error::Result;
use crate::ops::replace::renumber_classes;

/// A name, and how often it has occurred before in its list. ImageNet has two classes that are called "crane".
type Class<'a> = (&'a str, usize);

/// Afterwards every dataset has the class names and the media of all of them.
pub fn with_common_classes(datasets: Vec<Rc<Dataset>>) -> Result<Vec<Rc<Dataset>>> {
    let all: Vec<_> = datasets.iter().map(|dataset| dataset.annotations()).collect();
    if all.iter().all(|each| each.fields == all[0].fields) {
        return Ok(datasets);
    }
    let mut common = Annotations::default();
    for field in all.iter().flat_map(|each| &each.fields) {
        let entry = common.entry(&field.path);
        entry.media = entry.media.or(field.media);
        if entry.class_names.is_none() && field.class_names.is_some() {
            let lists = all.iter().filter_map(|each| each.of(&field.path)?.class_names.as_deref());
            entry.class_names = Some(union(&lists.map(classes).collect::<Vec<_>>()));
        }
    }
    common.fields.retain(|field| field.media.is_some() || field.class_names.is_some());
    datasets.into_iter().zip(all).map(|(dataset, own)| renumbered(dataset, own, &common)).collect()
}

fn renumbered(mut dataset: Rc<Dataset>, mut annotations: Annotations, common: &Annotations) -> Result<Rc<Dataset>> {
    for FieldAnnotation { path, class_names, media, .. } in &common.fields {
        let own = annotations.entry(path);
        if let (Some(old), Some(new)) = (&own.class_names, class_names)
            && old != new
        {
            let pairs = new_numbers(old, new);
            if !pairs.is_empty() && media.is_some() {
                let error = error!(Unsupported, "the splits have different class names for the pixels of its pictures");
                return Err(error.in_field(&path.join(".")).with_advice("Write each split by itself"));
            } else if !pairs.is_empty() {
                dataset = Rc::new(renumber_classes(&dataset, &path.join("."), &pairs)?);
            }
            // It states the old number of classes.
            own.tfds_feature = None;
        }
        (own.class_names, own.media) = (class_names.clone(), own.media.or(*media));
    }
    Ok(Rc::new(dataset.with_annotations(annotations)))
}

fn classes(names: &[String]) -> Vec<Class<'_>> {
    let mut seen = HashMap::<&str, usize>::new();
    names.iter().map(|name| (name.as_str(), *seen.entry(name).and_modify(|count| *count += 1).or_default())).collect()
}

/// A list that has every class keeps its numbers, and sorted lists stay sorted. Otherwise new classes go at the end.
fn union(lists: &[Vec<Class>]) -> Rc<[String]> {
    let sorted: BTreeSet<_> = lists.iter().flatten().copied().collect();
    let ordered: Vec<_> = if let Some(whole) = lists.iter().find(|list| list.len() == sorted.len()) {
        whole.clone()
    } else if lists.iter().all(|list| list.is_sorted()) {
        sorted.into_iter().collect()
    } else {
        let mut seen = HashSet::new();
        lists.iter().flatten().copied().filter(|class| seen.insert(*class)).collect()
    };
    ordered.into_iter().map(|(name, _)| name.to_owned()).collect()
}

/// The old and the new number of each class whose number changes.
fn new_numbers(old: &[String], new: &[String]) -> Vec<(usize, usize)> {
    let numbers: HashMap<_, _> = classes(new).into_iter().zip(0_usize..).collect();
    let pairs = classes(old).into_iter().map(|class| numbers[&class]).enumerate();
    pairs.filter(|(old, new)| old != new).collect()
}
