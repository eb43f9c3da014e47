//! Tensors and the values built from them.

pub mod budget;
pub mod compressed;
pub mod interpret;
pub mod proto;
pub mod ragged;
pub mod sparse;
pub mod spec;
mod spec_proto;
pub mod stored;

mod dtype;
pub use dtype::{DType, Encoding};

mod number;
pub use number::{Class, Number};

mod value;
pub use value::{Items, Tensor, Value};
