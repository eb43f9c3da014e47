//! Bounds what one element may grow to, since a few bytes can claim terabytes.

use crate::error::{Error, Result};
use crate::protobuf::reader::MAX_DEPTH;
use crate::{bail, error};

/// What a string or a variant costs beyond its bytes: each becomes an object in JavaScript.
pub const OBJECT_BYTES: u64 = 64;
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

    /// To be called before the allocation.
    #[inline]
    pub fn spend(&mut self, bytes: u64) -> Result<()> {
        if bytes > self.left() {
            return Err(self.exceeded(bytes));
        }
        self.spent += bytes;
        Ok(())
    }

    #[cold]
    #[inline(never)]
    fn exceeded(&self, bytes: u64) -> Error {
        let (needed, limit) = (self.spent.saturating_add(bytes), self.limit);
        error!(
            Limit,
            "the element needs {needed} bytes, above the limit of {limit}. If that is true, raise `limits.elementBytes`"
        )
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
