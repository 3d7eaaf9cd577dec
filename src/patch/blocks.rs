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
    /// Checksums of the places and shapes of the blocks that hold a changed cell, before and after.
    /// `grid` may be in either state.
    pub(super) fn block_guards(&self, grid: GridRef<'_>) -> Result<Option<[u32; 2]>> {
        let guard = |side| -> Result<u32> {
            let (bricks, mut seen, mut hasher) =
                (self.bricks_with(grid, side), Seen::default(), crc32fast::Hasher::new());
            for pos in self.changed_bricks() {
                if let Some(block) = seen.first_sight(pos, |pos| bricks.footprint(pos))? {
                    hasher.update(
                        [block.bounds.x, block.bounds.y].map(u32::to_le_bytes).as_flattened(),
                    );
                    block.shape.rows().iter().for_each(|row| hasher.update(&row.to_le_bytes()));
                }
            }
            Ok(hasher.finalize())
        };
        let has_runs = !self.runs_in(Region::Bricks).is_empty();
        has_runs.then(|| Ok([guard(&self.before)?, guard(&self.after)?])).transpose()
    }

    /// Each changed cell, and each cell of a block that had one, must end up empty or in a whole
    /// block. The guards alone would not do, since whoever made the bytes chose them too.
    pub(super) fn check_blocks(&self, grid: GridRef<'_>) -> Result<()> {
        let (patched, mut old_seen, mut new_seen) =
            (self.bricks_with(grid, &self.after), Seen::default(), Seen::default());
        let mut check = |pos: Pos| {
            let partial = |_| Error::PatchConflict {
                place: format!("the block at cell {pos}, of which a part would be left,"),
            };
            new_seen
                .first_sight(pos, |pos| patched.checked_footprint(pos).map_err(partial))
                .map(drop)
        };
        for pos in self.changed_bricks() {
            check(pos)?;
            if let Some(old) = old_seen.first_sight(pos, |pos| grid.footprint(pos))? {
                old.positions().try_for_each(&mut check)?;
            }
        }
        if self.block_guards(grid)? == self.guards[2] {
            return Ok(());
        }
        Err(Error::PatchConflict { place: "the shape of a block that it changes".into() })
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
