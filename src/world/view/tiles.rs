//! What caches of work on tiles need: a tile's identity, and the tiles that two views differ in.

use super::View;
use crate::error::Result;
use crate::geometry::{Area, Point};
use crate::world::tree::compare::Pair;
use crate::world::tree::plane::Plane;
use crate::world::tree::walk::Tree;
use crate::world::version::{Lineage, Version};

/// At one place of one plane, tiles with equal ids hold equal values, in any view of any world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct TileId(Version);

impl View {
    /// The id of the tile that holds `point`, or `None` if a transaction has changed it. No tile is read.
    #[allow(dead_code, reason = "for the searches")]
    pub(crate) fn tile_id(&self, plane: usize, point: Point) -> Result<Option<TileId>> {
        let commit = self.tree(plane).slot(point)?.commit;
        Ok((commit <= self.commit).then(|| TileId(self.lineage.version(commit))))
    }

    /// The last commit that is in the history of both views.
    pub(crate) fn common_commit(&self, other: &Self) -> u64 {
        Lineage::common_commit((&self.lineage, self.commit), (&other.lineage, other.commit))
    }

    /// Gives `visit` each piece of `area` in which this view's plane may differ from `old`'s. A piece
    /// is a leaf, or a larger square that is uniform in both. No tile is read.
    #[allow(dead_code, reason = "for the searches")]
    pub(crate) fn changed_pieces(
        &self,
        old: &Self,
        plane: usize,
        area: Area,
        mut visit: impl FnMut(Area),
    ) -> Result<()> {
        let new = self.tree(plane);
        let blank = Plane::new(new.plane.spec, 0);
        let pair = match old.tree_like(new.plane.spec, plane) {
            Some(tree) => Pair { old: tree, new, common_commit: Some(self.common_commit(old)) },
            None => Pair { old: Tree { plane: &blank, ..new }, new, common_commit: None },
        };
        pair.differences(area, &mut |piece, _, _| {
            visit(piece);
            Ok(())
        })
    }
}
