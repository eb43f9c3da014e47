//! The modules of `src/` that messages need, compiled without the code for datasets and optimised for size.
//!
//! This is a crate and not a feature of the main one, because cargo would write both builds to the same file.
#![allow(dead_code, reason = "some items in the shared modules serve only datasets")]

#[path = "../src/codec"]
mod codec {
    pub mod snappy;
}
#[path = "../src/error.rs"]
pub mod error;
#[path = "../src/message/mod.rs"]
pub mod message;
#[path = "../src/protobuf/mod.rs"]
pub mod protobuf;
#[path = "../src/reason.rs"]
mod reason;
#[path = "../src/short_slices.rs"]
mod short_slices;
#[path = "../src/tables.rs"]
mod tables;
#[cfg(target_arch = "wasm32")]
#[path = "../src/wasm"]
mod wasm {
    mod error;
    mod messages;
}
