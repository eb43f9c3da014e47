//! The blocks of a deflate stream (RFC 1951). It can stop and go on between any two symbols.

use std::cell::RefCell;

use super::huffman::{Code, Symbol};
use super::symbols::{self, Bits, Codes, Output, Step};
use crate::error::Result;
use crate::window::Window;

/// How far back a match may reach.
const HISTORY_BYTES: usize = 32 << 10;
const MOST_BYTES: usize = 192 << 10;

thread_local! {
    /// Where any stream's history and new bytes lie end to end during a call.
    static OUTPUT: RefCell<Vec<u8>> = RefCell::new(vec![0; size_of::<Output>()]);
}

pub enum Stop {
    Full,
    Starved,
    End,
    Damaged(&'static str),
}

#[derive(Clone, Copy, Default)]
enum Place {
    #[default]
    Between,
    /// This many bytes are left.
    Stored(usize),
    Coded,
}

#[derive(Clone)]
pub struct Blocks {
    place: Place,
    in_last_block: bool,
    /// The bits of the input's first byte that are already taken.
    taken_bits: u64,
    history: Vec<u8>,
    codes: Box<Codes>,
    codes_are_fixed: bool,
}

impl Default for Blocks {
    fn default() -> Self {
        Self {
            place: Place::Between,
            in_last_block: false,
            taken_bits: 0,
            history: Vec::new(),
            codes: Box::new(Codes { literals: Code::EMPTY, distances: Code::EMPTY }),
            codes_are_fixed: false,
        }
    }
}

impl Blocks {
    pub fn reset(&mut self) {
        (self.place, self.in_last_block, self.taken_bits) = (Place::Between, false, 0);
        self.history.clear();
    }

    /// Moves about `length` bytes from `packed` to `plain`.
    pub fn unpack(&mut self, packed: &mut Window, plain: &mut Window, length: usize) -> Result<Stop> {
        OUTPUT.with_borrow_mut(|output| {
            let Some(output) = output.first_chunk_mut() else { unreachable!() };
            let (start, mut input) = (self.history.len(), Bits { bytes: packed, at: self.taken_bits });
            output[..start].copy_from_slice(&self.history);
            let mut end = start;
            let stop = self.fill(&mut input, output, &mut end, start + length.min(MOST_BYTES));
            let taken = if matches!(stop, Stop::End) { input.at.next_multiple_of(8) } else { input.at };
            packed.consume((taken / 8) as usize);
            self.taken_bits = taken % 8;
            let history = &output[end.saturating_sub(HISTORY_BYTES)..end];
            self.history.clear();
            self.history.try_reserve_exact(history.len())?;
            self.history.extend_from_slice(history);
            plain.extend(&output[start..end]).map(|()| stop)
        })
    }

    fn fill(&mut self, input: &mut Bits, output: &mut Output, end: &mut usize, limit: usize) -> Stop {
        while *end < limit {
            match self.place {
                Place::Between if self.in_last_block => return Stop::End,
                Place::Between => {
                    let mut after = *input;
                    let is_last = after.take(1) == 1;
                    match self.header(&mut after) {
                        _ if after.is_past_end() => return Stop::Starved,
                        Ok(place) => (self.place, self.in_last_block, *input) = (place, is_last, after),
                        Err(reason) => return Stop::Damaged(reason),
                    }
                }
                Place::Stored(0) => self.place = Place::Between,
                Place::Stored(left) => {
                    let rest = &input.bytes[(input.at / 8) as usize..];
                    let length @ 1.. = left.min(rest.len()).min(limit - *end) else { return Stop::Starved };
                    output[*end..][..length].copy_from_slice(&rest[..length]);
                    (*end, input.at, self.place) =
                        (*end + length, input.at + 8 * length as u64, Place::Stored(left - length));
                }
                Place::Coded => {
                    *end = self.codes.run(input, output, *end, limit);
                    match self.codes.step(input, output, end) {
                        Step::Wrote => {}
                        Step::EndOfBlock => self.place = Place::Between,
                        Step::Starved => return Stop::Starved,
                        Step::Damaged(reason) => return Stop::Damaged(reason),
                    }
                }
            }
        }
        Stop::Full
    }

    fn header(&mut self, input: &mut Bits) -> std::result::Result<Place, &'static str> {
        let mut lengths = [0; 288 + 32];
        let is_fixed = match input.take(2) {
            0 => {
                input.at = input.at.next_multiple_of(8);
                let (length, complement) = (input.take(16), input.take(16));
                return if length == complement ^ 0xffff {
                    Ok(Place::Stored(length))
                } else {
                    Err("an invalid length")
                };
            }
            1 if self.codes_are_fixed => return Ok(Place::Coded),
            kind @ (1 | 2) => kind == 1,
            _ => return Err("an invalid type of block"),
        };
        let (literals, distances) =
            if is_fixed { fixed_lengths(&mut lengths) } else { read_lengths(input, &mut lengths)? };
        self.codes_are_fixed = is_fixed;
        let sound = literals[256] > 0
            && self.codes.literals.build(literals, symbols::literal_or_length)
            && self.codes.distances.build(distances, symbols::distance);
        if sound { Ok(Place::Coded) } else { Err(INVALID_LENGTHS) }
    }
}

const INVALID_LENGTHS: &str = "invalid code lengths";

/// The code lengths of the literals and of the distances.
type Lengths<'a> = (&'a [u8], &'a [u8]);

fn fixed_lengths(lengths: &mut [u8]) -> Lengths<'_> {
    for (from, length) in [(0, 8), (144, 9), (256, 7), (280, 8), (288, 5)] {
        lengths[from..].fill(length);
    }
    lengths.split_at(288)
}

fn read_lengths<'a>(input: &mut Bits, lengths: &'a mut [u8]) -> std::result::Result<Lengths<'a>, &'static str> {
    const ORDER: [usize; 19] = [16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15];
    let (literals, distances, given) = (input.take(5) + 257, input.take(5) + 1, input.take(4) + 4);
    let (mut code, mut code_lengths) = (Code::<512>::EMPTY, [0; 19]);
    ORDER[..given].iter().for_each(|index| code_lengths[*index] = input.take(3) as u8);
    if literals > 286 || distances > 30 || !code.build(&code_lengths, Symbol::literal) {
        return Err(INVALID_LENGTHS);
    }
    let (lengths, mut filled) = (&mut lengths[..literals + distances], 0);
    while filled < lengths.len() {
        let symbol = code.quick(input.peek());
        input.at += u64::from(symbol.bits().max(1));
        let (length, count) = match symbol.byte() {
            _ if symbol.is_special() => return Err(INVALID_LENGTHS),
            16 => (*lengths[..filled].last().ok_or(INVALID_LENGTHS)?, 3 + input.take(2)),
            17 => (0, 3 + input.take(3)),
            18 => (0, 11 + input.take(7)),
            length => (length, 1),
        };
        lengths.get_mut(filled..filled + count).ok_or(INVALID_LENGTHS)?.fill(length);
        filled += count;
    }
    Ok(lengths.split_at(literals))
}
