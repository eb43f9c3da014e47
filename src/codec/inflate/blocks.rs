//! The blocks of a deflate stream (RFC 1951). It can stop and go on between any two symbols.

use std::cell::RefCell;

use super::huffman::{Code, Symbol};
use super::run::{prepare, run};
use super::symbols::{self, Bits, Codes, Output, Step};
use crate::error::Result;
use crate::window::Window;

/// How far back a match may reach.
const HISTORY_BYTES: usize = 32 << 10;
const MOST_BYTES: usize = 192 << 10;

/// What a stream needs only during a call. Thousands of streams may be open, so they share it.
struct Workspace {
    /// The history and the new bytes, end to end.
    output: Vec<u8>,
    codes: Box<Codes>,
    /// What `codes` and the tables of [`run`] were built from.
    built: Option<Lengths>,
}

thread_local! {
    static WORKSPACE: RefCell<Workspace> = RefCell::new(Workspace {
        output: vec![0; size_of::<Output>()],
        codes: Box::new(Codes { literals: Code::EMPTY, distances: Code::EMPTY }),
        built: None,
    });
}

/// The code lengths of the literals, and then of the distances.
#[derive(Clone, PartialEq, Eq)]
struct Lengths {
    all: [u8; 288 + 32],
    literals: usize,
}

pub enum Stop {
    Full,
    Starved,
    End,
    Damaged(&'static str),
}

#[derive(Clone, Default)]
enum Place {
    #[default]
    Between,
    /// This many bytes are left.
    Stored(usize),
    Coded(Box<Lengths>),
}

#[derive(Clone, Default)]
pub struct Blocks {
    place: Place,
    in_last_block: bool,
    /// The bits of the input's first byte that are already taken.
    taken_bits: u64,
    history: Vec<u8>,
}

impl Blocks {
    pub fn reset(&mut self) {
        (self.place, self.in_last_block, self.taken_bits) = (Place::Between, false, 0);
        self.history.clear();
    }

    /// Moves about `length` bytes from `packed` to `plain`.
    pub fn unpack(&mut self, packed: &mut Window, plain: &mut Window, length: usize) -> Result<Stop> {
        WORKSPACE.with_borrow_mut(|workspace| {
            let (start, mut input) = (self.history.len(), Bits { bytes: packed, at: self.taken_bits });
            workspace.output[..start].copy_from_slice(&self.history);
            let mut end = start;
            let stop = self.fill(&mut input, workspace, &mut end, start + length.min(MOST_BYTES));
            let taken = if matches!(stop, Stop::End) { input.at.next_multiple_of(8) } else { input.at };
            packed.consume((taken / 8) as usize);
            self.taken_bits = taken % 8;
            let history = &workspace.output[end.saturating_sub(HISTORY_BYTES)..end];
            self.history.clear();
            // All at once: growing by steps would leave a hole behind for each.
            self.history.try_reserve_exact(HISTORY_BYTES)?;
            self.history.extend_from_slice(history);
            plain.extend(&workspace.output[start..end]).map(|()| stop)
        })
    }

    fn fill(&mut self, input: &mut Bits, workspace: &mut Workspace, end: &mut usize, limit: usize) -> Stop {
        let Workspace { output, codes, built } = workspace;
        let Some(output) = output.first_chunk_mut() else { unreachable!() };
        while *end < limit {
            match self.place {
                Place::Between if self.in_last_block => return Stop::End,
                Place::Between => {
                    let mut after = *input;
                    let is_last = after.take(1) == 1;
                    match header(&mut after) {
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
                Place::Coded(ref lengths) => {
                    if built.as_ref() != Some(lengths) {
                        *built = lengths.build(codes).then(|| {
                            prepare(&codes.literals, &codes.distances);
                            (**lengths).clone()
                        });
                    }
                    let mut step = if built.is_some() { Step::Wrote } else { Step::Damaged(INVALID_LENGTHS) };
                    while matches!(step, Step::Wrote) && *end < limit {
                        *end = run(input, output, *end, limit);
                        step = codes.step(input, output, end);
                    }
                    match step {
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
}

fn header(input: &mut Bits) -> std::result::Result<Place, &'static str> {
    match input.take(2) {
        0 => {
            input.at = input.at.next_multiple_of(8);
            let (length, complement) = (input.take(16), input.take(16));
            if length == complement ^ 0xffff { Ok(Place::Stored(length)) } else { Err("an invalid length") }
        }
        1 => Ok(Place::Coded(Box::new(Lengths::fixed()))),
        2 => Ok(Place::Coded(Box::new(Lengths::read(input).ok_or(INVALID_LENGTHS)?))),
        _ => Err("an invalid type of block"),
    }
}

const INVALID_LENGTHS: &str = "invalid code lengths";

impl Lengths {
    fn fixed() -> Self {
        let mut lengths = Self { all: [0; _], literals: 288 };
        for (from, length) in [(0, 8), (144, 9), (256, 7), (280, 8), (288, 5)] {
            lengths.all[from..].fill(length);
        }
        lengths
    }

    fn read(input: &mut Bits) -> Option<Self> {
        const ORDER: [usize; 19] = [16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15];
        let (literals, distances, given) = (input.take(5) + 257, input.take(5) + 1, input.take(4) + 4);
        let (mut code, mut code_lengths) = (Code::EMPTY, [0; 19]);
        ORDER[..given].iter().for_each(|index| code_lengths[*index] = input.take(3) as u8);
        if literals > 286 || distances > 30 || !code.build(&code_lengths, Symbol::literal) {
            return None;
        }
        let mut all = [0; 288 + 32];
        let (lengths, mut filled) = (&mut all[..literals + distances], 0);
        while filled < lengths.len() {
            let symbol = code.symbol(input.peek());
            input.at += u64::from(symbol.bits().max(1));
            let (length, count) = match symbol.byte() {
                _ if symbol.is_special() => return None,
                16 => (*lengths[..filled].last()?, 3 + input.take(2)),
                17 => (0, 3 + input.take(3)),
                18 => (0, 11 + input.take(7)),
                length => (length, 1),
            };
            lengths.get_mut(filled..filled + count)?.fill(length);
            filled += count;
        }
        Some(Self { all, literals })
    }

    /// False if they make no codes, or none for the end of the block.
    fn build(&self, codes: &mut Codes) -> bool {
        let (literals, distances) = self.all.split_at(self.literals);
        literals[256] > 0
            && codes.literals.build(literals, symbols::literal_or_length)
            && codes.distances.build(distances, symbols::distance)
    }
}
