#![no_main]

use tfdata_array_record::framing::Part;
use tfdata_array_record::scan::{Request, scan};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let part = Part { bytes, offset: 0 };
    let scan = scan(&Request { part, reaches_end: true, first_record: 0, is_past_footer: false, limit: 1 << 20 });
    assert_eq!(scan.records.ends.last().map_or(0, |end| *end as usize), scan.records.bytes.len());
    assert_ne!(scan.next_offset, Some(0), "a scan must advance");
});
