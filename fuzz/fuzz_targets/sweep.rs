//! Sweeps against a test of every cell.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| checks::sweep::check(bytes));
