//! Serializes a [`Value`] as 32-bit words, so that JavaScript can take it in one call. `js/values/value-reader.ts`
//! reads them.
//!
//! A node is its tag and then:
//!
//! | tag | words |
//! | --- | --- |
//! | tensor | dtype, rank, each dimension (low, high), a buffer; for strings their number and the address of their ends |
//! | ragged | the number of splits, the values, each splits |
//! | sparse | three tensors |
//! | optional | a node |
//! | list, dict | a count, then each node, in a dict after its key's address and length |
//!
//! A buffer is three words: 1, an offset into the pool and a length; or 0, an address and a length.

use crate::tables::value_tag;
use crate::tensor::{DType, Tensor, Value};

/// Smaller tensors share one `ArrayBuffer`, since making one costs more than copying them twice.
const POOLED_BYTES: usize = 512;

/// Holds the value that its words point into.
pub struct ChunkBuffer {
    words: Vec<u32>,
    pool: Vec<u8>,
    _value: Value,
}

impl ChunkBuffer {
    pub fn new(value: Value) -> Self {
        let mut buffer = Self { words: vec![0, 0], pool: Vec::new(), _value: Value::None };
        buffer.node(&value);
        buffer.words[0] = address(&buffer.pool);
        buffer.words[1] = buffer.pool.len() as u32;
        Self { _value: value, ..buffer }
    }

    /// The pool's address and length, then the root node.
    pub fn words(&self) -> &[u32] {
        &self.words
    }

    fn node(&mut self, value: &Value) {
        match value {
            Value::None => self.words.push(value_tag::NONE),
            Value::Tensor(tensor) => {
                self.words.push(value_tag::TENSOR);
                self.tensor(tensor);
            }
            Value::Ragged { values, row_splits } => {
                self.words.extend([value_tag::RAGGED, row_splits.len() as u32]);
                self.tensor(values);
                row_splits.iter().for_each(|splits| self.tensor(splits));
            }
            Value::Sparse(parts) => {
                self.words.push(value_tag::SPARSE);
                parts.iter().for_each(|part| self.tensor(part));
            }
            Value::Optional(held) => {
                self.words.push(value_tag::OPTIONAL);
                self.node(held);
            }
            Value::List(items) => {
                self.words.extend([value_tag::LIST, items.len() as u32]);
                items.iter().for_each(|item| self.node(item));
            }
            Value::Dict(fields) => {
                self.words.extend([value_tag::DICT, fields.len() as u32]);
                for (key, field) in fields {
                    self.words.extend([address(key.as_bytes()), key.len() as u32]);
                    self.node(field);
                }
            }
        }
    }

    fn tensor(&mut self, Tensor { dtype, shape, items }: &Tensor) {
        self.words.extend([dtype.number() as u32, shape.len() as u32]);
        self.words.extend(shape.iter().flat_map(|size| [*size as u32, (size >> 32) as u32]));
        let length = items.bytes.len();
        if length < POOLED_BYTES {
            self.pool.resize(self.pool.len().next_multiple_of(8), 0);
            self.words.extend([1, self.pool.len() as u32, length as u32]);
            self.pool.extend_from_slice(&items.bytes);
        } else {
            self.words.extend([0, address(&items.bytes), length as u32]);
        }
        if *dtype == DType::STRING {
            self.words.extend([items.ends.len() as u32, address(&items.ends)]);
        }
    }
}

fn address<T>(slice: &[T]) -> u32 {
    slice.as_ptr() as usize as u32
}
