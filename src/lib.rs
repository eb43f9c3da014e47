//! Reads and writes TensorFlow's data files and messages, without TensorFlow.
//!
//! Every dataset is read into Arrow record batches, and every output is written from them. These are the main modules,
//! and none of them uses one that is listed after it:
//!
//! - [`tensor`] has the dtypes, tensors and specs.
//! - [`batch`] is the model of data, with schema inference and the rule that a conversion loses nothing.
//! - [`source`] asks the host for bytes and folder listings, since this crate does no I/O.
//! - [`container`] splits one file into records and verifies their checksums.
//! - [`decode`] turns records into columns.
//! - [`dataset`] joins a source of batches, a selection of its rows and a projection of its fields.
//! - [`layout`] finds the files that make up a dataset of records, and [`read`] makes a source of them.
//! - [`mod@write`] encodes the rows of a batch as records.
//! - [`hosted`] has the sources whose values come from the host.
//! - [`ops`] has the operations: conditions, slices, shuffles, splits and statistics.
//! - [`mod@format`] has the table of formats, with their sources and sinks.
//! - [`run`] opens a dataset and runs a conversion.
//!
//! Only the `wasm` module calls JavaScript or is called by it. `docs/architecture.md` follows one conversion through
//! these modules.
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
