//! Transactions, rollbacks, crashes and reopenings against the model.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| checks::crash::check(bytes));
