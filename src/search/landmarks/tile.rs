//! The distances from the cells of one tile to each landmark.
//!
//! These distances are measured in whole *units*, with steps that cost the same in both directions. A
//! straight step weighs half the cost of the cell that it leaves plus half that of the cell that it enters.
//! Along a route those halves add up to the true cost, apart from half of each end. Everything is
//! rounded down, so a distance never overstates a cost.

use alloc::boxed::Box;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::array;

use crate::error::Result;
use crate::geometry::{Pos, Rect};
use crate::kernel::LANES;
use crate::kernel::bits::ones;
use crate::memory;
use crate::search::frontier::{Frontier, Ties};
use crate::search::ground::costs::SPAN;
use crate::search::ground::masks::Rows;
use crate::search::prepared::derived::PreparedTile;
use crate::search::prepared::steps::outward;
use crate::search::prepared::tile::Tile;
use crate::search::rules::movement::{DIAGONAL, STEPS, STRAIGHT};
use crate::search::searchable::{TILE, tile_of};

/// The number of landmarks.
pub(super) const COUNT: usize = 8;
/// The distance of a cell that has not been reached. No distance is greater.
pub(super) const FAR: i32 = 1 << 30;
/// No half of a cell's cost, and no edge, counts for more units than this.
const HEAVIEST: f64 = (1 << 24) as f64;

/// What a search reads of one tile. Clones share their memory until one of them changes.
#[derive(Clone)]
pub(super) struct Values {
    /// For each cell in reading order, its distance to each landmark.
    pub(super) distances: Arc<[[i32; COUNT]]>,
    /// Half the cost of each cell of the tile and its halo, in units.
    pub(super) halves: Arc<[i32]>,
}

impl Values {
    pub(super) const BYTES: usize = (LANES * LANES * COUNT + SPAN * SPAN) * size_of::<i32>();

    pub(super) fn unreached() -> Self {
        let distances = core::iter::repeat_n([FAR; COUNT], LANES * LANES).collect();
        Self { distances, halves: Arc::default() }
    }

    #[inline(always)]
    pub(super) fn at(&self, pos: Pos) -> &[i32; COUNT] {
        &self.distances[index(pos)]
    }
}

#[inline(always)]
fn index(pos: Pos) -> usize {
    (pos.y % TILE * TILE + pos.x % TILE) as usize
}

pub(super) struct LandmarkTile {
    pub(super) corner: Pos,
    /// The obstacles, walls and costs that the distances were last checked against.
    pub(super) ground: Option<Arc<PreparedTile>>,
    pub(super) values: Values,
    /// For each landmark, the cells that may offer a neighbour a shorter distance than it has.
    pending: Box<[Rows; COUNT]>,
    /// The least distance of those cells, or `FAR` if there are none.
    pub(super) least_pending: [i32; COUNT],
    /// Whether any cell has a distance to each landmark.
    pub(super) is_reached: [bool; COUNT],
}

impl LandmarkTile {
    pub(super) fn new(corner: Pos, values: Values) -> Self {
        let (pending, least_pending) = (Box::new([[0; LANES]; COUNT]), [FAR; COUNT]);
        Self { corner, ground: None, values, pending, least_pending, is_reached: [false; COUNT] }
    }

    /// Takes new obstacles, walls and costs. A cost of 1 is `scale` units.
    pub(super) fn set_ground(&mut self, ground: Arc<PreparedTile>, scale: f64) {
        let half = |index| (ground.costs.get(index) * scale / 2.0).min(HEAVIEST) as i32;
        self.values.halves = (0..SPAN * SPAN).map(half).collect();
        self.ground = Some(ground);
    }

    /// Lists each cell, with a landmark, from which some step is now a shorter way than the distances
    /// say. `values_at` returns the values of the tile that holds a cell.
    pub(super) fn shortened<'a>(
        &self,
        scale: f64,
        values_at: impl Fn(Pos) -> &'a Values,
    ) -> Result<Vec<(Pos, usize)>> {
        let mut found = Vec::new();
        let Some(ground) = self.ground.as_deref().filter(|_| self.is_reached.contains(&true))
        else {
            return Ok(found);
        };
        let steps = &ground.steps().all;
        for pos in tile_of(self.corner).positions() {
            let (own, leaving, mut slack) = (self.values.at(pos), outward(pos, TILE), [0; COUNT]);
            for step in ones(steps.get(pos).into()).map(|step| step as usize % 8) {
                let next = pos.shifted(STEPS[step].0, STEPS[step].1);
                let values = if leaving >> step & 1 == 0 { &self.values } else { values_at(next) };
                let (theirs, weight) =
                    (values.at(next), weight(ground, &self.values.halves, scale, pos, step));
                // A negative number in any step leaves its sign here.
                slack = array::from_fn(|i| slack[i] | (own[i] + weight - theirs[i]));
            }
            if slack.iter().fold(0, |all, slack| all | slack) < 0 {
                (0..COUNT)
                    .filter(|&i| slack[i] < 0)
                    .try_for_each(|i| memory::push(&mut found, (pos, i)))?;
            }
        }
        Ok(found)
    }

    /// Lowers a cell's distance to a landmark, if `distance` is less.
    pub(super) fn offer(&mut self, pos: Pos, landmark: usize, distance: i32) {
        if distance < self.values.at(pos)[landmark] {
            Arc::make_mut(&mut self.values.distances)[index(pos)][landmark] = distance;
            self.mark_pending(pos, landmark);
        }
    }

    pub(super) fn mark_pending(&mut self, pos: Pos, landmark: usize) {
        self.pending[landmark][(pos.y % TILE) as usize] |= 1 << (pos.x % TILE);
        self.least_pending[landmark] =
            self.least_pending[landmark].min(self.values.at(pos)[landmark]);
        self.is_reached[landmark] = true;
    }

    /// Runs Dijkstra's algorithm within the tile, from its pending cells. The distances that it offers
    /// to cells of other tiles are added to `offers`. Returns the number of cells visited.
    pub(super) fn spread(
        &mut self,
        landmark: usize,
        scale: f64,
        frontier: &mut Frontier,
        offers: &mut Vec<(Pos, i32)>,
    ) -> Result<u64> {
        let Some(ground) = self.ground.as_deref() else { return Ok(0) };
        let (distances, halves) =
            (Arc::make_mut(&mut self.values.distances), &self.values.halves[..]);
        let (pending, steps, mut visited) = (&mut self.pending[landmark], &ground.steps().all, 0);
        frontier.reset(Ties::Latest);
        for (y, &row) in (0..).zip(&*pending) {
            for cell in ones(row).map(|x| y * TILE + x) {
                frontier.push(distances[cell as usize][landmark].into(), cell)?;
            }
        }
        while let Some(cell) = frontier.pop()? {
            let (x, y) = (cell % TILE, cell / TILE % TILE);
            if pending[y as usize] >> x & 1 == 0 {
                continue;
            }
            pending[y as usize] &= !(1 << x);
            visited += 1;
            let pos = Pos::new(self.corner.x + x, self.corner.y + y);
            let (own, leaving) = (distances[index(pos)][landmark], outward(pos, TILE));
            let possible = steps.get(pos);
            for step in ones((possible & leaving).into()).map(|step| step as usize % 8) {
                let next = pos.shifted(STEPS[step].0, STEPS[step].1);
                memory::push(offers, (next, own + weight(ground, halves, scale, pos, step)))?;
            }
            // Which neighbours gain is hard to predict, so they are first compared without branching.
            let (at, least) = (Tile::index(pos), own + halves[Tile::index(pos)]);
            let gains = |step: usize| {
                let (dx, dy) = STEPS[step];
                let half = halves[at.wrapping_add_signed((dy * SPAN as i32 + dx) as isize)];
                u8::from(least + half < distances[index(pos.shifted(dx, dy))][landmark]) << step
            };
            let mut further = gains(0) | gains(1) | gains(2) | gains(3);
            if possible >= 16 {
                further |= gains(4) | gains(5) | gains(6) | gains(7);
            }
            for step in ones((possible & !leaving & further).into()).map(|step| step as usize % 8) {
                let next = pos.shifted(STEPS[step].0, STEPS[step].1);
                let distance = own + weight(ground, halves, scale, pos, step);
                if distance < distances[index(next)][landmark] {
                    distances[index(next)][landmark] = distance;
                    pending[(next.y % TILE) as usize] |= 1 << (next.x % TILE);
                    frontier.push(distance.into(), index(next) as u32)?;
                }
            }
        }
        self.least_pending[landmark] = FAR;
        Ok(visited)
    }

    /// Forgets all distances to one landmark.
    pub(super) fn clear(&mut self, landmark: usize) {
        Arc::make_mut(&mut self.values.distances).iter_mut().for_each(|cell| cell[landmark] = FAR);
        self.pending[landmark] = [0; LANES];
        (self.least_pending[landmark], self.is_reached[landmark]) = (FAR, false);
    }

    /// Lists the open cells that have a distance to a landmark.
    pub(super) fn reached_cells(&self, landmark: usize) -> impl Iterator<Item = Pos> {
        let cells = if self.is_reached[landmark] { tile_of(self.corner) } else { Rect::default() };
        cells.positions().filter(move |&pos| {
            self.values.at(pos)[landmark] < FAR
                && self.ground.as_ref().is_some_and(|ground| ground.is_open(pos))
        })
    }
}

/// Returns the weight of a step from `pos`, which is also that of the step back.
#[inline(always)]
fn weight(ground: &Tile, halves: &[i32], scale: f64, pos: Pos, step: usize) -> i32 {
    let (index, (dx, dy)) = (Tile::index(pos), STEPS[step]);
    let (own, next) =
        (halves[index], halves[index.wrapping_add_signed((dy * SPAN as i32 + dx) as isize)]);
    // A diagonal step is longer. Only the cheaper cell's share of that holds in both directions.
    let longer =
        if step < 4 { 0 } else { 2 * own.min(next) as u64 * (DIAGONAL - STRAIGHT) / STRAIGHT };
    let is_free = ground.steps().free.as_ref().is_none_or(|free| free.get(pos) >> step & 1 != 0);
    let edge =
        if is_free { 0 } else { (ground.edge_cost(index, step) * scale).min(HEAVIEST) as i32 };
    own + next + longer as i32 + edge
}
