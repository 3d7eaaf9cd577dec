//! Revealing cells, and the cascade through those with no mine near, 64 cells to a word.

use alloc::collections::VecDeque;
use alloc::vec::Vec;

use super::flags::{MARKED, MINE, REVEALED};
use super::limit::check_memory;
use crate::encoding::region::Region;
use crate::error::{Result, check_pos};
use crate::geometry::{Pos, Rect, Scope};
use crate::grid::Grid;
use crate::grid::borrowed::GridRef;
use crate::grid::claim::Claim;
use crate::grid::storage::StorageMut;
use crate::kernel::bits::{low_bits, ones, spread_along};
use crate::kernel::scan::{self, Test};
use crate::kernel::{LANES, paint};
use crate::memory;
use crate::memory::tile_map::TileMap;

const SIDE: u32 = LANES as u32;

/// What a reveal did, and what it left to do.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Revealed {
    /// How many cells it revealed.
    pub count: u64,
    /// A mine that it revealed, which loses the game.
    pub mine: Option<Pos>,
    /// The cells that were next when the budget ran out. Pass them to [`reveal_from`] to go on.
    pub pending: Vec<Pos>,
    /// The cells outside the scope's rectangle to which the cascade would have spread.
    pub frontier: Vec<Pos>,
}

/// Reveals `cells`, and cascades through every cell with no mine beside it. Marked cells are left alone.
///
/// The scope's budget is the most cells to reveal: spending it is no error, but leaves some
/// [`pending`](Revealed::pending). Its rectangle confines the cascade, which then returns its
/// [`frontier`](Revealed::frontier).
///
/// One call works in half a byte for each cell of the 64x64 squares that it enters, up to 1 GiB.
///
/// An endless game lays its mines a region at a time. Cells count the mines just outside the
/// rectangle too, so keep it one cell inside the ground that has been laid.
///
/// ```
/// use bytegrid::{Grid, Scope, mines};
///
/// let mut board = Grid::new((100, 100))?;
/// let (mut next, mut frames) = (vec![(50, 50).into()], 0);
/// while !next.is_empty() {
///     next = mines::reveal_from(&mut board, next, Scope::ALL.budget(1000))?.pending;
///     frames += 1;
/// }
/// assert_eq!(frames, 10);
/// # Ok::<(), bytegrid::Error>(())
/// ```
pub fn reveal_from(
    grid: &mut Grid<impl StorageMut>,
    cells: impl IntoIterator<Item = impl Into<Pos>>,
    scope: Scope,
) -> Result<Revealed> {
    let area = scope.rect.unwrap_or(grid.bounds());
    grid.check_rect(area)?;
    let mut cascade = Cascade {
        area,
        budget: scope.budget,
        tiles: TileMap::default(),
        queue: VecDeque::new(),
        report: Revealed::default(),
    };
    for pos in cells.into_iter().map(Into::into) {
        check_pos(pos, area)?;
        cascade.enqueue(grid.view(), Pos::new(pos.x / SIDE * SIDE, pos.y), 1 << (pos.x % SIDE))?;
    }
    // Nothing is written until all is known, so that a transaction can refuse the move whole.
    cascade.run(grid.view(), &|cells| grid.check_room(cells))?;

    let size = grid.size();
    let stretches = || {
        cascade.words().filter(|(_, word)| word.revealed != 0).map(|(pos, word)| {
            let (skip, start) = (word.revealed.trailing_zeros(), size.index(pos));
            (
                start + skip as usize..start + word.revealed.ilog2() as usize + 1,
                word.revealed >> skip,
            )
        })
    };
    let mut claims = Vec::new();
    stretches().try_for_each(|(range, _)| {
        Claim::range(Region::Cells, range).of_bits(REVEALED.bit()).add_to(&mut claims, size)
    })?;
    let mut edit = grid.admit(&claims)?;
    stretches().for_each(|(range, bits)| {
        paint::set_where(&mut edit.bytes(Region::Cells)[range], &[bits], 0, REVEALED.bit())
    });
    Ok(cascade.report)
}

/// 64 cells of a row.
#[derive(Clone, Copy, Default)]
struct Word {
    /// Neither revealed nor marked, so far.
    hidden: u64,
    /// No mine in or beside them.
    zero: u64,
    /// To be revealed.
    wanted: u64,
    /// Revealed by this cascade.
    revealed: u64,
}

struct Cascade {
    area: Rect,
    budget: u64,
    tiles: TileMap<[Word; LANES]>,
    /// The tile and row of each word that has wanted cells inside the area.
    queue: VecDeque<(u32, u32)>,
    report: Revealed,
}

impl Cascade {
    fn run(&mut self, grid: GridRef<'_>, check_room: &dyn Fn(u64) -> Result<()>) -> Result<()> {
        while self.report.count < self.budget {
            let Some((tile, row)) = self.queue.pop_front() else { break };
            let pos = self.tiles.corners[tile as usize].shifted(0, row as i32);
            let inside = self.inside(pos);
            let word = &mut self.tiles.items[tile as usize][row as usize];
            let passable = word.zero & word.hidden & inside;
            let zeroes = spread_along(word.wanted & passable, passable & passable >> 1);
            word.wanted |= (zeroes | zeroes << 1 | zeroes >> 1) & word.hidden;
            let mut new = word.wanted & inside;
            while u64::from(new.count_ones()) > self.budget - self.report.count {
                new &= new - 1;
            }
            (word.wanted, word.hidden, word.revealed) =
                (word.wanted & !new, word.hidden & !new, word.revealed | new);
            self.report.count += u64::from(new.count_ones());
            let (zeroes, others) = (new & word.zero, new & !word.zero);

            // In a thin grid, the tiles cost far more than the cells in them.
            let working = self.tiles.items.len() * TileMap::<[Word; LANES]>::BYTES;
            check_room(self.report.count.max(working as u64))?;
            check_memory(working as u64)?;

            let is_mine = |&pos: &Pos| grid[pos].flag(MINE);
            self.report.mine = self.report.mine.or_else(|| cells(pos, others).find(is_mine));
            for dy in (-1..=1).filter(|_| zeroes != 0) {
                self.enqueue(grid, pos.shifted(-(SIDE as i32), dy), zeroes << (SIDE - 1))?;
                self.enqueue(grid, pos.shifted(0, dy), zeroes | zeroes << 1 | zeroes >> 1)?;
                self.enqueue(grid, pos.shifted(SIDE as i32, dy), zeroes >> (SIDE - 1))?;
            }
        }
        let left = memory::collect(self.words().flat_map(|(pos, word)| cells(pos, word.wanted)))?;
        (self.report.pending, self.report.frontier) =
            left.into_iter().partition(|&pos| self.area.contains(pos));
        self.report.frontier.sort_unstable();
        Ok(())
    }

    /// Marks for revealing those of `bits` that are hidden, in the word that starts at `pos`.
    #[inline]
    fn enqueue(&mut self, grid: GridRef<'_>, pos: Pos, bits: u64) -> Result<()> {
        if bits != 0 && grid.size().contains(pos) {
            let (tile, inside) = (
                self.tiles.find_or_make(pos, |corner| Ok(read_tile(grid, corner)))?,
                self.inside(pos),
            );
            let word = &mut self.tiles.items[tile][(pos.y % SIDE) as usize];
            if word.wanted & inside == 0 && bits & word.hidden & inside != 0 {
                self.queue.push_back((tile as u32, pos.y % SIDE));
            }
            word.wanted |= bits & word.hidden;
        }
        Ok(())
    }

    /// Which cells of the word that starts at `pos` are in the area.
    #[inline]
    fn inside(&self, pos: Pos) -> u64 {
        let before = |x: u32| low_bits(x.saturating_sub(pos.x));
        if self.area.rows().contains(&pos.y) {
            before(self.area.right()) & !before(self.area.x)
        } else {
            0
        }
    }

    fn words(&self) -> impl Iterator<Item = (Pos, &Word)> {
        let tiles = self.tiles.corners.iter().zip(&self.tiles.items);
        tiles.flat_map(|(corner, words)| {
            (0..).zip(words).map(|(y, word)| (corner.shifted(0, y), word))
        })
    }
}

fn cells(start: Pos, bits: u64) -> impl Iterator<Item = Pos> {
    ones(bits).map(move |x| Pos::new(start.x + x, start.y))
}

fn read_tile(grid: GridRef<'_>, corner: Pos) -> [Word; LANES] {
    let rect = Rect::new(corner, (SIDE, SIDE)).intersection(grid.bounds());
    let mut counts = [0; LANES * LANES];
    grid.neighbours(MINE.into()).count(rect, &mut counts[..rect.area() as usize]);
    let bits = |bytes: &[u8], mask| scan::next_word(bytes, Test::equal(mask, 0)).1;
    let mut words = [Word::default(); LANES];
    for ((y, word), counts) in rect.rows().zip(&mut words).zip(counts.chunks(rect.width as usize)) {
        let row = &grid.cell_bytes()[grid.size().index(Pos::new(rect.x, y))..][..counts.len()];
        (word.hidden, word.zero) = (
            bits(row, REVEALED.bit() | MARKED.bit()),
            bits(row, MINE.bit()) & bits(counts, u8::MAX),
        );
    }
    words
}
