//! The square of cells that a slot covers.

use crate::geometry::{Area, Point};
use crate::world::tile::{SHIFT, SIDE};

/// A node is `1 << STEP` slots a side. Copying a node touches the reference count of each child, and
/// each touch is likely a cache miss, so wider nodes make scattered commits slower.
pub(crate) const STEP: u8 = 2;
pub(crate) const FANOUT: usize = 1 << (2 * STEP);
/// A root of this shift covers all the world.
pub(crate) const MAX_SHIFT: u8 = SHIFT + 13 * STEP;

/// All the ground that a tree holds: the world, and a rim of tiles above it and to its left, whose
/// cells own the walls of the first row and column.
pub(crate) const EVERYWHERE: Area = Area {
    x: Area::ALL.x - SIDE as i32,
    y: Area::ALL.y - SIDE as i32,
    width: Area::ALL.width + SIDE as u32,
    height: Area::ALL.height + SIDE as u32,
};

/// Puts cell (0, 0) near the middle of a node at every level. Data that lies round the origin, as most
/// does, then needs no more levels than its size calls for.
const CENTRE: i64 = 0x266_6666 << SHIFT;

/// A square of `1 << shift` cells a side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Square {
    x: i64,
    y: i64,
    pub(crate) shift: u8,
}

impl Square {
    /// The square of this size that holds `point`.
    #[inline]
    pub(crate) fn around(point: Point, shift: u8) -> Self {
        let start = |coordinate: i32| ((i64::from(coordinate) + CENTRE) >> shift << shift) - CENTRE;
        Self { x: start(point.x), y: start(point.y), shift }
    }

    /// Returns the square that a root of this shift covers.
    #[inline]
    pub(crate) fn root(shift: u8) -> Self {
        Self::around(Point::default(), shift)
    }

    #[inline]
    pub(crate) fn contains(self, point: Point) -> bool {
        ((i64::from(point.x) - self.x) | (i64::from(point.y) - self.y)) >> self.shift == 0
    }

    /// Whether one of the two lies within the other.
    pub(crate) fn overlaps(self, other: Self) -> bool {
        let (outer, inner) = if self.shift < other.shift { (other, self) } else { (self, other) };
        ((inner.x - outer.x) | (inner.y - outer.y)) >> outer.shift == 0
    }

    /// Returns its cells, without those that lie past the limits of a world.
    #[inline]
    pub(crate) fn area(self) -> Area {
        self.clip(EVERYWHERE)
    }

    /// Its cells that are in `area`.
    #[inline]
    pub(crate) fn clip(self, area: Area) -> Area {
        let side = 1 << self.shift;
        Area::spanning(
            self.x.max(area.x.into())..area.right().min(self.x + side),
            self.y.max(area.y.into())..area.bottom().min(self.y + side),
        )
    }

    /// Which slot holds `point`, in the node of this shift round it.
    #[inline]
    pub(crate) fn child_index(point: Point, shift: u8) -> usize {
        let digit = |coordinate: i32| {
            ((i64::from(coordinate) + CENTRE) >> (shift - STEP)) as usize % (1 << STEP)
        };
        digit(point.y) << STEP | digit(point.x)
    }

    #[inline]
    pub(crate) fn child(self, index: usize) -> Self {
        let shift = self.shift - STEP;
        let (column, row) = ((index % (1 << STEP)) as i64, (index >> STEP) as i64);
        Self { x: self.x + (column << shift), y: self.y + (row << shift), shift }
    }

    /// The indexes of the children that touch `area`, in reading order.
    #[inline]
    pub(crate) fn children_in(self, area: Area) -> impl DoubleEndedIterator<Item = usize> {
        let (piece, shift) = (self.clip(area), self.shift - STEP);
        let digits = move |cells: std::ops::Range<i64>, start: i64| {
            if cells.is_empty() {
                0..0
            } else {
                ((cells.start - start) >> shift) as usize
                    ..((cells.end - 1 - start) >> shift) as usize + 1
            }
        };
        let columns = digits(piece.columns(), self.x);
        digits(piece.rows(), self.y)
            .flat_map(move |row| columns.clone().map(move |column| row << STEP | column))
    }
}
