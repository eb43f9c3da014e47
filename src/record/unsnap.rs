//! Decodes a raw snappy block. The `snap` crate gives all or nothing, and branches on the kind of every run, which on
//! short runs, such as those of token ids, is a wrong guess half the time.

use std::hint::select_unpredictable;

use crate::wire::Fields;

/// Short runs are copied this many bytes at a time, and may write as many past their end.
const WIDE: usize = 16;

/// Fills `plain` as far as the block is readable. Gives how far, and whether that took exactly the whole block.
pub fn unsnap(block: &[u8], plain: &mut [u8]) -> (usize, bool) {
    let (mut input, mut filled) = (Fields(block), 0);
    if input.varint().is_err() {
        return (0, false);
    }
    loop {
        (input.0, filled) = short_runs(input.0, plain, filled);
        if input.0.is_empty() {
            return (filled, true);
        }
        if any_run(&mut input, plain, &mut filled).is_none() {
            return (filled, false);
        }
    }
}

/// For each tag: the run's length (8 bits), the distance's high bits in place (8), and a mask for its low ones (16).
/// A run that `short_runs` leaves alone is too long.
const RUNS: [u32; 256] = {
    let (mut runs, mut tag) = ([0; 256], 0);
    while tag < 256 {
        runs[tag as usize] = match tag & 3 {
            0 => (tag >> 2) + 1,
            1 => (4 + (tag >> 2 & 7)) | (tag >> 5) << 8 | 0xff << 16,
            2 => ((tag >> 2) + 1) | 0xffff << 16,
            _ => 0xff,
        };
        tag += 1;
    }
    runs
};

/// Takes literals and copies alike, with no branch between them, until a run is long, overlaps, or nears an end.
#[inline(never)]
fn short_runs<'a>(mut input: &'a [u8], plain: &mut [u8], mut filled: usize) -> (&'a [u8], usize) {
    while let Some(ahead) = input.first_chunk::<{ 1 + 2 * WIDE }>()
        && let Some((earlier, room)) = plain.split_at_mut_checked(filled)
        && room.len() >= 2 * WIDE
    {
        let tag = usize::from(ahead[0]);
        let (run, is_literal) = (RUNS[tag], tag & 3 == 0);
        let length = (run & 0xff) as usize;
        let distance = (run & 0xff00 | u32::from(u16::from_le_bytes([ahead[1], ahead[2]])) & run >> 16) as usize;
        if length > 2 * WIDE || distance > earlier.len() || select_unpredictable(is_literal, length, distance) < length
        {
            break;
        }
        let copied = &plain[filled - distance..];
        let Some(source) = select_unpredictable(is_literal, ahead.last_chunk(), copied.first_chunk()) else { break };
        let source: &[u8; 2 * WIDE] = source;
        // A load that spans recent stores has to wait for them, so no more is loaded than the run needs.
        if length <= WIDE {
            let half: [u8; WIDE] = std::array::from_fn(|at| source[at]);
            plain[filled..][..WIDE].copy_from_slice(&half);
        } else {
            let whole = *source;
            plain[filled..][..2 * WIDE].copy_from_slice(&whole);
        }
        filled += length;
        input = &input[select_unpredictable(is_literal, (tag >> 2) + 2, (tag & 3) + 1)..];
    }
    (input, filled)
}

/// `None` where the run is cut, damaged or past the end of `plain`. What there is of it is still written.
#[inline(always)]
fn any_run(input: &mut Fields, plain: &mut [u8], filled: &mut usize) -> Option<()> {
    let mut number =
        |bytes: u64| Some(input.take(bytes).ok()?.iter().rfold(0, |sum, byte| sum << 8 | u64::from(*byte)));
    let (tag, start, room) = (number(1)?, *filled, (plain.len() - *filled) as u64);
    let (length, distance) = match (tag & 3, tag >> 2) {
        (0, size) => {
            let length = 1 + if size < 60 { size } else { number(size - 59)? };
            let literal = input.take(length.min(room).min(input.0.len() as u64)).ok()?;
            *filled += literal.len();
            plain[start..*filled].copy_from_slice(literal);
            return (literal.len() as u64 == length).then_some(());
        }
        (1, bits) => (4 + (bits & 7), (bits >> 3) << 8 | number(1)?),
        (2, size) => (size + 1, number(2)?),
        (_, size) => (size + 1, number(4)?),
    };
    let mut distance = Some(distance as usize).filter(|distance| (1..=start).contains(distance))?;
    *filled += length.min(room) as usize;
    let mut at = start;
    while at < *filled && at + WIDE <= plain.len() {
        plain.copy_within(at - distance..at - distance + WIDE, at);
        at += distance.min(WIDE);
        // Only `distance` bytes of that were right, but the pattern now stands twice.
        distance += if distance < WIDE { distance } else { 0 };
    }
    (at..*filled).for_each(|at| plain[at] = plain[at - distance]);
    (length <= room).then_some(())
}
