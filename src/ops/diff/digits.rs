//! Gives the text of times and decimals a common number of digits, so that a finer unit is no difference.

use arrow_buffer::{Buffer, OffsetBuffer};

use crate::batch::Values;
use crate::batch::foreign::Foreign;
use crate::error::{Error, Result};

/// The number of digits after the point, if every value of the type is written with the same number.
pub fn digits_of(foreign: &Foreign) -> Option<usize> {
    match foreign {
        Foreign::Timestamp(unit, _) | Foreign::Time(unit) | Foreign::Duration(unit) => Some(unit.digits() as usize),
        Foreign::Decimal { scale, .. } => usize::try_from(*scale).ok(),
        Foreign::Date(_) | Foreign::FixedSizeBinary(_) | Foreign::Map { .. } => None,
    }
}

/// Adds zeros to texts that have `own` digits after the point. A final letter, such as the `Z` of UTC, stays last.
pub fn padded(texts: &Values, own: usize, wanted: usize) -> Result<Values> {
    let padding = format!("{}{}", if own == 0 { "." } else { "" }, "0".repeat(wanted - own));
    let (mut bytes, mut offsets) = (Vec::new(), vec![0]);
    bytes.try_reserve_exact(texts.len().saturating_mul(padding.len()).saturating_add(texts.bytes.len()))?;
    for text in (0..texts.len()).map(|position| texts.get(position)) {
        let (number, letter) = text.split_at(text.iter().rposition(u8::is_ascii_digit).map_or(0, |last| last + 1));
        for part in [number, padding.as_bytes(), letter] {
            bytes.extend_from_slice(part);
        }
        offsets.push(i32::try_from(bytes.len()).map_err(|_| Error::out_of_memory())?);
    }
    Ok(Values { leaf: texts.leaf, bytes: Buffer::from_vec(bytes), offsets: Some(OffsetBuffer::new(offsets.into())) })
}
