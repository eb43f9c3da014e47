//! The generator behind `build.rs`.

pub mod compile;
pub mod rust;
pub mod schema;
pub mod structs;
