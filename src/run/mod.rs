//! Runs whole jobs, by connecting sources, operations and sinks.

pub mod convert;
mod left_out;
pub mod open;
mod plan;
pub mod splits;
