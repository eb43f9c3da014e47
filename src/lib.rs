//! Reads and writes TensorFlow's data files and messages, without TensorFlow.
//!
//! A dataset is read in stages, and each stage is one module:
//!
//! 1. [`source`] gets bytes and folder listings from the host, since this crate does no I/O.
//! 2. [`layout`] finds the files that make up the dataset, and describes them in a [`layout::Plan`].
//! 3. [`container`] splits one file into records and verifies their checksums.
//! 4. [`decode`] turns records into columns of values.
//! 5. [`chunk`] collects the columns of many elements, so that JavaScript can take them in one call.
//!
//! [`read`] runs these stages, for a whole pass or for one element. Only the `wasm` module knows about JavaScript.

pub mod chunk;
pub mod codec;
pub mod container;
pub mod decode;
pub mod error;
pub mod layout;
pub mod message;
mod numbering;
pub mod protobuf;
pub mod read;
mod reason;
mod short_slices;
mod simd;
pub mod source;
mod tables;
pub mod tensor;
pub mod warning;
#[cfg(target_arch = "wasm32")]
mod wasm;
pub mod window;
pub mod write;
