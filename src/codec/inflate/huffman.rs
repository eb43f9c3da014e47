//! Lookup tables that decode one of deflate's Huffman codes.

const MAX_CODE_BITS: usize = 15;
/// Codes of up to this many bits are found by one lookup. Longer ones need a search.
const TABLE_BITS: usize = 8;

/// A decoded symbol. Its bit fields, lowest first, are: the length of its code plus its extra bits (8 bits), the length
/// of its code alone (4), flags (4), and a literal or the base value of a length or distance (16).
#[derive(Clone, Copy)]
pub struct Symbol(u32);

impl Symbol {
    const LITERAL: u32 = 1 << 15;
    /// Marks a symbol that is not a literal, a length or a distance.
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

    fn with_code_bits(self, bits: usize) -> Self {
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

    /// The length of the symbol's code, without its extra bits.
    pub fn code_bits(self) -> u32 {
        self.0 >> 8 & 0xf
    }

    #[inline(always)]
    pub fn byte(self) -> u8 {
        (self.0 >> 16) as u8
    }

    /// Returns the base value plus the extra bits. `input` must start with this symbol's code.
    #[inline(always)]
    pub fn value(self, input: u64) -> usize {
        let extra = (input as u32 & !(u32::MAX << (self.0 & 0x1f))) >> self.code_bits();
        ((self.0 >> 16) + extra) as usize
    }
}

pub struct HuffmanCode {
    fast: [Symbol; 1 << TABLE_BITS],
    /// The symbols in the order of their codes.
    sorted: [Symbol; 288],
    /// For each length: its first code, the number of its codes, and their position in `sorted`.
    by_length: [(u16, u16, u16); MAX_CODE_BITS + 1],
}

impl HuffmanCode {
    pub const EMPTY: Self =
        Self { fast: [Symbol::INVALID; _], sorted: [Symbol::INVALID; _], by_length: [(0, 0, 0); _] };

    /// Returns false if `lengths` do not form a prefix code. As in zlib, a code may be incomplete only if it is empty
    /// or consists of a single one-bit code.
    pub fn build(&mut self, lengths: &[u8], meaning: fn(usize) -> Symbol) -> bool {
        let mut counts = [0_u16; MAX_CODE_BITS + 1];
        lengths.iter().for_each(|length| counts[usize::from(*length) & MAX_CODE_BITS] += 1);
        let (mut code, mut used) = (0_u32, 0);
        for (entry, count) in self.by_length.iter_mut().zip(counts).skip(1) {
            *entry = ((code << 1) as u16, count, used);
            (code, used) = ((code << 1) + u32::from(count), used + count);
        }
        if code != 1 << MAX_CODE_BITS && !(used <= 1 && used == counts[1]) {
            return false;
        }
        self.fast.fill(Symbol::INVALID);
        let mut next = self.by_length;
        for (index, length) in lengths.iter().map(|length| usize::from(*length)).enumerate().filter(|(_, l)| *l > 0) {
            let (code, _, index_in_sorted) = &mut next[length];
            let symbol = meaning(index).with_code_bits(length);
            self.sorted[usize::from(*index_in_sorted)] = symbol;
            fill_entries(&mut self.fast, reverse_code(*code, length), length as u32, symbol);
            (*code, *index_in_sorted) = (code.wrapping_add(1), *index_in_sorted + 1);
        }
        true
    }

    /// Calls `visit` with each symbol and its code, in the bit order of the input.
    pub fn for_each_symbol(&self, mut visit: impl FnMut(usize, Symbol)) {
        for (length, (first, count, index_in_sorted)) in self.by_length.into_iter().enumerate() {
            (0..count).for_each(|rank| {
                visit(reverse_code(first + rank, length), self.sorted[usize::from(index_in_sorted + rank)])
            });
        }
    }

    /// Returns the symbol whose code is at the start of `input`.
    pub fn symbol(&self, input: u64) -> Symbol {
        let symbol = self.fast[input as usize % (1 << TABLE_BITS)];
        if symbol.0 != Symbol::INVALID.0 {
            return symbol;
        }
        let reversed = (input as u16).reverse_bits();
        for (length, (first, count, index_in_sorted)) in self.by_length.iter().enumerate().skip(TABLE_BITS + 1) {
            let rank = (reversed >> (16 - length)).wrapping_sub(*first);
            if rank < *count {
                return self.sorted.get(usize::from(index_in_sorted + rank)).copied().unwrap_or(symbol);
            }
        }
        symbol
    }
}

/// Sets every entry whose index has `code` in its lowest `bits` bits. Does nothing if the code is too long for the table.
pub fn fill_entries<T: Copy, const SIZE: usize>(table: &mut [T; SIZE], code: usize, bits: u32, entry: T) {
    let mut at = if 1 << bits <= SIZE { code } else { SIZE };
    while let Some(slot) = table.get_mut(at) {
        (*slot, at) = (entry, at + (1 << bits));
    }
}

/// Deflate stores a code starting with its highest bit, but fills each byte starting with the lowest.
fn reverse_code(code: u16, length: usize) -> usize {
    usize::from(code.reverse_bits() >> (16 - length))
}
