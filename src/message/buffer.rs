//! The flat buffer in which a message is passed to JavaScript and back. `js/messages` holds the other side.
//!
//! The buffer consists of little-endian 32-bit words:
//!
//! | value | words |
//! | --- | --- |
//! | 32-bit number, bool, enum | one |
//! | 64-bit number | two, the low one first |
//! | string, bytes | the length in bytes, then the content, padded to a whole word |
//! | long bytes, to JavaScript | the length and the address |
//! | list, map | the count, then each item, in a map after its key |
//! | message, to JavaScript | each field in number order, behind 0 or 1 where it may be absent; each oneof's number or 0, and its value; the unknown bytes |
//! | message, from JavaScript | the number and value of each field that is given, in any order; then 0 |

use std::collections::BTreeMap;

use crate::bail;
use crate::error::Result;
use crate::protobuf::reader::MAX_DEPTH;
pub use crate::tables::END_OF_MESSAGE;
use crate::tables::INLINE_BYTES;

/// A value that can be written to the buffer and read from it.
pub trait BufferValue: Default {
    /// May move long `bytes` to the buffer.
    fn write(&mut self, buffer: &mut BufferWriter);

    /// `None` where the buffer is broken, or memory runs out.
    fn read(&mut self, buffer: &mut BufferReader) -> Option<()>;
}

#[derive(Default)]
pub struct BufferWriter {
    words: Vec<u32>,
    /// What the words point to.
    held: Vec<Vec<u8>>,
    out_of_memory: bool,
}

impl BufferWriter {
    pub const fn new() -> Self {
        Self { words: Vec::new(), held: Vec::new(), out_of_memory: false }
    }

    pub fn words(&self) -> &[u32] {
        &self.words
    }

    pub fn clear(&mut self) {
        self.words.clear();
        self.held.clear();
        self.out_of_memory = false;
    }

    /// Whether all that was written found room.
    pub fn check(&self) -> Result<()> {
        if self.out_of_memory {
            bail!(Limit, "the message does not fit in WebAssembly's memory");
        }
        Ok(())
    }

    #[inline]
    pub fn word(&mut self, word: u32) {
        if self.words.len() < self.words.capacity() {
            self.words.push(word);
        } else {
            self.word_after_growing(word);
        }
    }

    #[cold]
    #[inline(never)]
    fn word_after_growing(&mut self, word: u32) {
        self.out_of_memory = self.out_of_memory || self.words.try_reserve(1).is_err();
        if !self.out_of_memory {
            self.words.push(word);
        }
    }

    #[inline]
    pub fn wide(&mut self, bits: u64) {
        self.word(bits as u32);
        self.word((bits >> 32) as u32);
    }

    #[inline]
    pub fn bytes(&mut self, bytes: &[u8]) {
        self.word(bytes.len() as u32);
        if !bytes.is_empty() {
            self.content(bytes);
        }
    }

    /// Long `bytes` are passed by their address, so they must stay in place until JavaScript has read the buffer.
    pub fn borrowed_bytes(&mut self, bytes: &[u8]) {
        self.word(bytes.len() as u32);
        if bytes.len() <= INLINE_BYTES { self.content(bytes) } else { self.word(bytes.as_ptr().addr() as u32) }
    }

    #[inline(never)]
    fn hold(&mut self, bytes: Vec<u8>) {
        self.word(bytes.len() as u32);
        self.word(bytes.as_ptr().addr() as u32);
        self.held.push(bytes);
    }

    /// Adds the bytes without their length.
    #[inline(never)]
    pub fn content(&mut self, bytes: &[u8]) {
        let (whole, rest) = bytes.as_chunks::<4>();
        if self.words.try_reserve(whole.len()).is_err() {
            self.out_of_memory = true;
            return;
        }
        self.words.extend(whole.iter().map(|word| u32::from_le_bytes(*word)));
        if !rest.is_empty() {
            self.word(rest.iter().rfold(0, |word, byte| word << 8 | u32::from(*byte)));
        }
    }
}

pub struct BufferReader<'a> {
    words: &'a [[u8; 4]],
    at: usize,
    depth: u32,
}

impl<'a> BufferReader<'a> {
    pub fn new(buffer: &'a [u8]) -> Self {
        Self { words: buffer.as_chunks().0, at: 0, depth: 0 }
    }

    #[inline]
    pub fn word(&mut self) -> Option<u32> {
        let word = self.words.get(self.at)?;
        self.at += 1;
        Some(u32::from_le_bytes(*word))
    }

    #[inline]
    pub fn value<T: BufferValue>(&mut self) -> Option<T> {
        let mut value = T::default();
        value.read(self)?;
        Some(value)
    }

    /// Whether the message is worth measuring before it is encoded, lest memory run out halfway.
    pub fn is_long(&self) -> bool {
        self.words.len() > 1 << 18
    }

    pub fn enter(&mut self) -> Option<()> {
        (self.depth <= MAX_DEPTH).then(|| self.depth += 1)
    }

    pub fn leave(&mut self) -> Option<()> {
        self.depth -= 1;
        Some(())
    }

    #[inline(never)]
    pub fn wide(&mut self) -> Option<u64> {
        Some(u64::from(self.word()?) | u64::from(self.word()?) << 32)
    }

    /// Each item takes a word at least, which bounds what a count can claim.
    pub fn count(&mut self) -> Option<usize> {
        let count = self.word()? as usize;
        (count <= self.words.len() - self.at).then_some(count)
    }

    pub fn bytes(&mut self) -> Option<&'a [u8]> {
        let length = self.word()? as usize;
        let bytes = self.words[self.at..].as_flattened().get(..length)?;
        self.at += length.div_ceil(4);
        Some(bytes)
    }
}

macro_rules! scalar {
    ($($scalar:ty: $width:ident, $to_bits:expr, $from_bits:expr;)*) => {$(
        impl BufferValue for $scalar {
            #[inline]
            fn write(&mut self, buffer: &mut BufferWriter) {
                buffer.$width($to_bits(*self));
            }

            #[inline]
            fn read(&mut self, buffer: &mut BufferReader) -> Option<()> {
                buffer.$width().map(|bits| *self = $from_bits(bits))
            }
        }
    )*};
}

scalar! {
    bool: word, u32::from, |bits| bits != 0;
    u32: word, u32::from, u32::from;
    i32: word, i32::cast_unsigned, u32::cast_signed;
    f32: word, f32::to_bits, f32::from_bits;
    u64: wide, u64::from, u64::from;
    i64: wide, i64::cast_unsigned, u64::cast_signed;
    f64: wide, f64::to_bits, f64::from_bits;
}

impl BufferValue for Vec<u8> {
    #[inline]
    fn write(&mut self, buffer: &mut BufferWriter) {
        if self.len() <= INLINE_BYTES { buffer.bytes(self) } else { buffer.hold(std::mem::take(self)) }
    }

    #[inline(never)]
    fn read(&mut self, buffer: &mut BufferReader) -> Option<()> {
        let bytes = buffer.bytes()?;
        self.try_reserve_exact(bytes.len()).ok().map(|()| self.extend_from_slice(bytes))
    }
}

impl BufferValue for String {
    #[inline]
    fn write(&mut self, buffer: &mut BufferWriter) {
        buffer.bytes(self.as_bytes());
    }

    #[inline(never)]
    fn read(&mut self, buffer: &mut BufferReader) -> Option<()> {
        String::from_utf8(buffer.value()?).ok().map(|text| *self = text)
    }
}

impl<T: BufferValue> BufferValue for Box<T> {
    fn write(&mut self, buffer: &mut BufferWriter) {
        T::write(self, buffer);
    }

    fn read(&mut self, buffer: &mut BufferReader) -> Option<()> {
        T::read(self, buffer)
    }
}

impl<T: BufferValue> BufferValue for Option<T> {
    fn write(&mut self, buffer: &mut BufferWriter) {
        buffer.word(self.is_some().into());
        if let Some(value) = self {
            value.write(buffer);
        }
    }

    fn read(&mut self, buffer: &mut BufferReader) -> Option<()> {
        self.get_or_insert_default().read(buffer)
    }
}

impl<T: BufferValue> BufferValue for Vec<T> {
    fn write(&mut self, buffer: &mut BufferWriter) {
        buffer.word(self.len() as u32);
        self.iter_mut().for_each(|item| item.write(buffer));
    }

    fn read(&mut self, buffer: &mut BufferReader) -> Option<()> {
        let count = buffer.count()?;
        self.try_reserve_exact(count).ok()?;
        (0..count).try_for_each(|_| self.push_mut(T::default()).read(buffer))
    }
}

impl<T: BufferValue> BufferValue for BTreeMap<String, T> {
    fn write(&mut self, buffer: &mut BufferWriter) {
        buffer.word(self.len() as u32);
        for (key, value) in self {
            buffer.bytes(key.as_bytes());
            value.write(buffer);
        }
    }

    fn read(&mut self, buffer: &mut BufferReader) -> Option<()> {
        for _ in 0..buffer.count()? {
            buffer.enter()?;
            self.insert(buffer.value()?, buffer.value()?);
            buffer.leave()?;
        }
        Some(())
    }
}
