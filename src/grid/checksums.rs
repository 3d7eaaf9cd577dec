//! Checking a part of a grid that is in a file, before its bytes are trusted or copied.

use super::Grid;
use super::claim::Claim;
use super::storage::Storage;
use crate::encoding::labels::METADATA;
use crate::encoding::region::Region;
use crate::error::Result;
use crate::geometry::{Rect, Side};

impl<S: Storage> Grid<S> {
    /// Checks the cells, walls and bricks of `rect`, the flag names, the metadata and the catalog
    /// against their checksums, if they have any. The cost follows the data in `rect`.
    pub(crate) fn check_checksums(&self, rect: Rect) -> Result<()> {
        if rect == self.bounds() {
            return self.storage.check();
        }
        let whole = [
            (Region::Labels, 0..METADATA + self.metadata().len()),
            (Region::Catalog, 0..self.bytes(Region::Catalog).len()),
        ];
        let outer_walls = [(Side::Up, rect.y), (Side::Left, rect.x)]
            .into_iter()
            .filter(|&(_, distance)| distance == 0 && !rect.is_empty())
            .map(|(side, _)| Claim::edge(self.size(), rect, side))
            .map(|walls| (walls.region, walls.first_row()));
        // Any other walls along the top and left are stored in the neighbouring cells.
        let with_neighbours =
            rect.grown(1).intersection(Rect::new((0, 0), (rect.right(), rect.bottom())));
        let cells = if rect.is_empty() { rect } else { with_neighbours };
        let layers = [(Region::Cells, cells), (Region::Bricks, rect)]
            .into_iter()
            .flat_map(|(layer, rect)| self.runs(layer, rect).map(move |run| (layer, run)));
        self.storage.check_ranges(&mut whole.into_iter().chain(outer_walls).chain(layers))
    }
}
