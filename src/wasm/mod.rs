//! The only Rust that knows about JavaScript. It converts values and forwards calls, and decides nothing.

mod convert;
mod error;
mod messages;
mod reader;
mod record_decoder;
mod writer;
