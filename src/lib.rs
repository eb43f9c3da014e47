//! TensorFlow's tf.data files and messages, without TensorFlow.
//!
//! Everything outside `wasm` is pure Rust with no I/O: bytes go in, values come out.

pub mod dataset;

pub mod error;

pub mod host;
mod lanes;

pub mod message;

mod numbering;

pub mod record;

mod small;

pub mod tensor;

#[cfg(target_arch = "wasm32")]
mod wasm;

pub mod window;

pub mod wire;

pub mod write;
