//! Writes a Parquet file from columns whose values and levels `js/parquet` has computed.
//!
//! It is built only for WebAssembly. Its tests read its files with pyarrow and DuckDB.
#![cfg(target_arch = "wasm32")]

mod column;
mod schema;

use std::sync::Arc;

use parquet::file::properties::WriterPropertiesPtr;
use parquet::file::writer::SerializedFileWriter;
use wasm_bindgen::prelude::*;

use column::Column;

#[wasm_bindgen(start)]
fn report_panics_on_the_console() {
    console_error_panic_hook::set_once();
}

#[wasm_bindgen]
pub struct ParquetFile {
    file: SerializedFileWriter<Vec<u8>>,
    properties: WriterPropertiesPtr,
    /// The columns of the current row group, which are encoded as their values arrive.
    columns: Vec<Column>,
}

#[wasm_bindgen]
impl ParquetFile {
    #[wasm_bindgen(constructor)]
    pub fn new(fields: JsValue, compresses: bool) -> Result<ParquetFile, JsError> {
        let root = schema::root(serde_wasm_bindgen::from_value(fields)?)?;
        let properties = Arc::new(schema::properties(root.clone(), compresses));
        let file = SerializedFileWriter::new(Vec::new(), root, properties.clone())?;
        Ok(Self { file, properties, columns: Vec::new() })
    }

    /// Adds whole rows to a leaf column. `values` are little-endian, and `ends` says where each string ends in them.
    pub fn write(
        &mut self,
        column: usize,
        values: Vec<u8>,
        ends: &[u32],
        definitions: &[i16],
        repetitions: &[i16],
    ) -> Result<(), JsError> {
        if self.columns.is_empty() {
            let leaves = self.file.schema_descr().columns().iter();
            self.columns = leaves.map(|leaf| Column::new(leaf.clone(), self.properties.clone())).collect();
        }
        Ok(self.columns[column].write(values.into(), ends, definitions, repetitions)?)
    }

    /// Ends the row group, and the file if `is_last`. Returns the next bytes of the file.
    pub fn flush(&mut self, is_last: bool) -> Result<Vec<u8>, JsError> {
        if !self.columns.is_empty() {
            let mut row_group = self.file.next_row_group()?;
            for column in self.columns.drain(..) {
                let (pages, closed) = column.close()?;
                row_group.append_column(&pages, closed)?;
            }
            row_group.close()?;
        }
        if is_last {
            self.file.finish()?;
        }
        self.file.flush()?;
        Ok(std::mem::take(self.file.inner_mut()))
    }
}
