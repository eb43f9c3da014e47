//! Encodes one column of a row group into pages in memory.

use std::sync::{Arc, Mutex};

use bytes::Bytes;
use parquet::column::page::{CompressedPage, PageWriteSpec, PageWriter};
use parquet::column::writer::{ColumnCloseResult, ColumnWriter, get_column_writer};
use parquet::data_type::ByteArray;
use parquet::errors::Result;
use parquet::file::properties::WriterPropertiesPtr;
use parquet::file::writer::{SerializedPageWriter, TrackedWrite};
use parquet::schema::types::ColumnDescPtr;

pub struct Column {
    writer: ColumnWriter<'static>,
    pages: Pages,
}

#[derive(Clone, Default)]
struct Pages(Arc<Mutex<Vec<u8>>>);

impl PageWriter for Pages {
    fn write_page(&mut self, page: CompressedPage) -> Result<PageWriteSpec> {
        let mut bytes = self.0.lock().expect("there is only one thread");
        let offset = bytes.len() as u64;
        let mut output = TrackedWrite::new(&mut *bytes);
        let mut written = SerializedPageWriter::new(&mut output).write_page(page)?;
        written.offset = offset;
        output.into_inner().map(|_| written)
    }

    fn close(&mut self) -> Result<()> {
        Ok(())
    }
}

impl Column {
    pub fn new(leaf: ColumnDescPtr, properties: WriterPropertiesPtr) -> Self {
        let pages = Pages::default();
        Self { writer: get_column_writer(leaf, properties, Box::new(pages.clone())), pages }
    }

    pub fn write(&mut self, values: Bytes, ends: &[u32], definitions: &[i16], repetitions: &[i16]) -> Result<()> {
        fn numbers<T, const N: usize>(bytes: &[u8], convert: impl Fn([u8; N]) -> T) -> Vec<T> {
            bytes.as_chunks().0.iter().copied().map(convert).collect()
        }
        let (levels, repeats) = (Some(definitions), Some(repetitions));
        let written = match &mut self.writer {
            ColumnWriter::BoolColumnWriter(writer) => {
                writer.write_batch(&numbers(&values, |[byte]| byte != 0), levels, repeats)
            }
            ColumnWriter::Int32ColumnWriter(writer) => {
                writer.write_batch(&numbers(&values, i32::from_le_bytes), levels, repeats)
            }
            ColumnWriter::Int64ColumnWriter(writer) => {
                writer.write_batch(&numbers(&values, i64::from_le_bytes), levels, repeats)
            }
            ColumnWriter::FloatColumnWriter(writer) => {
                writer.write_batch(&numbers(&values, f32::from_le_bytes), levels, repeats)
            }
            ColumnWriter::DoubleColumnWriter(writer) => {
                writer.write_batch(&numbers(&values, f64::from_le_bytes), levels, repeats)
            }
            ColumnWriter::ByteArrayColumnWriter(writer) => {
                let starts = [0].iter().chain(ends);
                let strings = starts.zip(ends).map(|(start, end)| values.slice(*start as usize..*end as usize).into());
                writer.write_batch(&strings.collect::<Vec<_>>(), levels, repeats)
            }
            ColumnWriter::FixedLenByteArrayColumnWriter(writer) => {
                let halves = values.chunks(2).map(|half| ByteArray::from(values.slice_ref(half)).into());
                writer.write_batch(&halves.collect::<Vec<_>>(), levels, repeats)
            }
            ColumnWriter::Int96ColumnWriter(_) => unreachable!("no dtype is stored as INT96"),
        };
        written.map(drop)
    }

    pub fn close(self) -> Result<(Bytes, ColumnCloseResult)> {
        let closed = self.writer.close()?;
        Ok((std::mem::take(&mut *self.pages.0.lock().expect("there is only one thread")).into(), closed))
    }
}
