//! Comparing and copying a few bytes. In WebAssembly `memcmp` goes byte by byte, and `memcpy` calls out to the engine.

use crate::error::Result;

#[inline(always)]
pub fn equal(a: &[u8], b: &[u8]) -> bool {
    #[inline(always)]
    fn ends_equal<const N: usize>(a: &[u8], b: &[u8]) -> bool {
        a.first_chunk::<N>() == b.first_chunk() && a.last_chunk::<N>() == b.last_chunk()
    }
    a.len() == b.len()
        && match a.len() {
            4..8 => ends_equal::<4>(a, b),
            8..=16 => ends_equal::<8>(a, b),
            _ => a.as_chunks::<8>().0.iter().zip(b.as_chunks().0).all(|(a, b)| a == b) && ends_with_same(a, b),
        }
}

#[inline(always)]
fn ends_with_same(a: &[u8], b: &[u8]) -> bool {
    if a.len() < 8 { a.iter().eq(b) } else { a.last_chunk::<8>() == b.last_chunk() }
}

#[inline(always)]
pub fn append(vector: &mut Vec<u8>, bytes: &[u8]) -> Result<()> {
    reserve(vector, bytes.len())?;
    if let Ok(four) = <&[u8; 4]>::try_from(bytes) {
        vector.extend_from_slice(four);
    } else if let Ok(eight) = <&[u8; 8]>::try_from(bytes) {
        vector.extend_from_slice(eight);
    } else {
        append_any(vector, bytes);
    }
    Ok(())
}

/// Apart, or the compiler would merge the cases above into this one.
#[inline(never)]
fn append_any(vector: &mut Vec<u8>, bytes: &[u8]) {
    vector.extend_from_slice(bytes);
}

/// `try_reserve`, with only the check in line.
#[inline(always)]
pub fn reserve<T>(vector: &mut Vec<T>, more: usize) -> Result<()> {
    #[cold]
    #[inline(never)]
    fn grow<T>(vector: &mut Vec<T>, more: usize) -> Result<()> {
        Ok(vector.try_reserve(more)?)
    }
    if vector.capacity() - vector.len() < more { grow(vector, more) } else { Ok(()) }
}
