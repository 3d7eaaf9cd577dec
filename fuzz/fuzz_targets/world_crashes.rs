//! Commits, upkeep, faults and power cuts of a world file.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| checks::world_file::crash::check(bytes));
