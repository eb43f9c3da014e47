#![no_main]

use tfdata_array_record::framing::Part;
use tfdata_array_record::index::{read_footer, read_postscript};
use tfdata_array_record::scan::{Request, scan};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (mut offset, mut first_record) = (0, 0);
    while let Some(rest) = bytes.get(offset as usize..) {
        let part = Part { bytes: rest, offset };
        let scan = scan(&Request { part, reaches_end: true, first_record, is_past_footer: false, limit: 1 << 20 });
        assert_eq!(scan.records.ends.last().map_or(0, |end| *end as usize), scan.records.bytes.len());
        read_footer(part);
        read_postscript(part);
        let Some(next_offset) = scan.next_offset else { break };
        assert!(next_offset > offset, "a scan must advance");
        (offset, first_record) = (next_offset, first_record + scan.records.ends.len() as u64);
    }
});
