//! Drawing one layer of a world, with a legend.

mod legend;
#[cfg(feature = "png")]
mod picture;
mod text;

use std::fmt;

use crate::error::Result;
use crate::geometry::{Area, Size};
use crate::memory;
use crate::world::tile::Leaf;
use crate::world::view::check_area;
use crate::world::{LayerInfo, View};

/// A part of one layer, to be drawn as text or as a picture.
///
/// If it has up to 16 values, each gets a colour of its own. With more, it is a heat map.
///
/// ```
/// use bytegrid::render::LayerDrawing;
/// use bytegrid::{Area, World};
///
/// let mut world = World::new();
/// let mut tx = world.begin()?;
/// let heat = tx.add_layer("heat", 20.0_f32)?;
/// tx.set_value((0, 0), heat, 35.5)?;
/// let drawing = LayerDrawing::new(&tx, "heat", Area::new((-1, 0), (3, 1)))?;
/// assert_eq!(drawing.to_text()?, ". AA.\n\n.  20   AA 35.5\n");
/// # Ok::<(), bytegrid::Error>(())
/// ```
#[derive(Clone, Copy)]
#[must_use]
pub struct LayerDrawing<'a> {
    world: &'a View,
    layer: &'a LayerInfo,
    area: Area,
    colour: bool,
    #[cfg(feature = "png")]
    scale: Option<u32>,
}

impl<'a> LayerDrawing<'a> {
    /// This area of the layer with this name, which may be of any type, but not on edges.
    pub fn new(world: &'a View, layer: &str, area: Area) -> Result<Self> {
        let layer = world.layer_info(layer)?;
        layer.expect(layer.value_type(), false)?;
        check_area(area, Area::ALL)?;
        Ok(Self {
            world,
            layer,
            area,
            colour: false,
            #[cfg(feature = "png")]
            scale: None,
        })
    }

    /// Whether text is coloured, with 24-bit ANSI escape codes. By default it is not.
    pub fn colour(self, colour: bool) -> Self {
        Self { colour, ..self }
    }

    /// A picture's pixels for each side of a cell.
    #[cfg(feature = "png")]
    pub fn scale(self, pixels: u32) -> Self {
        Self { scale: Some(pixels), ..self }
    }

    /// The area that will be drawn.
    pub fn bounds(&self) -> Area {
        self.area
    }

    /// A stored value for each square of `step` cells a side, and how many squares there are. It is
    /// one that is not blank if the square has any, so that even one cell shows. Blank ground is not read.
    fn sample(&self, step: u32) -> Result<(Vec<u64>, Size)> {
        let (area, blank) = (self.area, self.layer.blank);
        let size = Size::new(area.width.div_ceil(step), area.height.div_ceil(step));
        let mut words: Vec<u64> = memory::zeroed(size.area())?;
        words.fill(blank);
        let (tree, width) =
            (self.world.tree(self.world.plane_index(self.layer.id)?), self.layer.width());
        for found in tree.pieces(area) {
            match found? {
                (_, Leaf::Uniform(word)) if word == blank => {}
                (piece, Leaf::Uniform(word)) => {
                    let first = area.local(piece.top_left());
                    let columns =
                        (first.x / step) as usize..(first.x + piece.width).div_ceil(step) as usize;
                    for y in first.y / step..(first.y + piece.height).div_ceil(step) {
                        words[size.index((0, y).into())..][columns.clone()].fill(word);
                    }
                }
                (piece, Leaf::Bytes(tile)) => width.read_rows(&tile, piece, |start, row| {
                    let first = area.local(start);
                    let squares = &mut words[size.index((0, first.y / step).into())..];
                    for x in 0..piece.width {
                        let word = width.unpacked().get(row, x as usize);
                        if word != blank {
                            squares[((first.x + x) / step) as usize] = word;
                        }
                    }
                }),
            }
        }
        Ok((words, size))
    }
}

impl fmt::Debug for LayerDrawing<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("LayerDrawing");
        fields
            .field("layer", &self.layer.name())
            .field("bounds", &self.area)
            .finish_non_exhaustive()
    }
}
