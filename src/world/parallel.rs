//! Work that the `rayon` feature spreads over threads.

#[cfg(feature = "rayon")]
use rayon::iter::{IntoParallelIterator, ParallelIterator};

use super::tile::SHIFT;
use super::tree::load::Loader;
use super::tree::slot::Slot;
use super::tree::square::{STEP, Square};
use crate::geometry::Point;

pub(crate) const IS_ON: bool = cfg!(feature = "rayon");

/// The results of `work` on each item, in order.
pub(crate) fn map<T: Send, R: Send>(items: Vec<T>, work: impl Fn(T) -> R + Send + Sync) -> Vec<R> {
    #[cfg(feature = "rayon")]
    if items.len() > 1 {
        return items.into_par_iter().map(work).collect();
    }
    items.into_iter().map(work).collect()
}

/// The results of `work` on each child of a node, and its first cell, if they are tiles. Otherwise none.
pub(crate) fn tiles<R: Send, F: Fn(&Slot, Point) -> R + Send + Sync>(
    loader: Loader<'_>,
    children: &[Slot],
    square: Square,
    work: F,
) -> std::vec::IntoIter<R> {
    let are_tiles = loader.spec.leaf_shift() == SHIFT && square.shift == SHIFT + STEP;
    let children = children.iter().enumerate().filter(|_| are_tiles).collect();
    map(children, |(i, slot)| work(slot, square.child(i).area().top_left())).into_iter()
}
