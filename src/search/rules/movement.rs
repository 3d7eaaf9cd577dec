//! The rule that all searches share.

use crate::encoding::cell::Terrain;

/// A diagonal step is 665857 / 470832 straight ones, which is the square root of 2 to twelve
/// places. Whole numbers make routes of equal length tie exactly.
pub(crate) const STRAIGHT: u64 = 470_832;
pub(crate) const DIAGONAL: u64 = 665_857;

/// The four straight steps, clockwise from up, then the four diagonal ones. Diagonal `4 + i` lies
/// between straight steps `i` and `i + 1`.
pub(crate) const STEPS: [(i32, i32); 8] =
    [(0, -1), (1, 0), (0, 1), (-1, 0), (1, -1), (1, 1), (-1, 1), (-1, -1)];

/// Which steps can be taken, and what they cost.
///
/// No step crosses a wall or leaves the grid. A step costs what the terrain that it enters costs,
/// times the square root of 2 if it is diagonal. A diagonal step needs both ways round the corner
/// to be open, of walls and obstacles alike.
///
/// ```
/// use bytegrid::Terrain;
/// use bytegrid::search::Movement;
///
/// let wader = Movement::new().enter(Terrain::Water, 3).diagonal(true);
/// assert_eq!(wader.cost(Terrain::Water), Some(3));
/// assert_eq!(wader.cost(Terrain::Rock), None);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub struct Movement {
    /// 0 for a terrain that cannot be entered.
    pub(crate) costs: [u8; 4],
    pub(crate) through_blocks: bool,
    pub(crate) diagonal: bool,
}

impl Movement {
    /// Over grass at a cost of 1, around blocks, in four directions.
    pub const fn new() -> Self {
        Self { costs: [1, 0, 0, 0], through_blocks: false, diagonal: false }
    }

    /// Lets `terrain` be entered at this cost. No step is free, so 0 counts as 1.
    pub const fn enter(mut self, terrain: Terrain, cost: u8) -> Self {
        self.costs[terrain as usize] = if cost == 0 { 1 } else { cost };
        self
    }

    /// Makes `terrain` an obstacle.
    pub const fn avoid(mut self, terrain: Terrain) -> Self {
        self.costs[terrain as usize] = 0;
        self
    }

    /// Whether cells that hold a block can be entered.
    pub const fn through_blocks(self, through_blocks: bool) -> Self {
        Self { through_blocks, ..self }
    }

    /// Whether there are eight directions, and not four.
    pub const fn diagonal(self, diagonal: bool) -> Self {
        Self { diagonal, ..self }
    }

    /// What entering `terrain` costs, if it can be entered.
    pub fn cost(self, terrain: Terrain) -> Option<u8> {
        Some(self.costs[terrain as usize]).filter(|&cost| cost > 0)
    }

    pub(crate) fn least_cost(self) -> u8 {
        Terrain::ALL.into_iter().filter_map(|terrain| self.cost(terrain)).min().unwrap_or(1)
    }

    /// The length of the shortest way across open ground.
    #[inline]
    pub(crate) fn span(self, dx: u32, dy: u32) -> u64 {
        let shared = if self.diagonal { DIAGONAL - STRAIGHT } else { STRAIGHT };
        u64::from(dx.max(dy)) * STRAIGHT + u64::from(dx.min(dy)) * shared
    }
}

impl Default for Movement {
    fn default() -> Self {
        Self::new()
    }
}
