//! Serializes a batch as 32-bit words that point into its buffers, so that JavaScript can take it in one call.
//! `js/values/column-reader.ts` reads them.
//!
//! The words start with the address and the length of the pool, the number of rows and the number of columns. Each
//! column is its name, its role, flags (1 for a dynamic component), its length, a buffer of its validity bits, and then
//! its form:
//!
//! | form | words |
//! | --- | --- |
//! | null | nothing |
//! | tensors | the dtype, the fixed dimensions (a count, then low and high for each), the rank of each row's own shape, and buffers of the offsets, those shapes, the values and the strings' offsets |
//! | list | a buffer of the offsets, and a column |
//! | struct | a count, and that many columns |
//!
//! A name is an address and a length. A buffer is 1, an offset into the pool and a length; or 0, an address and a length.

use std::cell::Cell;

use arrow_array::RecordBatch;
use arrow_buffer::Buffer;
use wasm_bindgen::prelude::*;

use crate::batch::field::SPEC;
use crate::batch::{FieldExt, Form, Layout, Role, Tensors, View, columns_of};
use crate::tables::column_form;

/// Smaller buffers share one `ArrayBuffer`, since making one costs more than copying them twice.
const POOLED_BYTES: usize = 512;

#[derive(Default)]
struct BatchBuffer {
    words: Vec<u32>,
    pool: Vec<u8>,
    /// What the words point into.
    views: Vec<View>,
    bitmaps: Vec<Buffer>,
}

thread_local! {
    static BUFFER: Cell<Option<BatchBuffer>> = const { Cell::new(None) };
}

/// Returns the address of the words, which is valid until the next call or `dropBuffer`.
pub fn to_buffer(batch: &RecordBatch) -> *const u32 {
    let views: Vec<_> = columns_of(batch).map(|column| column.view()).collect();
    let mut buffer =
        BatchBuffer { words: vec![0, 0, batch.num_rows() as u32, views.len() as u32], ..BatchBuffer::default() };
    views.iter().for_each(|view| buffer.column(view));
    (buffer.words[0], buffer.words[1], buffer.views) = (address(&buffer.pool), buffer.pool.len() as u32, views);
    let words = buffer.words.as_ptr();
    BUFFER.set(Some(buffer));
    words
}

#[wasm_bindgen(js_name = dropBuffer)]
pub fn drop_buffer() {
    BUFFER.take();
}

impl BatchBuffer {
    fn column(&mut self, view: &View) {
        for text in [view.name(), view.role.map_or("", Role::name)] {
            self.words.extend([address(text.as_bytes()), text.len() as u32]);
        }
        self.words.extend([view.column.field.entry(SPEC).is_some().into(), view.len() as u32]);
        let bitmap = view.nulls.as_ref().map(|nulls| nulls.inner().sliced());
        self.buffer(bitmap.as_deref().unwrap_or_default());
        self.bitmaps.extend(bitmap);
        match &view.form {
            Form::Null => self.words.push(column_form::NULL),
            Form::Tensors(tensors) => self.tensors(tensors),
            Form::List(offsets, items) => {
                self.words.push(column_form::LIST);
                self.buffer(offsets.inner().inner());
                self.column(items);
            }
            Form::Struct(children) => {
                self.words.extend([column_form::STRUCT, children.len() as u32]);
                children.iter().for_each(|child| self.column(child));
            }
        }
    }

    fn tensors(&mut self, Tensors { values, layout }: &Tensors) {
        let (fixed, rank, offsets, shapes): (&[u64], _, &[u8], &[u8]) = match layout {
            Layout::Fixed { shape, .. } => (shape, 0, &[], &[]),
            Layout::Varying { offsets, inner, .. } => (inner, 0, offsets.inner().inner(), &[]),
            Layout::PerRow { offsets, shapes, rank } => (&[], *rank as u32, offsets.inner().inner(), shapes.inner()),
        };
        self.words.extend([column_form::TENSORS, values.leaf.dtype.number() as u32, fixed.len() as u32]);
        self.words.extend(fixed.iter().flat_map(|size| [*size as u32, (size >> 32) as u32]));
        self.words.push(rank);
        let string_offsets = values.offsets.as_ref().map_or(&[][..], |offsets| offsets.inner().inner());
        for bytes in [offsets, shapes, &values.bytes, string_offsets] {
            self.buffer(bytes);
        }
    }

    fn buffer(&mut self, bytes: &[u8]) {
        if bytes.len() < POOLED_BYTES {
            self.pool.resize(self.pool.len().next_multiple_of(8), 0);
            self.words.extend([1, self.pool.len() as u32, bytes.len() as u32]);
            self.pool.extend_from_slice(bytes);
        } else {
            self.words.extend([0, address(bytes), bytes.len() as u32]);
        }
    }
}

fn address(bytes: &[u8]) -> u32 {
    bytes.as_ptr() as usize as u32
}
