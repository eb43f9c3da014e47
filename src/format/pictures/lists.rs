//! Decides which part of an element's lists goes on the line of each of its pictures. A list is treated in one way in
//! all the elements, so that it has one type in all the lines.

use crate::batch::nodes::{Node, nodes};
use crate::batch::{Form, Role, View};
use crate::numbering::Numbering;

/// A list is not repeated on every line if both it and the element's pictures number more than this.
const MAX_REPEATED: usize = 32;

/// What the first pass has seen of the lists.
#[derive(Default)]
pub struct Lists {
    sequences: Vec<Sequence>,
    keys: Numbering,
    lists: Vec<List>,
}

/// An episode, or any other field of pictures.
struct Sequence {
    path: String,
    /// Whether it is an episode, or has had more than one step.
    has_steps: bool,
}

struct List {
    episode: Option<&'static str>,
    /// For each sequence, whether every item of this list has had a picture there.
    matches: Vec<bool>,
    has_items: bool,
    is_long: bool,
}

/// What the line of a picture has of a list.
pub enum Share {
    Whole,
    /// Only the first line of each element has it.
    Once,
    /// The pictures of these sequences have the item of their step, and any others have nothing.
    Item(Vec<usize>),
}

/// An outermost list of one batch, with the nodes inside it.
pub struct ListNodes<'a> {
    number: usize,
    nodes: Vec<Node<'a>>,
}

/// All the fields under such a key have one item for each step.
fn episode_of(path: &str) -> Option<&'static str> {
    let is_under = |key: &&str| path.strip_prefix(key).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
    ["steps", "featureLists"].into_iter().find(is_under)
}

/// A table does not show which of its structs were tuples, so a list is known by its path without brackets.
fn key_of(path: &str) -> String {
    path.replace('[', ".").replace(']', "").trim_start_matches('.').to_owned()
}

impl Lists {
    /// The number of the sequence that a field of pictures belongs to.
    pub fn sequence_of(&mut self, field: &str) -> usize {
        let path = episode_of(field).unwrap_or(field);
        self.sequences.iter().position(|known| known.path == path).unwrap_or_else(|| {
            self.sequences.push(Sequence { path: path.to_owned(), has_steps: false });
            self.sequences.len() - 1
        })
    }

    pub fn find<'a>(&mut self, elements: &'a View) -> Vec<ListNodes<'a>> {
        let (all, mut found) = (nodes(elements), Vec::<ListNodes>::new());
        for node in &all {
            let (view, holder) = (node.view, node.parent.and_then(|parent| all[parent].view.role));
            let is_list = matches!(view.form, Form::List(..))
                || view.role == Some(Role::Ragged)
                || view.tensors().is_some_and(|tensors| tensors.rank() > 0) && holder != Some(Role::Sparse);
            if node.is_inside_list() || holder == Some(Role::Ragged) {
                found.last_mut().into_iter().for_each(|outer| outer.nodes.push(node.clone()));
            } else if is_list {
                let number = self.keys.number(key_of(&node.path).as_bytes());
                if number == self.lists.len() {
                    let episode = episode_of(&node.path);
                    self.lists.push(List { episode, matches: Vec::new(), has_items: false, is_long: false });
                }
                found.push(ListNodes { number, nodes: vec![node.clone()] });
            }
        }
        found
    }

    /// `places` has the sequence and the step of each value that the element has in its fields of pictures.
    pub fn add(&mut self, lists: &[ListNodes], row: usize, places: &mut Vec<(usize, Option<usize>)>) {
        let has_many = places.len() > MAX_REPEATED;
        places.sort_unstable();
        places.dedup();
        // For each sequence, the number of its steps that have a picture, and of those before the first gap.
        let mut pictured = vec![(0, 0); self.sequences.len()];
        for (number, step) in places.iter().filter_map(|(number, step)| Some((*number, (*step)?))) {
            let (sequence, (all, leading)) = (&mut self.sequences[number], &mut pictured[number]);
            sequence.has_steps |= step > 0 || episode_of(&sequence.path).is_some();
            (*all, *leading) = (*all + 1, *leading + usize::from(step == *leading));
        }
        for ListNodes { number, nodes } in lists.iter().filter(|list| list.nodes[0].view.is_valid(row)) {
            let (list, length) = (&mut self.lists[*number], length_of(nodes[0].view, row));
            let size = || nodes.iter().map(|node| node.positions(row).count()).sum::<usize>().max(length);
            list.is_long |= has_many && size() > MAX_REPEATED;
            // A sequence that is new had no pictures for the earlier items.
            list.matches.resize(self.sequences.len(), !list.has_items);
            list.has_items |= length > 0;
            for ((matches, sequence), (all, leading)) in list.matches.iter_mut().zip(&self.sequences).zip(&pictured) {
                let episode = episode_of(&sequence.path);
                *matches &= list.episode == episode && length <= *leading && (episode.is_some() || length == *all);
            }
        }
    }

    pub fn share_of(&self, path: &str) -> Share {
        let Some(list) = self.keys.get(key_of(path).as_bytes()).map(|number| &self.lists[number]) else {
            return Share::Whole;
        };
        let is_paired = |number: &usize| list.matches[*number] && self.sequences[*number].has_steps;
        match (0..list.matches.len()).filter(is_paired).collect::<Vec<_>>() {
            paired if !paired.is_empty() => Share::Item(paired),
            _ if list.is_long => Share::Once,
            _ => Share::Whole,
        }
    }
}

fn length_of(list: &View, row: usize) -> usize {
    if let Some(outermost) = list.row_splits(row).next() {
        return outermost.range(row).len().saturating_sub(1);
    }
    match &list.form {
        Form::List(offsets, _) => (offsets[row + 1] - offsets[row]) as usize,
        _ => {
            list.tensors().or_else(|| list.part("values", row)).map_or(0, |tensors| tensors.dimension(row, 0) as usize)
        }
    }
}
