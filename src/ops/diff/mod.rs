//! Compares the values of two datasets, whichever formats they are stored in.
//!
//! The host reads both, and gives each batch to a [`Comparison`]. That divides it into [`Fields`], by the
//! [`Conventions`] that the two datasets' types have shown. In order, it compares the fields of the two current batches.
//! Otherwise it keeps a digest of each element, and compares those at the end. Either way the result is a [`Report`].

mod conventions;
mod digits;
mod excerpt;
mod fields;
mod leaf;
mod stored;

use std::collections::BTreeMap;

use conventions::Conventions;
use fields::Fields;
use leaf::Leaf;
use serde::Serialize;
pub use stored::comparable;

use super::digest::Digest;
use super::digest::encoder::{Encoder, tag};
use crate::batch::View;
use crate::error::{Error, Result};

const MAX_DIFFERENCES: usize = 100;

/// `js/diff/types.ts` describes its members.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub equal: bool,
    pub in_both: u64,
    pub only_in_first: u64,
    pub only_in_second: u64,
    pub fields: UnmatchedFields,
    pub differences: Vec<Difference>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct UnmatchedFields {
    pub only_in_first: Vec<String>,
    pub only_in_second: Vec<String>,
}

#[derive(Serialize)]
pub struct Difference {
    pub index: u64,
    pub field: String,
    pub position: String,
    pub first: String,
    pub second: String,
}

#[derive(Default)]
pub struct Comparison {
    is_unordered: bool,
    conventions: Conventions,
    sides: [Side; 2],
    /// The number of positions at which the elements are equal.
    equal_positions: u64,
    differences: Vec<Difference>,
}

#[derive(Default)]
struct Side {
    /// The current batch, until all its rows have been used.
    elements: Option<View>,
    fields: Option<Fields>,
    row: usize,
    has_ended: bool,
    count: u64,
    /// Every path that the batches have had, with its name if an element has had a value there.
    paths: BTreeMap<String, Option<String>>,
    digests: Vec<Digest>,
}

impl Comparison {
    pub fn new(is_unordered: bool) -> Self {
        Self { is_unordered, ..Self::default() }
    }

    /// The dataset, 0 or 1, whose next batch is needed. It is `None` once both have ended.
    pub fn wanted(&self) -> Option<usize> {
        self.sides.iter().position(|side| side.elements.is_none() && !side.has_ended)
    }

    /// Takes the next batch of the dataset that is wanted, or `None` at its end.
    pub fn add(&mut self, side: usize, elements: Option<View>) -> Result<()> {
        let side = &mut self.sides[side];
        (side.has_ended, side.elements, side.row) = (elements.is_none(), elements, 0);
        if self.wanted().is_some() {
            return Ok(());
        }
        self.find_fields()?;
        let left = self.sides.each_ref().map(Side::rows_left);
        let used = match left[0].min(left[1]) {
            rows if rows > 0 && !self.is_unordered => self.compare(rows).map(|()| [rows; 2])?,
            _ => {
                let keeps_digests = self.is_unordered && !self.conventions.is_outdated;
                self.sides.iter_mut().try_for_each(|side| side.take_rest(keeps_digests)).map(|()| left)?
            }
        };
        self.sides.iter_mut().zip(used).for_each(|(side, rows)| side.advance(rows));
        Ok(())
    }

    /// Returns `None` if both datasets must be read again, because a late batch showed that the digests of earlier ones
    /// do not suit it. The comparison is then ready for that.
    pub fn finish(&mut self) -> Option<Report> {
        let [mut first, mut second] = std::mem::take(&mut self.sides);
        if self.is_unordered && std::mem::take(&mut self.conventions.is_outdated) {
            return None;
        }
        let in_both = self.equal_positions + count_common(&mut first.digests, &mut second.digests);
        Some(Report {
            equal: in_both == first.count && in_both == second.count,
            in_both,
            only_in_first: first.count - in_both,
            only_in_second: second.count - in_both,
            fields: UnmatchedFields {
                only_in_first: first.fields_not_in(&second),
                only_in_second: second.fields_not_in(&first),
            },
            differences: std::mem::take(&mut self.differences),
        })
    }

    /// What one batch shows may change the fields of both.
    fn find_fields(&mut self) -> Result<()> {
        loop {
            for side in self.sides.iter_mut().filter(|side| side.fields.is_none()) {
                let find = |elements| Fields::new(elements, &mut self.conventions);
                side.fields = side.elements.as_ref().map(find).transpose()?;
            }
            if self.conventions.settle()? {
                return Ok(());
            }
            self.sides.iter_mut().for_each(|side| side.fields = None);
        }
    }

    /// Compares the next rows of the two batches.
    fn compare(&mut self, rows: usize) -> Result<()> {
        let [Side { fields: Some(first), .. }, Side { fields: Some(second), .. }] = &self.sides else { return Ok(()) };
        let (fields, starts) = ([first, second], self.sides.each_ref().map(|side| side.row));
        let is_identical = |[a, b]: [Option<usize>; 2]| {
            let leaves = a.zip(b).map(|(a, b)| (&first.0[a].leaf, &second.0[b].leaf));
            leaves.is_some_and(|(a, b)| a.is_identical(starts[0]..starts[0] + rows, b, starts[1]))
        };
        let pairs: Vec<_> = pair_up(first, second).into_iter().map(|pair| (pair, is_identical(pair))).collect();
        let (mut values, mut encoders): ([Vec<_>; 2], [Encoder; 2]) = Default::default();
        let mut had_values = fields.map(|fields| vec![false; fields.0.len()]);
        for (index, step) in (self.sides[0].count..).zip(0..rows) {
            let (at, mut is_equal) = (starts.map(|start| start + step), true);
            for side in 0..2 {
                fields[side].values(at[side], &mut values[side]);
                note_values(&values[side], &mut had_values[side]);
            }
            for (pair, is_identical) in &pairs {
                let leaves = [0, 1].map(|side| Some((values[side][pair[side]?]?, at[side])));
                let side = usize::from(leaves[0].is_none());
                let Some(field) = leaves[side].and(pair[side]).map(|found| &fields[side].0[found]) else { continue };
                let locate = |error: Error| error.in_field(&field.name).in_element(index);
                if let [Some((a, row)), Some((b, other_row))] = leaves {
                    if *is_identical || a.is_identical(row..row + 1, b, other_row) {
                        continue;
                    }
                    let [out, other_out] = &mut encoders;
                    a.write(row, field.unwrapping, out).map_err(locate)?;
                    b.write(other_row, field.unwrapping, other_out).map_err(locate)?;
                    if out.finish_and_compare(other_out) {
                        continue;
                    }
                }
                is_equal = false;
                if self.differences.len() == MAX_DIFFERENCES {
                    break;
                }
                let (position, [first, second]) = excerpt::excerpts(leaves, field.unwrapping).map_err(locate)?;
                self.differences.push(Difference { index, field: field.name.clone(), position, first, second });
            }
            self.equal_positions += u64::from(is_equal);
        }
        self.sides.iter_mut().zip(had_values).for_each(|(side, had_values)| side.note_paths(&had_values));
        Ok(())
    }
}

impl Side {
    fn rows_left(&self) -> usize {
        self.elements.as_ref().map_or(0, |elements| elements.len() - self.row)
    }

    fn advance(&mut self, rows: usize) {
        (self.row, self.count) = (self.row + rows, self.count + rows as u64);
        if self.rows_left() == 0 {
            (self.elements, self.fields) = (None, None);
        }
    }

    /// Looks at the rows that have nothing to be compared with now.
    fn take_rest(&mut self, keeps_digests: bool) -> Result<()> {
        let (Some(fields), rows) = (&self.fields, self.rows_left()) else { return Ok(()) };
        let (mut values, mut out, mut had_values) = (Vec::new(), Encoder::default(), vec![false; fields.0.len()]);
        self.digests.try_reserve(if keeps_digests { rows } else { 0 })?;
        for (index, row) in (self.count..).zip(self.row..self.row + rows) {
            fields.values(row, &mut values);
            note_values(&values, &mut had_values);
            if !keeps_digests {
                continue;
            }
            for (field, leaf) in fields.0.iter().zip(&values).filter_map(|(field, leaf)| Some((field, (*leaf)?))) {
                out.sized(tag::DETAIL, field.number as u64);
                let written = leaf.write(row, field.unwrapping, &mut out);
                written.map_err(|error| error.in_field(&field.name).in_element(index))?;
            }
            self.digests.push(out.finish());
        }
        self.note_paths(&had_values);
        Ok(())
    }

    fn note_paths(&mut self, had_values: &[bool]) {
        for (field, had_value) in self.fields.iter().flat_map(|fields| &fields.0).zip(had_values) {
            let name = self.paths.entry(field.path.clone()).or_default();
            if *had_value && name.is_none() {
                *name = Some(field.name.clone());
            }
        }
    }

    fn fields_not_in(&self, other: &Self) -> Vec<String> {
        let lacking = self.paths.iter().filter(|(path, _)| !other.paths.contains_key(*path));
        lacking.filter_map(|(_, name)| name.clone()).collect()
    }
}

fn note_values(values: &[Option<&Leaf>], had_values: &mut [bool]) {
    had_values.iter_mut().zip(values).for_each(|(had, value)| *had |= value.is_some());
}

/// The positions that each path has among the fields of the two batches.
fn pair_up(first: &Fields, second: &Fields) -> Vec<[Option<usize>; 2]> {
    let (mut pairs, mut next) = (Vec::new(), [0, 0]);
    loop {
        let paths = [first.0.get(next[0]), second.0.get(next[1])].map(|field| field.map(|field| &field.path));
        let Some(least) = paths.into_iter().flatten().min() else { return pairs };
        let pair = [0, 1].map(|side| (paths[side] == Some(least)).then_some(next[side]));
        next = [0, 1].map(|side| next[side] + usize::from(pair[side].is_some()));
        pairs.push(pair);
    }
}

/// A digest counts as often as the list that has it less often.
fn count_common(first: &mut [Digest], second: &mut [Digest]) -> u64 {
    first.sort_unstable();
    second.sort_unstable();
    let mut others = second.iter().peekable();
    let has_match = |digest: &&Digest| {
        while others.next_if(|other| other < digest).is_some() {}
        others.next_if_eq(digest).is_some()
    };
    first.iter().filter(has_match).count() as u64
}
