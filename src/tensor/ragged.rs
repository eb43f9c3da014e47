//! Builds a ragged tensor from its variants, which `batch` stacks one to a row.

use super::budget::Budget;
use super::proto::{MAX_SIZE, count_of};
use super::{DType, Items, Tensor, Value};
use crate::bail;
use crate::error::Result;

/// `parts` are the splits, outermost first, then the flat values. With no splits it is a dense tensor.
pub fn from_parts(mut parts: Vec<Tensor>) -> Result<Value> {
    check(&parts)?;
    let values = parts.remove(parts.len() - 1);
    Ok(if parts.is_empty() { Value::Tensor(values) } else { Value::Ragged { values, row_splits: parts } })
}

/// Joins `items`, of which there is at least one, and adds a level of splits for each dimension of `batch`.
pub fn stack(batch: &[u64], items: &[Vec<Tensor>], splits_dtype: DType, budget: &mut Budget) -> Result<Value> {
    let first = &items[0];
    for parts in items {
        check(parts)?;
        let alike = |(a, b): (&Tensor, &Tensor)| a.dtype == b.dtype && a.shape.get(1..) == b.shape.get(1..);
        if parts.len() != first.len() || parts[0].shape.is_empty() || !parts.iter().zip(first).all(alike) {
            bail!(Malformed, "the rows of a batched ragged tensor differ in dtype, rank or inner shape");
        }
    }
    let levels = first.len() - 1;
    let mut row_splits = Vec::new();
    for dimension in 1..batch.len() {
        let rows = count_of(&batch[..dimension]);
        budget.spend(rows.saturating_mul(8))?;
        row_splits.push(running_totals(splits_dtype, &mut (0..rows).map(|_| batch[dimension]))?);
    }
    // An empty batch is stacked from one stand-in, which must not count as a row.
    let rows = &items[..count_of(batch) as usize];
    row_splits.push(running_totals(splits_dtype, &mut rows.iter().map(|parts| rows_at(parts, 0)))?);
    for level in 0..levels {
        row_splits.push(running_totals(splits_dtype, &mut rows.iter().flat_map(|parts| row_lengths(&parts[level])))?);
    }
    let mut values = Tensor { dtype: first[levels].dtype, shape: first[levels].shape.clone(), items: Items::default() };
    values.shape[0] = rows.iter().map(|parts| rows_at(parts, levels)).sum();
    rows.iter().try_for_each(|parts| values.items.append(&parts[levels].items))?;
    Ok(Value::Ragged { values, row_splits })
}

/// The number of rows that the part at `level` describes or holds.
fn rows_at(parts: &[Tensor], level: usize) -> u64 {
    let size = parts[level].shape.first().copied().unwrap_or(0);
    if level + 1 < parts.len() { size.saturating_sub(1) } else { size }
}

fn row_lengths(splits: &Tensor) -> impl Iterator<Item = u64> {
    let ends = splits.integers().into_iter().flatten().skip(1);
    ends.scan(0, |start, end| Some((end - std::mem::replace(start, end)) as u64))
}

fn running_totals(dtype: DType, lengths: &mut dyn Iterator<Item = u64>) -> Result<Tensor> {
    let most = if dtype == DType::INT32 { i32::MAX as u64 } else { MAX_SIZE };
    let (mut totals, mut total) = (vec![0], 0);
    for length in lengths {
        total += length;
        if total > most {
            bail!(Limit, "a ragged tensor has too many values for row splits of {dtype}");
        }
        totals.push(total as i64);
    }
    Ok(Tensor::from_integers(dtype, totals))
}

fn check(parts: &[Tensor]) -> Result<()> {
    let Some((values, row_splits)) = parts.split_last() else { bail!(Malformed, "a ragged tensor has no values") };
    for (level, splits) in row_splits.iter().enumerate() {
        let rows = rows_at(parts, level + 1) as i64;
        let sound = splits.integers().is_some_and(|ends| {
            ends.clone().next() == Some(0) && ends.clone().is_sorted() && ends.last() == Some(rows)
        });
        if !sound || splits.shape.len() != 1 || values.shape.is_empty() {
            bail!(Malformed, "the row splits of a ragged tensor do not rise from 0 to the number of its values");
        }
    }
    Ok(())
}
