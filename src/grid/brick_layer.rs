//! What is asked of many blocks at once, written once for grids and worlds.

use alloc::vec::Vec;

use hashbrown::HashSet;

use super::trace::{Block, Footprint};
use crate::encoding::link::{BlockId, LINK};
use crate::encoding::shape::Shape;
use crate::error::{Error, Result};
use crate::geometry::{Pos, Position, Side};
use crate::kernel::scan::Test;
use crate::memory;

pub(crate) const ORIGIN: Test = Test::between(1, LINK - 1);

/// What to do with a block that is partly inside a rectangle and partly outside.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Cut {
    /// Fail with [`Error::CutBlock`](crate::Error::CutBlock).
    #[default]
    Refuse,
    /// Leave the whole block out of the result.
    LeaveOut,
}

/// The brick bytes of a grid, or of a world. Clones are cheap.
pub(crate) trait BrickLayer<P: Position>: Clone {
    /// All the cells that a block may cover.
    fn limits(&self) -> P::Bounds;

    fn byte(&self, at: P) -> Result<u8>;

    /// The cells in `bounds` whose bytes pass.
    fn find_passing(self, bounds: P::Bounds, test: Test) -> impl Iterator<Item = Result<P>>;

    fn count_passing(&self, test: Test) -> Result<u64>;

    fn block_at(&self, at: P) -> Result<Option<Block<P>>>;

    fn footprint(&self, at: P) -> Result<Option<Footprint<P>>>;

    /// Like `footprint`, but also insists on the one right encoding.
    fn checked_footprint(&self, at: P) -> Result<Option<Footprint<P>>>;

    fn cut_error(origin: P) -> Error;

    /// The verdict on links that no origin accounts for, although none of them is wrong when it is traced.
    fn unaccounted_links() -> Result<()>;

    /// Every block, by the origins alone.
    fn origins(self) -> impl Iterator<Item = Result<Block<P>>> {
        let origins = self.clone().find_passing(self.limits(), ORIGIN);
        let block =
            move |origin| Ok(BlockId::from_byte(self.byte(origin)?).map(|id| Block { origin, id }));
        origins.filter_map(move |origin| origin.and_then(&block).transpose())
    }

    /// Each block with a cell in `bounds`, once.
    fn blocks_in(self, bounds: P::Bounds) -> impl Iterator<Item = Result<Block<P>>> {
        // A block whose origin is inside is given there. Only those that reach in need remembering.
        let (rect, mut reaching_in) = (P::to_rect(bounds), HashSet::new());
        let occupied = self.clone().find_passing(bounds, Test::NON_ZERO);
        let mut first_sight = move |at: P| {
            Ok(self.block_at(at)?.filter(|block| {
                let origin = block.origin.to_pos();
                if rect.contains(origin) { block.origin == at } else { reaching_in.insert(origin) }
            }))
        };
        occupied.filter_map(move |at| at.and_then(&mut first_sight).transpose())
    }

    fn footprints_in(self, bounds: P::Bounds) -> impl Iterator<Item = Result<Footprint<P>>> {
        self.clone().blocks_in(bounds).filter_map(move |block| {
            block.and_then(|block| self.footprint(block.origin)).transpose()
        })
    }

    /// The first cell of `shape`, placed at `top_left`, that a block covers.
    fn first_occupied(&self, top_left: P, shape: &Shape) -> Result<Option<P>> {
        let Pos { x, y } = top_left.to_pos();
        for cell in shape.positions() {
            let at = P::from_pos(Pos::new(x.saturating_add(cell.x), y.saturating_add(cell.y)));
            if self.byte(at)? != 0 {
                return Ok(Some(at));
            }
        }
        Ok(None)
    }

    /// The blocks that the edge of `bounds` runs through, if `cut` allows any. Some may come twice.
    fn cut_blocks(&self, bounds: P::Bounds, cut: Cut) -> Result<Vec<Footprint<P>>> {
        let (limits, mut blocks) = (P::to_rect(self.limits()), Vec::new());
        let rect = P::to_rect(bounds).intersection(limits);
        // A connected block that is cut has a cell on an edge, with another cell beyond it.
        let is_inner = |&side: &Side| {
            !rect.is_empty()
                && rect.edge(side).top_left().step(side).is_some_and(|next| limits.contains(next))
        };
        for side in Side::ALL.into_iter().filter(is_inner) {
            for footprint in self.clone().footprints_in(P::from_rect(rect.edge(side))) {
                match footprint? {
                    whole if rect.covers(P::to_rect(whole.bounds)) => {}
                    footprint if cut == Cut::LeaveOut => memory::push(&mut blocks, footprint)?,
                    footprint => return Err(Self::cut_error(footprint.block.origin)),
                }
            }
        }
        Ok(blocks)
    }

    /// Refuses a layer in which any byte is not the right one for a whole block.
    fn check_links(&self) -> Result<()> {
        let mut covered = 0;
        for block in self.clone().origins() {
            let footprint = self.checked_footprint(block?.origin)?;
            covered += footprint.map_or(0, |found| u64::from(found.shape.cell_count()));
        }
        if covered == self.count_passing(Test::NON_ZERO)? {
            return Ok(());
        }
        // Some link belongs to no block, and tracing from it says why.
        let mut last: Option<Footprint<P>> = None;
        for at in self.clone().find_passing(self.limits(), Test::any_of(LINK)) {
            let at = at?;
            if !last.as_ref().is_some_and(|last| last.contains(at)) {
                last = self.footprint(at)?;
            }
        }
        Self::unaccounted_links()
    }
}
