//! Cells, areas and sides.

use bytegrid::{Area, Point, Side};

use crate::args::choice;
use crate::status::{Failure, Result};

/// A cell. x grows to the right and y downwards, each from -2^30 to 2^30 - 1.
#[repr(C)]
#[derive(Clone, Copy)]
#[allow(missing_docs, reason = "the struct's comment covers them")]
pub struct bytegrid_point {
    pub x: i32,
    pub y: i32,
}

/// A rectangle of cells, by its top-left cell and its size. Its values are always in reading order.
#[repr(C)]
#[derive(Clone, Copy)]
#[allow(missing_docs, reason = "the struct's comment covers them")]
pub struct bytegrid_area {
    pub x: i32,
    pub y: i32,
    pub width: u32,
    pub height: u32,
}

/// One of the BYTEGRID_SIDE_ constants.
pub type bytegrid_side = u32;

/// Towards smaller y.
pub const BYTEGRID_SIDE_UP: bytegrid_side = 0;
/// Towards larger x.
pub const BYTEGRID_SIDE_RIGHT: bytegrid_side = 1;
/// Towards larger y.
pub const BYTEGRID_SIDE_DOWN: bytegrid_side = 2;
/// Towards smaller x.
pub const BYTEGRID_SIDE_LEFT: bytegrid_side = 3;
/// The cell itself. Give this for every layer but an edge layer.
pub const BYTEGRID_SIDE_NONE: bytegrid_side = 4;

pub(crate) fn optional_side(side: bytegrid_side) -> Result<Option<Side>> {
    (side != BYTEGRID_SIDE_NONE).then(|| choice(side, &Side::ALL, "bytegrid_side")).transpose()
}

impl bytegrid_area {
    pub(crate) fn checked(self) -> Result<Area> {
        let area = Area::new((self.x, self.y), (self.width, self.height));
        let limits = "the limits of a world, -1073741824 to 1073741823";
        let outside = || Failure::invalid(format!("the area {area} reaches outside {limits}"));
        Area::ALL.covers(area).then_some(area).ok_or_else(outside)
    }
}

pub(crate) unsafe fn optional_area(area: *const bytegrid_area) -> Result<Option<Area>> {
    area.as_ref().map(|area| area.checked()).transpose()
}

impl From<Area> for bytegrid_area {
    fn from(Area { x, y, width, height }: Area) -> Self {
        Self { x, y, width, height }
    }
}

impl From<bytegrid_point> for Point {
    fn from(point: bytegrid_point) -> Self {
        Self::new(point.x, point.y)
    }
}

impl From<Point> for bytegrid_point {
    fn from(Point { x, y }: Point) -> Self {
        Self { x, y }
    }
}
