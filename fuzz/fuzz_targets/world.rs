//! Every edit and read of a world, undo and redo, against a plain map of cells.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| checks::world::check(bytes));
