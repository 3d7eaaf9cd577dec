//! What a patch does to blocks, which mean something only as a whole.

use alloc::format;

use hashbrown::HashMap;

use super::runs::Patch;
use crate::encoding::region::Region;
use crate::error::{Error, Result};
use crate::geometry::Pos;
use crate::grid::borrowed::GridRef;
use crate::grid::trace::{Bricks, Footprint};
use crate::memory;

impl Patch {
    /// The guards of the blocks that hold a changed cell, before and after. `grid` may be in either
    /// state.
    pub(super) fn block_guards(&self, grid: GridRef<'_>) -> Result<Option<[u32; 2]>> {
        let guard = |side| {
            let bricks = self.bricks_with(grid, side);
            self.trace(&mut Seen::default(), |pos| bricks.footprint(pos))
        };
        let has_runs = !self.runs_in(Region::Bricks).is_empty();
        has_runs.then(|| Ok([guard(&self.before)?, guard(&self.after)?])).transpose()
    }

    /// Checks the guards, and that the patch leaves no part of a block behind: each changed cell,
    /// and each cell of a block that had one, must end up empty or in a whole block. The guards
    /// alone would not show that, since whoever made the patch's bytes chose the guards too.
    pub(super) fn check_blocks(&self, grid: GridRef<'_>) -> Result<()> {
        let (patched, mut new_blocks) = (self.bricks_with(grid, &self.after), Seen::default());
        let whole_block = |pos: Pos| {
            patched.checked_footprint(pos).map_err(|_| Error::PatchConflict {
                place: format!("the block at cell {pos}, of which a part would be left,"),
            })
        };
        let after = self.trace(&mut new_blocks, whole_block)?;
        let before = self.trace(&mut Seen::default(), |pos| {
            let old = grid.footprint(pos)?;
            for cell in old.iter().flat_map(Footprint::positions) {
                new_blocks.first_sight(cell, whole_block)?;
            }
            Ok(old)
        })?;
        if self.guards[2].is_none_or(|guards| guards == [before, after]) {
            return Ok(());
        }
        Err(Error::PatchConflict { place: "the shape of a block that it changes".into() })
    }

    /// Calls `find` once for each block that holds a changed cell. Returns their guard: a checksum
    /// of their places and shapes.
    fn trace(
        &self,
        seen: &mut Seen,
        mut find: impl FnMut(Pos) -> Result<Option<Footprint>>,
    ) -> Result<u32> {
        let mut hasher = crc32fast::Hasher::new();
        for pos in self.changed_bricks() {
            if let Some(Footprint { bounds, shape, .. }) = seen.first_sight(pos, &mut find)? {
                hasher.update([bounds.x, bounds.y].map(u32::to_le_bytes).as_flattened());
                shape.rows().iter().for_each(|row| hasher.update(&row.to_le_bytes()));
            }
        }
        Ok(hasher.finalize())
    }

    fn changed_bricks(&self) -> impl Iterator<Item = Pos> {
        self.runs_in(Region::Bricks)
            .iter()
            .flat_map(|run| run.start..run.end())
            .map(|index| self.size.pos(index as usize))
    }

    /// The grid's brick layer as it would be with the runs of `side` written over it.
    fn bricks_with(&self, grid: GridRef<'_>, side: &[u8]) -> Bricks<impl Fn(usize) -> u8> {
        let runs = self.runs_in(Region::Bricks);
        let byte_at = move |index: usize| {
            let run = runs.get(runs.partition_point(|run| run.end() <= index as u64));
            run.and_then(|run| run.of(side).get(index.checked_sub(run.start as usize)?).copied())
                .unwrap_or_else(|| grid.brick(index))
        };
        Bricks { size: self.size, byte_at }
    }
}

/// The cells of the blocks that have been looked at, in squares of 8x8.
#[derive(Default)]
struct Seen(HashMap<(u32, u32), u64>);

impl Seen {
    /// The block that `find` gives for `pos`, unless it has been given before.
    fn first_sight(
        &mut self,
        pos: Pos,
        find: impl FnOnce(Pos) -> Result<Option<Footprint>>,
    ) -> Result<Option<Footprint>> {
        let place = |pos: Pos| ((pos.x / 8, pos.y / 8), 1 << (pos.y % 8 * 8 + pos.x % 8));
        if self.0.get(&place(pos).0).is_some_and(|bits| bits & place(pos).1 != 0) {
            return Ok(None);
        }
        let Some(block) = find(pos)? else { return Ok(None) };
        // A block of 64x64 cells lies in at most 9x9 squares.
        self.0
            .try_reserve(81)
            .map_err(|_| memory::out_of_memory::<[u64; 2]>(self.0.len() as u64))?;
        block
            .positions()
            .map(place)
            .for_each(|(square, bit)| *self.0.entry(square).or_default() |= bit);
        Ok(Some(block))
    }
}
