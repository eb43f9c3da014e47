//! Decodes the blocks of a deflate stream (RFC 1951). Decoding can pause and resume between any two symbols.

use std::cell::RefCell;

use super::fast_loop;
use super::huffman::{HuffmanCode, Symbol};
use super::symbols::{self, BitReader, BlockCodes, Output, SymbolResult};
use crate::error::Result;
use crate::window::Window;

/// How far back a match may reach.
const HISTORY_BYTES: usize = 32 << 10;
const MAX_BYTES_PER_CALL: usize = 192 << 10;

/// The memory that a stream needs only during a call. It is shared, because thousands of streams may be open.
struct Workspace {
    /// The history, followed by the newly decoded bytes.
    output: Vec<u8>,
    codes: Box<BlockCodes>,
    /// The code lengths from which `codes` and the fast loop's tables were built.
    built_from: Option<CodeLengths>,
}

thread_local! {
    static WORKSPACE: RefCell<Workspace> = RefCell::new(Workspace {
        output: vec![0; size_of::<Output>()],
        codes: Box::new(BlockCodes { literals: HuffmanCode::EMPTY, distances: HuffmanCode::EMPTY }),
        built_from: None,
    });
}

/// The code lengths of the literals, and then of the distances.
#[derive(Clone, PartialEq, Eq)]
struct CodeLengths {
    all: [u8; 288 + 32],
    literals: usize,
}

/// Why decoding stopped.
pub enum Status {
    OutputFull,
    NeedsInput,
    End,
    Damaged(&'static str),
}

#[derive(Clone, Default)]
enum State {
    #[default]
    BlockHeader,
    /// Inside an uncompressed block, of which this many bytes remain.
    Stored(usize),
    Huffman(Box<CodeLengths>),
}

#[derive(Clone, Default)]
pub struct BlockDecoder {
    state: State,
    in_last_block: bool,
    /// How many bits of the input's first byte have already been consumed.
    consumed_bits: u64,
    history: Vec<u8>,
}

impl BlockDecoder {
    pub fn reset(&mut self) {
        (self.state, self.in_last_block, self.consumed_bits) = (State::BlockHeader, false, 0);
        self.history.clear();
    }

    /// Consumes input from `compressed`, and appends about `length` bytes to `uncompressed`.
    pub fn decompress(&mut self, compressed: &mut Window, uncompressed: &mut Window, length: usize) -> Result<Status> {
        WORKSPACE.with_borrow_mut(|workspace| {
            let (start, mut input) = (self.history.len(), BitReader { bytes: compressed, at: self.consumed_bits });
            workspace.output[..start].copy_from_slice(&self.history);
            let mut end = start;
            let status = self.decode(&mut input, workspace, &mut end, start + length.min(MAX_BYTES_PER_CALL));
            let consumed = if matches!(status, Status::End) { input.at.next_multiple_of(8) } else { input.at };
            compressed.consume((consumed / 8) as usize);
            self.consumed_bits = consumed % 8;
            let history = &workspace.output[end.saturating_sub(HISTORY_BYTES)..end];
            self.history.clear();
            // The full size is reserved at once, because growing in steps would fragment the heap.
            self.history.try_reserve_exact(HISTORY_BYTES)?;
            self.history.extend_from_slice(history);
            uncompressed.extend(&workspace.output[start..end]).map(|()| status)
        })
    }

    fn decode(&mut self, input: &mut BitReader, workspace: &mut Workspace, end: &mut usize, limit: usize) -> Status {
        let Workspace { output, codes, built_from } = workspace;
        let Some(output) = output.first_chunk_mut() else { unreachable!() };
        while *end < limit {
            match self.state {
                State::BlockHeader if self.in_last_block => return Status::End,
                State::BlockHeader => {
                    let mut after = *input;
                    let is_last = after.take(1) == 1;
                    match read_block_header(&mut after) {
                        _ if after.is_past_end() => return Status::NeedsInput,
                        Ok(state) => (self.state, self.in_last_block, *input) = (state, is_last, after),
                        Err(reason) => return Status::Damaged(reason),
                    }
                }
                State::Stored(0) => self.state = State::BlockHeader,
                State::Stored(left) => {
                    let rest = &input.bytes[(input.at / 8) as usize..];
                    let length @ 1.. = left.min(rest.len()).min(limit - *end) else { return Status::NeedsInput };
                    output[*end..][..length].copy_from_slice(&rest[..length]);
                    (*end, input.at, self.state) =
                        (*end + length, input.at + 8 * length as u64, State::Stored(left - length));
                }
                State::Huffman(ref lengths) => {
                    if built_from.as_ref() != Some(lengths) {
                        *built_from = lengths.build(codes).then(|| {
                            fast_loop::build_tables(&codes.literals, &codes.distances);
                            (**lengths).clone()
                        });
                    }
                    let mut result =
                        if built_from.is_some() { SymbolResult::Wrote } else { SymbolResult::Damaged(INVALID_LENGTHS) };
                    while matches!(result, SymbolResult::Wrote) && *end < limit {
                        *end = fast_loop::decode(input, output, *end, limit);
                        result = codes.decode_symbol(input, output, end);
                    }
                    match result {
                        SymbolResult::Wrote => {}
                        SymbolResult::EndOfBlock => self.state = State::BlockHeader,
                        SymbolResult::NeedsInput => return Status::NeedsInput,
                        SymbolResult::Damaged(reason) => return Status::Damaged(reason),
                    }
                }
            }
        }
        Status::OutputFull
    }
}

fn read_block_header(input: &mut BitReader) -> std::result::Result<State, &'static str> {
    match input.take(2) {
        0 => {
            input.at = input.at.next_multiple_of(8);
            let (length, complement) = (input.take(16), input.take(16));
            if length == complement ^ 0xffff { Ok(State::Stored(length)) } else { Err("an invalid length") }
        }
        1 => Ok(State::Huffman(Box::new(CodeLengths::fixed()))),
        2 => Ok(State::Huffman(Box::new(CodeLengths::read(input).ok_or(INVALID_LENGTHS)?))),
        _ => Err("an invalid type of block"),
    }
}

const INVALID_LENGTHS: &str = "invalid code lengths";

impl CodeLengths {
    fn fixed() -> Self {
        let mut lengths = Self { all: [0; _], literals: 288 };
        for (from, length) in [(0, 8), (144, 9), (256, 7), (280, 8), (288, 5)] {
            lengths.all[from..].fill(length);
        }
        lengths
    }

    fn read(input: &mut BitReader) -> Option<Self> {
        const ORDER: [usize; 19] = [16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15];
        let (literals, distances, code_length_count) = (input.take(5) + 257, input.take(5) + 1, input.take(4) + 4);
        let (mut code, mut code_lengths) = (HuffmanCode::EMPTY, [0; 19]);
        ORDER[..code_length_count].iter().for_each(|index| code_lengths[*index] = input.take(3) as u8);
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

    /// Returns false if the lengths are not valid prefix codes, or have no code for the end of the block.
    fn build(&self, codes: &mut BlockCodes) -> bool {
        let (literals, distances) = self.all.split_at(self.literals);
        literals[256] > 0
            && codes.literals.build(literals, symbols::literal_or_length)
            && codes.distances.build(distances, symbols::distance)
    }
}
