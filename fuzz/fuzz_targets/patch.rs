//! Replicas, undo and redraw tracking.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| checks::patch::check(bytes));
