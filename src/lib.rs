//! TensorFlow's tf.data files and messages, without TensorFlow.
//!
//! Everything outside `wasm` is pure Rust with no I/O: bytes go in, values come out.

pub mod dataset;

pub mod error;

pub mod codec;
pub mod host;
mod simd;

pub mod message;

mod numbering;

mod reason;
pub mod record;

mod small;

pub mod tensor;

#[cfg(target_arch = "wasm32")]
mod wasm;

pub mod window;

pub mod protobuf;

pub mod write;
