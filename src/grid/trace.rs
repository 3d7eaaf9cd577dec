//! Reading blocks out of brick bytes that may be wrong.

use crate::encoding::link::{self, BlockId, LINK, MAX_HOPS};
use crate::encoding::shape::{SIDE, Shape};
use crate::error::{Error, Result};
use crate::geometry::{Pos, Position, Rect, Size};
use crate::kernel::bits::ones;

/// A block on a grid or in a world, as [`Grid::block_at`](crate::Grid::block_at) finds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Block<P = Pos> {
    /// Its first cell in reading order. No other block has the same. A block is not placed by
    /// this, but by the top-left corner of its [bounds](Footprint::bounds).
    pub origin: P,
    /// Its id.
    pub id: BlockId,
}

/// A block with all its cells, from [`Grid::footprint`](crate::Grid::footprint).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Footprint<P: Position = Pos> {
    /// Its id and origin.
    pub block: Block<P>,
    /// The smallest rectangle that holds it. Placing `shape` at its top-left corner puts it back.
    pub bounds: P::Bounds,
    /// Its shape.
    pub shape: Shape,
}

impl<P: Position> Footprint<P> {
    pub(crate) fn new(top_left: P, id: BlockId, shape: Shape) -> Self {
        let top_left = top_left.to_pos();
        let origin = P::from_pos(Pos::new(top_left.x + shape.origin().x, top_left.y));
        let bounds = P::from_rect(Rect::new(top_left, shape.size()));
        Self { block: Block { origin, id }, bounds, shape }
    }

    /// Its cells, in reading order.
    pub fn positions(&self) -> impl Iterator<Item = P> + Clone {
        self.shape.positions().map(|cell| self.placed(cell))
    }

    /// Whether the cell at `pos` is one of its own.
    pub fn contains(&self, pos: impl Into<P>) -> bool {
        let (pos, bounds) = (pos.into().to_pos(), P::to_rect(self.bounds));
        bounds.contains(pos) && self.shape.contains((pos.x - bounds.x, pos.y - bounds.y))
    }

    /// Gives `emit` the right brick byte for each of its cells.
    pub(crate) fn encode(&self, mut emit: impl FnMut(P, u8)) {
        link::encode(self.block.id, &self.shape, |cell, byte| emit(self.placed(cell), byte));
    }

    /// Where a cell of the shape is.
    fn placed(&self, cell: Pos) -> P {
        let bounds = P::to_rect(self.bounds);
        P::from_pos(Pos::new(bounds.x + cell.x, bounds.y + cell.y))
    }
}

/// A brick layer, read through a function so that a patch can be tried before it is applied.
#[derive(Clone, Copy)]
pub(crate) struct Bricks<F> {
    pub(crate) size: Size,
    pub(crate) byte_at: F,
}

#[inline]
pub(crate) fn broken(pos: Pos, cause: &'static str) -> Error {
    Error::BrokenBlock { pos, cause }
}

impl<F: Fn(usize) -> u8> Bricks<F> {
    #[inline]
    fn get(&self, pos: Pos) -> Option<u8> {
        self.size.contains(pos).then(|| (self.byte_at)(self.size.index(pos)))
    }

    /// The block that covers `pos`, which is inside the grid.
    #[inline]
    pub(crate) fn block_at(&self, pos: Pos) -> Result<Option<Block>> {
        let index = self.size.index(pos);
        let byte = (self.byte_at)(index);
        if byte == 0 {
            return Ok(None);
        }
        // One hop settles nearly all, since an origin leads to itself. Away from the edges no hop
        // can leave the grid, and testing that does not have to wait for the byte to arrive.
        let is_interior = pos.x >= 8
            && pos.x + 8 <= self.size.width
            && pos.y >= 7
            && pos.y + 1 < self.size.height;
        let (dx, dy) = link::step(byte);
        let hop = dy as isize * self.size.width as isize + dx as isize;
        if is_interior
            && let Some(id) = BlockId::from_byte((self.byte_at)(index.wrapping_add_signed(hop)))
        {
            return Ok(Some(Block { origin: pos.shifted(dx, dy), id }));
        }
        self.follow_chain(pos).map(Some).map_err(|cause| broken(pos, cause))
    }

    #[inline(never)]
    fn follow_chain(&self, mut pos: Pos) -> Result<Block, &'static str> {
        for _ in 0..=MAX_HOPS {
            let byte = self.get(pos).ok_or("a link leaves the grid")?;
            pos = match (BlockId::from_byte(byte), link::follow(pos, byte)) {
                (Some(id), _) => return Ok(Block { origin: pos, id }),
                _ if byte == 0 => return Err("a link ends on an empty cell"),
                (_, next) if next == pos => return Err("a link has an invalid code"),
                (_, next) => next,
            };
        }
        Err("its links loop")
    }

    /// The block that covers `pos`, with all its cells.
    pub(crate) fn footprint(&self, pos: Pos) -> Result<Option<Footprint>> {
        let Some(block) = self.block_at(pos)? else { return Ok(None) };
        let footprint = self.trace(block)?;
        if footprint.contains(pos) {
            Ok(Some(footprint))
        } else {
            Err(broken(pos, "it is cut off from its origin"))
        }
    }

    /// Like `footprint`, but also insists on the one right encoding.
    pub(crate) fn checked_footprint(&self, pos: Pos) -> Result<Option<Footprint>> {
        let Some(footprint) = self.footprint(pos)? else { return Ok(None) };
        let mut wrong = None;
        footprint
            .encode(|cell, byte| wrong = wrong.or((self.get(cell) != Some(byte)).then_some(cell)));
        wrong.map_or(Ok(Some(footprint)), |cell| {
            Err(broken(cell, "a link is not the one that its shape calls for"))
        })
    }

    /// Grows the block from its origin, through the connected cells whose links lead there.
    fn trace(&self, block: Block) -> Result<Footprint> {
        let mut window = Window { origin: block.origin, inside: [0; SIDE], outside: [0; SIDE] };
        let mut found = [0u128; SIDE];
        (found[0], window.inside[0]) = (1 << REACH, 1 << REACH);
        // The rows in which a cell may have come to touch the block since they were last searched.
        let mut unsearched = 0b11u64;
        while let Some(y) = ones(unsearched).next().map(|y| y as usize) {
            unsearched &= unsearched - 1;
            let near = found[y.saturating_sub(1)] | found[y] | found[(y + 1).min(SIDE - 1)];
            let mut candidates = (near | near << 1 | near >> 1) & !found[y] & !window.outside[y];
            while candidates != 0 {
                let x = candidates.trailing_zeros();
                candidates &= candidates - 1;
                if self.leads_to_origin(
                    &mut window,
                    block.origin.shifted(x as i32 - REACH as i32, y as i32),
                ) {
                    found[y] |= 1 << x;
                    candidates |= 2 << x & !found[y] & !window.outside[y];
                    let row = 1 << y;
                    unsearched |= row >> 1 | row | row << 1;
                }
            }
        }
        let found = &found[..found.iter().take_while(|&&row| row != 0).count()];
        let columns = found.iter().fold(0, |all, row| all | row);
        let left = columns.trailing_zeros();
        if columns >> left > u128::from(u64::MAX) || found[0].trailing_zeros() != REACH {
            return Err(broken(
                block.origin,
                "it is over 64 cells wide, or its origin is not its first cell",
            ));
        }
        let mut rows = [0; SIDE];
        rows.iter_mut().zip(found).for_each(|(row, found)| *row = (found >> left) as u64);
        let shape = Shape::trimmed(&rows[..found.len()]);
        Ok(Footprint::new(Pos::new(block.origin.x + left - REACH, block.origin.y), block.id, shape))
    }

    /// Remembers the answer for the whole chain, so that tracing takes linear time.
    fn leads_to_origin(&self, window: &mut Window, from: Pos) -> bool {
        // Most cells are empty, or point straight at the origin.
        match self.get(from) {
            None | Some(..LINK) => return false,
            Some(byte) if link::follow(from, byte) == window.origin => return true,
            Some(_) => {}
        }
        let next =
            |&at: &Pos| self.get(at).map(|byte| link::follow(at, byte)).filter(|&next| next != at);
        let chain = || core::iter::successors(Some(from), next).take(MAX_HOPS + 1);
        let answer = chain().find_map(|at| window.answer(at)).unwrap_or(false);
        for at in chain() {
            if !window.remember(at, answer) {
                break;
            }
        }
        answer
    }
}

/// How far a block can reach to either side of its origin.
const REACH: u32 = SIDE as u32 - 1;

/// The cells that a block could cover, with what is known of where their links lead.
struct Window {
    origin: Pos,
    inside: [u128; SIDE],
    outside: [u128; SIDE],
}

impl Window {
    fn place(&self, pos: Pos) -> Option<(usize, u128)> {
        let (x, y) = (
            pos.x.wrapping_sub(self.origin.x).wrapping_add(REACH),
            pos.y.wrapping_sub(self.origin.y),
        );
        (x < u128::BITS && y <= REACH).then(|| (y as usize, 1 << x))
    }

    fn answer(&self, pos: Pos) -> Option<bool> {
        let Some((y, bit)) = self.place(pos) else { return Some(false) };
        ((self.inside[y] | self.outside[y]) & bit != 0).then(|| self.inside[y] & bit != 0)
    }

    /// Returns whether that was news.
    fn remember(&mut self, pos: Pos, inside: bool) -> bool {
        let Some((y, bit)) = self.place(pos).filter(|_| self.answer(pos).is_none()) else {
            return false;
        };
        *if inside { &mut self.inside[y] } else { &mut self.outside[y] } |= bit;
        true
    }
}
