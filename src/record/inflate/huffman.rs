//! Tables that decode one of deflate's prefix codes.

const LONGEST: usize = 15;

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

    #[inline(always)]
    pub fn byte(self) -> u8 {
        (self.0 >> 16) as u8
    }

    /// The base plus the extra bits. `input` starts with this symbol's code.
    #[inline(always)]
    pub fn value(self, input: u64) -> usize {
        let extra = (input as u32 & !(u32::MAX << (self.0 & 0x1f))) >> (self.0 >> 8 & 0x1f);
        ((self.0 >> 16) + extra) as usize
    }
}

/// `SIZE` is a power of two. Codes that are too long for it are rare, and are searched for.
#[derive(Clone)]
pub struct Code<const SIZE: usize> {
    fast: [Symbol; SIZE],
    /// The symbols in the order of their codes.
    sorted: [Symbol; 288],
    /// For each length: its first code, the number of its codes, and their place in `sorted`.
    spans: [(u16, u16, u16); LONGEST + 1],
}

impl<const SIZE: usize> Code<SIZE> {
    pub const EMPTY: Self = Self { fast: [Symbol::INVALID; SIZE], sorted: [Symbol::INVALID; _], spans: [(0, 0, 0); _] };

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
            if 1 << length <= SIZE {
                let first = usize::from(code.reverse_bits() >> (16 - length));
                self.fast[first..].iter_mut().step_by(1 << length).for_each(|entry| *entry = symbol);
            }
            (*code, *place) = (code.wrapping_add(1), *place + 1);
        }
        true
    }

    /// A special answer is not final: [`Code::exact`] gives that.
    #[inline(always)]
    pub fn quick(&self, input: u64) -> Symbol {
        self.fast[input as usize & (SIZE - 1)]
    }

    /// The symbol whose code `input` starts with.
    #[inline(always)]
    pub fn exact(&self, input: u64) -> Symbol {
        let symbol = self.quick(input);
        if symbol.0 != Symbol::INVALID.0 {
            return symbol;
        }
        let reversed = (input as u16).reverse_bits();
        for (length, (first, count, place)) in self.spans.iter().enumerate().skip(SIZE.ilog2() as usize + 1) {
            let rank = (reversed >> (16 - length)).wrapping_sub(*first);
            if rank < *count {
                return self.sorted.get(usize::from(place + rank)).copied().unwrap_or(symbol);
            }
        }
        symbol
    }
}
