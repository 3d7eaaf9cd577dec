//! Jump-point search, after Harabor and Grastien, for ground where all steps cost the same.
//!
//! Of the many equal routes across open ground, it follows only the one that *walks* first and
//! *jumps* straight afterwards. Walking is diagonal, or vertical if there are four directions. It
//! turns otherwise only just past the end of an obstacle or a wall, so only such cells become nodes.
//!
//! It gives up on meeting a tile that has higher costs, or very many walls. The costs in tiles
//! that it never meets could only make other routes worse, so its answer stands.

use alloc::vec::Vec;
use core::mem;

use super::Progress;
use super::goal::Seeds;
use super::scan::{Halt, Scanner, Successor};
use crate::error::Result;
use crate::geometry::{Pos, Rect};
use crate::memory;
use crate::memory::tile_map::TileMap;
use crate::search::frontier::{Frontier, Ties};
use crate::search::prepared::Query;
use crate::search::rules::movement::Movement;
use crate::search::searchable::TILE;

/// A jump or walk stops for a node after about as many cells as the route spans, within these
/// bounds. Otherwise it would cross all of a huge, empty grid.
const MIN_REACH: u32 = 8;
const MAX_REACH: u32 = 128;

/// The best costs are kept for squares of this side.
const SIDE: u32 = 8;
const CELLS: usize = (SIDE * SIDE) as usize;

#[inline(always)]
fn place_in_square(pos: Pos) -> usize {
    (pos.y % SIDE * SIDE + pos.x % SIDE) as usize
}

#[derive(Clone, Copy, Debug)]
struct Node {
    pos: Pos,
    cost: u64,
    parent: u32,
    /// The square that has the best cost for its cell. A node that only resumes a long jump or walk has none.
    best: Option<u32>,
    /// The last step taken, or `None` at the start.
    step: Option<u8>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Jumper {
    nodes: Vec<Node>,
    /// The numbers of nodes that can be used again.
    free: Vec<u32>,
    best: TileMap<[u64; CELLS], SIDE>,
    /// For each side of each tile, the cells from which a jump has gone on into the next tile.
    crossed: TileMap<[u64; 4]>,
    successors: Vec<Successor>,
    frontier: Frontier,
    seeds: Seeds,
    movement: Movement,
    /// What each straight step must cost.
    least: f64,
    target: Pos,
    reach: u32,
    found: u32,
    /// The work since the last reset, as the number of cells that A* visits in the same time.
    pub(crate) effort: u64,
}

impl Jumper {
    pub(crate) fn reset(
        &mut self,
        movement: Movement,
        goals: &[Rect],
        target: Pos,
        least: f64,
    ) -> Result<()> {
        self.best.clear();
        self.crossed.clear();
        self.nodes.clear();
        self.free.clear();
        self.frontier.reset(Ties::Latest);
        self.seeds.clear();
        (self.movement, self.least, self.target, self.effort) = (movement, least, target, 0);
        let spans =
            goals.iter().map(|goal| goal.x.abs_diff(target.x).max(goal.y.abs_diff(target.y)));
        self.reach = spans.min().unwrap_or(0).clamp(MIN_REACH, MAX_REACH);
        self.successors
            .resize(self.successors.len().max(Scanner::room(self.reach)), Successor::default());
        let estimate = |dx, dy| movement.span(dx, dy) as f64;
        goals
            .iter()
            .try_for_each(|&goal| self.seeds.add(goal, target, &mut self.frontier, estimate))
    }

    /// Pauses once its effort has reached `until`.
    pub(crate) fn run(&mut self, query: &mut Query<'_>, until: u64) -> Result<Progress> {
        while self.effort < until {
            let Some(number) = self.frontier.pop()? else { return Ok(Progress::Exhausted) };
            if number & Seeds::MARK != 0 {
                self.seed(query, number)?;
                continue;
            }
            let node = self.nodes[number as usize];
            if node.best.is_some_and(|square| {
                self.best.items[square as usize][place_in_square(node.pos)] < node.cost
            }) {
                continue;
            }
            if node.best.is_none() && !self.is_first_to_cross(query, node)? {
                memory::push(&mut self.free, number)?;
                self.effort += 1;
                continue;
            }
            let Some((count, visited)) = self.scan(query, node)? else {
                return Ok(Progress::Uneven);
            };
            self.effort += 4 + visited / 64;
            query.allowance.visit(visited)?;
            if node.pos == self.target {
                self.found = number;
                return Ok(Progress::Found);
            }
            // A node that only resumed a jump or walk is on the way from its parent, so no trail needs it.
            let parent = if node.best.is_some() { number } else { node.parent };
            if node.best.is_none() {
                memory::push(&mut self.free, number)?;
            }
            self.offer_successors(query, count, node.cost, parent)?;
            query.allowance.check_with(self.nodes.len().saturating_mul(size_of::<Node>() + 16))?;
        }
        Ok(Progress::Paused)
    }

    /// Notes a node that resumes a jump at the side of a tile. Returns `false` if another jump has already
    /// gone on from there. That one cost no more, since it came out of the frontier first.
    fn is_first_to_cross(&mut self, query: &mut Query<'_>, node: Node) -> Result<bool> {
        let is_jump = |&step: &u8| step < 4 && (self.movement.diagonal || step % 2 == 1);
        let Some(step) = node.step.filter(is_jump) else { return Ok(true) };
        let bytes = TileMap::<[u64; 4]>::BYTES as u64;
        let make = |_| query.allowance.allocate(bytes).map(|()| [0; 4]);
        let tile = self.crossed.find_or_make(node.pos, make)?;
        let bit = 1 << (if step % 2 == 1 { node.pos.y } else { node.pos.x } % TILE);
        let side = &mut self.crossed.items[tile][usize::from(step)];
        Ok(mem::replace(side, *side | bit) & bit == 0)
    }

    /// Finds a node's successors. Returns their number and that of the cells visited, or `None` if
    /// the ground is uneven.
    #[inline(always)]
    fn scan(&mut self, query: &mut Query<'_>, node: Node) -> Result<Option<(usize, u64)>> {
        loop {
            let mut scanner = Scanner {
                tiles: &query.prepared.tiles,
                area: query.ground.area,
                diagonal: self.movement.diagonal,
                least: self.least,
                target: self.target,
                reach: self.reach,
                successors: &mut self.successors,
                count: 0,
                visited: 1,
            };
            match scanner.expand(node.pos, node.step) {
                Ok(()) => return Ok(Some((scanner.count, scanner.visited))),
                Err(Halt::Uneven) => return Ok(None),
                Err(Halt::Unprepared(pos)) => query.tile(pos).map(drop)?,
            }
        }
    }

    #[cold]
    fn seed(&mut self, query: &mut Query<'_>, node: u32) -> Result<()> {
        let estimate = |dx, dy| self.movement.span(dx, dy) as f64;
        match self.seeds.take(node, self.target, &mut self.frontier, estimate)? {
            Some(pos) if query.tile(pos)?.is_open(pos) => {
                self.successors[0] = Successor { pos, cost: 0, step: None, is_resumed: false };
                self.offer_successors(query, 1, 0, 0)
            }
            _ => query.allowance.check_with(self.seeds.bytes()),
        }
    }

    /// Every cell from the target back to where the search began.
    pub(crate) fn cells(&self) -> Result<Vec<Pos>> {
        let mut node = self.nodes[self.found as usize];
        let mut cells = alloc::vec![node.pos];
        while node.step.is_some() {
            let (mut pos, parent) = (node.pos, self.nodes[node.parent as usize]);
            let (dx, dy) =
                (parent.pos.x.wrapping_sub(pos.x) as i32, parent.pos.y.wrapping_sub(pos.y) as i32);
            let (across, down, walk) =
                ((dx.signum(), 0), (0, dy.signum()), (dx.signum(), dy.signum()));
            let (width, height) = (dx.unsigned_abs(), dy.unsigned_abs());
            // Backwards, the jump comes before the walk.
            let legs = match self.movement.diagonal {
                true if width > height => [(across, width - height), (walk, height)],
                true => [(down, height - width), (walk, width)],
                false => [(across, width), (down, height)],
            };
            for ((dx, dy), len) in legs {
                memory::reserve(&mut cells, len as usize)?;
                cells.extend((0..len).map(|_| {
                    pos = pos.shifted(dx, dy);
                    pos
                }));
            }
            node = parent;
        }
        Ok(cells)
    }

    /// Makes nodes of the first `count` successors of a node that cost `cost`, except where a cell has been
    /// reached as cheaply before.
    #[inline(never)]
    fn offer_successors(
        &mut self,
        query: &mut Query<'_>,
        count: usize,
        cost: u64,
        parent: u32,
    ) -> Result<()> {
        let Self { nodes, free, best, successors, frontier, movement, target, .. } = self;
        if nodes.len() + count > Seeds::MARK as usize {
            return Err(memory::out_of_memory::<Node>(nodes.len() as u64));
        }
        memory::reserve(nodes, count)?;
        for &Successor { pos, cost: length, step, is_resumed } in &successors[..count] {
            let mut node = Node { pos, cost: cost + u64::from(length), parent, best: None, step };
            if !is_resumed {
                let bytes = TileMap::<[u64; CELLS], SIDE>::BYTES as u64;
                let make = |_| query.allowance.allocate(bytes).map(|()| [u64::MAX; CELLS]);
                let square = best.find_or_make(pos, make)?;
                let best = &mut best.items[square][place_in_square(pos)];
                if node.cost >= *best {
                    continue;
                }
                (*best, node.best) = (node.cost, Some(square as u32));
            }
            let number = match is_resumed.then(|| free.pop()).flatten() {
                Some(number) => {
                    nodes[number as usize] = node;
                    number
                }
                None => {
                    nodes.push(node);
                    nodes.len() as u32 - 1
                }
            };
            let to_go = movement.span(pos.x.abs_diff(target.x), pos.y.abs_diff(target.y));
            frontier.push((node.cost + to_go) as i64 as f64, number)?;
        }
        Ok(())
    }
}
