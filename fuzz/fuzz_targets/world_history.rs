//! Past commits, logs and reverts, through edits, expiry, reopenings, compactions and backups.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| checks::world::history::check(bytes));
