//! Decodes a raw snappy block. The `snap` crate gives all or nothing, and branches on the kind of every run, which on
//! short runs, such as those of token ids, is a wrong guess half the time.

use std::hint::select_unpredictable;

use crate::protobuf::reader::Fields;

/// Short runs are copied this many bytes at a time, and may write as many past their end.
const WIDE: usize = 16;

/// Fills `plain` as far as the block is readable. Gives how far, and whether that took exactly the whole block.
pub fn decompress_block(block: &[u8], plain: &mut [u8]) -> (usize, bool) {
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

/// What each tag says. A table for each part costs fewer instructions than taking one word apart.
struct Runs {
    /// A run that `short_runs` leaves alone is too long.
    length: [u8; 256],
    /// The distance's high bits in place. A literal has its length here, to pass the checks that a copy needs.
    high: [u16; 256],
    /// Which bits of the next two bytes are the distance's low ones.
    mask: [u16; 256],
}

static RUNS: Runs = {
    let (mut runs, mut tag) = (Runs { length: [0; 256], high: [0; 256], mask: [0; 256] }, 0);
    while tag < 256 {
        let size = (tag >> 2) as u8;
        (runs.length[tag], runs.high[tag], runs.mask[tag]) = match tag & 3 {
            0 => (size + 1, size as u16 + 1, 0),
            1 => (4 + (size & 7), (size as u16 >> 3) << 8, 0xff),
            2 => (size + 1, 0, 0xffff),
            _ => (u8::MAX, 0, 0),
        };
        tag += 1;
    }
    runs
};

/// Takes literals and copies alike, with no branch between them, until a run is long, overlaps, or nears an end.
#[inline(never)]
fn short_runs<'a>(mut input: &'a [u8], plain: &mut [u8], mut filled: usize) -> (&'a [u8], usize) {
    let Some(last_start) = plain.len().checked_sub(2 * WIDE) else { return (input, filled) };
    // As far as any tag could lead, so that moving on needs no check.
    while let Some(ahead) = input.first_chunk::<65>()
        && filled <= last_start
    {
        let tag = usize::from(ahead[0]);
        let (length, is_literal) = (usize::from(RUNS.length[tag]), tag & 3 == 0);
        let distance = usize::from(u16::from_le_bytes([ahead[1], ahead[2]]) & RUNS.mask[tag] | RUNS.high[tag]);
        if distance < length || distance > filled {
            break;
        }
        let (literal, copied) = (ahead[1..].first_chunk(), plain[filled - distance..].first_chunk());
        let Some::<&[u8; 2 * WIDE]>(source) = select_unpredictable(is_literal, literal, copied) else { break };
        // A load that spans recent stores has to wait for them, so no more is loaded than the run needs.
        if length <= WIDE {
            let half: [u8; WIDE] = std::array::from_fn(|at| source[at]);
            plain[filled..][..WIDE].copy_from_slice(&half);
        } else if length <= 2 * WIDE {
            let whole = *source;
            plain[filled..][..2 * WIDE].copy_from_slice(&whole);
        } else {
            break;
        }
        filled += length;
        input = select_unpredictable(is_literal, &input[2..][tag >> 2..], &input[1..][tag & 3..]);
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
