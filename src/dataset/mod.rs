//! Datasets: what a folder or file is, and its elements as columns.

pub mod spec;
