//! Checks of world files: power cuts and faults, changed bytes, and the tile codec.

pub mod contents;
pub mod crash;
mod edits;
pub mod layout;
pub mod reader;
pub mod tiles;
mod watched;
