//! Making patches, by comparing grids or by recording edits.

use core::ops::ControlFlow;

use super::runs::{Patch, Run, WHOLE, guard};
use crate::encoding::region::{LINE, Region};
use crate::error::{Error, Result};
use crate::grid::Grid;
use crate::grid::borrowed::GridRef;
use crate::grid::storage::{Sealed, Storage, StorageMut};
use crate::grid::tracker::padded_line;
use crate::memory;

impl Patch {
    /// The patch that turns `before` into `after`. They must be the same size. Holes in files are not
    /// read. A grid that is in a file is checked first, so a patch never spreads damage.
    pub fn between(before: &Grid<impl Storage>, after: &Grid<impl Storage>) -> Result<Self> {
        Self::between_views(before.view(), after.view())
    }

    fn between_views(before: GridRef<'_>, after: GridRef<'_>) -> Result<Self> {
        if before.size() != after.size() {
            return Err(Error::SizeMismatch { expected: before.size(), found: after.size() });
        }
        before.storage.check()?;
        after.storage.check()?;
        let mut patch = Self::new(after.size());
        for region in Region::ALL {
            let add = |line| {
                patch
                    .add_line(after, region, line, &padded_line(before.bytes(region), line))
                    .map_or_else(ControlFlow::Break, ControlFlow::Continue)
            };
            before.differing_lines(after, region, add).break_value().map_or(Ok(()), Err)?;
        }
        patch.guarded(after)
    }

    /// What has changed since the grid's recording began.
    pub(crate) fn recorded(grid: GridRef<'_>) -> Result<Self> {
        let recording = grid.storage.tracker().recording.as_ref();
        let recording = recording.ok_or_else(|| {
            Error::invalid("call", "edits are not being recorded: call `record_edits(true)` first")
        })?;
        let mut lines = memory::collect(&recording.lines)?;
        lines.sort_unstable_by_key(|&(&place, _)| place);
        let mut patch = Self::new(grid.size());
        lines
            .into_iter()
            .try_for_each(|(&(region, line), before)| patch.add_line(grid, region, line, before))?;
        patch.guarded(grid)
    }

    /// Adds the bytes in which a line of `grid` differs from `before`. Lines must be added in order.
    fn add_line(
        &mut self,
        grid: GridRef<'_>,
        region: Region,
        line: usize,
        before: &[u8; LINE],
    ) -> Result<()> {
        let after = padded_line(grid.bytes(region), line);
        let mut done = 0;
        while let Some(start) = (done..LINE).find(|&i| before[i] != after[i]) {
            done = (start..LINE).find(|&i| before[i] == after[i]).unwrap_or(LINE);
            let run = Run {
                region,
                start: (line * LINE + start) as u64,
                len: done - start,
                at: self.after.len(),
            };
            match self.runs.last_mut() {
                Some(last) if (last.region, last.end()) == (region, run.start) => {
                    last.len += run.len
                }
                _ => memory::push(&mut self.runs, run)?,
            }
            memory::extend(&mut self.before, &before[start..done])?;
            memory::extend(&mut self.after, &after[start..done])?;
        }
        Ok(())
    }

    fn guarded(mut self, after: GridRef<'_>) -> Result<Self> {
        let [labels, catalog] = WHOLE.map(|region| {
            let bytes = after.bytes(region);
            (!self.runs_in(region).is_empty())
                .then(|| [guard(&self.overlay(region, bytes, &self.before)), guard(bytes)])
        });
        self.guards = [labels, catalog, self.block_guards(after)?];
        Ok(self)
    }
}

impl<S: StorageMut> Grid<S> {
    /// Starts or stops recording edits, for [`take_patch`](Self::take_patch). Recording keeps 64 old
    /// bytes around each change, outside any transaction's budget.
    ///
    /// On a file, it carries on from one transaction to the next, and a rollback is an edit too. A
    /// grid that is made from this one, by `clone` or `resized` for example, is not being recorded.
    pub fn record_edits(&mut self, on: bool) {
        self.storage.tracker_mut().record_edits(on);
    }

    /// The net effect of all edits since recording began or this was last called. Recording goes on.
    ///
    /// It is an error if there is no recording, since an empty patch would lose the edits silently.
    pub fn take_patch(&mut self) -> Result<Patch> {
        let patch = Patch::recorded(self.view())?;
        self.storage.tracker_mut().restart_recording();
        Ok(patch)
    }
}
