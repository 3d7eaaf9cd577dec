//! The reader of edit scripts.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| checks::text::check_script(bytes));
