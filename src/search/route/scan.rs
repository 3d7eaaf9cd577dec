//! The successors of one node of a jump-point search.
//!
//! A walk jumps to both sides from each cell on its way, and the ends of those jumps are the
//! successors. The cell at which a walk turned is never a node.

use alloc::sync::Arc;

use crate::geometry::{Pos, Rect};
use crate::memory::tile_map::TileMap;
use crate::search::prepared::derived::PreparedTile;
use crate::search::prepared::jumps::Jumps;
use crate::search::prepared::tile::Tile;
use crate::search::rules::movement::{DIAGONAL, STEPS, STRAIGHT};
use crate::search::searchable::TILE;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Successor {
    pub(super) pos: Pos,
    /// The length of the way from the node.
    pub(super) cost: u32,
    /// The last step of that way, or `None` where the search begins.
    pub(super) step: Option<u8>,
    /// Whether the way only stopped here because it had gone far enough for now.
    pub(super) is_resumed: bool,
}

/// Why a scan could not be finished.
pub(super) enum Halt {
    Uneven,
    /// It must be done again once this cell's tile is prepared.
    Unprepared(Pos),
}

pub(super) struct Scanner<'a> {
    pub(super) tiles: &'a TileMap<Arc<PreparedTile>>,
    pub(super) area: Rect,
    pub(super) diagonal: bool,
    /// What each straight step must cost.
    pub(super) least: f64,
    pub(super) target: Pos,
    pub(super) reach: u32,
    /// The first `count` have been found.
    pub(super) successors: &'a mut [Successor],
    pub(super) count: usize,
    pub(super) visited: u64,
}

/// The steps with which to go on after a jump, by the jump's direction and by the steps that are possible
/// where it ended. It goes straight on, and turns round the end of an obstacle or a wall that was beside
/// the cell before.
static AFTER_JUMP: [[u8; 256]; 4] = {
    const fn turning(possible: usize, turn: usize, between: usize, behind: usize) -> u8 {
        let is_forced = possible >> (turn % 4) & 1 != 0 && possible >> (4 + behind % 4) & 1 == 0;
        if is_forced { 1 << (turn % 4) | 16 << (between % 4) } else { 0 }
    }
    let (mut table, mut i) = ([[0; 256]; 4], 0);
    while i < 4 * 256 {
        let (step, possible) = (i / 256, i % 256);
        table[step][possible] = 1 << step
            | turning(possible, step + 1, step, step + 1)
            | turning(possible, step + 3, step + 3, step + 2);
        i += 1;
    }
    table
};

#[inline(always)]
fn stepped(pos: Pos, step: usize, times: u32) -> Pos {
    let (dx, dy) = STEPS[step % 8];
    pos.shifted(dx * times as i32, dy * times as i32)
}

impl<'a> Scanner<'a> {
    /// The room that `successors` needs.
    pub(super) fn room(reach: u32) -> usize {
        4 * (2 * reach as usize + 2) + 1
    }

    /// `step` is the one by which the search came to `pos`.
    #[inline(never)]
    pub(super) fn expand(&mut self, pos: Pos, step: Option<u8>) -> Result<(), Halt> {
        // Even a node at the target is looked at, since its own tile may be uneven.
        let (tile, jumps) = self.tile(pos)?;
        if pos == self.target {
            return Ok(());
        }
        let possible = tile.steps_from(pos);
        let walks: u32 = if self.diagonal { 0xF0 } else { 0b0101 };
        let steps = possible
            & match step {
                None => walks | 0x0F,
                Some(step) if walks >> step & 1 != 0 => 1 << step,
                Some(step) => {
                    u32::from(AFTER_JUMP[usize::from(step % 4)][possible as usize % 256])
                        & (walks | 0x0F)
                }
            };
        self.follow::<0>(steps, jumps, pos)?;
        self.follow::<1>(steps, jumps, pos)?;
        self.follow::<2>(steps, jumps, pos)?;
        self.follow::<3>(steps, jumps, pos)?;
        self.follow::<4>(steps, jumps, pos)?;
        self.follow::<5>(steps, jumps, pos)?;
        self.follow::<6>(steps, jumps, pos)?;
        self.follow::<7>(steps, jumps, pos)
    }

    /// Walks or jumps in one direction, if it is among `steps`. This is the search's inner loop, so it is
    /// compiled for each direction.
    #[inline(always)]
    fn follow<const STEP: usize>(
        &mut self,
        steps: u32,
        jumps: &'a Jumps,
        pos: Pos,
    ) -> Result<(), Halt> {
        if steps >> STEP & 1 == 0 {
            Ok(())
        } else if STEP >= 4 || matches!(STEP, 0 | 2) && !self.diagonal {
            self.walk::<STEP>(jumps, pos)
        } else {
            self.jump(jumps, &mut None, pos, 0, STEP).map(drop)
        }
    }

    /// The first step must be clear.
    #[inline(never)]
    fn walk<const STEP: usize>(&mut self, mut jumps: &'a Jumps, mut pos: Pos) -> Result<(), Halt> {
        let ((dx, dy), is_diagonal) = (STEPS[STEP], STEP >= 4);
        let (across, other) = match is_diagonal {
            true => (if dx > 0 { 1 } else { 3 }, if dy > 0 { 2 } else { 0 }),
            false => (1, 3),
        };
        let (length, mut cost) = (if is_diagonal { DIAGONAL } else { STRAIGHT } as u32, 0);
        let (mut is_clear, mut beyond, last_cost) = (true, [None; 2], self.reach * length);
        while cost < last_cost {
            let next = pos.shifted(dx, dy);
            if (next.x ^ pos.x) | (next.y ^ pos.y) >= TILE {
                if !is_clear || !self.area.contains(next) {
                    return Ok(());
                }
                (jumps, beyond) = (self.tile(next)?.1, [None; 2]);
            }
            let can_enter = match is_diagonal {
                true => jumps.can_enter(next, across) & jumps.can_enter(next, other),
                false => jumps.can_enter(next, STEP),
            };
            if !(is_clear & can_enter) {
                return Ok(());
            }
            (pos, cost) = (next, cost + length);
            self.visited += 1;
            if pos == self.target {
                break;
            }
            is_clear = self.jump(jumps, &mut beyond[0], pos, cost, across)?
                & self.jump(jumps, &mut beyond[1], pos, cost, other)?
                | !is_diagonal;
        }
        self.add(
            Successor { pos, cost, step: Some(STEP as u8), is_resumed: pos != self.target },
            true,
        );
        Ok(())
    }

    /// Adds the end of a straight jump, unless it ends at an obstacle. Returns whether its first
    /// step could be taken. `beyond` remembers the next tile that way, for other jumps from this one.
    #[inline(always)]
    fn jump(
        &mut self,
        jumps: &Jumps,
        beyond: &mut Option<&'a Jumps>,
        from: Pos,
        cost: u32,
        step: usize,
    ) -> Result<bool, Halt> {
        let (number, along) = Jumps::place(from, step);
        let line = jumps.line(step, number);
        let ahead = line.stops & !1 << (along % TILE);
        // The open cells on the way, and whether the last of them is a node.
        let (mut length, mut is_node, mut is_resumed) = if ahead != 0 {
            let is_turn = line.turns >> ahead.trailing_zeros() & 1;
            (ahead.trailing_zeros() - along % TILE - 1 + is_turn as u32, is_turn != 0, false)
        } else {
            self.jump_on(beyond, from, step, number, TILE - 1 - along % TILE)?
        };
        let (target_number, target_along) = Jumps::place(self.target, step);
        if number == target_number {
            let away = target_along.wrapping_sub(along);
            if away <= length {
                (length, is_node, is_resumed) = (away, true, false);
            }
        }
        self.visited += u64::from(length.min(self.reach));
        let pos = stepped(from, step, length);
        self.add(
            Successor {
                pos,
                cost: cost + length * STRAIGHT as u32,
                step: Some(step as u8),
                is_resumed,
            },
            is_node,
        );
        Ok(length > 0)
    }

    /// Goes on with a jump that has come `length` cells to the edge of a tile.
    #[inline(always)]
    fn jump_on(
        &self,
        beyond: &mut Option<&'a Jumps>,
        from: Pos,
        step: usize,
        number: u32,
        mut length: u32,
    ) -> Result<(u32, bool, bool), Halt> {
        while length < self.reach {
            let jumps = match *beyond {
                Some(jumps) if length < TILE => jumps,
                _ => {
                    let next = stepped(from, step, length + 1);
                    if !self.area.contains(next) {
                        return Ok((length, false, false));
                    }
                    let jumps = self.tile(next)?.1;
                    beyond.get_or_insert(jumps);
                    jumps
                }
            };
            let line = jumps.line(step, number);
            if line.stops != 0 {
                let is_turn = line.turns >> line.stops.trailing_zeros() & 1;
                return Ok((
                    length + line.stops.trailing_zeros() + is_turn as u32,
                    is_turn != 0,
                    false,
                ));
            }
            length += TILE;
        }
        Ok((length, true, true))
    }

    /// Writes in any case, since whether a jump ends at a node is hard to predict.
    #[inline(always)]
    fn add(&mut self, successor: Successor, is_node: bool) {
        self.successors[self.count] = successor;
        self.count += usize::from(is_node);
    }

    #[inline(always)]
    fn tile(&self, pos: Pos) -> Result<(&'a Tile, &'a Jumps), Halt> {
        let tile = &self.tiles.items[self.tiles.find(pos).ok_or(Halt::Unprepared(pos))?];
        if tile.even_cost == Some(self.least) {
            Ok((tile, tile.jumps()))
        } else {
            Err(Halt::Uneven)
        }
    }
}
