//! Encodes one component of an element as a `TensorProto`, or several as a `CompressedElement`.

use crate::batch::Tensors;
use crate::codec::compress::compress_snappy_block;
use crate::error::Result;
use crate::protobuf::writer::Buffer;
use crate::tensor::DType;

/// A column of tensors, and one of its rows.
pub type Tensor<'a> = (&'a Tensors, usize);

/// What one record of a saved dataset holds.
pub enum Component<'a> {
    Dense(Tensor<'a>),
    /// A tensor of variants, with its shape. That is empty unless it is a batch of them, or a sparse tensor.
    Variants(Vec<u64>, Vec<Variant<'a>>),
}

pub enum Variant<'a> {
    /// The row splits, with the outermost first, and then the values.
    Ragged(Vec<Tensor<'a>>),
    /// One of the three parts of a sparse tensor.
    Tensor(Tensor<'a>),
    Optional(Option<Vec<Component<'a>>>),
    Compressed(Vec<Component<'a>>),
}

impl<'a> From<Variant<'a>> for Component<'a> {
    fn from(variant: Variant<'a>) -> Self {
        Self::Variants(Vec::new(), vec![variant])
    }
}

pub fn write_component(out: &mut Buffer, component: &Component) -> Result<()> {
    let (shape, variants) = match component {
        Component::Dense(tensor) => return write_dense(out, *tensor),
        Component::Variants(shape, variants) => (shape, variants),
    };
    let (mut content, mut lengths) = (Buffer::default(), Vec::new());
    for variant in variants {
        let start = content.0.len();
        write_variant(&mut content, variant)?;
        lengths.push(content.0.len() - start);
    }
    write_dtype_and_shape(out, DType::VARIANT, shape.iter().copied())?;
    write_content(out, lengths.into_iter(), &content.0)
}

pub fn write_dense(out: &mut Buffer, (tensors, row): Tensor) -> Result<()> {
    write_dtype_and_shape(out, tensors.dtype(), tensors.dimensions(row))?;
    write_content(out, string_lengths((tensors, row)), tensors.values.slice(tensors.range(row)))
}

pub fn compressed_element(components: &[Component]) -> Result<Vec<u8>> {
    let (mut data, mut metadata) = (Buffer::default(), Buffer::default());
    for component in components {
        metadata.nested(2, 0, |metadata| write_uncompressed(&mut data, metadata, component))?;
    }
    let mut out = Buffer::default();
    out.nested(1, data.0.len(), |out| compress_snappy_block(out, &mut snap::raw::Encoder::new(), &data.0))?;
    out.raw(&metadata.0)?;
    Ok(out.0)
}

/// Adds a component's bytes to `data`, and its `CompressedComponentMetadata` to `metadata`.
fn write_uncompressed(data: &mut Buffer, metadata: &mut Buffer, component: &Component) -> Result<()> {
    let (start, mut lengths) = (data.0.len(), Vec::new());
    match *component {
        Component::Dense((tensors, row)) => {
            write_dtype_and_shape(metadata, tensors.dtype(), tensors.dimensions(row))?;
            data.raw(tensors.values.slice(tensors.range(row)))?;
            lengths.extend(string_lengths((tensors, row)));
        }
        Component::Variants(ref shape, _) => {
            write_dtype_and_shape(metadata, DType::VARIANT, shape.iter().copied())?;
            write_component(data, component)?;
        }
    }
    // An empty tensor has no buffer in TensorFlow, and so no length.
    if lengths.is_empty() && data.0.len() > start {
        lengths.push(data.0.len() - start);
    }
    write_content(metadata, lengths.into_iter(), &[])
}

/// Writes one `VariantTensorDataProto`.
fn write_variant(out: &mut Buffer, variant: &Variant) -> Result<()> {
    let (name, tensors) = match variant {
        Variant::Ragged(parts) => ("RaggedTensorVariant", &parts[..]),
        Variant::Tensor(part) => ("tensorflow::Tensor", std::slice::from_ref(part)),
        Variant::Optional(held) => {
            out.bytes(1, b"tensorflow::data::Optional")?;
            out.bytes(2, &[u8::from(held.is_some())])?;
            return held.iter().flatten().try_for_each(|each| out.nested(3, 0, |out| write_component(out, each)));
        }
        Variant::Compressed(components) => {
            out.bytes(1, b"tensorflow.data.CompressedElement")?;
            return out.bytes(2, &compressed_element(components)?);
        }
    };
    out.bytes(1, name.as_bytes())?;
    tensors.iter().try_for_each(|&(tensors, row)| {
        out.nested(3, tensors.values.slice(tensors.range(row)).len(), |out| write_dense(out, (tensors, row)))
    })
}

/// There are none unless the dtype is string.
fn string_lengths((tensors, row): Tensor) -> impl ExactSizeIterator<Item = usize> {
    let strings = if tensors.values.offsets.is_some() { tensors.range(row) } else { 0..0 };
    strings.map(|position| tensors.values.get(position).len())
}

/// Writes the two fields that `TensorProto` and `CompressedComponentMetadata` both start with.
fn write_dtype_and_shape(out: &mut Buffer, dtype: DType, mut shape: impl Iterator<Item = u64>) -> Result<()> {
    out.integer(1, dtype.number() as u64);
    out.nested(2, 0, |out| {
        shape.try_for_each(|size| {
            out.nested(2, 0, |dimension| {
                dimension.integer(1, size);
                Ok(())
            })
        })
    })
}

/// Writes field 4 of either message, unless it would be empty.
fn write_content(out: &mut Buffer, lengths: impl ExactSizeIterator<Item = usize>, bytes: &[u8]) -> Result<()> {
    if bytes.is_empty() && lengths.len() == 0 {
        return Ok(());
    }
    out.nested(4, bytes.len() + lengths.len(), |content| {
        content.reserve(lengths.len())?;
        lengths.for_each(|length| content.varint(length as u64));
        content.raw(bytes)
    })
}
