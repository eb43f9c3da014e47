//! The tables that are shared with TypeScript. `crates/codegen/src/tables.rs` defines them.

/// How values are encoded in a `TensorProto`'s typed field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Varint,
    Fixed32,
    Fixed64,
    /// All values in one bytes field.
    Raw,
    /// One length-delimited field for each value.
    Delimited,
}

include!(concat!(env!("OUT_DIR"), "/tables.rs"));
