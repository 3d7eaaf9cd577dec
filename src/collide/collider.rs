//! Sweeping a ball along a path, a few cells at a time.

use alloc::format;

use smallvec::SmallVec;

use super::contact::Contact;
use super::obstacles::Obstacles;
use super::path::Path;
use super::scene::{Flat, Scene};
use super::space::{Space, Vec2};
use super::surface::Surface;
use crate::encoding::cell::Terrain;
use crate::error::{Error, Result};
use crate::geometry::{Pos, Position};
use crate::grid::Grid;
use crate::grid::borrowed::GridRef;
use crate::grid::storage::Storage;

/// The path is searched in legs of this many cells, or of the ball's radius if that is more.
const LEG: f64 = 4.0;
/// The slack, as a part of a cell, and as a part of the coordinates whose rounding it must cover.
const CELL_SLACK: f64 = 1.0 / (1u64 << 30) as f64;
const ROUNDING_SLACK: f64 = 16.0 * f64::EPSILON;

/// What a ball runs into, and where the grid lies in the world.
///
/// A contact is running *into* a surface. So a ball that starts touching or overlapping something
/// is free to leave or to slide along it, and meets it at time 0 only if it moves further in. One
/// whose centre starts inside a block can leave in any direction. The grid's edge is no obstacle:
/// [`enclose`](crate::Grid::enclose) it and ask for walls.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Collider {
    space: Space,
    blocks: bool,
    walls: bool,
    solid: u8,
}

impl Collider {
    /// Against blocks only.
    pub const fn new(space: Space) -> Self {
        Self { space, blocks: true, walls: false, solid: 0 }
    }

    /// Whether blocks are in the way.
    pub const fn blocks(self, blocks: bool) -> Self {
        Self { blocks, ..self }
    }

    /// Whether walls are in the way. They have no thickness.
    pub const fn walls(self, walls: bool) -> Self {
        Self { walls, ..self }
    }

    /// Puts cells of this terrain in the way too.
    pub const fn solid(self, terrain: Terrain) -> Self {
        Self { solid: self.solid | 1 << terrain as u8, ..self }
    }

    /// Where the grid lies.
    pub const fn space(&self) -> Space {
        self.space
    }

    #[cfg(feature = "world")]
    pub(super) fn is_grass_solid(&self) -> bool {
        self.solid & 1 << Terrain::Grass as u8 != 0
    }

    /// [`sweep`](Self::sweep) with a radius of 0. A ray cannot slip between two cells that touch
    /// at a corner.
    pub fn ray(
        &self,
        grid: &Grid<impl Storage>,
        from: impl Into<Vec2>,
        to: impl Into<Vec2>,
    ) -> Result<Option<Contact>> {
        self.sweep(grid, from, to, 0.0)
    }

    /// The first contact of a ball whose centre moves from `from` to `to`. One that does not move
    /// has none. Nothing is allocated, unless it meets over eight blocks at once.
    ///
    /// # Errors
    ///
    /// If a number is not finite, or the radius is negative. Also if the ball could meet the grid,
    /// but it starts so far from (0, 0), or is so large, that `f64` cannot place it to 1/256 of a
    /// cell: that is about 2^40 cells. With solid grass, a ball may cover at most 2^24 cells.
    #[inline]
    pub fn sweep(
        &self,
        grid: &Grid<impl Storage>,
        from: impl Into<Vec2>,
        to: impl Into<Vec2>,
        radius: f64,
    ) -> Result<Option<Contact>> {
        self.sweep_view(&grid.view(), from.into(), to.into(), radius)
    }

    fn sweep_view(
        &self,
        grid: &GridRef<'_>,
        from: Vec2,
        to: Vec2,
        radius: f64,
    ) -> Result<Option<Contact>> {
        self.sweep_scene(&Flat::new(grid), from, to, radius)
    }

    #[inline(always)]
    pub(super) fn sweep_scene<S: Scene>(
        &self,
        scene: &S,
        from: Vec2,
        to: Vec2,
        radius: f64,
    ) -> Result<Option<Contact<S::Place>>> {
        if !(from.is_finite() && to.is_finite() && radius.is_finite() && radius >= 0.0) {
            return Err(Error::invalid(
                "sweep",
                format!(
                    "{from:?} to {to:?} with radius {radius}: all must be finite, and the radius not negative"
                ),
            ));
        }
        // A quarter of the way, whose length cannot overflow.
        let quarter = to * 0.25 - from * 0.25;
        let (space, bounds, quarter_length) = (&self.space, scene.bounds(), quarter.length());
        if !quarter_length.is_normal() {
            return Ok(None);
        }
        let (start, length) = (from - space.origin, 4.0 * quarter_length);
        let corners = [bounds.top_left(), Pos::new(bounds.right(), bounds.bottom())]
            .map(|pos| space.offset_of::<S>(pos));
        let direction = Vec2::new(quarter.x / quarter_length, quarter.y / quarter_length);
        let least_side = if space.cell.x < space.cell.y { space.cell.x } else { space.cell.y };
        let scale = from.magnitude() + space.origin.magnitude() + radius;
        let (rough_length, furthest) =
            (4.0 * quarter.magnitude(), scale + corners[0].magnitude() + corners[1].magnitude());
        let travel = if rough_length < furthest { rough_length } else { furthest };
        let path = Path {
            start,
            direction,
            radius,
            slack: least_side * CELL_SLACK + (scale + travel) * ROUNDING_SLACK,
        };
        if path.slack > least_side / 256.0 {
            return too_far(start, to - space.origin, radius, corners).map(|()| None);
        }

        let obstacles =
            Obstacles { scene, blocks: self.blocks, solid: self.solid, walls: self.walls };
        if rough_length <= LEG * least_side {
            // Which cells to look at then needs no square root, which the processor would wait for.
            let cells = path.cells::<S>(space, bounds, start, to - space.origin);
            let mut surface = Surface::new(obstacles, space, path, length);
            surface.search(cells)?;
            return self.contact(scene, &path, length, &surface);
        }

        let (mut leg_start, end) = path.clip(corners, length);
        let cells_per_unit =
            (direction.x.abs() * space.density.x).max(direction.y.abs() * space.density.y);
        let leg = (LEG / cells_per_unit).max(radius);
        while leg_start <= end {
            let leg_end = end.min(leg_start + leg);
            let mut surface = Surface::new(obstacles, space, path, leg_end);
            surface.search(path.cells::<S>(space, bounds, path.at(leg_start), path.at(leg_end)))?;
            // A contact just past the leg's end may have company that only the next leg can see.
            if leg_end == end || (surface.first.is_some() && surface.distance <= leg_end) {
                return self.contact(scene, &path, length, &surface);
            }
            leg_start = leg_end;
        }
        Ok(None)
    }

    #[inline(always)]
    fn contact<P: Position, S: Scene<Place = P>>(
        &self,
        scene: &S,
        path: &Path,
        length: f64,
        surface: &Surface<'_, S>,
    ) -> Result<Option<Contact<P>>> {
        let Some((point, cell)) = surface.first else { return Ok(None) };
        let mut blocks = SmallVec::new();
        for &cell in &surface.block_cells {
            if let Some(block) = scene.block_at(cell)?.filter(|block| blocks.last() != Some(block))
            {
                blocks.push(block);
            }
        }
        if blocks.len() > 1 {
            blocks.sort_unstable();
            blocks.dedup();
        }
        let sum_length = surface.normal_sum.length();
        // Faces on both sides of a ball that runs almost along them can cancel out.
        let normal = if sum_length > 1e-9 {
            surface.normal_sum * (1.0 / sum_length)
        } else {
            -path.direction
        };
        let hair = (16.0 * path.slack - path.radius).max(0.0);
        let centre = self.space.origin + path.at(surface.distance) + normal * hair;
        Ok(Some(Contact {
            time: (surface.distance / length).min(1.0),
            centre,
            point: self.space.origin + point,
            normal,
            cell: P::from_pos(cell),
            blocks,
        }))
    }
}

impl Default for Collider {
    fn default() -> Self {
        Self::new(Space::UNIT)
    }
}

/// The answer is still sure if the whole path keeps to one side of the grid.
#[cold]
fn too_far(from: Vec2, to: Vec2, radius: f64, [first, last]: [Vec2; 2]) -> Result<()> {
    let misses = |a: f64, b: f64, first: f64, last: f64| {
        a.max(b) < first - radius || a.min(b) > last + radius
    };
    if misses(from.x, to.x, first.x, last.x) || misses(from.y, to.y, first.y, last.y) {
        return Ok(());
    }
    Err(Error::invalid(
        "sweep",
        "the ball is too far away or too large to be placed to within 1/256 of a cell",
    ))
}
