//! Runs whole jobs, by connecting sources, operations and sinks.

mod classes;
pub mod convert;
mod feature_kinds;
mod feed;
mod left_out;
pub mod open;
pub mod partitions;
mod plan;
pub mod schema_file;
pub mod splits;
