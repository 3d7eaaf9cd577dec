//! Drawing one layer of a world, with a legend.

mod legend;
#[cfg(feature = "png")]
mod overview;
#[cfg(feature = "png")]
mod picture;
#[cfg(feature = "png")]
mod shared_legend;
mod text;

use std::fmt;

#[cfg(feature = "png")]
pub(super) use self::shared_legend::SharedLegend;
use crate::error::Result;
use crate::geometry::Area;
use crate::memory;
use crate::world::view::check_area;
use crate::world::{LayerInfo, View};

/// A part of one layer, to be drawn as text or as a picture.
///
/// Each value gets a colour of its own if there are at most 16, or if they are the ids of tiles.
/// Otherwise the drawing is a heat map.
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
    /// Whether the values are known to be ids, which are categories however many there are.
    are_ids: bool,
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
        let record = world.provenances().unwrap_or_default().remove(layer.name());
        Ok(Self {
            world,
            layer,
            area,
            are_ids: record.is_some_and(|record| ["tiled", "ldtk"].contains(&&*record.format)),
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

    /// Returns the stored value of each cell, in reading order.
    fn words(&self) -> Result<Vec<u64>> {
        let mut words: Vec<u64> = memory::zeroed(self.area.cell_count())?;
        let width = self.layer.width().unpacked();
        self.world.tree(self.world.plane_index(self.layer.id)?).read(self.area, |at, run| {
            let words = words[at..][..run.len() / width.bytes()].iter_mut();
            words.enumerate().for_each(|(x, word)| *word = width.get(run, x));
        })?;
        Ok(words)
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
