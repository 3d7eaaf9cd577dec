//! What the searches for routes keep between them.

use alloc::sync::Arc;

use super::best_first::BestFirst;
use super::jump::Jumper;
use crate::error::Result;
use crate::geometry::{Pos, Rect};
use crate::search::ground::Ground;
use crate::search::kept::Kept;
use crate::search::landmarks::Landmarks;
use crate::search::prepared::Prepared;
use crate::search::rooms::Rooms;

/// A goal of up to this many cells has its rooms explored.
const FEW_GOALS: u64 = 64;

/// Their preparation, and their working memory.
#[derive(Clone, Default)]
pub(crate) struct Routing {
    pub(in crate::search) prepared: Prepared,
    pub(in crate::search) landmarks: Arc<Kept<Landmarks>>,
    pub(in crate::search) rooms: Rooms,
    /// The least that a step costs on the prepared ground, if that is known.
    pub(super) least: Option<f64>,
    pub(in crate::search) best_first: BestFirst,
    pub(super) jumper: Jumper,
}

impl Routing {
    /// Starts a query, and forgets what does not hold for its ground.
    pub(in crate::search) fn begin(
        &mut self,
        ground: &Ground<'_>,
        memory_limit: usize,
    ) -> Result<()> {
        if !self.prepared.begin(ground, memory_limit) {
            self.rooms.clear();
            self.least = None;
            self.least = ground.least_cost(0)?;
        }
        Ok(())
    }

    /// Returns new working memory that shares this one's tiles and landmarks.
    #[cfg(feature = "world")]
    pub(in crate::search) fn sibling(&self) -> Self {
        Self {
            prepared: self.prepared.sibling(),
            landmarks: self.landmarks.clone(),
            ..Self::default()
        }
    }

    /// Whether the start can reach a goal, if the rooms that have been found tell.
    pub(super) fn is_connected(&self, from: Pos, goals: &[Rect]) -> Option<bool> {
        // The outdoors may be known in several parts, so only other rooms prove anything.
        let whole_room = |pos| {
            let room = self.rooms.known(&self.prepared, pos);
            room.filter(|&room| self.rooms.get(room).0.cell_count.is_some())
        };
        if let Some(room) = whole_room(from) {
            let bounds = self.rooms.get(room).1;
            let mut cells = goals.iter().flat_map(|goal| goal.intersection(bounds).positions());
            return Some(cells.any(|pos| whole_room(pos) == Some(room)));
        }
        let mut cells = goals.iter().flat_map(|goal| goal.positions());
        (are_few(goals) && cells.all(|pos| whole_room(pos).is_some() || self.is_obstacle(pos)))
            .then_some(false)
    }

    /// Whether `pos` is known to be an obstacle.
    pub(super) fn is_obstacle(&self, pos: Pos) -> bool {
        let tiles = &self.prepared.tiles;
        tiles.find(pos).is_some_and(|tile| !tiles.items[tile].is_open(pos))
    }
}

pub(super) fn are_few(goals: &[Rect]) -> bool {
    goals.len() as u64 <= FEW_GOALS
        && goals.iter().map(|goal| goal.area().min(1 << 32)).sum::<u64>() <= FEW_GOALS
}
