//! Changes to blocks, which mean something only as a whole.

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use super::{Bytes, Pair};
use crate::catalog::Catalog;
use crate::encoding::link::BlockId;
use crate::encoding::shape::Shape;
use crate::error::Result;
use crate::geometry::{Area, Point};
use crate::grid::brick_layer::BrickLayer;
use crate::memory;
use crate::world::tree::plane::BLOCK_DATA;
use crate::world::view::{BrickReader, View};

/// A block, with all that it is.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Placed {
    pub(super) top_left: Point,
    pub(super) id: BlockId,
    pub(super) shape: Arc<Shape>,
    pub(super) data: Bytes,
}

impl Placed {
    pub(super) fn bounds(&self) -> Area {
        Area::new(self.top_left, self.shape.size())
    }

    pub(super) fn origin(&self) -> Point {
        self.bounds().global(self.shape.origin())
    }

    fn positions(&self) -> impl Iterator<Item = Point> {
        self.shape.positions().map(|cell| self.bounds().global(cell))
    }
}

/// The parts of two catalogs that describe the blocks of each side.
pub(super) fn kinds_of(blocks: &Pair<Vec<Placed>>, catalogs: Pair<&Catalog>) -> Pair<Catalog> {
    [0, 1].map(|side| catalogs[side].part_for(blocks[side].iter().map(|block| block.id).collect()))
}

/// Keeps one copy of each shape, since a shape is large and most blocks share theirs.
#[derive(Default)]
pub(super) struct Shapes(HashSet<Arc<Shape>>);

impl Shapes {
    pub(super) fn share(&mut self, shape: Shape) -> Arc<Shape> {
        self.0.get_or_insert_with(&shape, |shape| Arc::new(shape.clone())).clone()
    }
}

/// Gathers the blocks of two views that differ.
pub(super) struct Gatherer<'a> {
    views: Pair<(&'a View, BrickReader<'a>)>,
    origins: Pair<HashSet<Point>>,
    shapes: Shapes,
    pub(super) blocks: Pair<Vec<Placed>>,
}

impl<'a> Gatherer<'a> {
    pub(super) fn new(views: Pair<&'a View>) -> Self {
        let views = views.map(|view| (view, view.brick_layer()));
        Self {
            views,
            origins: Default::default(),
            shapes: Shapes::default(),
            blocks: Default::default(),
        }
    }

    /// Takes the blocks on a cell whose brick or block data changed. A block can also change without
    /// any of its own bytes doing so, when another grows round it, so those that they overlap are taken too.
    pub(super) fn take(&mut self, changed: Point) -> Result<()> {
        let mut cells = vec![changed];
        while let Some(point) = cells.pop() {
            for (side, (view, bricks)) in self.views.iter().enumerate() {
                let is_new = bricks
                    .block_at(point)?
                    .is_some_and(|block| self.origins[side].insert(block.origin));
                let Some(footprint) =
                    is_new.then(|| bricks.footprint(point)).transpose()?.flatten()
                else {
                    continue;
                };
                cells.extend(footprint.positions());
                let data = view.string(BLOCK_DATA, footprint.block.origin)?;
                let (top_left, id) = (footprint.bounds.top_left(), footprint.block.id);
                memory::push(
                    &mut self.blocks[side],
                    Placed { top_left, id, shape: self.shapes.share(footprint.shape), data },
                )?;
            }
        }
        Ok(())
    }
}

/// The blocks with a cell in `area`, and those on the other side that they overlap, and so on.
pub(super) fn cropped(blocks: &Pair<Vec<Placed>>, area: Area) -> Pair<Vec<Placed>> {
    let owners = blocks.each_ref().map(|blocks| -> HashMap<Point, usize> {
        blocks
            .iter()
            .enumerate()
            .flat_map(|(i, block)| block.positions().map(move |point| (point, i)))
            .collect()
    });
    let mut is_taken = blocks.each_ref().map(|blocks| vec![false; blocks.len()]);
    let mut cells: Vec<Point> = owners
        .iter()
        .flat_map(HashMap::keys)
        .copied()
        .filter(|&point| area.contains(point))
        .collect();
    while let Some(point) = cells.pop() {
        for side in [0, 1] {
            if let Some(&i) = owners[side].get(&point)
                && !std::mem::replace(&mut is_taken[side][i], true)
            {
                cells.extend(blocks[side][i].positions());
            }
        }
    }
    [0, 1].map(|side| {
        blocks[side]
            .iter()
            .zip(&is_taken[side])
            .filter(|(_, is_taken)| **is_taken)
            .map(|(block, _)| block.clone())
            .collect()
    })
}
