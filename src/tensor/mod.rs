//! Tensors and the values built from them.

mod dtype;
pub use dtype::{DType, Encoding};

pub mod tape;

mod value;
pub use value::{Items, Tensor, Value};
