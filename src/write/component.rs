//! Encodes one component of an element as a `TensorProto`, or several as a `CompressedElement`.
//!
//! In the input, a component is a tag followed by these words:
//!
//! | tag | words |
//! | --- | --- |
//! | dense | a tensor |
//! | ragged | a count, then that many tensors: each row splits, outermost first, and the values |
//! | sparse | three tensors: indices, values, dense shape |
//! | optional, compressed | a count, then that many components |
//! | empty optional | nothing |
//! | stack | a shape, then an optional or a compressed component for each position in it |

use super::value_reader::{ItemsView, ShapeView, TensorView, ValueReader};
use crate::codec::compress::compress_snappy_block;
use crate::error::Result;
use crate::protobuf::writer::Buffer;
use crate::tables::component_tag::{DENSE, EMPTY_OPTIONAL, OPTIONAL, RAGGED, SPARSE, STACK};
use crate::tensor::DType;

/// Encodes the next component as a `TensorProto`.
pub fn encode_tensor_proto(values: &mut ValueReader) -> Result<Vec<u8>> {
    let mut out = Buffer::default();
    write_component(&mut out, values)?;
    Ok(out.0)
}

/// Encodes the next `count` components as a `CompressedElement`.
pub fn encode_compressed_element(values: &mut ValueReader, count: u32) -> Result<Vec<u8>> {
    let (mut data, mut metadata) = (Buffer::default(), Buffer::default());
    for _ in 0..count {
        metadata.nested(2, 0, |metadata| write_uncompressed(&mut data, metadata, values))?;
    }
    let mut out = Buffer::default();
    out.nested(1, data.0.len(), |out| compress_snappy_block(out, &mut snap::raw::Encoder::new(), &data.0))?;
    out.raw(&metadata.0)?;
    Ok(out.0)
}

/// Adds a component's bytes to `data`, and its `CompressedComponentMetadata` to `metadata`.
fn write_uncompressed(data: &mut Buffer, metadata: &mut Buffer, values: &mut ValueReader) -> Result<()> {
    let tag = values.word();
    let whole_length;
    let lengths = if tag == DENSE {
        let TensorView { items, shape } = values.tensor()?;
        write_dtype_and_shape(metadata, items.dtype, shape)?;
        data.raw(items.bytes)?;
        whole_length = [items.bytes.len() as u32];
        // An empty tensor has no buffer in TensorFlow, and so no length.
        if items.dtype == DType::STRING || items.bytes.is_empty() { items.string_lengths } else { &whole_length }
    } else {
        let start = data.0.len();
        write_dtype_and_shape(metadata, DType::VARIANT, write_variant(data, values, tag)?)?;
        whole_length = [(data.0.len() - start) as u32];
        &whole_length
    };
    if lengths.is_empty() {
        return Ok(());
    }
    metadata.nested(4, lengths.len(), |packed| write_lengths(packed, lengths))
}

pub(super) fn write_component(out: &mut Buffer, values: &mut ValueReader) -> Result<()> {
    match values.word() {
        DENSE => write_dense(out, values.tensor()?),
        tag => write_variant(out, values, tag).map(drop),
    }
}

fn write_dense(out: &mut Buffer, TensorView { items, shape }: TensorView) -> Result<()> {
    write_dtype_and_shape(out, items.dtype, shape)?;
    let min_length = items.bytes.len() + items.string_lengths.len();
    if min_length == 0 {
        return Ok(());
    }
    out.nested(4, min_length, |content| {
        write_lengths(content, items.string_lengths)?;
        content.raw(items.bytes)
    })
}

/// Writes a component as a variant tensor, and returns the shape of that tensor.
fn write_variant<'a>(out: &mut Buffer, values: &mut ValueReader<'a>, tag: u32) -> Result<ShapeView<'a>> {
    let shape = match tag {
        STACK => values.shape(),
        SPARSE => ShapeView(&[3, 0]),
        _ => ShapeView(&[]),
    };
    let mut content = Buffer::default();
    let mut lengths = Vec::new();
    for _ in 0..shape.sizes().product() {
        let (start, item_tag) = (content.0.len(), if tag == STACK { values.word() } else { tag });
        write_variant_data(&mut content, values, item_tag)?;
        lengths.push((content.0.len() - start) as u32);
    }
    let items = ItemsView { dtype: DType::VARIANT, bytes: &content.0, string_lengths: &lengths };
    write_dense(out, TensorView { items, shape })?;
    Ok(shape)
}

/// Writes one `VariantTensorDataProto`.
fn write_variant_data(out: &mut Buffer, values: &mut ValueReader, tag: u32) -> Result<()> {
    match tag {
        RAGGED | SPARSE => {
            let (name, count) =
                if tag == RAGGED { ("RaggedTensorVariant", values.word()) } else { ("tensorflow::Tensor", 1) };
            out.bytes(1, name.as_bytes())?;
            (0..count).try_for_each(|_| {
                let tensor = values.tensor()?;
                out.nested(3, tensor.items.bytes.len(), |out| write_dense(out, tensor))
            })
        }
        OPTIONAL | EMPTY_OPTIONAL => {
            out.bytes(1, b"tensorflow::data::Optional")?;
            out.bytes(2, &[u8::from(tag == OPTIONAL)])?;
            let count = if tag == OPTIONAL { values.word() } else { 0 };
            (0..count).try_for_each(|_| out.nested(3, 0, |out| write_component(out, values)))
        }
        _ => {
            out.bytes(1, b"tensorflow.data.CompressedElement")?;
            let count = values.word();
            out.bytes(2, &encode_compressed_element(values, count)?)
        }
    }
}

/// Writes the two fields that `TensorProto` and `CompressedComponentMetadata` both start with.
fn write_dtype_and_shape(out: &mut Buffer, dtype: DType, shape: ShapeView) -> Result<()> {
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

fn write_lengths(out: &mut Buffer, lengths: &[u32]) -> Result<()> {
    out.reserve(lengths.len())?;
    lengths.iter().for_each(|length| out.varint(u64::from(*length)));
    Ok(())
}
