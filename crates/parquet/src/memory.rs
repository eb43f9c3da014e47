//! The Parquet writer allocates infallibly, and a failed allocation is a trap. So the room is checked first.

use arrow_array::RecordBatch;
use arrow_data::ArrayData;
use arrow_schema::{ArrowError, DataType};

/// A value has two levels and an index, in vectors that grow by doubling.
const BYTES_PER_SLOT: u64 = 16;
/// A value is gathered, encoded, put in a page, compressed, and put in the file.
const COPIES: u64 = 5;
/// A batch that needs less is of the usual size, and so is all that the earlier ones have left.
const UNCHECKED_BYTES: u64 = 64 << 20;

pub fn check_room_for(batch: &RecordBatch) -> Result<(), ArrowError> {
    let needed: u64 = batch.columns().iter().map(|column| bytes_to_encode(&column.to_data(), 0)).sum();
    if needed < UNCHECKED_BYTES {
        return Ok(());
    }
    // One allocation can have at most half of the address space.
    let mut halves = [Vec::<u8>::new(), Vec::new()];
    for half in &mut halves {
        let reserved = half.try_reserve_exact(usize::try_from(needed / 2).unwrap_or(usize::MAX));
        reserved.map_err(|error| ArrowError::MemoryError(error.to_string()))?;
    }
    std::hint::black_box(&halves);
    Ok(())
}

/// `outer_slots` is the greatest length among the enclosing arrays, since an empty list has levels too.
fn bytes_to_encode(data: &ArrayData, outer_slots: u64) -> u64 {
    let (length, children) = (data.len() as u64, data.child_data());
    let slots = outer_slots.max(length);
    let stored = match data.data_type() {
        _ if !children.is_empty() => return children.iter().map(|child| bytes_to_encode(child, slots)).sum(),
        DataType::Binary | DataType::Utf8 => data.buffers()[1].len() as u64 + 4 * length,
        // These are widened to four bytes only while they are encoded.
        DataType::Int8 | DataType::UInt8 => 3 * length,
        other => other.primitive_width().map_or(1, |width| width.max(4)) as u64 * length,
    };
    slots * BYTES_PER_SLOT + stored * COPIES
}
