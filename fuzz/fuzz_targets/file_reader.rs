//! Changed files, with their checksums repaired.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| checks::file_reader::check(bytes));
