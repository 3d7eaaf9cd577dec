//! Turning, copying and pasting against the model.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| checks::transform::check(bytes));
