//! An element's components as `TensorProto`s, and several of them as a `CompressedElement`.
//!
//! On the tape, a component is its tag and then:
//!
//! | tag | words |
//! | --- | --- |
//! | dense | a tensor |
//! | ragged | a count, then that many tensors: each row splits, outermost first, and the values |
//! | sparse | three tensors: indices, values, dense shape |
//! | optional, compressed | a count, then that many components |
//! | empty optional | nothing |
//! | stack | a shape, then an optional or a compressed component for each place in it |

use super::tape::{ItemsView, ShapeView, Tape, TensorView};
use crate::codec::compress::snappy_block;
use crate::error::Result;
use crate::protobuf::writer::Buffer;
use crate::tensor::DType;

const DENSE: u32 = 0;
const RAGGED: u32 = 1;
const SPARSE: u32 = 2;
const OPTIONAL: u32 = 3;
const EMPTY_OPTIONAL: u32 = 4;
const STACK: u32 = 6;

/// The `TensorProto` of the next component on the tape.
pub fn tensor_proto(tape: &mut Tape) -> Result<Vec<u8>> {
    let mut out = Buffer::default();
    put_component(&mut out, tape)?;
    Ok(out.0)
}

/// The `CompressedElement` of the next `count` components on the tape.
pub fn compressed_element(tape: &mut Tape, count: u32) -> Result<Vec<u8>> {
    let (mut data, mut metadata) = (Buffer::default(), Buffer::default());
    for _ in 0..count {
        metadata.nested(2, 0, |metadata| put_uncompressed(&mut data, metadata, tape))?;
    }
    let mut out = Buffer::default();
    out.nested(1, data.0.len(), |out| snappy_block(out, &mut snap::raw::Encoder::new(), &data.0))?;
    out.raw(&metadata.0)?;
    Ok(out.0)
}

/// Adds a component's bytes to `data`, and its `CompressedComponentMetadata` to `metadata`.
fn put_uncompressed(data: &mut Buffer, metadata: &mut Buffer, tape: &mut Tape) -> Result<()> {
    let tag = tape.word();
    let whole_length;
    let lengths = if tag == DENSE {
        let TensorView { items, shape } = tape.tensor()?;
        put_dtype_and_shape(metadata, items.dtype, shape)?;
        data.raw(items.bytes)?;
        whole_length = [items.bytes.len() as u32];
        // An empty tensor has no buffer in TensorFlow, and so no length.
        if items.dtype == DType::STRING || items.bytes.is_empty() { items.string_lengths } else { &whole_length }
    } else {
        let start = data.0.len();
        put_dtype_and_shape(metadata, DType::VARIANT, put_variant(data, tape, tag)?)?;
        whole_length = [(data.0.len() - start) as u32];
        &whole_length
    };
    if lengths.is_empty() {
        return Ok(());
    }
    metadata.nested(4, lengths.len(), |packed| put_lengths(packed, lengths))
}

pub(super) fn put_component(out: &mut Buffer, tape: &mut Tape) -> Result<()> {
    match tape.word() {
        DENSE => put_dense(out, tape.tensor()?),
        tag => put_variant(out, tape, tag).map(drop),
    }
}

fn put_dense(out: &mut Buffer, TensorView { items, shape }: TensorView) -> Result<()> {
    put_dtype_and_shape(out, items.dtype, shape)?;
    let least_length = items.bytes.len() + items.string_lengths.len();
    if least_length == 0 {
        return Ok(());
    }
    out.nested(4, least_length, |content| {
        put_lengths(content, items.string_lengths)?;
        content.raw(items.bytes)
    })
}

/// Gives the shape of the variant tensor that it wrote.
fn put_variant<'a>(out: &mut Buffer, tape: &mut Tape<'a>, tag: u32) -> Result<ShapeView<'a>> {
    let shape = match tag {
        STACK => tape.shape(),
        SPARSE => ShapeView(&[3, 0]),
        _ => ShapeView(&[]),
    };
    let mut content = Buffer::default();
    let mut lengths = Vec::new();
    for _ in 0..shape.sizes().product() {
        let (start, item_tag) = (content.0.len(), if tag == STACK { tape.word() } else { tag });
        put_variant_data(&mut content, tape, item_tag)?;
        lengths.push((content.0.len() - start) as u32);
    }
    let items = ItemsView { dtype: DType::VARIANT, bytes: &content.0, string_lengths: &lengths };
    put_dense(out, TensorView { items, shape })?;
    Ok(shape)
}

/// One `VariantTensorDataProto`.
fn put_variant_data(out: &mut Buffer, tape: &mut Tape, tag: u32) -> Result<()> {
    match tag {
        RAGGED | SPARSE => {
            let (name, count) =
                if tag == RAGGED { ("RaggedTensorVariant", tape.word()) } else { ("tensorflow::Tensor", 1) };
            out.bytes(1, name.as_bytes())?;
            (0..count).try_for_each(|_| {
                let tensor = tape.tensor()?;
                out.nested(3, tensor.items.bytes.len(), |out| put_dense(out, tensor))
            })
        }
        OPTIONAL | EMPTY_OPTIONAL => {
            out.bytes(1, b"tensorflow::data::Optional")?;
            out.bytes(2, &[u8::from(tag == OPTIONAL)])?;
            let count = if tag == OPTIONAL { tape.word() } else { 0 };
            (0..count).try_for_each(|_| out.nested(3, 0, |out| put_component(out, tape)))
        }
        _ => {
            out.bytes(1, b"tensorflow.data.CompressedElement")?;
            let count = tape.word();
            out.bytes(2, &compressed_element(tape, count)?)
        }
    }
}

/// The two fields that `TensorProto` and `CompressedComponentMetadata` both start with.
fn put_dtype_and_shape(out: &mut Buffer, dtype: DType, shape: ShapeView) -> Result<()> {
    out.integer(1, dtype.number() as u64);
    out.nested(2, 0, |out| {
        shape.sizes().try_for_each(|size| {
            out.nested(2, 0, |dimension| {
                dimension.integer(1, size);
                Ok(())
            })
        })
    })
}

fn put_lengths(out: &mut Buffer, lengths: &[u32]) -> Result<()> {
    out.reserve(lengths.len())?;
    lengths.iter().for_each(|length| out.varint(u64::from(*length)));
    Ok(())
}
