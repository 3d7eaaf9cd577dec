//! Changed patches, with their checksums repaired.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| checks::patch::check_bytes(bytes));
