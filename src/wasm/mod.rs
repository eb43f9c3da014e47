//! The only Rust that knows about JavaScript. It converts values and forwards calls, and decides nothing.

#[cfg(feature = "datasets")]
mod convert;
mod error;
mod messages;
#[cfg(feature = "datasets")]
mod reader;
#[cfg(feature = "datasets")]
mod record_decoder;
#[cfg(feature = "datasets")]
mod tfds;
#[cfg(feature = "datasets")]
mod writer;
