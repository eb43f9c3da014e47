//! Loads the user's own message types. protox compiles their `.proto` files, and prost-reflect resolves them.
//!
//! The types are then registered beside the built-in ones, and are read by the same `scan`, with the same errors and
//! limits. prost-reflect's `DynamicMessage` is not used for the binary format, because it reorders unknown fields,
//! refuses a field with the wrong wire type, writes maps in no fixed order, and has no limit on memory.

mod check;
pub mod compile;
mod decode;
mod encode;
mod storage;
pub mod types;
#[cfg(target_arch = "wasm32")]
mod wasm;
