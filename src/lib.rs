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
#![cfg_attr(not(feature = "datasets"), allow(dead_code, reason = "some shared items serve only datasets"))]

#[cfg(feature = "datasets")]
pub mod batch;
pub mod codec;
#[cfg(feature = "datasets")]
pub mod container;
#[cfg(feature = "datasets")]
pub mod content;
#[cfg(feature = "datasets")]
pub mod dataset;
#[cfg(feature = "datasets")]
pub mod decode;
pub mod error;
#[cfg(feature = "datasets")]
pub mod format;
#[cfg(feature = "datasets")]
pub mod hosted;
#[cfg(feature = "datasets")]
pub mod layout;
pub mod message;
#[cfg(feature = "datasets")]
mod numbering;
#[cfg(feature = "datasets")]
pub mod ops;
pub mod protobuf;
#[cfg(feature = "datasets")]
pub mod read;
mod reason;
#[cfg(feature = "datasets")]
pub mod run;
mod short_slices;
mod simd;
#[cfg(feature = "datasets")]
pub mod source;
mod tables;
#[cfg(feature = "datasets")]
pub mod tensor;
#[cfg(feature = "datasets")]
pub mod warning;
#[cfg(target_arch = "wasm32")]
mod wasm;
pub mod window;
#[cfg(feature = "datasets")]
pub mod write;
