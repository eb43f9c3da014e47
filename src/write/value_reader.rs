//! Reads the values that `js/write/value-writer.ts` passes in. They arrive as an array of 32-bit words, which describes them, and an
//! array of bytes, which holds their data.
//!
//! | part | words |
//! | --- | --- |
//! | span | an offset into the bytes, and a length |
//! | items | a dtype and a span; for strings also their number and each one's length |
//! | shape | the rank, then each dimension (low, high) |
//! | tensor | items and a shape |
//!
//! `component` and `example` describe how an element is built from these parts.

use crate::error::Result;
use crate::tensor::DType;

pub struct ValueReader<'a> {
    pub words: &'a [u32],
    pub bytes: &'a [u8],
}

#[derive(Clone, Copy)]
pub struct ItemsView<'a> {
    pub dtype: DType,
    /// The data is row-major and little-endian. Strings are concatenated.
    pub bytes: &'a [u8],
    /// It is empty unless the dtype is string.
    pub string_lengths: &'a [u32],
}

#[derive(Clone, Copy)]
pub struct TensorView<'a> {
    pub items: ItemsView<'a>,
    pub shape: ShapeView<'a>,
}

/// A shape in which each dimension is two words: its low half, then its high half.
#[derive(Clone, Copy)]
pub struct ShapeView<'a>(pub &'a [u32]);

impl<'a> ValueReader<'a> {
    pub fn is_at_end(&self) -> bool {
        self.words.is_empty()
    }

    pub fn word(&mut self) -> u32 {
        self.take(1)[0]
    }

    pub fn span(&mut self) -> &'a [u8] {
        let start = self.word() as usize;
        &self.bytes[start..][..self.word() as usize]
    }

    pub fn items(&mut self) -> Result<ItemsView<'a>> {
        let dtype = DType::from_number(self.word() as i32)?;
        let bytes = self.span();
        let strings = if dtype == DType::STRING { self.word() } else { 0 };
        Ok(ItemsView { dtype, bytes, string_lengths: self.take(strings) })
    }

    pub fn shape(&mut self) -> ShapeView<'a> {
        let rank = self.word();
        ShapeView(self.take(2 * rank))
    }

    pub fn tensor(&mut self) -> Result<TensorView<'a>> {
        Ok(TensorView { items: self.items()?, shape: self.shape() })
    }

    fn take(&mut self, count: u32) -> &'a [u32] {
        let (taken, rest) = self.words.split_at(count as usize);
        self.words = rest;
        taken
    }
}

impl<'a> ItemsView<'a> {
    pub fn strings(self) -> impl Iterator<Item = &'a [u8]> {
        self.string_lengths.iter().scan(self.bytes, |rest, length| rest.split_off(..*length as usize))
    }
}

impl ShapeView<'_> {
    pub fn sizes(self) -> impl Iterator<Item = u64> {
        self.0.chunks_exact(2).map(|words| u64::from(words[0]) | u64::from(words[1]) << 32)
    }
}
