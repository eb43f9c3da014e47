//! Encodes values as the bytes of TFRecord files and saved datasets.
//!
//! The TypeScript layer has already checked the values against their spec, because it can name the user's own value in
//! an error.

pub mod component;
pub mod example;
pub mod layout;
pub mod shards;
pub mod spec;
pub mod value_reader;
