//! Changed world files, with their checksums repaired.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| checks::world_file::reader::check(bytes));
