//! Limits the memory that one decoded element may take, since a few bytes can describe terabytes.

use crate::error::{Error, Reason, Result};
use crate::protobuf::reader::MAX_DEPTH;
use crate::{bail, error};

/// The cost of a string or a variant beyond its bytes. Each becomes a typed array or another object in JavaScript.
pub const OBJECT_BYTES: u64 = 112;
pub const DEFAULT_LIMIT: u64 = 1 << 30;

pub struct Budget {
    limit: u64,
    spent: u64,
    depth: u32,
}

impl Default for Budget {
    fn default() -> Self {
        Self::new(DEFAULT_LIMIT)
    }
}

impl Budget {
    pub fn new(limit: u64) -> Self {
        Self { limit, spent: 0, depth: 0 }
    }

    pub fn spent(&self) -> u64 {
        self.spent
    }

    pub fn left(&self) -> u64 {
        self.limit - self.spent
    }

    /// Accounts for an allocation that is about to be made.
    #[inline]
    pub fn spend(&mut self, bytes: u64) -> Result<()> {
        if bytes > self.left() {
            return Err(self.exceeded(bytes));
        }
        self.spent += bytes;
        Ok(())
    }

    /// Fails if `bytes` more would exceed the limit.
    pub fn check(&self, bytes: u64) -> Result<()> {
        if bytes > self.left() { Err(self.exceeded(bytes)) } else { Ok(()) }
    }

    #[cold]
    #[inline(never)]
    fn exceeded(&self, bytes: u64) -> Error {
        let (needed, limit) = (self.spent.saturating_add(bytes), self.limit);
        error!(Limit, "the element needs at least {needed} bytes when it is decoded, above the limit of {limit}")
            .with_reason(Reason::ElementLimit)
            .with_advice("If that is true, raise `limits.elementBytes`")
            .with_option("limits.elementBytes")
    }

    /// Runs `inner` one variant further down. A variant and its tensor are two levels of messages.
    pub fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth >= MAX_DEPTH {
            bail!(Limit, "variants are nested more than {} deep", MAX_DEPTH / 2);
        }
        self.depth += 2;
        let result = inner(self);
        self.depth -= 2;
        result
    }
}
