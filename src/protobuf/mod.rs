//! Reads and writes protobuf's wire format in place, for the loops that cannot afford an allocation for each record.

pub mod reader;
pub mod writer;
