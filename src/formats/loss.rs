//! Finding what a format would drop.

use crate::encoding::cell::Flag;
use crate::encoding::notation::quoted;
use crate::encoding::pattern::Pattern;
use crate::error::Result;
use crate::geometry::Rect;
use crate::grid::borrowed::GridRef;

/// What to do when a format cannot hold all of a grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Loss {
    /// Write nothing, and fail with an [error](crate::Error::Lossy) that names what would be dropped.
    Refuse,
    /// Write what it can hold.
    Allow,
}

/// A list of what is in a rectangle that a format has no way to write.
pub(super) struct Dropped<'a> {
    grid: GridRef<'a>,
    rect: Rect,
    pub(super) list: Vec<String>,
}

impl<'a> Dropped<'a> {
    /// Starts with what no text format holds.
    pub(super) fn new(grid: GridRef<'a>, rect: Rect) -> Result<Self> {
        let mut dropped = Self { grid, rect, list: Vec::new() };
        dropped.add("blocks", grid.blocks_in(rect)?.count() as u64);
        dropped.add("block kinds", grid.catalog().len() as u64);
        dropped.add("bytes of metadata", grid.metadata().len() as u64);
        Ok(dropped)
    }

    pub(super) fn walls(&mut self) -> Result<()> {
        self.add("walls", self.grid.count_walls(self.rect)?);
        Ok(())
    }

    pub(super) fn cells(&mut self, what: &str, pattern: impl Into<Pattern>) -> Result<()> {
        self.add(what, self.grid.count(self.rect, pattern)?);
        Ok(())
    }

    /// The flags that are not among those that the format `keeps`.
    pub(super) fn flags(&mut self, keeps: &[(Flag, &str)]) -> Result<()> {
        let kept = kept_flags(self.grid, keeps);
        for flag in Flag::ALL.into_iter().filter(|flag| kept & flag.bit() == 0) {
            let name = Some(self.grid.flag_name(flag)).filter(|name| !name.is_empty());
            let name = name.map(|name| format!(" {}", quoted(name))).unwrap_or_default();
            self.cells(&format!("flag {}{name}", flag as u8), flag)?;
        }
        Ok(())
    }

    fn add(&mut self, what: &str, count: u64) {
        if count > 0 {
            self.list.push(format!("{what} ({count})"));
        }
    }
}

/// The bits of the flags that mean in the grid what they mean in the format, or have no name.
pub(super) fn kept_flags(grid: GridRef<'_>, names: &[(Flag, &str)]) -> u8 {
    names
        .iter()
        .filter(|&&(flag, name)| ["", name].contains(&grid.flag_name(flag)))
        .fold(0, |bits, (flag, _)| bits | flag.bit())
}
