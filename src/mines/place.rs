//! Laying mines. Any change to the order of draws changes the boards that people's seeds stand for.

use alloc::vec::Vec;

use hashbrown::HashSet;

use super::flags::{FLAG_NAMES, MARKED, MINE, REVEALED};
use super::limit::check_memory;
use crate::encoding::labels;
use crate::encoding::region::Region;
use crate::error::{Error, Result, check_pos, check_size};
use crate::geometry::{Pos, Rect};
use crate::grid::Grid;
use crate::grid::claim::Claim;
use crate::grid::storage::StorageMut;
use crate::kernel::bits::{low_bits, ones};
use crate::kernel::random::Random;
use crate::kernel::scan::Test;
use crate::kernel::{LANES, paint};
use crate::memory;

const GAME: u8 = MINE.bit() | REVEALED.bit() | MARKED.bit();
/// What a mine costs in a set and then a sorted list.
const SPARSE_BYTES: u64 = 32;

/// How many mines to lay, from what seed, and which cells to keep clear.
///
/// Every choice of cells is equally likely. The same placement in a rectangle of the same size
/// gives the same board on every platform and in every release.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Placement {
    count: u64,
    seed: u64,
    /// A cell, and a margin round it.
    clear: Option<(Pos, u32)>,
}

impl Placement {
    /// Exactly `count` mines.
    pub const fn new(count: u64, seed: u64) -> Self {
        Self { count, seed, clear: None }
    }

    /// Keeps the first click clear.
    pub fn clear(self, pos: impl Into<Pos>) -> Self {
        Self { clear: Some((pos.into(), 0)), ..self }
    }

    /// Keeps the first click and its eight neighbours clear, so that it opens an area.
    pub fn clear_around(self, pos: impl Into<Pos>) -> Self {
        Self { clear: Some((pos.into(), 1)), ..self }
    }
}

/// Starts a new game in `rect`: lays the mines, and clears any old mines, marks and revealed cells.
/// If the three flags have no names, it gives them [`FLAG_NAMES`].
///
/// The work follows the number of mines, in the lesser of a bit a cell and 32 bytes a mine. The
/// limit for that is 1 GiB.
pub fn place(grid: &mut Grid<impl StorageMut>, rect: Rect, placement: Placement) -> Result<()> {
    grid.check_rect(rect)?;
    let plan = Plan::new(rect, placement)?;
    grid.check_room(if plan.is_dense { rect.area() } else { placement.count })?;
    let (layout, size) = (plan.draw()?, grid.size());
    let index = |number| size.index(plan.pos(number));

    let old = match &layout {
        Layout::Dense(_) => alloc::vec![Claim::rect(Region::Cells, size, rect).of_bits(GAME)],
        Layout::Sparse(_) => grid.match_claims(rect, Test::any_of(GAME), GAME)?,
    };
    let mut claims = memory::collect(old.iter().copied())?;
    if let Layout::Sparse(mines) = &layout {
        mines.iter().try_for_each(|&mine| {
            memory::push(
                &mut claims,
                Claim::range(Region::Cells, index(mine)..index(mine) + 1).of_bits(GAME),
            )
        })?;
    }
    let mut names = Vec::new();
    for (flag, name) in
        FLAG_NAMES.iter().copied().filter(|&(flag, _)| grid.flag_name(flag).is_empty())
    {
        claims.push(Claim::range(Region::Labels, labels::name_range(flag)));
        names.push((labels::name_range(flag).start, labels::encode_name(name)?));
    }

    let mut edit = grid.admit(&claims)?;
    names.iter().for_each(|(at, name)| edit.write(Region::Labels, *at, name));
    match layout {
        Layout::Sparse(mines) => {
            old.iter().for_each(|claim| edit.each(claim, |cells| paint::fill(cells, GAME, 0)));
            mines.into_iter().for_each(|mine| edit.bytes(Region::Cells)[index(mine)] |= MINE.bit());
        }
        Layout::Dense(bits) => {
            let (mut next, mut words) = (0, [0; 64]);
            edit.each(&old[0], |cells| {
                for piece in cells.chunks_mut(words.len() * LANES) {
                    let starts = (next..next + piece.len() as u64).step_by(LANES);
                    words
                        .iter_mut()
                        .zip(starts)
                        .for_each(|(word, start)| *word = word_at(&bits, start));
                    paint::set_where(piece, &words, GAME, MINE.bit());
                    next += piece.len() as u64;
                }
            });
        }
    }
    Ok(())
}

/// The cells in which [`place`] would lay the mines, in reading order, with no grid needed.
pub fn positions(rect: Rect, placement: Placement) -> Result<impl Iterator<Item = Pos>> {
    check_size((rect.right(), 0).into())
        .and(check_size((0, rect.bottom()).into()))
        .and(check_size(rect.size()))?;
    let plan = Plan::new(rect, placement)?;
    let (words, list) = match plan.draw()? {
        Layout::Dense(words) => (words, Vec::new()),
        Layout::Sparse(list) => (Vec::new(), list),
    };
    let dense = (0..)
        .step_by(LANES)
        .zip(words)
        .flat_map(|(start, word): (u64, _)| ones(word).map(move |bit| start + u64::from(bit)));
    Ok(dense.chain(list).map(move |number| plan.pos(number)))
}

/// A placement that fits. Cells are numbered in reading order within the rectangle.
struct Plan {
    rect: Rect,
    placement: Placement,
    /// The cells to keep clear, in order.
    clear: Vec<u64>,
    is_dense: bool,
}

/// The two forms hold the same mines.
enum Layout {
    /// A bit for each cell.
    Dense(Vec<u64>),
    /// The numbers of the mines, in order.
    Sparse(Vec<u64>),
}

impl Plan {
    fn new(rect: Rect, placement: Placement) -> Result<Self> {
        let mut clear = Vec::new();
        if let Some((pos, margin)) = placement.clear {
            check_pos(pos, rect)?;
            let cells = Rect::from(pos).grown(margin).intersection(rect).positions();
            clear.extend(cells.map(|pos| {
                u64::from(pos.y - rect.y) * u64::from(rect.width) + u64::from(pos.x - rect.x)
            }));
        }
        let most = rect.area() - clear.len() as u64;
        if placement.count > most {
            return Err(Error::TooManyMines { asked: placement.count, most });
        }
        let (dense, sparse) = (rect.area() / 8, placement.count * SPARSE_BYTES);
        check_memory(dense.min(sparse))?;
        Ok(Self { rect, placement, clear, is_dense: dense <= sparse })
    }

    fn pos(&self, number: u64) -> Pos {
        let width = u64::from(self.rect.width);
        Pos::new(self.rect.x + (number % width) as u32, self.rect.y + (number / width) as u32)
    }

    /// Draws among the first `free` numbers. A mine that lands on a clear cell then moves to one of
    /// the numbers after those, each clear cell having its own.
    fn draw(&self) -> Result<Layout> {
        let (area, count) = (self.rect.area(), self.placement.count);
        let free = area - self.clear.len() as u64;
        let moves = self
            .clear
            .iter()
            .copied()
            .zip((free..area).filter(|number| !self.clear.contains(number)));
        if !self.is_dense {
            let mut set = HashSet::new();
            set.try_reserve(count as usize).map_err(|_| memory::out_of_memory::<u64>(count))?;
            self.sample(count, free, |number| set.insert(number));
            for (from, to) in moves {
                if set.remove(&from) {
                    set.insert(to);
                }
            }
            let mut list = memory::collect(set)?;
            list.sort_unstable();
            return Ok(Layout::Sparse(list));
        }

        let mut words: Vec<u64> = memory::zeroed(area.div_ceil(64))?;
        let place = |number: u64| ((number / 64) as usize, 1 << (number % 64));
        // On a crowded board, it is quicker to draw the cells that stay empty.
        let is_inverted = count > free / 2;
        self.sample(if is_inverted { free - count } else { count }, free, |number| {
            let (word, bit) = place(number);
            let old = words[word];
            words[word] = old | bit;
            old & bit == 0
        });
        if is_inverted {
            (0..free)
                .step_by(64)
                .zip(&mut words)
                .for_each(|(start, word)| *word ^= low_bits((free - start).min(64) as u32));
        }
        for ((from, from_bit), (to, to_bit)) in moves.map(|(from, to)| (place(from), place(to))) {
            if words[from] & from_bit != 0 {
                words[from] ^= from_bit;
                words[to] |= to_bit;
            }
        }
        Ok(Layout::Dense(words))
    }

    /// Floyd's sampling: `count` of the numbers below `bound`, in just `count` draws. `insert`
    /// returns whether the number was new.
    #[inline]
    fn sample(&self, count: u64, bound: u64, mut insert: impl FnMut(u64) -> bool) {
        let mut random = Random::new(self.placement.seed);
        for last in bound - count..bound {
            if !insert(random.below(last + 1)) {
                insert(last);
            }
        }
    }
}

/// The 64 bits from bit `start` on.
fn word_at(words: &[u64], start: u64) -> u64 {
    let word = |index: u64| u128::from(words.get(index as usize).copied().unwrap_or(0));
    ((word(start / 64 + 1) << 64 | word(start / 64)) >> (start % 64)) as u64
}
