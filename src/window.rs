//! A queue of bytes that is filled in place at its end and consumed from its start.

use crate::error::Result;

#[derive(Default)]
pub struct Window {
    /// All initialised, so that handing out room costs nothing after the first time.
    buffer: Vec<u8>,
    start: usize,
    end: usize,
}

impl Window {
    /// `length` bytes of room at the end. [`Window::commit`] says how many were filled.
    pub fn room(&mut self, length: usize) -> Result<&mut [u8]> {
        if self.buffer.len() - self.end < length {
            self.move_to_front();
        }
        if let Some(lacking @ 1..) = length.checked_sub(self.buffer.len() - self.end) {
            // Only a record that keeps growing needs room ahead, to keep the copying linear.
            self.buffer.try_reserve_exact(if self.end > length { lacking.max(self.end / 4) } else { lacking })?;
            self.buffer.resize(self.buffer.capacity(), 0);
        }
        Ok(&mut self.buffer[self.end..][..length])
    }

    pub fn commit(&mut self, length: usize) {
        self.end += length;
    }

    pub fn extend(&mut self, bytes: &[u8]) -> Result<()> {
        self.room(bytes.len())?.copy_from_slice(bytes);
        self.commit(bytes.len());
        Ok(())
    }

    #[inline]
    pub fn consume(&mut self, length: usize) {
        self.start += length;
    }

    /// Takes out the `length` bytes that stand `at` bytes in.
    pub fn remove(&mut self, at: usize, length: usize) {
        if length > 0 {
            self.buffer.copy_within(self.start..self.start + at, self.start + length);
            self.start += length;
        }
    }

    pub fn truncate(&mut self, length: usize) {
        self.end = self.end.min(self.start + length);
    }

    #[inline]
    pub fn capacity(&self) -> usize {
        self.buffer.len()
    }

    /// Gives back all memory but what the content takes.
    pub fn shrink(&mut self) {
        *self = Self { buffer: self.to_vec(), start: 0, end: self.len() };
    }

    pub fn into_vec(mut self) -> Vec<u8> {
        self.move_to_front();
        self.buffer.truncate(self.end);
        self.buffer
    }

    fn move_to_front(&mut self) {
        if self.start > 0 {
            self.buffer.copy_within(self.start..self.end, 0);
            (self.start, self.end) = (0, self.end - self.start);
        }
    }
}

impl std::ops::Deref for Window {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &self.buffer[self.start..self.end]
    }
}
