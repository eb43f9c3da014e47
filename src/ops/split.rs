//! Divides a dataset into disjoint parts.
//!
//! One selection gives every row the number of its part, in the [`PART`] column. Each part keeps the rows with its own
//! number, and a writer of all the parts reads that selection only once.

use std::rc::Rc;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::UInt32Type;
use arrow_array::{RecordBatch, UInt32Array};
use arrow_buffer::BooleanBuffer;
use futures_lite::StreamExt;

use super::filter::Matches;
use super::random::{Purpose, Sequence};
use crate::batch::{BatchExt, Column, Leaf};
use crate::dataset::{self, Batches, Dataset, PART, Pass, forward, generate};
use crate::error::Result;
use crate::tensor::DType;

/// The name of each part, and its positive weight.
pub type Weights = Vec<(String, f64)>;

/// The parts are consecutive, or with a seed a random draw. Each size is its exact share, rounded up or down.
pub fn split(parent: &Rc<Dataset>, weights: &Weights, seed: Option<i64>) -> Vec<Dataset> {
    let shares: Rc<[f64]> = shares_of(weights).into();
    let all_shares = shares.clone();
    let numbered =
        Rc::new(parent.select(move |parent, pass| number_by_position(parent, pass, all_shares.clone(), seed)));
    if seed.is_some() {
        return parts_of(parent, &numbered, weights.len());
    }
    // A consecutive part is a slice, which need not be read past its end.
    let part = |number: usize| {
        let shares = shares.clone();
        let slice = parent.select(move |parent, pass| {
            let shares = shares.clone();
            generate(async move |output| {
                let sizes = exact_sizes(&shares, parent.count(&pass).await?);
                let start = sizes[..number].iter().sum();
                forward(dataset::slice(parent.stored(pass.clone()), start..start + sizes[number], pass), &output).await
            })
        });
        slice.into_part(parent, &numbered, number as u32)
    };
    (0..weights.len()).map(part).collect()
}

/// The parts of a selection that has the [`PART`] column.
pub fn parts_of(parent: &Rc<Dataset>, numbered: &Rc<Dataset>, count: usize) -> Vec<Dataset> {
    let part = |number: u32| {
        let rows = numbered.select(move |numbered, pass| {
            generate(async move |output| {
                let (mut batches, mut matches) = (numbered.stored(pass.clone()), Matches::new(&pass, output));
                while let Some(batch) = batches.try_next().await? {
                    matches.keep(&batch.without(PART)?, &rows_of_part(&batch, number)).await?;
                }
                Ok(())
            })
        });
        rows.into_part(parent, numbered, number)
    };
    (0..count as u32).map(part).collect()
}

pub fn with_parts(batch: &RecordBatch, parts: Vec<u32>) -> Result<RecordBatch> {
    batch.with(Column::new(Leaf::from(DType::UINT32).field().with_name(PART), Arc::new(UInt32Array::from(parts))))
}

pub fn rows_of_part(batch: &RecordBatch, part: u32) -> BooleanBuffer {
    let parts = batch[PART].as_primitive::<UInt32Type>().values();
    BooleanBuffer::collect_bool(parts.len(), |row| parts[row] == part)
}

/// The weights as fractions of their sum. They are scaled first, so that the sum cannot overflow.
pub fn shares_of(weights: &Weights) -> Vec<f64> {
    let largest = weights.iter().map(|(_, weight)| *weight).fold(0.0, f64::max);
    let total: f64 = weights.iter().map(|(_, weight)| weight / largest).sum();
    weights.iter().map(|(_, weight)| weight / largest / total).collect()
}

/// Rounds each share down, and gives the remaining elements to the shares that lost the most.
fn exact_sizes(shares: &[f64], count: u64) -> Vec<u64> {
    let mut sizes: Vec<u64> = shares.iter().map(|share| (share * count as f64) as u64).collect();
    let mut by_loss: Vec<_> = shares.iter().map(|share| (share * count as f64).fract()).enumerate().collect();
    by_loss.sort_by(|(_, a), (_, b)| b.total_cmp(a));
    let remaining = count.saturating_sub(sizes.iter().sum());
    by_loss.into_iter().take(remaining as usize).for_each(|(part, _)| sizes[part] += 1);
    sizes
}

/// Takes one place from the part in whose room `draw` falls. Choosing a part in proportion to the room that it has left
/// makes every division equally likely.
pub fn choose_part(room: &mut [u64], mut draw: f64) -> Result<u32> {
    let is_chosen = |size: &u64| {
        draw -= *size as f64;
        draw < 0.0
    };
    let chosen = room.iter().position(is_chosen).ok_or_else(crate::error::Error::file_changed)?;
    room[chosen] -= 1;
    Ok(chosen as u32)
}

fn number_by_position(parent: Rc<Dataset>, pass: Pass, shares: Rc<[f64]>, seed: Option<i64>) -> Batches {
    generate(async move |output| {
        let count = parent.count(&pass).await?;
        let (mut room, mut position) = (exact_sizes(&shares, count), 0);
        let sequence = seed.map(|seed| Sequence::new(seed, Purpose::Split));
        let mut next_part = || {
            let draw = sequence.map_or(0.0, |sequence| sequence.at(position) * count.saturating_sub(position) as f64);
            position += 1;
            choose_part(&mut room, draw)
        };
        let mut batches = parent.stored(pass);
        while let Some(batch) = batches.try_next().await? {
            let parts = (0..batch.num_rows()).map(|_| next_part()).collect::<Result<_>>()?;
            output.emit(with_parts(&batch, parts)?).await;
        }
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_add_up_and_the_largest_remainder_is_rounded_up() {
        let shares = shares_of(&vec![("a".into(), 80.0), ("b".into(), 15.0), ("c".into(), 5.0)]);
        assert_eq!(
            [0, 1, 7, 100].map(|count| exact_sizes(&shares, count)),
            [[0, 0, 0], [1, 0, 0], [6, 1, 0], [80, 15, 5]]
        );
    }
}
