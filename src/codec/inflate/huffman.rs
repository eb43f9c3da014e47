//! Tables that decode one of deflate's prefix codes.

const LONGEST: usize = 15;
/// Longer codes are searched for.
const TABLE_BITS: usize = 8;

/// What a code stands for. From the low end: the bits that it takes with its extra bits (8), those without (4),
/// flags (4), and a literal or the base of a length or distance (16).
#[derive(Clone, Copy)]
pub struct Symbol(u32);

impl Symbol {
    const LITERAL: u32 = 1 << 15;
    /// Neither a literal nor a number.
    const SPECIAL: u32 = 1 << 14;
    const ENDS_BLOCK: u32 = 1 << 13;
    pub const END: Self = Self(Self::SPECIAL | Self::ENDS_BLOCK);
    /// In the fast table, this also stands for the start of a longer code.
    pub const INVALID: Self = Self(Self::SPECIAL);

    pub fn literal(byte: usize) -> Self {
        Self((byte as u32) << 16 | Self::LITERAL)
    }

    pub fn number(base: usize, extra_bits: usize) -> Self {
        Self((base << 16 | extra_bits) as u32)
    }

    fn coded_in(self, bits: usize) -> Self {
        Self(self.0 + (bits << 8 | bits) as u32)
    }

    #[inline(always)]
    pub fn is_literal(self) -> bool {
        self.0 & Self::LITERAL != 0
    }

    #[inline(always)]
    pub fn is_special(self) -> bool {
        self.0 & Self::SPECIAL != 0
    }

    pub fn is_end(self) -> bool {
        self.0 & Self::ENDS_BLOCK != 0
    }

    #[inline(always)]
    pub fn bits(self) -> u32 {
        self.0 & 0x3f
    }

    /// The bits that it takes, without its extra ones.
    pub fn code_bits(self) -> u32 {
        self.0 >> 8 & 0xf
    }

    #[inline(always)]
    pub fn byte(self) -> u8 {
        (self.0 >> 16) as u8
    }

    /// The base plus the extra bits. `input` starts with this symbol's code.
    #[inline(always)]
    pub fn value(self, input: u64) -> usize {
        let extra = (input as u32 & !(u32::MAX << (self.0 & 0x1f))) >> self.code_bits();
        ((self.0 >> 16) + extra) as usize
    }
}

pub struct Code {
    fast: [Symbol; 1 << TABLE_BITS],
    /// The symbols in the order of their codes.
    sorted: [Symbol; 288],
    /// For each length: its first code, the number of its codes, and their place in `sorted`.
    spans: [(u16, u16, u16); LONGEST + 1],
}

impl Code {
    pub const EMPTY: Self = Self { fast: [Symbol::INVALID; _], sorted: [Symbol::INVALID; _], spans: [(0, 0, 0); _] };

    /// False if `lengths` make no prefix code. As in zlib, only no code at all or a lone bit may leave codes unused.
    pub fn build(&mut self, lengths: &[u8], meaning: fn(usize) -> Symbol) -> bool {
        let mut counts = [0_u16; LONGEST + 1];
        lengths.iter().for_each(|length| counts[usize::from(*length) & LONGEST] += 1);
        let (mut code, mut used) = (0_u32, 0);
        for (span, count) in self.spans.iter_mut().zip(counts).skip(1) {
            *span = ((code << 1) as u16, count, used);
            (code, used) = ((code << 1) + u32::from(count), used + count);
        }
        if code != 1 << LONGEST && !(used <= 1 && used == counts[1]) {
            return false;
        }
        self.fast.fill(Symbol::INVALID);
        let mut next = self.spans;
        for (index, length) in lengths.iter().map(|length| usize::from(*length)).enumerate().filter(|(_, l)| *l > 0) {
            let (code, _, place) = &mut next[length];
            let symbol = meaning(index).coded_in(length);
            self.sorted[usize::from(*place)] = symbol;
            spread(&mut self.fast, as_read(*code, length), length as u32, symbol);
            (*code, *place) = (code.wrapping_add(1), *place + 1);
        }
        true
    }

    /// Visits each symbol, with its code as the input has it.
    pub fn each(&self, mut visit: impl FnMut(usize, Symbol)) {
        for (length, (first, count, place)) in self.spans.into_iter().enumerate() {
            (0..count).for_each(|rank| visit(as_read(first + rank, length), self.sorted[usize::from(place + rank)]));
        }
    }

    /// The symbol whose code `input` starts with.
    pub fn symbol(&self, input: u64) -> Symbol {
        let symbol = self.fast[input as usize % (1 << TABLE_BITS)];
        if symbol.0 != Symbol::INVALID.0 {
            return symbol;
        }
        let reversed = (input as u16).reverse_bits();
        for (length, (first, count, place)) in self.spans.iter().enumerate().skip(TABLE_BITS + 1) {
            let rank = (reversed >> (16 - length)).wrapping_sub(*first);
            if rank < *count {
                return self.sorted.get(usize::from(place + rank)).copied().unwrap_or(symbol);
            }
        }
        symbol
    }
}

/// Sets every entry whose index starts, from its low end, with these `bits` of `code`; none if they are too many.
pub fn spread<T: Copy, const SIZE: usize>(table: &mut [T; SIZE], code: usize, bits: u32, entry: T) {
    let mut at = if 1 << bits <= SIZE { code } else { SIZE };
    while let Some(place) = table.get_mut(at) {
        (*place, at) = (entry, at + (1 << bits));
    }
}

/// Codes are packed from their high bit on, into bytes that are filled from the low one.
fn as_read(code: u16, length: usize) -> usize {
    usize::from(code.reverse_bits() >> (16 - length))
}
