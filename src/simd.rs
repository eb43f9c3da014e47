//! A 128-bit vector of sixteen bytes. It is a SIMD register in WebAssembly, and an ordinary integer elsewhere, so that
//! the native tests can run the same callers.

#[cfg(target_feature = "simd128")]
use std::arch::wasm32::{
    i8x16_shuffle, i8x16_splat, i8x16_sub, i8x16_swizzle, v128, v128_and, v128_any_true, v128_xor,
};

#[cfg(target_feature = "simd128")]
#[derive(Clone, Copy)]
pub struct Simd128(v128);

#[cfg(target_feature = "simd128")]
impl Simd128 {
    #[inline(always)]
    pub fn new(bytes: [u8; 16]) -> Self {
        // SAFETY: both types are sixteen bytes long, and every bit pattern is valid for both.
        Self(unsafe { std::mem::transmute::<[u8; 16], v128>(bytes) })
    }

    #[inline(always)]
    pub fn bytes(self) -> [u8; 16] {
        // SAFETY: as above.
        unsafe { std::mem::transmute::<v128, [u8; 16]>(self.0) }
    }

    #[inline(always)]
    pub fn xor(self, other: Self) -> Self {
        Self(v128_xor(self.0, other.0))
    }

    /// Returns whether the two vectors are equal in every bit that is set in `mask`.
    #[inline(always)]
    pub fn matches(self, other: Self, mask: Self) -> bool {
        !v128_any_true(v128_and(self.xor(other).0, mask.0))
    }

    /// Moves each byte `by` positions towards the end, and fills the gap with zeros. `by` is from -16 to 16.
    #[inline(always)]
    pub fn shift_bytes(self, by: i8) -> Self {
        let indexes = Self::new(std::array::from_fn(|at| at as u8)).0;
        Self(i8x16_swizzle(self.0, i8x16_sub(indexes, i8x16_splat(by))))
    }

    /// Joins this vector and `next`, and returns the sixteen bytes that follow the first `skipped`.
    /// It compiles to one instruction when `skipped` is a constant.
    #[inline(always)]
    pub fn concat_and_skip(self, next: Self, skipped: usize) -> Self {
        macro_rules! by_constant {
            ($($n:literal)+) => {
                match skipped {
                    $($n => Self(i8x16_shuffle::<
                        $n, { $n + 1 }, { $n + 2 }, { $n + 3 }, { $n + 4 }, { $n + 5 }, { $n + 6 }, { $n + 7 },
                        { $n + 8 }, { $n + 9 }, { $n + 10 }, { $n + 11 }, { $n + 12 }, { $n + 13 }, { $n + 14 }, { $n + 15 },
                    >(self.0, next.0)),)+
                    _ => self,
                }
            };
        }
        by_constant!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15)
    }
}

#[cfg(not(target_feature = "simd128"))]
#[derive(Clone, Copy)]
pub struct Simd128(u128);

#[cfg(not(target_feature = "simd128"))]
impl Simd128 {
    pub fn new(bytes: [u8; 16]) -> Self {
        Self(u128::from_le_bytes(bytes))
    }

    pub fn bytes(self) -> [u8; 16] {
        self.0.to_le_bytes()
    }

    pub fn xor(self, other: Self) -> Self {
        Self(self.0 ^ other.0)
    }

    pub fn matches(self, other: Self, mask: Self) -> bool {
        self.xor(other).0 & mask.0 == 0
    }

    pub fn shift_bytes(self, by: i8) -> Self {
        let bits = 8 * u32::from(by.unsigned_abs());
        Self(if by < 0 { self.0.unbounded_shr(bits) } else { self.0.unbounded_shl(bits) })
    }

    pub fn concat_and_skip(self, next: Self, skipped: usize) -> Self {
        Self(self.0 >> (8 * skipped) | next.0.unbounded_shl(128 - 8 * skipped as u32))
    }
}
