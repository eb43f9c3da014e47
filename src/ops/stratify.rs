//! A split in which each value of a field has its share in every part.

use std::cell::OnceCell;
use std::rc::Rc;

use super::groups::Groups;
use super::random::{Purpose, Sequence};
use super::split::{Weights, choose_part, parts_of, shares_of};
use crate::dataset::{Dataset, generate};
use crate::error::Result;

/// A share that is this near to a whole number is that number, and differs only because it was computed in floats.
const ROUNDING_ERROR: f64 = 1e-9;
/// How many elements a part may get ahead of the others, so that it has every rare value.
const MAX_LEAD: f64 = 3.0;

/// The elements with each value are divided as a split without a field would divide them: in order, or with a seed by a
/// random draw. The elements that lack the field count as one more value.
pub fn stratified_split(parent: &Rc<Dataset>, weights: &Weights, seed: Option<i64>, field: &str) -> Vec<Dataset> {
    let shared = Rc::new((shares_of(weights), field.to_owned(), OnceCell::new()));
    let numbered = parent.select(move |parent, pass| {
        let shared = shared.clone();
        generate(async move |output| {
            let (shares, field, known) = &*shared;
            let groups = Groups::find(&parent, &pass, field, known).await?;
            let (mut room, mut position) = (part_sizes(&groups.sizes, shares)?, 0);
            let sequence = seed.map(|seed| Sequence::new(seed, Purpose::Split));
            let mut part_of = |group: usize| {
                let room = &mut room[group * shares.len()..][..shares.len()];
                let draw = sequence.map_or(0.0, |sequence| sequence.at(position) * room.iter().sum::<u64>() as f64);
                position += 1;
                choose_part(room, draw)
            };
            groups.number_rows(&parent, &pass, &mut part_of, &output).await
        })
    });
    parts_of(parent, &Rc::new(numbered), weights.len())
}

/// For each group, its number of elements in each part. Each is the exact share, rounded up or down.
///
/// The shares that are rounded up are those of the parts that are furthest behind, so that the whole parts keep their
/// shares too. A part that would otherwise lack the group comes first, if the group can then be in every part.
fn part_sizes(groups: &[u64], shares: &[f64]) -> Result<Vec<u64>> {
    let (mut sizes, mut behind, mut candidates) = (Vec::new(), vec![0.0; shares.len()], Vec::new());
    sizes.try_reserve_exact(groups.len().saturating_mul(shares.len()))?;
    sizes.resize(groups.len() * shares.len(), 0);
    // The rare groups choose first, while no part is ahead.
    let mut order: Vec<_> = (0..groups.len()).collect();
    order.sort_by_key(|group| groups[*group]);
    for group in order {
        let own = &mut sizes[group * shares.len()..][..shares.len()];
        candidates.clear();
        for (part, share) in shares.iter().enumerate() {
            let exact = share * groups[group] as f64;
            own[part] = (exact + ROUNDING_ERROR) as u64;
            behind[part] += exact - own[part] as f64;
            candidates.push((part, exact - own[part] as f64 > ROUNDING_ERROR));
        }
        let remaining = groups[group].saturating_sub(own.iter().sum()) as usize;
        let fills_all = own.iter().filter(|size| **size == 0).count() <= remaining;
        let need = |part: usize| behind[part] + if fills_all && own[part] == 0 { MAX_LEAD } else { 0.0 };
        candidates.sort_by(|(a, a_is_rounded), (b, b_is_rounded)| {
            b_is_rounded.cmp(a_is_rounded).then(need(*b).total_cmp(&need(*a)))
        });
        for &(part, _) in candidates.iter().take(remaining) {
            own[part] += 1;
            behind[part] -= 1.0;
        }
    }
    Ok(sizes)
}
