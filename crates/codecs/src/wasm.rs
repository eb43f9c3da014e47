//! The exports. Offsets and counts are passed as JavaScript numbers.

use wasm_bindgen::prelude::*;

use crate::framing::Part;
use crate::{index, scan};

#[wasm_bindgen(start)]
fn report_panics_on_the_console() {
    console_error_panic_hook::set_once();
}

#[wasm_bindgen(getter_with_clone)]
pub struct Scan {
    records: crate::records::Records,
    #[wasm_bindgen(readonly)]
    pub code: Option<String>,
    #[wasm_bindgen(readonly)]
    pub cause: Option<String>,
    #[wasm_bindgen(readonly)]
    pub lost: Option<f64>,
    #[wasm_bindgen(readonly, js_name = nextOffset)]
    pub next_offset: Option<f64>,
    #[wasm_bindgen(readonly, js_name = neededEnd)]
    pub needed_end: Option<f64>,
    #[wasm_bindgen(readonly, js_name = footerOffset)]
    pub footer_offset: Option<f64>,
    #[wasm_bindgen(readonly)]
    pub compression: Option<String>,
}

#[wasm_bindgen]
impl Scan {
    #[wasm_bindgen(constructor)]
    pub fn new(
        bytes: &[u8],
        offset: f64,
        reaches_end: bool,
        first_record: f64,
        is_past_footer: bool,
        limit: f64,
    ) -> Self {
        let part = Part { bytes, offset: offset as u64 };
        let request =
            scan::Request { part, reaches_end, first_record: first_record as u64, is_past_footer, limit: limit as u64 };
        let scan = scan::scan(&request);
        let [lost, next_offset, needed_end, footer_offset] =
            [scan.lost, scan.next_offset, scan.needed_end, scan.footer_offset]
                .map(|number| number.map(|number| number as f64));
        let (code, cause) = scan.problem.map(|problem| (problem.code.to_owned(), problem.cause)).unzip();
        let compression = scan.compression.map(str::to_owned);
        Self { records: scan.records, code, cause, lost, next_offset, needed_end, footer_offset, compression }
    }

    #[wasm_bindgen(js_name = takeBytes)]
    pub fn take_bytes(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.records.bytes)
    }

    #[wasm_bindgen(js_name = takeEnds)]
    pub fn take_ends(&mut self) -> Vec<u32> {
        std::mem::take(&mut self.records.ends)
    }
}

#[wasm_bindgen(js_name = readPostscript)]
pub fn read_postscript(bytes: &[u8], offset: f64) -> Option<f64> {
    index::read_postscript(Part { bytes, offset: offset as u64 }).map(|offset| offset as f64)
}

/// Returns each chunk's offset and first record in turn.
#[wasm_bindgen(js_name = readFooter)]
pub fn read_footer(bytes: &[u8], offset: f64) -> Option<Vec<f64>> {
    let chunks = index::read_footer(Part { bytes, offset: offset as u64 })?;
    Some(chunks.as_flattened().iter().map(|number| *number as f64).collect())
}
