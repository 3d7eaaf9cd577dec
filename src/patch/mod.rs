//! Patches: what changed between two states of a grid.

mod apply;
mod blocks;
mod codec;
mod make;
mod runs;

pub use self::runs::Patch;
