//! Replicas whose updates are dropped, repeated, reordered or limited to a moving area.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| checks::world::replica::check(bytes));
