//! Writes records and datasets: a tape of values goes in, and the bytes of files come out.
//!
//! The values have been checked against their spec before they come here, where the users' own are still at hand.

pub mod component;
pub mod example;
pub mod layout;
pub mod shards;
pub mod spec;
pub mod tape;
