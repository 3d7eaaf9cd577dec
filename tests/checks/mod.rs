//! Checks of bytegrid against naive twins, each driven by arbitrary bytes. The fuzz targets and the
//! seeded property tests run the same ones.

pub mod crash;
pub mod dice;
pub mod edits;
pub mod file_reader;
pub mod levels;
pub mod links;
pub mod mines;
pub mod model;
pub mod patch;
pub mod round_trip;
pub mod script;
pub mod search;
pub mod sweep;
pub mod text;
pub mod transform;
pub mod world;
pub mod world_file;
