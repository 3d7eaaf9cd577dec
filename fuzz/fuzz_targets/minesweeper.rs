//! Neighbour counts at each SIMD level, placement, reveals and 3BV.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| checks::mines::check(bytes));
