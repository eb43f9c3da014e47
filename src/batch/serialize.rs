//! Writes a batch's buffers as bytes, and reads them back with the same schema. It serves temporary files and threads,
//! for which Arrow's IPC reader would add more to the WebAssembly module than the rest of Arrow takes.

use arrow_array::cast::as_struct_array;
use arrow_array::{Array, RecordBatch, StructArray, make_array};
use arrow_buffer::{BooleanBuffer, Buffer, NullBuffer};
use arrow_data::ArrayData;
use arrow_schema::{DataType, Schema};

use crate::error;
use crate::error::Result;
use crate::protobuf::writer::Buffer as Output;

/// Every part starts at a multiple of this, so that the arrays can be used where they are.
pub const ALIGNMENT: usize = 8;

pub fn write(batch: &RecordBatch, output: &mut Output) -> Result<()> {
    write_array(&StructArray::from(batch.clone()).into_data(), output)
}

/// Reads the first batch in `input`, and removes it from there.
pub fn read(input: &mut Buffer, schema: &Schema) -> Result<RecordBatch> {
    Ok(as_struct_array(&make_array(read_array(input, &DataType::Struct(schema.fields().clone()))?)).into())
}

fn write_array(data: &ArrayData, output: &mut Output) -> Result<()> {
    let write_number = |output: &mut Output, number: usize| output.raw(&(number as u64).to_le_bytes());
    write_number(output, data.len())?;
    write_number(output, data.buffers().len())?;
    let nulls = data.nulls().map(|nulls| nulls.inner().sliced()).unwrap_or_default();
    for buffer in std::iter::once(&nulls).chain(data.buffers()) {
        write_number(output, buffer.len())?;
        output.raw(buffer)?;
        output.raw(&[0; ALIGNMENT][..buffer.len().wrapping_neg() % ALIGNMENT])?;
    }
    data.child_data().iter().try_for_each(|child| write_array(child, output))
}

fn read_array(input: &mut Buffer, data_type: &DataType) -> Result<ArrayData> {
    let (rows, buffer_count) = (read_number(input)?, read_number(input)?);
    let mut read_buffer = || read_number(input).and_then(|length| take(input, length));
    let nulls = Some(read_buffer()?).filter(|bits| !bits.is_empty() && bits.len() * 8 >= rows);
    let buffers = (0..buffer_count).map(|_| read_buffer()).collect::<Result<_>>()?;
    let children = match data_type {
        DataType::Struct(fields) => &fields[..],
        DataType::List(items) | DataType::FixedSizeList(items, _) => std::slice::from_ref(items),
        _ => &[],
    };
    let children = children.iter().map(|child| read_array(input, child.data_type())).collect::<Result<_>>()?;
    let nulls = nulls.map(|bits| NullBuffer::new(BooleanBuffer::new(bits, 0, rows)));
    let data = ArrayData::builder(data_type.clone()).len(rows).nulls(nulls).buffers(buffers).child_data(children);
    Ok(data.align_buffers(true).build()?)
}

fn read_number(input: &mut Buffer) -> Result<usize> {
    Ok(u64::from_le_bytes(take(input, 8)?.first_chunk().copied().unwrap_or_default()) as usize)
}

fn take(input: &mut Buffer, length: usize) -> Result<Buffer> {
    let padded = length.checked_next_multiple_of(ALIGNMENT).filter(|padded| *padded <= input.len());
    let padded = padded.ok_or_else(|| error!(Truncated, "a temporary file ends early"))?;
    let taken = input.slice_with_length(0, length);
    input.advance(padded);
    Ok(taken)
}
