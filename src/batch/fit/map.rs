//! Rewrites a map, whose keys are the names of its fields, as a list of entries.

use arrow_buffer::OffsetBuffer;
use arrow_schema::Field;

use super::{Rules, fit, interleave};
use crate::batch::{Builder, Column, FieldExt, RowResult, View};
use crate::error;
use crate::tensor::DType;

/// `entry` is a struct of a key and a value.
pub fn entries(map: &View, entry: &Field, rules: Rules) -> RowResult<Column> {
    let unsuitable = || error!(Unsupported, "it is a map here, but a list earlier");
    let [key, value] = entry.children() else { return Err(unsuitable().into()) };
    let key_leaf = key.leaf().ok_or_else(unsuitable)?;
    let (mut key_bytes, mut values) = (Vec::new(), Vec::new());
    for child in map.children() {
        key_bytes.push(parse_key(child.name(), key_leaf.dtype).ok_or_else(unsuitable)?);
        values.push(fit(child, value, rules)?);
    }
    let (mut keys, mut picks, mut lengths) = (Builder::default(), Vec::new(), Vec::new());
    for row in 0..map.len() {
        let start = picks.len();
        for (position, _) in map.children().iter().enumerate().filter(|(_, child)| child.is_valid(row)) {
            keys.scalar(picks.len(), key_leaf, &key_bytes[position])?;
            picks.push(Some((position, row)));
        }
        lengths.push(picks.len() - start);
    }
    let count = picks.len();
    let keys = fit(&keys.finish(count)?.view(), key, rules)?;
    let values = if count == 0 { Column::nulls(value.clone(), 0) } else { interleave(&values, picks.into_iter())? };
    let entries = Column::structure(None, vec![keys, values], count, None)?;
    Ok(entries.into_lists(OffsetBuffer::from_lengths(lengths), map.nulls.clone())?)
}

fn parse_key(name: &str, dtype: DType) -> Option<Vec<u8>> {
    Some(match dtype {
        DType::STRING => name.into(),
        DType::BOOL => vec![(name == "true").into()],
        _ => name.parse::<i128>().ok()?.to_le_bytes()[..dtype.size()].into(),
    })
}
