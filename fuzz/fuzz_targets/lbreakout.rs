//! The reader of LBreakout level sets.
#![no_main]

use bytegrid::formats::Format;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| checks::text::check(Format::LBreakout, bytes));
