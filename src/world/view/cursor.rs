//! Reading nearby cells without a descent for each.

use std::fmt;
use std::marker::PhantomData;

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
    /// Any four tiles that meet have different places here.
    recent: [Recent; 4],
    values: PhantomData<T>,
}

#[derive(Clone)]
struct Recent {
    /// The [`key`] of the tile, plus [`OVERLAID`] if edits lie over it. So one comparison tells that `leaf` is
    /// all that is needed.
    key: u64,
    leaf: Leaf,
    overlay: Overlay,
}

const OVERLAID: u64 = 1;
const NO_TILE: u64 = 2;

/// The corner of the tile that holds `point`, as one word. Its lowest bits are clear.
#[inline]
fn key(point: Point) -> u64 {
    let word = |Point { x, y }: Point| u64::from(x as u32) | u64::from(y as u32) << 32;
    word(point) & word(tile::corner(Point::new(-1, -1)))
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
        let none = Recent { key: NO_TILE, leaf: Leaf::Uniform(0), overlay: Overlay::EMPTY };
        Self { tree, recent: std::array::from_fn(|_| none.clone()), values: PhantomData }
    }

    /// The value at `point`.
    #[inline]
    pub fn get(&mut self, point: impl Into<Point>) -> Result<T> {
        let point = point.into();
        let place = (point.x >> SHIFT & 1 | point.y >> (SHIFT - 1) & 2) as usize;
        let recent = &self.recent[place];
        let word = match recent.key == key(point) {
            true => recent.leaf.get(T::WIDTH, point),
            false => self.load_and_get(place, point)?,
        };
        Ok(T::from_word(word))
    }

    #[cold]
    fn load_and_get(&mut self, place: usize, point: Point) -> Result<u64> {
        let recent = &mut self.recent[place];
        if recent.key != key(point) + OVERLAID {
            check_area(point, Area::ALL)?;
            let (leaf, overlay) =
                self.tree.loader.leaf_and_overlay(self.tree.slot(point)?, point)?;
            let key = key(point) + if overlay.is_empty() { 0 } else { OVERLAID };
            *recent = Recent { key, leaf, overlay };
        }
        let edited = recent.overlay.get(tile::index(point));
        Ok(edited.map_or_else(|| recent.leaf.get(T::WIDTH, point), u64::from))
    }
}

impl<T> fmt::Debug for Cursor<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Cursor").finish_non_exhaustive()
    }
}
