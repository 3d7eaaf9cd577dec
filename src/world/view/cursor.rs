//! Reading nearby cells without a descent for each.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use super::{View, check_area};
use crate::error::Result;
use crate::geometry::{Area, Point};
use crate::world::layer::Layer;
use crate::world::tile::overlay::Overlay;
use crate::world::tile::{self, Leaf, SHIFT};
use crate::world::tree::walk::Tree;
use crate::world::value::Element;

/// Reads one layer, and remembers its last few tiles. It is the quickest way to follow a path or to
/// look round a cell.
///
/// ```
/// use bytegrid::world::Layer;
/// use bytegrid::{Terrain, World};
///
/// let world = World::new();
/// let mut cells = world.cursor(Layer::CELLS)?;
/// for x in -100..100 {
///     assert_eq!(cells.get((x, 0))?.terrain(), Terrain::Grass);
/// }
/// # Ok::<(), bytegrid::Error>(())
/// ```
#[derive(Clone)]
pub struct Cursor<'a, T> {
    tree: Tree<'a>,
    /// Tiles by their corners. Any four that meet have different places here.
    recent: [(Point, Held); 4],
    values: PhantomData<T>,
}

/// A tile that a cursor remembers. The usual kind is told from the rest by one comparison.
#[derive(Clone)]
enum Held {
    Plain(Arc<[u8]>),
    Uniform(u64),
    Overlaid(Arc<[u8]>, Overlay),
}

/// # Cursors
impl View {
    /// A cursor on a layer, or on the cells with [`Layer::CELLS`].
    pub fn cursor<T: Element>(&self, layer: Layer<T>) -> Result<Cursor<'_, T>> {
        Ok(Cursor::new(self.tree(self.plane_of(layer)?)))
    }
}

impl<'a, T: Element> Cursor<'a, T> {
    pub(crate) fn new(tree: Tree<'a>) -> Self {
        let no_corner = Point::new(1, 1);
        Self {
            tree,
            recent: std::array::from_fn(|_| (no_corner, Held::Uniform(0))),
            values: PhantomData,
        }
    }

    /// The value at `point`.
    #[inline]
    pub fn get(&mut self, point: impl Into<Point>) -> Result<T> {
        let point = point.into();
        let place = (point.x >> SHIFT & 1 | point.y >> (SHIFT - 1) & 2) as usize;
        if self.recent[place].0 != tile::corner(point) {
            self.load(place, point)?;
        }
        let index = tile::index(point);
        Ok(T::from_word(match &self.recent[place].1 {
            Held::Plain(bytes) => T::WIDTH.get(bytes, index),
            Held::Uniform(value) => *value,
            Held::Overlaid(bytes, overlay) => overlaid(bytes, overlay, index).into(),
        }))
    }

    #[cold]
    fn load(&mut self, place: usize, point: Point) -> Result<()> {
        check_area(point, Area::ALL)?;
        let held = match self.tree.loader.leaf_and_overlay(self.tree.slot(point)?, point)? {
            (Leaf::Uniform(value), _) => Held::Uniform(value),
            (Leaf::Bytes(bytes), Overlay::EMPTY) => Held::Plain(bytes),
            (Leaf::Bytes(bytes), overlay) => Held::Overlaid(bytes, overlay),
        };
        self.recent[place] = (tile::corner(point), held);
        Ok(())
    }
}

#[cold]
fn overlaid(bytes: &[u8], overlay: &Overlay, index: usize) -> u8 {
    overlay.get(index).unwrap_or(bytes[index])
}

impl<T> fmt::Debug for Cursor<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Cursor").finish_non_exhaustive()
    }
}
