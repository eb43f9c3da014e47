#![no_main]

use std::rc::Rc;

use tfdata_wasm::container::array_record::framing::Part;
use tfdata_wasm::container::array_record::index::{read_footer, read_postscript};
use tfdata_wasm::container::array_record::records::{Decoder, Records};
use tfdata_wasm::container::array_record::scan::{Request, scan};

struct Codecs;

impl tfdata_wasm::source::Codecs for Codecs {
    fn decompress(&self, codec: u8, input: &[u8], output: &mut [u8]) -> tfdata_wasm::error::Result<bool> {
        Ok(tfdata_array_record::Decompressor::default().decompress(codec, input, output))
    }

    fn compress_zstd(&self, _input: &[u8], _output: &mut [u8]) -> tfdata_wasm::error::Result<usize> {
        unreachable!("this target only reads")
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let decoder = &mut Decoder::new(Rc::new(Codecs));
    let (mut offset, mut first_record) = (0, 0);
    while let Some(rest) = bytes.get(offset as usize..) {
        let part = Part { bytes: rest, offset };
        let request = Request { part, reaches_end: true, first_record, is_past_footer: false, limit: 1 << 20 };
        let scan = scan(&request, decoder, Records::default());
        assert_eq!(scan.records.ends.last().map_or(0, |end| *end as usize), scan.records.bytes.len());
        read_footer(part, decoder);
        read_postscript(part, decoder);
        let Some(next_offset) = scan.next_offset else { break };
        assert!(next_offset > offset, "a scan must advance");
        (offset, first_record) = (next_offset, first_record + scan.records.ends.len() as u64);
    }
});
