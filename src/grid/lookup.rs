//! Finding the blocks at many cells in one call.

use alloc::format;

use prefetch_index::prefetch_index;

use super::Grid;
use super::borrowed::GridRef;
use super::storage::Storage;
use super::trace::Block;
use crate::encoding::link::{self, BlockId};
use crate::encoding::region::Region;
use crate::error::{Error, Result};
use crate::geometry::Pos;

/// How many cells are read before any is decoded. Their cache lines must fit in the first-level cache.
const BATCH: usize = 128;

impl<S: Storage> Grid<S> {
    /// [`block_at`](Self::block_at) of each of `cells`, written to `blocks`, which must be as long.
    ///
    /// On a grid that is larger than the processor's caches, this is quicker than a call for each
    /// cell, because the waits for memory overlap. After an error, `blocks` may be partly written.
    ///
    /// ```
    /// use bytegrid::{BlockId, Grid, Pos, Shape};
    ///
    /// let mut grid = Grid::new((20, 10))?;
    /// let block = grid.place_block((3, 3), BlockId::new(9)?, &Shape::rect((4, 2))?)?;
    /// let mut blocks = [None; 2];
    /// grid.blocks_at(&[Pos::new(6, 4), Pos::new(7, 4)], &mut blocks)?;
    /// assert_eq!(blocks, [Some(block), None]);
    /// # Ok::<(), bytegrid::Error>(())
    /// ```
    pub fn blocks_at(&self, cells: &[Pos], blocks: &mut [Option<Block>]) -> Result<()> {
        if blocks.len() != cells.len() {
            let (len, wanted) = (blocks.len(), cells.len());
            let cause = format!("it has {len} places, but {wanted} cells need one each");
            return Err(Error::invalid("buffer", cause));
        }
        let mut batches = blocks.chunks_mut(BATCH).enumerate();
        batches.try_for_each(|(i, blocks)| look_up(self.view(), &cells[i * BATCH..], blocks))
    }
}

/// Fills `blocks` from the first of `cells`, and starts to fetch the bytes of as many more.
///
/// Each read from the layer has a loop of its own, with no branch on what was read, and the loop
/// before it prefetches its bytes. The processor then has many reads in flight.
fn look_up(grid: GridRef<'_>, cells: &[Pos], blocks: &mut [Option<Block>]) -> Result<()> {
    let (size, layer) = (grid.size(), grid.bytes(Region::Bricks));
    let brick = |pos: Pos| if size.contains(pos) { grid.brick(size.index(pos)) } else { 0 };
    let prefetch = |pos: Pos| {
        if size.contains(pos) {
            prefetch_index(layer, size.index(pos));
        }
    };
    let (cells, mut ahead) = (&cells[..blocks.len()], cells[blocks.len()..].iter());

    let mut bytes = [0; BATCH];
    for (byte, &pos) in bytes.iter_mut().zip(cells) {
        *byte = grid.brick(grid.index_of(pos)?);
        prefetch(link::follow(pos, *byte));
    }
    // One hop settles nearly all: an origin leads to itself, and so does an empty cell.
    let mut is_settled = true;
    for ((block, &pos), &byte) in blocks.iter_mut().zip(cells).zip(&bytes) {
        if let Some(&next) = ahead.next() {
            prefetch(next);
        }
        let origin = link::follow(pos, byte);
        *block = BlockId::from_byte(brick(origin)).map(|id| Block { origin, id });
        is_settled &= block.is_some() | (byte == 0);
    }
    if !is_settled {
        for ((block, &pos), &byte) in blocks.iter_mut().zip(cells).zip(&bytes) {
            if block.is_none() && byte != 0 {
                *block = grid.bricks().block_at(pos)?;
            }
        }
    }
    Ok(())
}
