//! Builds a sparse tensor from its three variants, which `batch` stacks one to a row.

use super::budget::Budget;
use super::proto::count_of;
use super::{DType, Items, Tensor, Value};
use crate::bail;
use crate::error::Result;

/// Indices, values and dense shape.
pub type Parts = [Tensor; 3];

pub fn from_parts(parts: Parts) -> Result<Value> {
    check(&parts)?;
    Ok(Value::Sparse(Box::new(parts)))
}

/// Joins `items`, of which there is at least one. Each index gains its item's place in `batch`.
pub fn stack(batch: &[u64], items: &[Parts], budget: &mut Budget) -> Result<Value> {
    let [_, first_values, first_shape] = &items[0];
    let (dtype, rank) = (first_values.dtype, first_shape.items.count(DType::INT64));
    let (mut indices, mut values, mut largest) = (Items::default(), Items::default(), vec![0; rank]);
    let mut place = vec![0_u64; batch.len()];
    for item in items {
        check(item)?;
        let [item_indices, item_values, item_shape] = item;
        if item_values.dtype != dtype || item_shape.shape != first_shape.shape {
            bail!(Malformed, "the rows of a batched sparse tensor differ in dtype or rank");
        }
        budget.spend(item_values.shape[0] * 8 * batch.len() as u64)?;
        for index in 0..item_values.shape[0] as usize {
            place.iter().try_for_each(|coordinate| indices.push_bytes(&coordinate.to_le_bytes()))?;
            indices.push_bytes(&item_indices.items.bytes[index * rank * 8..][..rank * 8])?;
        }
        values.append(&item_values.items)?;
        let sizes = item_shape.integers().into_iter().flatten();
        largest.iter_mut().zip(sizes).for_each(|(largest, size)| *largest = size.max(*largest));
        step(&mut place, batch);
    }
    let values = Tensor::vector(dtype, values);
    let shape = vec![count_of(&values.shape), (batch.len() + rank) as u64];
    let dense_shape = Tensor::from_integers(DType::INT64, batch.iter().map(|size| *size as i64).chain(largest));
    Ok(Value::Sparse(Box::new([Tensor { dtype: DType::INT64, shape, items: indices }, values, dense_shape])))
}

/// Moves to the next place in row-major order.
fn step(place: &mut [u64], shape: &[u64]) {
    for (coordinate, size) in place.iter_mut().zip(shape).rev() {
        *coordinate += 1;
        if *coordinate < *size {
            return;
        }
        *coordinate = 0;
    }
}

fn check([indices, values, dense_shape]: &Parts) -> Result<()> {
    let agree = matches!((&*values.shape, &*dense_shape.shape), (&[count], &[rank]) if indices.shape == [count, rank]);
    if !agree || indices.dtype != DType::INT64 || dense_shape.dtype != DType::INT64 {
        bail!(Malformed, "the indices, values and dense shape of a sparse tensor do not fit together");
    }
    Ok(())
}
