//! The main crate without its `datasets` feature, which leaves the messages and the functions that export them.
//!
//! This is a crate of its own because cargo would write two builds of the main crate to the same file.

use tfdata_wasm as _;
