//! Checks of world files: power cuts and faults, changed bytes, and the tile codec.

pub mod contents;
pub mod crash;
mod edits;
mod home;
pub mod layout;
mod past;
pub mod reader;
pub mod tiles;
mod watched;
