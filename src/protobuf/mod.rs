//! Protobuf's wire format, without a schema.
//!
//! [`reader`] and [`writer`] work in place, for the loops that cannot afford to allocate for each record. [`cursor`]
//! is a slower reader that reports offsets.

pub mod cursor;
pub mod reader;
pub mod writer;
