//! The readers of drawn, numeric and binary mazes.
#![no_main]

use bytegrid::formats::Format;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| checks::text::check(Format::Maze, bytes));
