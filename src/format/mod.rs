//! The formats of datasets, one module for each.

pub mod tfds;
