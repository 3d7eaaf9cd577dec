//! Equality, the lines in which two grids differ, and `Debug`.

use core::fmt::{self, Write};
use core::ops::{ControlFlow, Range};

use super::Grid;
use super::borrowed::GridRef;
use super::storage::Storage;
use super::tracker::padded_line;
use crate::encoding::cell::Flag;
use crate::encoding::region::{LINE, Region};
use crate::geometry::{Rect, Side};

/// How much is compared at once, before looking line by line.
const STRIDE: usize = 4096;

impl GridRef<'_> {
    /// Calls `visit` with the number of each line of `region` in which two grids of one size
    /// differ, in order. What both know to be zero is not read.
    pub(crate) fn differing_lines<B>(
        self,
        other: GridRef<'_>,
        region: Region,
        mut visit: impl FnMut(usize) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let (ours, theirs) = (self.bytes(region), other.bytes(region));
        let mut runs = [
            self.runs_of(region, 0..ours.len()).peekable(),
            other.runs_of(region, 0..theirs.len()).peekable(),
        ];
        let mut done = 0;
        loop {
            let starts =
                runs.each_mut().map(|runs| runs.peek().map_or(usize::MAX, |run| run.start));
            let Some(run) = runs[usize::from(starts[1] < starts[0])].next() else {
                return ControlFlow::Continue(());
            };
            let lines = done.max(run.start / LINE)..run.end.div_ceil(LINE);
            done = done.max(lines.end);
            for first in lines.clone().step_by(STRIDE / LINE) {
                let lines = first..lines.end.min(first + STRIDE / LINE);
                if part(ours, &lines) != part(theirs, &lines) {
                    lines
                        .filter(|&line| padded_line(ours, line) != padded_line(theirs, line))
                        .try_for_each(&mut visit)?;
                }
            }
        }
    }
}

fn part<'a>(bytes: &'a [u8], lines: &Range<usize>) -> &'a [u8] {
    &bytes[(lines.start * LINE).min(bytes.len())..(lines.end * LINE).min(bytes.len())]
}

/// Grids are equal if they have the same cells, walls, blocks, catalog, flag names and metadata,
/// wherever they are stored. An empty brick layer equals none.
impl<S: Storage, T: Storage> PartialEq<Grid<T>> for Grid<S> {
    fn eq(&self, other: &Grid<T>) -> bool {
        let same = |region| {
            self.view().differing_lines(other.view(), region, ControlFlow::Break).is_continue()
        };
        self.size() == other.size() && Region::ALL.into_iter().all(same)
    }
}

impl<S: Storage> Eq for Grid<S> {}

/// Shows the top-left 16x16 cells: terrain as `.`, `~`, `^` or `#`, a hexadecimal digit for any
/// flags, `|` and `_` for walls, and the brick bytes in hexadecimal.
impl<S: Storage> fmt::Debug for Grid<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Grid {}", self.size())?;
        for flag in Flag::ALL.into_iter().filter(|&flag| !self.flag_name(flag).is_empty()) {
            write!(f, ", {flag:?} {:?}", self.flag_name(flag))?;
        }
        for (count, what) in
            [(self.catalog().len(), "kinds"), (self.metadata().len(), "bytes of metadata")]
        {
            if count > 0 {
                write!(f, ", {count} {what}")?;
            }
        }
        let shown = self.bounds().intersection(Rect::new((0, 0), (16, 16)));
        let mark = |pos, side, mark| if self.has_wall(pos, side) { mark } else { ' ' };
        if !shown.is_empty() {
            f.write_str("\n ")?;
            shown
                .edge(Side::Up)
                .positions()
                .try_for_each(|pos| write!(f, " {} ", mark(pos, Side::Up, '_')))?;
        }
        for row in shown.rows().map(|y| Rect { y, height: 1, ..shown }) {
            write!(f, "\n{}", mark(row.top_left(), Side::Left, '|'))?;
            for pos in row.positions() {
                match self[pos].flags() {
                    0 => f.write_char(['.', '~', '^', '#'][self[pos].terrain() as usize])?,
                    flags => write!(f, "{flags:x}")?,
                }
                write!(f, "{}{}", mark(pos, Side::Down, '_'), mark(pos, Side::Right, '|'))?;
            }
            for pos in row.positions().filter(|_| self.has_bricks()) {
                match self.brick(self.size().index(pos)) {
                    0 => f.write_str(" ..")?,
                    byte => write!(f, " {byte:02x}")?,
                }
            }
        }
        f.write_str(if shown.area() < self.size().area() {
            "\n(only the top-left corner is shown)"
        } else {
            ""
        })
    }
}
