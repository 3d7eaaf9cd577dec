//! Cheapest routes. Both algorithms search backwards from the goal, so their trails read forwards.

pub(super) mod best_first;
pub(super) mod field;
pub(super) mod goal;
pub(super) mod jump;
mod overlay;
pub(super) mod routing;
mod scan;
pub(super) mod search;

use alloc::vec::Vec;
use core::f64::consts::SQRT_2;

use super::prepared::Query;
use super::prepared::tile::Tile;
use super::rules::movement::STEPS;
use super::searchable::TILE;
use crate::error::Result;
use crate::geometry::{Pos, Position};

/// A cheapest way from one cell to another, from [`Searcher::route`](super::Searcher::route).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Route<P = Pos> {
    /// Every cell on the way, from the start to the goal, both included.
    pub cells: Vec<P>,
    /// The sum of its steps' costs. Where all terrain costs 1, that is its length.
    pub cost: f64,
    /// Which goal it reached: an index into the cells that were given to [`Goal::any`](super::Goal::any) or
    /// [`Goal::next_to_any`](super::Goal::next_to_any). If its end meets several, this is the first. For any
    /// other goal it is 0.
    pub reached: usize,
}

/// How a search that can be taken up again came to stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Progress {
    Found,
    Exhausted,
    Paused,
    /// Jumping met a tile with a higher cost, or with very many walls.
    Uneven,
}

impl<P: Position> Route<P> {
    pub(super) fn new(query: &mut Query<'_>, cells: Vec<Pos>, reached: usize) -> Result<Self> {
        let (mut straight, mut diagonal) = (0.0, 0.0);
        let (mut near, mut tile) = (cells[0], query.tile(cells[0])?);
        for pair in cells.windows(2) {
            if (pair[1].x ^ near.x) | (pair[1].y ^ near.y) >= TILE {
                (near, tile) = (pair[1], query.tile(pair[1])?);
            }
            let index = Tile::index(pair[1]);
            let is_diagonal = pair[0].x != pair[1].x && pair[0].y != pair[1].y;
            let cost = tile.costs.get(index);
            straight += if is_diagonal { 0.0 } else { cost };
            diagonal += if is_diagonal { cost } else { 0.0 };
            if tile.edges.is_some() {
                let back = STEPS.iter().position(|&(dx, dy)| pair[1].shifted(dx, dy) == pair[0]);
                straight += back.map_or(0.0, |step| tile.edge_cost(index, step));
            }
        }
        Ok(Self {
            cells: cells.into_iter().map(P::from_pos).collect(),
            cost: straight + diagonal * SQRT_2,
            reached,
        })
    }
}
