//! Cells, walls and blocks against a naive model, through bytes and files.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| checks::round_trip::check(bytes));
