//! Shortcuts across the small rooms of a tile, so that A* can go from door to door.
//!
//! A tile's *gates* are the cells along its sides and in its narrow places, such as doorways. They
//! cut the rest into *chambers*. A route through a chamber runs from one gate to another, so the
//! cheapest such ways can stand in for all its cells, and routes stay exactly cheapest. In a chamber
//! that is too large for this to pay, every cell counts as a gate.

use alloc::boxed::Box;
use alloc::vec;
use alloc::vec::Vec;
use core::{array, iter};

use once_cell::race::OnceBox;
use smallvec::SmallVec;

use super::pieces::Pieces;
use super::steps::outward;
use super::tile::Tile;
use crate::error::Result;
use crate::geometry::Pos;
use crate::kernel::LANES;
use crate::kernel::bits::ones;
use crate::search::frontier::{Frontier, Ties};
use crate::search::ground::costs::{HaloRows, SPAN};
use crate::search::ground::masks::Rows;
use crate::search::rules::movement::STEPS;
use crate::search::source::TILE;

/// The most cells that a chamber can have, and the most steps into it.
const MAX_CELLS: u32 = 1024;
const MAX_ENTRIES: u32 = 48;

pub(crate) struct Chambers {
    /// The cells that are in chambers.
    inside: Rows,
    /// The gates that have a step into one, and how many of them come before each row.
    gates: [(u64, u16); LANES],
    shortcuts: Box<[OnceBox<Shortcuts>]>,
}

/// The cheapest ways to one gate from the other gates of its tile, past no third one.
pub(crate) struct Shortcuts {
    pub(crate) list: SmallVec<[Shortcut; 6]>,
    /// The cells of each way after its first, as places in the tile.
    cells: Vec<u16>,
}

pub(crate) struct Shortcut {
    /// The place in the tile of the gate where it starts.
    pub(crate) from: u16,
    /// Where its cells start in `Shortcuts::cells`.
    first: u32,
    pub(crate) cost: f64,
}

/// A cell's number in its tile, in reading order.
#[inline]
pub(crate) fn place_of(pos: Pos) -> u16 {
    (pos.y % TILE * TILE + pos.x % TILE) as u16
}

/// The cell with that number, in the tile that holds `near`.
#[inline]
pub(crate) fn at_place(place: u16, near: Pos) -> Pos {
    let place = u32::from(place);
    Pos::new(near.x / TILE * TILE + place % TILE, near.y / TILE * TILE + place / TILE % TILE)
}

fn cells_of(rows: Rows) -> impl Iterator<Item = Pos> {
    (0..).zip(rows).flat_map(|(y, row)| ones(row).map(move |x| Pos::new(x, y)))
}

fn has(rows: &Rows, pos: Pos) -> bool {
    rows[pos.y as usize] >> pos.x & 1 != 0
}

/// The steps from `pos` that stay in the tile, and the cells that they lead to.
fn neighbours(tile: &Tile, pos: Pos) -> impl Iterator<Item = (usize, Pos)> {
    let steps = ones((tile.steps().all.get(pos) & !outward(pos, TILE)).into());
    steps
        .map(|step| step as usize)
        .map(move |step| (step, pos.shifted(STEPS[step].0, STEPS[step].1)))
}

impl Chambers {
    pub(super) fn new(tile: &Tile) -> Result<Self> {
        // A narrow place is an edge that is not inside any square of four cells with free edges.
        let free = tile.edges.as_ref().map_or(&tile.ways, |edges| &edges.free);
        let wide: HaloRows = array::from_fn(|y| {
            if !(2..SPAN - 2).contains(&y) {
                return 0;
            }
            let (above, below) = (free.squares(y - 1), free.squares(y));
            let narrow =
                tile.ways.across[y] & !(above | below) | tile.ways.down[y] & !(below | below << 1);
            tile.open[y] & !narrow & ((1 << (SPAN - 2)) - 4)
        });
        let across = array::from_fn(|y| tile.ways.across[y] & wide[y] & wide[y] >> 1);
        let down = array::from_fn(|y| tile.ways.down[y] & wide[y] & wide.get(y + 1).unwrap_or(&0));
        let chambers = Pieces::new(&wide, &across, &down)?;

        let inner = |rows: &HaloRows| -> Rows { array::from_fn(|y| (rows[y + 1] >> 1) as u64) };
        let (mut inside, open) = (inner(&wide), inner(&tile.open));
        let mut entries = vec![0; chambers.list.len()];
        for gate in cells_of(array::from_fn(|y| open[y] & !inside[y])) {
            let straight = neighbours(tile, gate).filter(|&(step, _)| step < 4);
            straight
                .filter_map(|(_, next)| chambers.number(next))
                .for_each(|number| entries[number] += 1);
        }
        let is_large = |number: usize| {
            entries[number] > MAX_ENTRIES || chambers.list[number].cell_count > MAX_CELLS
        };
        if (0..entries.len()).any(is_large) {
            for pos in cells_of(inside).filter(|&pos| chambers.number(pos).is_some_and(is_large)) {
                inside[pos.y as usize] &= !(1 << pos.x);
            }
        }

        let (mut gates, mut count) = ([(0, 0); LANES], 0);
        for (y, row) in (0..).zip(&mut gates) {
            let leads_in =
                |&x: &u32| neighbours(tile, Pos::new(x, y)).any(|(_, next)| has(&inside, next));
            let bits = ones(open[y as usize] & !inside[y as usize])
                .filter(leads_in)
                .fold(0u64, |bits, x| bits | 1 << x);
            *row = (bits, count);
            count += bits.count_ones() as u16;
        }
        Ok(Self { inside, gates, shortcuts: (0..count).map(|_| OnceBox::new()).collect() })
    }

    pub(super) fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&*self.shortcuts)
    }

    /// Where the shortcuts to `pos` are kept, if it is a gate beside a chamber.
    #[inline]
    pub(crate) fn shortcuts(&self, pos: Pos) -> Option<&OnceBox<Shortcuts>> {
        let ((gates, before), bit) = (self.gates[(pos.y % TILE) as usize], 1 << (pos.x % TILE));
        (gates & bit != 0).then(|| {
            &self.shortcuts[usize::from(before) + (gates & (bit - 1)).count_ones() as usize]
        })
    }
}

impl Shortcuts {
    pub(crate) fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&self.list[..]) + size_of_val(&self.cells[..])
    }

    /// The cells of the way from the gate at `from`, after that gate.
    pub(crate) fn way(&self, from: Pos) -> impl Iterator<Item = Pos> {
        let mut rest = self.list.iter().skip_while(|shortcut| shortcut.from != place_of(from));
        let [start, end] = [(); 2]
            .map(|()| rest.next().map_or(self.cells.len(), |shortcut| shortcut.first as usize));
        self.cells[start..end].iter().map(move |&place| at_place(place, from))
    }
}

/// Working memory for finding shortcuts.
#[derive(Clone, Debug, Default)]
pub(crate) struct Scout {
    /// For each place in a tile, the cost from there, the next place, and whether it was visited.
    labels: Vec<(f64, u16, bool)>,
    seen: Vec<u16>,
    frontier: Frontier,
}

impl Scout {
    /// Spreads backwards from a gate through the chambers beside it.
    pub(crate) fn shortcuts(
        &mut self,
        tile: &Tile,
        chambers: &Chambers,
        gate: Pos,
    ) -> Result<Shortcuts> {
        const UNSEEN: (f64, u16, bool) = (f64::INFINITY, 0, false);
        let Self { labels, seen, frontier } = self;
        labels.resize(LANES * LANES, UNSEEN);
        seen.drain(..).for_each(|place| labels[usize::from(place)] = UNSEEN);
        frontier.reset(Ties::Earliest);
        let (end, local) = (place_of(gate), |place| at_place(place, Pos::default()));
        labels[usize::from(end)].0 = 0.0;
        seen.push(end);
        frontier.push(0.0, end.into())?;
        while let Some(place) = frontier.pop()? {
            let (cost, _, is_visited) = &mut labels[place as usize];
            if core::mem::replace(is_visited, true) {
                continue;
            }
            let (cost, pos) = (*cost, local(place as u16));
            for (step, before) in neighbours(tile, pos) {
                let (cost, label) =
                    (cost + tile.cost_into(pos, step), &mut labels[usize::from(place_of(before))]);
                if cost < label.0 {
                    if label.0.is_infinite() {
                        seen.push(place_of(before));
                    }
                    *label = (cost, place as u16, false);
                    if has(&chambers.inside, before) {
                        frontier.push(cost, place_of(before).into())?;
                    }
                }
            }
        }

        let cost_from = |pos: Pos| labels[usize::from(place_of(pos))].0;
        let mut found = Shortcuts { list: SmallVec::new(), cells: Vec::new() };
        for start in
            seen[1..].iter().map(|&place| local(place)).filter(|&pos| !has(&chambers.inside, pos))
        {
            // A way is not needed if going by a nearer gate beside its start is as good.
            let cost = cost_from(start);
            let is_as_good = |(step, by): (usize, Pos)| {
                let back = (step + 2) % 4 + step / 4 * 4;
                !has(&chambers.inside, by)
                    && place_of(by) != end
                    && cost_from(by) < cost
                    && cost_from(by) + tile.cost_into(by, back) <= cost
            };
            if !neighbours(tile, start).any(is_as_good) {
                let first = found.cells.len() as u32;
                let next = |&place: &u16| (place != end).then(|| labels[usize::from(place)].1);
                found.cells.extend(iter::successors(Some(place_of(start)), next).skip(1));
                found.list.push(Shortcut { from: place_of(start), first, cost });
            }
        }
        Ok(found)
    }
}
