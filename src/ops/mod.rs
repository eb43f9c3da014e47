//! The operations on datasets. Each works on batches, and so on every source.
//!
//! A selection, such as [`shuffle`], makes a dataset from another with [`Dataset::select`](crate::dataset::Dataset::select).
//! It reads nothing until that dataset is read.

pub mod condition;
pub mod digest;
pub mod filter;
pub mod groups;
mod random;
pub mod shuffle;
pub mod slice;
pub mod split;
pub mod summary;
