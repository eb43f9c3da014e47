//! Runs whole jobs, by connecting sources, operations and sinks.

mod classes;
pub mod convert;
mod feature_kinds;
mod left_out;
pub mod open;
mod plan;
pub mod splits;
