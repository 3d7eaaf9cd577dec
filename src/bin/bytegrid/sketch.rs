//! Getting a drawing onto the terminal or into a picture.

use std::io::{self, IsTerminal};
use std::path::Path;

use anyhow::Result;
use bytegrid::render::Drawing;
use bytegrid::world::View;
use bytegrid::{Area, Grid, Point, Pos, Rect, Shape};

use crate::args::{Force, Scale};
use crate::open;
use crate::streams::{self, Content, note};

/// The columns and lines that a drawing may take when it does not go to a terminal.
const PIPE_SIZE: (u32, u32) = (260, 130);

/// The columns and lines that a drawing may take.
pub fn room() -> (u32, u32) {
    let size = console::Term::stdout().size_checked().filter(|_| io::stdout().is_terminal());
    size.map_or(PIPE_SIZE, |(lines, columns)| (columns.into(), u32::from(lines).saturating_sub(3)))
}

/// As much of the drawing as there is room for, or all of it if `is_whole`.
pub fn fitted(drawing: Drawing<'_>, is_whole: bool) -> Drawing<'_> {
    let (columns, lines) = room();
    if is_whole { drawing } else { drawing.fit(columns, lines) }.colour(console::colors_enabled())
}

/// The top-left part of `area` past which there is surely no room.
pub fn clipped(area: Area) -> Area {
    let (columns, lines) = room();
    area.intersection(Area::new(area.top_left(), (columns.max(1), lines.max(1))))
}

pub fn note_part(shown: impl std::fmt::Display, whole: impl std::fmt::Display) {
    note(format_args!("showing {shown} of {whole}: choose another part with --region X,Y,WxH"));
}

pub fn write_png(drawing: Drawing<'_>, dest: &Path, scale: &Scale, force: &Force) -> Result<()> {
    let drawing = scale.scale.map_or(drawing, |scale| drawing.scale(scale));
    streams::write(dest, force.force, Content::Binary, |out| drawing.write_png(out))
}

/// An area of a world as a grid, with a margin so that the blocks on its edge are drawn too.
pub struct Window {
    pub grid: Grid,
    /// The world's cell at the grid's top-left corner.
    corner: Point,
    area: Area,
}

impl Window {
    pub fn new(world: &View, area: Area) -> Result<Self> {
        open::expect_window(area)?;
        let mut copied = area.grown(1).intersection(world.bounds().unwrap_or(Area::ALL));
        // A wider margin could reach damage that has no bearing on the drawing.
        if world.blocks_in(area)?.next().transpose()?.is_some() {
            copied = area.grown(Shape::MAX_SIDE).intersection(world.bounds().unwrap_or(Area::ALL));
        }
        let copied = if area.is_empty() { area } else { copied };
        Ok(Self { grid: world.window(copied)?, corner: copied.top_left(), area })
    }

    /// Where a cell of the area is in the grid.
    pub fn pos(&self, point: Point) -> Pos {
        Pos::new(point.x.abs_diff(self.corner.x), point.y.abs_diff(self.corner.y))
    }

    pub fn drawing(&self) -> Drawing<'_> {
        Drawing::new(&self.grid).within(Rect::new(self.pos(self.area.top_left()), self.area.size()))
    }
}
