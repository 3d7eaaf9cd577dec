//! Round trips of tiles, and arbitrary bytes as tiles.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| checks::world_file::tiles::check(bytes));
