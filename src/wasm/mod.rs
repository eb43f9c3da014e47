//! The only Rust that knows about JavaScript. It converts values and forwards calls, and decides nothing.

#[cfg(feature = "datasets")]
mod batch_buffer;
#[cfg(feature = "datasets")]
mod condition;
#[cfg(feature = "datasets")]
mod conversion;
#[cfg(feature = "datasets")]
mod convert;
#[cfg(feature = "datasets")]
mod dataset;
#[cfg(feature = "datasets")]
mod diff;
#[cfg(feature = "datasets")]
mod edit;
mod error;
#[cfg(feature = "datasets")]
mod job;
mod messages;
#[cfg(feature = "datasets")]
mod npy;
#[cfg(feature = "datasets")]
mod pictures;
#[cfg(feature = "datasets")]
mod plug_in;
#[cfg(feature = "datasets")]
mod summary;
#[cfg(feature = "datasets")]
mod tensors;
#[cfg(feature = "datasets")]
mod tfds;
#[cfg(feature = "datasets")]
mod writer;
