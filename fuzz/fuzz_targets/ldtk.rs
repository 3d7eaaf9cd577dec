//! The reader of LDtk projects.
#![no_main]

use checks::levels::{Reader, check};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| check(Reader::Ldtk, bytes));
