//! Jump-point search, after Harabor and Grastien, for ground where all steps cost the same.
//!
//! Of the many equal routes across open ground, it follows only the one that *walks* first and
//! *jumps* straight afterwards. Walking is diagonal, or vertical if there are four directions. It
//! turns otherwise only just past the end of an obstacle, so only such cells become nodes.
//!
//! It knows nothing of walls and costs, and gives up on meeting a tile that has any. Those in tiles
//! that it never meets could only make other routes worse, so its answer stands.

use alloc::vec::Vec;

use hashbrown::HashMap;

use super::best_first::{Frontier, Progress};
use super::ground::{Ground, TILE};
use super::jump_tiles::JumpTile;
use super::meter::Meter;
use super::movement::{DIAGONAL, Movement, STEPS, STRAIGHT};
use crate::error::Result;
use crate::geometry::{Pos, Rect};
use crate::grid::storage::Sealed;
use crate::grid::tracker::Revision;
use crate::memory;
use crate::memory::tile_map::TileMap;

/// A jump or walk stops for a node after about as many cells as the route spans, within these
/// bounds. Otherwise it would cross all of a huge, empty grid.
const MIN_REACH: u32 = 8;
const MAX_REACH: u32 = 128;

#[derive(Clone, Copy, Debug)]
struct Node {
    pos: Pos,
    cost: u64,
    parent: u32,
    /// The last step taken, or `None` at the start.
    step: Option<u8>,
    /// Set once a cheaper node has the same position.
    is_beaten: bool,
}

const NODE_BYTES: usize = size_of::<Node>() + 48;

#[derive(Clone, Debug, Default)]
pub(super) struct Jumper {
    /// Kept from one search to the next, for as long as all that they were built from stays the same.
    tiles: TileMap<JumpTile>,
    built_from: Option<(Revision, Rect, Movement)>,
    nodes: Vec<Node>,
    best: HashMap<Pos, u32>,
    frontier: Frontier,
    target: Pos,
    reach: u32,
    found: u32,
}

impl Jumper {
    pub(super) fn reset(
        &mut self,
        ground: &Ground<'_>,
        from: Pos,
        target: Pos,
        memory_limit: usize,
    ) -> Result<()> {
        let basis = (ground.grid.storage.tracker().revision.clone(), ground.area, ground.movement);
        if self.built_from.as_ref() != Some(&basis)
            || self.tiles.items.len() * TileMap::<JumpTile>::BYTES > memory_limit / 4
        {
            self.tiles.clear();
            self.built_from = Some(basis);
        }
        if self.best.capacity() > 4096 + 64 * self.best.len() {
            self.best = HashMap::new();
        }
        self.best.clear();
        self.nodes.clear();
        self.frontier.clear();
        self.target = target;
        self.reach =
            from.x.abs_diff(target.x).max(from.y.abs_diff(target.y)).clamp(MIN_REACH, MAX_REACH);
        self.offer(ground, Node { pos: from, cost: 0, parent: 0, step: None, is_beaten: false })
    }

    /// Pauses once the meter has counted `until` cells.
    pub(super) fn run(
        &mut self,
        ground: &Ground<'_>,
        until: u64,
        meter: &mut Meter,
    ) -> Result<Progress> {
        while meter.visited < until {
            let Some((_, number)) = self.frontier.pop() else { return Ok(Progress::Exhausted) };
            let node = self.nodes[number as usize];
            if node.is_beaten {
                continue;
            }
            let mut expansion = Expansion {
                jumper: self,
                ground,
                meter,
                parent: number,
                visited: 1,
                is_uneven: false,
            };
            // Even a node at the target is looked at, since its own tile may be uneven.
            expansion.is_open(node.pos)?;
            if node.pos != expansion.jumper.target {
                expansion.expand(node)?;
            }
            let Expansion { visited, is_uneven, .. } = expansion;
            if is_uneven {
                return Ok(Progress::Uneven);
            }
            meter.visit(visited)?;
            meter.check_with(self.nodes.len().saturating_mul(NODE_BYTES))?;
            if node.pos == self.target {
                self.found = number;
                return Ok(Progress::Found);
            }
        }
        Ok(Progress::Paused)
    }

    /// Every cell from the target back to where the search began.
    pub(super) fn cells(&self, movement: Movement) -> Result<Vec<Pos>> {
        let mut node = self.nodes[self.found as usize];
        let mut cells = alloc::vec![node.pos];
        while node.step.is_some() {
            let (mut pos, parent) = (node.pos, self.nodes[node.parent as usize]);
            while pos != parent.pos {
                // Backwards, the jump comes before the walk.
                let (dx, dy) =
                    (parent.pos.x as i32 - pos.x as i32, parent.pos.y as i32 - pos.y as i32);
                let (across, down) = if movement.diagonal {
                    (dx.abs() >= dy.abs(), dy.abs() >= dx.abs())
                } else {
                    (dx != 0, dx == 0)
                };
                pos = pos.shifted(dx.signum() * i32::from(across), dy.signum() * i32::from(down));
                memory::push(&mut cells, pos)?;
            }
            node = parent;
        }
        Ok(cells)
    }

    #[inline]
    fn offer(&mut self, ground: &Ground<'_>, node: Node) -> Result<()> {
        let full = || memory::out_of_memory::<Node>(self.nodes.len() as u64);
        let number = u32::try_from(self.nodes.len()).map_err(|_| full())?;
        self.best.try_reserve(1).map_err(|_| full())?;
        let best = self.best.entry(node.pos).or_insert(number);
        if let Some(rival) = self.nodes.get_mut(*best as usize) {
            if rival.cost <= node.cost {
                return Ok(());
            }
            rival.is_beaten = true;
            *best = number;
        }
        memory::push(&mut self.nodes, node)?;
        let to_go = ground
            .movement
            .span(node.pos.x.abs_diff(self.target.x), node.pos.y.abs_diff(self.target.y));
        self.frontier.push(node.cost, to_go, number)
    }
}

/// The work of finding one node's successors.
struct Expansion<'a> {
    jumper: &'a mut Jumper,
    ground: &'a Ground<'a>,
    meter: &'a mut Meter,
    parent: u32,
    visited: u64,
    is_uneven: bool,
}

fn stepped(pos: Pos, step: usize, times: u32) -> Pos {
    pos.shifted(STEPS[step].0 * times as i32, STEPS[step].1 * times as i32)
}

impl Expansion<'_> {
    fn expand(&mut self, Node { pos, cost, step, .. }: Node) -> Result<()> {
        let diagonal = self.ground.movement.diagonal;
        let Some(step) = step.map(usize::from) else {
            return (0..if diagonal { 8 } else { 4 }).try_for_each(|step| self.go(pos, cost, step));
        };
        self.go(pos, cost, step)?;
        if !self.is_walk(step) {
            for (turn, between) in
                [((step + 1) % 4, 4 + step), ((step + 3) % 4, 4 + (step + 3) % 4)]
            {
                let beside = stepped(pos, turn, 1);
                if self.is_open(beside)? && !self.is_open(stepped(beside, (step + 2) % 4, 1))? {
                    self.go(pos, cost, turn)?;
                    if diagonal {
                        self.go(pos, cost, between)?;
                    }
                }
            }
        }
        Ok(())
    }

    fn is_walk(&self, step: usize) -> bool {
        if self.ground.movement.diagonal { step >= 4 } else { step.is_multiple_of(2) }
    }

    #[inline]
    fn go(&mut self, pos: Pos, cost: u64, step: usize) -> Result<()> {
        if self.is_walk(step) {
            self.walk(pos, cost, step)
        } else {
            self.jump(pos, cost, step).map(drop)
        }
    }

    /// Jumps to both sides from each cell on the way.
    fn walk(&mut self, mut pos: Pos, mut cost: u64, step: usize) -> Result<()> {
        let is_diagonal = step >= 4;
        let (sides, length) =
            if is_diagonal { ([step - 4, (step - 3) % 4], DIAGONAL) } else { ([1, 3], STRAIGHT) };
        let mut is_clear = !is_diagonal
            || (self.is_open(stepped(pos, sides[0], 1))?
                && self.is_open(stepped(pos, sides[1], 1))?);
        for _ in 0..self.jumper.reach {
            (pos, cost) = (stepped(pos, step, 1), cost + length);
            if !is_clear || !self.is_open(pos)? {
                return Ok(());
            }
            self.visited += 1;
            if pos == self.jumper.target {
                break;
            }
            is_clear =
                self.jump(pos, cost, sides[0])? & self.jump(pos, cost, sides[1])? || !is_diagonal;
        }
        self.offer(pos, cost, step)
    }

    /// Offers the node at the end of a straight jump, unless it ends at an obstacle. Returns
    /// whether the first cell is open.
    #[inline]
    fn jump(&mut self, from: Pos, cost: u64, step: usize) -> Result<bool> {
        // The open cells so far, and whether the last of them is a node.
        let mut length = 0;
        let mut ends_at_node = loop {
            let pos = stepped(from, step, length + 1);
            let Some(tile) = self.tile(pos)? else { break false };
            let (line, along) =
                if step % 2 == 1 { (pos.y, pos.x % TILE) } else { (pos.x, pos.y % TILE) };
            let stops = tile.stops[step][(line % TILE) as usize];
            let (clear, room) = match step {
                1 | 2 => ((stops >> along).trailing_zeros(), TILE - along),
                _ => ((stops << (TILE - 1 - along)).leading_zeros(), along + 1),
            };
            if clear < room {
                let is_turning = has(tile, stepped(pos, step, clear));
                length += clear + u32::from(is_turning);
                break is_turning;
            }
            length += room;
            if length >= self.jumper.reach {
                break true;
            }
        };
        let target = self.jumper.target;
        let away = from.x.abs_diff(target.x) + from.y.abs_diff(target.y);
        if away <= length && stepped(from, step, away) == target {
            (length, ends_at_node) = (away, true);
        }
        self.visited += u64::from(length.min(self.jumper.reach));
        if ends_at_node {
            self.offer(stepped(from, step, length), cost + u64::from(length) * STRAIGHT, step)?;
        }
        Ok(length > 0)
    }

    #[inline]
    fn offer(&mut self, pos: Pos, cost: u64, step: usize) -> Result<()> {
        self.jumper.offer(
            self.ground,
            Node { pos, cost, parent: self.parent, step: Some(step as u8), is_beaten: false },
        )
    }

    #[inline]
    fn is_open(&mut self, pos: Pos) -> Result<bool> {
        Ok(self.tile(pos)?.is_some_and(|tile| has(tile, pos)))
    }

    #[inline(always)]
    fn tile(&mut self, pos: Pos) -> Result<Option<&JumpTile>> {
        if !self.ground.contains(pos) {
            return Ok(None);
        }
        let make = |corner| {
            self.meter
                .allocate(TileMap::<JumpTile>::BYTES as u64)
                .map(|()| JumpTile::new(self.ground, corner))
        };
        let number = self.jumper.tiles.find_or_make(pos, make)?;
        let tile = &self.jumper.tiles.items[number];
        // An uneven tile is a dead end, so that little is done before the search gives up.
        self.is_uneven |= tile.is_uneven;
        Ok(Some(tile).filter(|tile| !tile.is_uneven))
    }
}

#[inline]
fn has(tile: &JumpTile, pos: Pos) -> bool {
    tile.open[(pos.y % TILE) as usize] >> (pos.x % TILE) & 1 != 0
}
