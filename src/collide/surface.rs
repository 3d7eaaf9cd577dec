//! The first contact with the outer surface of the obstacles.
//!
//! Faces and corners that are buried against a neighbour are left out, so a flat row of bricks is
//! one flat surface, with no false edge at its seams.

use smallvec::SmallVec;

use super::obstacles::{Obstacles, beside};
use super::path::Path;
use super::scene::Scene;
use super::space::{Space, Vec2};
use crate::error::{Error, Result};
use crate::geometry::{Pos, Rect, Side};

/// How many normals are kept, to tell a new one from one that is already counted.
const NORMALS: usize = 8;
/// Solid grass cannot be skipped as holes are, so a ball may cover only this much of it.
const MAX_SOLID_GRASS: u64 = 1 << 24;

/// Gathers the earliest contacts among the cells that it is shown.
pub(super) struct Surface<'a, S> {
    obstacles: Obstacles<'a, S>,
    space: &'a Space,
    path: Path,
    /// How far a cell's middle can be from the ball's centre when they touch: aside, and ahead.
    corridor: Vec2,
    /// Of the earliest contact, or the furthest that one may be if there is none yet.
    pub(super) distance: f64,
    pub(super) first: Option<(Vec2, Pos)>,
    normals: SmallVec<[Vec2; NORMALS]>,
    pub(super) normal_sum: Vec2,
    pub(super) block_cells: SmallVec<[Pos; 16]>,
}

impl<'a, S: Scene> Surface<'a, S> {
    #[inline]
    pub(super) fn new(
        obstacles: Obstacles<'a, S>,
        space: &'a Space,
        path: Path,
        furthest: f64,
    ) -> Self {
        let slant = Vec2::new(path.direction.x.abs(), path.direction.y.abs()) * 0.5;
        let corridor = Vec2::new(
            path.reach() + space.cell.dot(Vec2::new(slant.y, slant.x)),
            path.reach() + space.cell.dot(slant),
        );
        let (normals, block_cells) = (SmallVec::new(), SmallVec::new());
        Self {
            obstacles,
            space,
            path,
            corridor,
            distance: furthest,
            first: None,
            normals,
            normal_sum: Vec2::default(),
            block_cells,
        }
    }

    #[inline(always)]
    pub(super) fn search(&mut self, cells: Rect) -> Result<()> {
        let obstacles = self.obstacles;
        if obstacles.is_grass_solid() && cells.area() > MAX_SOLID_GRASS {
            return Err(Error::invalid(
                "sweep",
                "the ball covers over 2^24 cells, and grass is solid",
            ));
        }
        obstacles.for_each_in(cells, |cell| self.visit(cell));
        Ok(())
    }

    #[inline]
    fn visit(&mut self, cell: Pos) {
        let offset = self.space.offset_of::<S>(cell) + self.space.cell * 0.5 - self.path.start;
        let (aside, ahead) =
            (offset.cross(self.path.direction).abs(), offset.dot(self.path.direction));
        if (aside > self.corridor.x) | (ahead > self.distance + self.corridor.y) {
            return;
        }
        if self.obstacles.is_solid(cell) {
            let Vec2 { x, y } = self.path.direction;
            self.face(cell, if x > 0.0 { Side::Left } else { Side::Right }, cell, true);
            self.face(cell, if y > 0.0 { Side::Up } else { Side::Down }, cell, true);
            // The corner furthest along the path is hidden behind the cell itself.
            let (near_x, near_y) = (i32::from(x < 0.0), i32::from(y < 0.0));
            self.corner(cell.shifted(near_x, near_y), cell, true);
            self.corner(cell.shifted(1 - near_x, near_y), cell, true);
            self.corner(cell.shifted(near_x, 1 - near_y), cell, true);
        }
        if self.obstacles.walls {
            self.walls(cell);
        }
    }

    fn walls(&mut self, cell: Pos) {
        for side in Side::ALL {
            // An inner wall is left to the cell that stores it.
            let is_its_own = matches!(side, Side::Right | Side::Down)
                || !self.obstacles.contains(beside(cell, side));
            if is_its_own && self.obstacles.scene.has_wall(cell, side) {
                let (start, end) = ends(cell, side);
                self.face(cell, side, cell, false);
                self.face(beside(cell, side), side.opposite(), cell, false);
                self.corner(start, cell, false);
                self.corner(end, cell, false);
            }
        }
    }

    /// The outside of one side of `of`.
    #[inline(always)]
    fn face(&mut self, of: Pos, side: Side, cell: Pos, is_body: bool) {
        let ((start, _), (dx, dy)) = (ends(of, side), side.delta());
        let (end, normal) = (self.space.offset_of::<S>(start), Vec2::new(dx.into(), dy.into()));
        let length = if dx == 0 { self.space.cell.x } else { self.space.cell.y };
        let Some(distance) =
            self.path.meet_face(end, length, normal).filter(|&distance| self.is_in_time(distance))
        else {
            return;
        };
        if !self.obstacles.is_solid(beside(of, side)) {
            let centre = self.path.at(distance);
            let point =
                if dx == 0 { Vec2::new(centre.x, end.y) } else { Vec2::new(end.x, centre.y) };
            self.record(distance, point, normal, cell, is_body);
        }
    }

    /// The top-left corner of `of`.
    #[inline(always)]
    fn corner(&mut self, of: Pos, cell: Pos, is_body: bool) {
        let point = self.space.offset_of::<S>(of);
        if let Some(distance) =
            self.path.meet_point(point).filter(|&distance| self.is_in_time(distance))
        {
            self.record_corner(distance, point, of, cell, is_body);
        }
    }

    /// A corner counts if the ball comes at it across a cell in which nothing else reaches it.
    fn record_corner(&mut self, distance: f64, point: Vec2, of: Pos, cell: Pos, is_body: bool) {
        let (offset, slack) = (self.path.at(distance) - point, self.path.slack);
        let columns = [(offset.x >= -slack, 0, Side::Left), (offset.x <= slack, -1, Side::Right)];
        let rows = [(offset.y >= -slack, 0, Side::Up), (offset.y <= slack, -1, Side::Down)];
        let is_exposed = columns.into_iter().any(|(in_column, dx, across)| {
            rows.into_iter().any(|(in_row, dy, down)| {
                let (from, obstacles) = (of.shifted(dx, dy), &self.obstacles);
                in_column
                    && in_row
                    && !obstacles.is_solid(from)
                    && !obstacles.is_closed(from, across)
                    && !obstacles.is_closed(from, down)
            })
        });
        if is_exposed && offset.magnitude() > slack {
            self.record(distance, point, offset * (1.0 / offset.length()), cell, is_body);
        }
    }

    #[inline]
    fn is_in_time(&self, distance: f64) -> bool {
        distance <= self.distance + 4.0 * self.path.slack
    }

    fn record(&mut self, distance: f64, point: Vec2, normal: Vec2, cell: Pos, is_body: bool) {
        if self.first.is_none() || distance < self.distance - 4.0 * self.path.slack {
            (self.distance, self.first, self.normal_sum) =
                (distance, Some((point, cell)), Vec2::default());
            self.normals.clear();
            self.block_cells.clear();
        }
        self.distance = self.distance.min(distance);
        if !self.normals.iter().any(|known| known.dot(normal) > 1.0 - 1e-9) {
            self.normal_sum += normal;
            if self.normals.len() < NORMALS {
                self.normals.push(normal);
            }
        }
        if is_body && self.obstacles.has_block(cell) && self.block_cells.last() != Some(&cell) {
            self.block_cells.push(cell);
        }
    }
}

/// The ends of one side of a cell, each as the cell whose top-left corner it is.
#[inline]
fn ends(cell: Pos, side: Side) -> (Pos, Pos) {
    match side {
        Side::Up => (cell, cell.shifted(1, 0)),
        Side::Right => (cell.shifted(1, 0), cell.shifted(1, 1)),
        Side::Down => (cell.shifted(0, 1), cell.shifted(1, 1)),
        Side::Left => (cell, cell.shifted(0, 1)),
    }
}
