//! The operations on datasets. Each works on batches, and so on every source.
//!
//! A selection, such as [`shuffle`], makes a dataset from another with [`Dataset::select`](crate::dataset::Dataset::select).
//! A transformation, such as [`explode`], makes one with [`derive`](crate::dataset::derived::derive). Neither reads
//! anything until that dataset is read.

mod classes;
pub mod condition;
pub mod diff;
pub mod digest;
pub mod explode;
pub mod filter;
pub mod groups;
pub mod map;
mod random;
pub mod replace;
pub mod shuffle;
pub mod slice;
pub mod split;
pub mod stratify;
pub mod summary;
pub mod unique;
