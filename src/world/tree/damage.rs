//! Finding the parts of a tree that cannot be read from its file.

use super::load::Loader;
use super::slot::{Content, Slot};
use super::square::Square;
use super::walk::Tree;
use crate::error::{Error, Result};
use crate::geometry::Area;
use crate::world::tile::codec::Effort;

impl Tree<'_> {
    /// Returns the square of each damaged leaf or node that touches `area`. It reads the file and not the
    /// cache, which may hold a copy from before the damage.
    pub(crate) fn damaged_in(&self, area: Area) -> Result<Vec<Square>> {
        let mut found = Vec::new();
        self.loader.find_damage(&self.plane.root, self.plane.square(), area, &mut found)?;
        Ok(found)
    }
}

impl Loader<'_> {
    /// Like [`Tree::damaged_in`], below any slot.
    pub(crate) fn find_damage(
        &self,
        slot: &Slot,
        square: Square,
        area: Area,
        found: &mut Vec<Square>,
    ) -> Result<()> {
        let node = match &slot.content {
            _ if square.clip(area).is_empty() => return Ok(()),
            Content::Node(node) => Ok(Some(node.clone())),
            Content::StoredNode(stored) => self.read_node(stored, slot.commit, square).map(Some),
            Content::DerivedNode(derived) => derived.node().cloned().map(Some),
            content if content.is_self_contained() => Ok(None),
            _ => self.encoded(slot, square.area().top_left(), Effort::Quick).map(|_| None),
        };
        match node {
            Err(Error::Damaged { .. }) => found.push(square),
            node => {
                for (i, child) in node?.iter().flat_map(|node| node.iter().enumerate()) {
                    self.find_damage(child, square.child(i), area, found)?;
                }
            }
        }
        Ok(())
    }
}
