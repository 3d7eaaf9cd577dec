//! Changed changes, updates and versions, with their checksums repaired.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| checks::world::bytes::check(bytes));
