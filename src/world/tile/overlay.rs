//! A few edits that lie over a tile which is shared, so that changing a cell need not copy the tile.

use std::sync::Arc;

use super::{LEN, SIDE, corner};
use crate::geometry::{Area, Point};

/// A tile of bytes. Its length is in its type, which leaves room for an overlay in a slot.
pub(crate) type ByteTile = Arc<[u8; LEN]>;

const CAPACITY: usize = 5;
/// The index in a place that holds no edit.
const UNUSED: u16 = u16::MAX;

/// New values for up to five cells of a tile of bytes, each by its index in the tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Overlay {
    indexes: [[u8; 2]; CAPACITY],
    values: [u8; CAPACITY],
}

impl Overlay {
    pub(crate) const EMPTY: Self =
        Self { indexes: [UNUSED.to_ne_bytes(); CAPACITY], values: [0; CAPACITY] };

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.indexes[0] == UNUSED.to_ne_bytes()
    }

    /// The value that it gives this cell, if it gives any.
    #[inline]
    pub(crate) fn get(&self, index: usize) -> Option<u8> {
        let wanted = (index as u16).to_ne_bytes();
        self.indexes.iter().position(|&index| index == wanted).map(|place| self.values[place])
    }

    /// The same with one more edit, unless it is full.
    #[inline]
    pub(crate) fn with(mut self, index: usize, value: u8) -> Option<Self> {
        let (wanted, unused) = ((index as u16).to_ne_bytes(), UNUSED.to_ne_bytes());
        let place = self.indexes.iter().position(|&index| index == wanted || index == unused)?;
        (self.indexes[place], self.values[place]) = (wanted, value);
        Some(self)
    }

    /// Each edit's index and value.
    #[inline]
    pub(crate) fn edits(self) -> impl Iterator<Item = (usize, u8)> {
        let indexes = self.indexes.into_iter().map(u16::from_ne_bytes);
        indexes.take_while(|&index| index != UNUSED).map(usize::from).zip(self.values)
    }

    /// Each edit's cell and value, for those in `piece`, which lies within the tile.
    #[inline]
    pub(crate) fn edits_in(self, piece: Area) -> impl Iterator<Item = (Point, u8)> {
        let cell = move |index: usize| {
            corner(piece.top_left()).offset((index % SIDE) as i32, (index / SIDE) as i32)
        };
        self.edits()
            .map(move |(index, value)| (cell(index), value))
            .filter(move |&(at, _)| piece.contains(at))
    }

    /// A copy of the tile, with the edits made.
    pub(crate) fn apply(self, tile: &[u8]) -> Arc<[u8]> {
        let mut copy = Arc::<[u8]>::from(tile);
        let bytes = Arc::get_mut(&mut copy).expect("it was just made");
        self.edits().for_each(|(index, value)| bytes[index] = value);
        copy
    }

    /// The one value that the tile holds with the edits made, if it holds no other. The first look is
    /// beside an edit, which is in the processor's cache and nearly always settles it.
    pub(crate) fn only_value(self, tile: &ByteTile) -> Option<u8> {
        let (first, value) = self.edits().next()?;
        let has_value = |index| self.get(index).unwrap_or(tile[index]) == value;
        (has_value(first ^ 1) && (0..LEN).all(has_value)).then_some(value)
    }
}
