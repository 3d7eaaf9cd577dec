//! The reader of edit scripts.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| checks::script::check(bytes));
