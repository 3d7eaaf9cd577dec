//! One tile with the rule applied to it.

use alloc::boxed::Box;
use core::array;

use once_cell::race::OnceBox;

use super::jumps::Jumps;
use super::steps::{Steps, Ways, outward};
use crate::error::Result;
use crate::geometry::{Pos, Rect, Side};
use crate::kernel::bits::ones;
use crate::search::ground::Ground;
use crate::search::ground::costs::{Costs, HaloRows, SPAN};
use crate::search::rules::movement::{DIAGONAL, STEPS, STRAIGHT};
use crate::search::searchable::TILE;

/// Where more cells than this have walls, as in a maze, jumps are short and take more memory than A*.
const FEW_WALLS: u32 = 384;

/// The obstacles, walls and costs of one tile.
///
/// It includes a *halo*, the ring of cells just outside the tile, so that it can be used without its
/// neighbours. It does not record where it is, so equal tiles can share one copy.
pub(crate) struct Tile {
    /// Where the agent can stand. Bit 1 of row 1 is the tile's first cell.
    pub(crate) open: HaloRows,
    pub(crate) ways: Ways,
    pub(crate) costs: Costs,
    /// The costs of crossing edges, or `None` if no edge has one.
    pub(crate) edges: Option<Box<Edges>>,
    /// The cost of every step, if all cost the same and there are few enough walls for jumps to pay.
    pub(crate) even_cost: Option<f64>,
    has_walls: bool,
    diagonal: bool,
    jumps: OnceBox<Jumps>,
    steps: OnceBox<TileSteps>,
}

pub(crate) struct TileSteps {
    pub(crate) all: Steps,
    /// The steps that cross no edge with a cost, or `None` if no edge has one.
    pub(crate) free: Option<Steps>,
}

#[derive(PartialEq)]
pub(crate) struct Edges {
    right: Costs,
    down: Costs,
    /// The ways that cost nothing extra.
    pub(crate) free: Ways,
}

impl Tile {
    pub(super) fn new(ground: &Ground<'_>, square: Rect) -> Result<Self> {
        let window = ground.window(square, 1)?;
        let open: HaloRows = array::from_fn(|y| window.open[y] & ((1 << SPAN) - 1));
        let (mut across, mut down, mut walled) = ([0; SPAN], [0; SPAN], 0);
        for y in 0..SPAN {
            let (beside, below) = (open[y] & open[y] >> 1, open[y] & open.get(y + 1).unwrap_or(&0));
            (across[y], down[y]) = (beside & !window.right_walls[y], below & !window.down_walls[y]);
            let walls = beside & window.right_walls[y] | below & window.down_walls[y];
            if walls != 0 {
                walled += walls.count_ones();
            }
        }
        let costs = ground.cell_costs(square, &open)?;
        let right = ground.edge_costs(square, Side::Right, &across)?;
        let below = ground.edge_costs(square, Side::Down, &down)?;
        let edges = ([right.uniform(), below.uniform()] != [Some(0.0); 2]).then(|| {
            let free = Ways { across: right.free_among(&across), down: below.free_among(&down) };
            Box::new(Edges { right, down: below, free })
        });
        let even_cost = costs.uniform().filter(|_| walled <= FEW_WALLS && edges.is_none());
        let (ways, diagonal) = (Ways { across, down }, ground.rule.movement.diagonal);
        let (jumps, steps) = Default::default();
        Ok(Self {
            open,
            ways,
            costs,
            edges,
            even_cost,
            has_walls: walled > 0,
            diagonal,
            jumps,
            steps,
        })
    }

    /// Returns a hash of its obstacles and walls, and of its first cost.
    pub(super) fn fingerprint(&self) -> u64 {
        let mix = |hash: u64, word: u64| {
            (hash.rotate_left(23) ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15)
        };
        let rows = self.ways.across.iter().zip(&self.ways.down);
        rows.fold(self.costs.get(0).to_bits(), |hash, (across, down)| {
            mix(
                hash,
                (across ^ across >> 64) as u64
                    ^ ((down ^ down >> 64) as u64).rotate_left(7).wrapping_mul(3),
            )
        })
    }

    pub(crate) fn is_same_as(&self, other: &Self) -> bool {
        (&self.open, &self.ways, &self.costs, &self.edges, self.diagonal)
            == (&other.open, &other.ways, &other.costs, &other.edges, other.diagonal)
    }

    /// Returns the tile's size in bytes, including the jumps or steps that may be derived later.
    pub(super) fn bytes(&self) -> usize {
        size_of::<Self>()
            + self.even_cost.map_or(Steps::BYTES, |_| size_of::<Jumps>())
            + self.costs.bytes()
            + self.edges.as_ref().map_or(0, |edges| {
                size_of::<Edges>() + Steps::BYTES + edges.right.bytes() + edges.down.bytes()
            })
    }

    #[inline]
    pub(crate) fn jumps(&self) -> &Jumps {
        self.jumps.get_or_init(|| Box::new(Jumps::new(&self.ways)))
    }

    #[inline]
    pub(crate) fn steps(&self) -> &TileSteps {
        self.steps.get_or_init(|| {
            let free = self.edges.as_ref().map(|edges| Steps::new(&edges.free, self.diagonal));
            Box::new(TileSteps { all: Steps::new(&self.ways, self.diagonal), free })
        })
    }

    /// The index of a cell of the tile among its costs.
    #[inline]
    pub(crate) fn index(pos: Pos) -> usize {
        (pos.y % TILE + 1) as usize * SPAN + (pos.x % TILE + 1) as usize
    }

    #[inline]
    pub(crate) fn is_open(&self, pos: Pos) -> bool {
        (self.open[(pos.y % TILE + 1) as usize] >> 1) as u64 >> (pos.x % TILE) & 1 != 0
    }

    /// Returns a bit for each of the eight `STEPS` that can be taken from `pos`, even if the rule has
    /// only four.
    #[inline(always)]
    pub(crate) fn steps_from(&self, pos: Pos) -> u32 {
        let (x, y) = (pos.x % TILE, (pos.y % TILE) as usize);
        // Shifting a whole row of 128 bits would take longer.
        let half = |row: &u128| if x < 32 { *row as u64 } else { (row >> 32) as u64 };
        let around = |row: &u128| (half(row) >> (x % 32)) as u32;
        let (Ways { across, down }, open) = (&self.ways, &self.open);
        // With no walls, the rows that the rest of a scan reads are enough.
        let ([top, middle, bottom], up, down) = if self.has_walls {
            let across = [around(&across[y]), around(&across[y + 1]), around(&across[y + 2])];
            (across, around(&down[y]), around(&down[y + 1]))
        } else {
            let (a, b, c) = (around(&open[y]), around(&open[y + 1]), around(&open[y + 2]));
            ([a & a >> 1, b & b >> 1, c & c >> 1], a & b, b & c)
        };
        let (above, below) = (top & middle & up & up >> 1, middle & bottom & down & down >> 1);
        (up >> 1 & 1 | middle & 2 | (down & 2) << 1 | (middle & 1) << 3)
            | ((above & 2) << 3 | (below & 2) << 4 | (below & 1) << 6 | (above & 1) << 7)
    }

    /// The steps from `pos` that stay in the tile, and the cells that they lead to.
    #[inline]
    pub(crate) fn neighbours(&self, pos: Pos) -> impl Iterator<Item = (usize, Pos)> {
        let steps = ones((self.steps().all.get(pos) & !outward(pos, TILE)).into())
            .map(|step| step as usize % 8);
        steps.map(move |step| (step, pos.shifted(STEPS[step].0, STEPS[step].1)))
    }

    /// What it costs to come to `pos` from the cell that `step` leads to, in the units of `STRAIGHT`.
    #[inline]
    pub(crate) fn cost_into(&self, pos: Pos, step: usize) -> f64 {
        let (index, length) = (Self::index(pos), if step < 4 { STRAIGHT } else { DIAGONAL });
        self.costs.get(index) * length as f64 + self.edge_cost(index, step) * STRAIGHT as f64
    }

    /// What the edges cost on a step from the cell at `index`.
    #[inline]
    pub(crate) fn edge_cost(&self, index: usize, step: usize) -> f64 {
        let Some(Edges { right, down, .. }) = self.edges.as_deref() else { return 0.0 };
        let (dx, dy) = STEPS[step];
        let first = index - usize::from(dx < 0) - usize::from(dy < 0) * SPAN;
        if dx == 0 || dy == 0 {
            return if dx == 0 { down } else { right }.get(first);
        }
        let (top, bottom) = (right.get(first), right.get(first + SPAN));
        let (left, right) = (down.get(first), down.get(first + 1));
        if dx == dy { (top + right).max(left + bottom) } else { (top + left).max(right + bottom) }
    }
}
