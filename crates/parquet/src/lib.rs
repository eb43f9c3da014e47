//! Converts an Arrow IPC stream, which the engine writes, to a Parquet file. The module [`read`] decodes both formats.
//!
//! It is built only for WebAssembly. Its tests read its files with pyarrow and DuckDB.
#![cfg(target_arch = "wasm32")]

mod arrow_schema_entry;
mod memory;
mod properties;
mod read;

use arrow_buffer::Buffer;
use arrow_ipc::reader::StreamDecoder;
use arrow_schema::ArrowError;
use parquet::arrow::ArrowWriter;
use wasm_bindgen::prelude::*;

/// A row group ends once it has this many bytes, either as Arrow or as Parquet.
const ROW_GROUP_BYTES: usize = 32 << 20;

#[wasm_bindgen(start)]
fn report_panics_on_the_console() {
    console_error_panic_hook::set_once();
}

#[wasm_bindgen]
pub struct ParquetFile {
    compresses: bool,
    decoder: StreamDecoder,
    /// It is made once the schema has arrived.
    writer: Option<ArrowWriter<Vec<u8>>>,
    /// The bytes of the stream that belong to the current row group.
    arrow_bytes: usize,
}

#[wasm_bindgen]
impl ParquetFile {
    #[wasm_bindgen(constructor)]
    pub fn new(compresses: bool) -> Self {
        Self { compresses, decoder: StreamDecoder::new(), writer: None, arrow_bytes: 0 }
    }

    /// Takes the next bytes of the stream, and returns the next bytes of the file. It returns nothing if there is not
    /// enough memory, and the file is then unusable.
    pub fn write(&mut self, bytes: Vec<u8>, is_last: bool) -> Result<Option<Vec<u8>>, JsError> {
        match self.convert(Buffer::from_vec(bytes), is_last) {
            Err(ArrowError::MemoryError(_)) => Ok(None),
            converted => Ok(Some(converted?)),
        }
    }
}

impl ParquetFile {
    fn convert(&mut self, mut bytes: Buffer, is_last: bool) -> Result<Vec<u8>, ArrowError> {
        self.arrow_bytes += bytes.len();
        loop {
            let batch = self.decoder.decode(&mut bytes)?;
            let Some(schema) = self.decoder.schema() else { return Ok(Vec::new()) };
            let writer = match &mut self.writer {
                Some(writer) => writer,
                empty => {
                    let options = properties::options(&schema, self.compresses)?;
                    empty.insert(ArrowWriter::try_new_with_options(Vec::new(), schema, options)?)
                }
            };
            let Some(batch) = batch else {
                if is_last {
                    writer.finish()?;
                }
                writer.sync()?;
                return Ok(std::mem::take(writer.inner_mut()));
            };
            memory::check_room_for(&batch)?;
            writer.write(&batch)?;
            if self.arrow_bytes.max(writer.in_progress_size()) >= ROW_GROUP_BYTES {
                writer.flush()?;
                self.arrow_bytes = 0;
            }
        }
    }
}
