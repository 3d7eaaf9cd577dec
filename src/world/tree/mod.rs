//! Trees of immutable leaves with shared nodes.
//!
//! A world is a list of *planes*, each a tree: the cells, the bricks, three planes of byte strings,
//! and one or two planes for each layer. A node has 4x4 *slots*. A leaf is a tile of 64x64 values,
//! or in a plane of byte strings one cell's string. A slot at any level may be one value throughout.
//!
//! Each slot has the number of a commit since which nothing under it has changed. Changes, updates
//! and checkpoints skip the slots whose numbers are old, so they visit only what has changed.

pub(crate) mod backing;
pub(crate) mod cache;
pub(crate) mod codec;
pub(crate) mod compare;
mod damage;
mod gather;
pub(crate) mod load;
pub(crate) mod pack;
pub(crate) mod paint;
pub(crate) mod plane;
pub(crate) mod rebase;
mod repeats;
mod scan;
pub(crate) mod slot;
pub(crate) mod square;
pub(crate) mod walk;
pub(crate) mod write;
