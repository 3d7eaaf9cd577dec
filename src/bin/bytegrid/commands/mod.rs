//! What each command does. Those that read a world do so on one snapshot, and take no lock. Those
//! that read a grid check the pages on which their answer rests.

pub mod change;
pub mod copy;
pub mod diff;
pub mod export;
pub mod get;
pub mod history;
pub mod import;
pub mod info;
pub mod make;
pub mod merge;
pub mod path;
pub mod revert;
pub mod show;
pub mod stats;
pub mod tag;
mod zoom;
