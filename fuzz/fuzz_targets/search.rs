//! Floods, regions, distances and routes against a plain Dijkstra.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| checks::search::check(bytes));
