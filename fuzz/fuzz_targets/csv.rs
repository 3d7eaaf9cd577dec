//! The reader of CSV.
#![no_main]

use checks::levels::{Reader, check};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| check(Reader::Csv, bytes));
