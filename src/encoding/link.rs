//! The brick byte: empty, a block's id, or a link towards the block's origin.
//!
//! A back-offset is measured as if rows were 16 cells long, whatever the grid's width. A plain
//! `address - origin` in seven bits could not reach the row above in a grid over 127 wide.

use alloc::format;
use core::fmt;
use core::num::NonZeroU8;

use super::shape::{Rows, SIDE, Shape};
use crate::error::{Error, Result};
use crate::geometry::Pos;
use crate::kernel::bits::ones;

/// Set in a link, and clear in an origin or an empty cell.
pub(crate) const LINK: u8 = 0x80;
/// A chain visits each of a shape's cells at most once.
pub(crate) const MAX_HOPS: usize = SIDE * SIDE - 1;

const LAST_BACK_CODE: u8 = 120;
const LAST_CODE: u8 = 124;

/// A block's id, from 1 to 127. Many blocks may share one: it names their [`Kind`](crate::Kind).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "u8", into = "u8")
)]
pub struct BlockId(NonZeroU8);

impl BlockId {
    /// The id with this number, which must be from 1 to 127.
    pub fn new(id: u8) -> Result<Self> {
        Self::from_byte(id)
            .ok_or_else(|| Error::invalid("block id", format!("{id} is not from 1 to 127")))
    }

    /// The number.
    #[inline]
    pub const fn get(self) -> u8 {
        self.0.get()
    }

    /// The id in a brick byte, if the byte is an origin.
    #[inline]
    pub(crate) fn from_byte(byte: u8) -> Option<Self> {
        if byte as i8 > 0 { NonZeroU8::new(byte).map(Self) } else { None }
    }

    pub(crate) fn all() -> impl Iterator<Item = Self> + Clone {
        (1..LINK).filter_map(Self::from_byte)
    }
}

impl TryFrom<u8> for BlockId {
    type Error = Error;

    fn try_from(id: u8) -> Result<Self> {
        Self::new(id)
    }
}

impl From<BlockId> for u8 {
    fn from(id: BlockId) -> Self {
        id.get()
    }
}

impl fmt::Display for BlockId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// For each brick byte, the step to the next cell of its chain: (0, 0) unless it is a valid link.
static STEPS: [(i8, i8); 256] = {
    let mut steps = [(0, 0); 256];
    let mut code = 1;
    while code <= LAST_CODE {
        steps[(LINK + code) as usize] = match code {
            121 => (1, 0),
            122 => (-1, 1),
            123 => (0, 1),
            124 => (1, 1),
            _ => {
                let up = (code as i8 + 7) / 16;
                (16 * up - code as i8, -up)
            }
        };
        code += 1;
    }
    steps
};

/// The cell that the brick byte at `pos` leads to: `pos` itself unless it is a valid link.
#[inline]
pub(crate) fn follow(pos: Pos, byte: u8) -> Pos {
    let (dx, dy) = step(byte);
    pos.shifted(dx, dy)
}

#[inline]
pub(crate) fn step(byte: u8) -> (i32, i32) {
    let (dx, dy) = STEPS[byte as usize];
    (dx.into(), dy.into())
}

/// Gives `emit` the brick byte of each cell of a block, in no set order.
pub(crate) fn encode(id: BlockId, shape: &Shape, mut emit: impl FnMut(Pos, u8)) {
    let origin = shape.origin();
    emit(origin, id.get());
    if shape.size().width <= 8 && shape.size().height <= 8 {
        for cell in shape.positions().skip(1) {
            emit(cell, LINK + (16 * cell.y + cell.x - origin.x) as u8);
        }
    } else {
        let backward = spread(shape, &[u64::MAX; SIDE], &mut |_, _| {});
        spread(shape, &backward, &mut emit);
    }
}

/// Links cells to the origin breadth first, so by the fewest hops, trying the lowest code first.
/// Cells in `backward` take only back-offsets to each other. Returns the cells that were reached.
fn spread(shape: &Shape, backward: &Rows, emit: &mut dyn FnMut(Pos, u8)) -> Rows {
    let rows = shape.rows();
    let mut reached = [0; SIDE];
    reached[0] = 1 << shape.origin().x;
    let (mut frontier, mut frontier_rows) = (reached, 1u64);
    while frontier_rows != 0 {
        let (mut next, mut next_rows) = ([0; SIDE], 0);
        for code in 1..=LAST_CODE {
            let (dx, dy) = STEPS[usize::from(LINK + code)];
            let linking_to = |row: u64| if dx < 0 { row << -dx } else { row >> dx };
            for target in ones(frontier_rows).map(|y| y as usize) {
                let y = target.wrapping_add_signed(-isize::from(dy));
                let Some(row) = rows.get(y) else { continue };
                let mut linked = linking_to(frontier[target]) & !backward[y];
                if code <= LAST_BACK_CODE {
                    linked |= linking_to(frontier[target] & backward[target]);
                }
                linked &= row & !reached[y];
                reached[y] |= linked;
                next[y] |= linked;
                next_rows |= u64::from(linked != 0) << y;
                ones(linked).for_each(|x| emit(Pos::new(x, y as u32), LINK + code));
            }
        }
        (frontier, frontier_rows) = (next, next_rows);
    }
    reached
}

#[cfg(test)]
mod tests {
    use alloc::collections::BTreeMap;

    use super::*;

    fn encoded(shape: &Shape) -> BTreeMap<Pos, u8> {
        let mut bytes = BTreeMap::new();
        encode(BlockId::new(7).unwrap(), shape, |pos, byte| {
            assert!(bytes.insert(pos, byte).is_none())
        });
        bytes
    }

    #[test]
    fn a_small_block_points_straight_at_its_origin() {
        assert!(encoded(&Shape::S).into_values().eq([7, 0x81, 0x8F, 0x90]));
    }

    #[test]
    fn no_cell_of_the_largest_square_is_over_nine_hops_from_its_origin() {
        let bytes = encoded(&Shape::rect((64, 64)).unwrap());
        let chain = |&from: &Pos| {
            core::iter::successors(Some(from), |&at| {
                (bytes[&at] != 7).then(|| follow(at, bytes[&at]))
            })
        };
        assert_eq!(bytes.keys().map(|pos| chain(pos).count() - 1).max(), Some(9));
    }

    #[test]
    fn the_far_arm_of_a_wide_u_links_downwards() {
        let bytes = encoded(&Shape::parse("#..........#/#..........#/############").unwrap());
        assert_eq!(bytes[&Pos::new(11, 0)], LINK + 123);
        assert_eq!(bytes[&Pos::new(11, 1)], LINK + 122);
    }
}
