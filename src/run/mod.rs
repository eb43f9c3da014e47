//! Runs whole jobs, by connecting sources, operations and sinks.

pub mod convert;
pub mod open;
mod plan;
