#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| tfdata_fuzz::invariants::conditions(bytes));
