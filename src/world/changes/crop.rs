//! Keeping only the changes in an area.

use super::make::Differ;
use super::piece::Piece;
use super::{Changes, LayerChange, blocks};
use crate::error::Result;
use crate::geometry::Area;
use crate::world::edit::Transaction;
use crate::world::tile::{Width, rounded_out};
use crate::world::view::View;
use crate::world::view::edges::Half;

impl Changes {
    /// Only the changes to the cells in `area`, to the walls and edges on any side of them, and to each
    /// block that touches it. Those to the bounds, names, kinds, table of layers and metadata are left out.
    #[must_use]
    pub fn cropped(&self, area: Area) -> Self {
        let area = area.intersection(Area::ALL);
        let crop = |pieces: &[Piece], width, area, mask| -> Vec<_> {
            pieces.iter().filter_map(|piece| piece.cropped(width, area, mask)).collect()
        };
        let mut cells = crop(&self.cells, Width::BYTE, area, u64::MAX);
        for half in Half::BOTH {
            cells.extend(crop(&self.cells, Width::BYTE, half.rim(area), half.wall_bit().into()));
        }
        let layers = self.layers.iter().map(|change| {
            let info = change.info();
            let pieces = Half::BOTH.iter().zip(&change.pieces).map(|(half, pieces)| {
                crop(
                    pieces,
                    info.width(),
                    if info.on_edges { half.owners_in(area) } else { area },
                    u64::MAX,
                )
            });
            LayerChange { layer: change.layer.clone(), pieces: pieces.collect() }
        });
        let blocks = blocks::cropped(&self.blocks, area);
        Self {
            cells,
            layers: layers.filter(LayerChange::alters_values).collect(),
            data: self.data.iter().filter(|(point, _)| area.contains(point)).cloned().collect(),
            kinds: blocks::kinds_of(&blocks, self.kinds.each_ref()),
            blocks,
            is_cropped: true,
            ..Self::default()
        }
    }
}

impl Transaction<'_> {
    /// Puts `area` back as it is in `earlier`, whatever has happened there since, and leaves the rest of
    /// the world alone. Blocks that touch the area go and come whole.
    ///
    /// This applies the [cropped](Changes::cropped) changes, and its time follows the difference within
    /// the area. A layer that has been removed since stays so, and one that has been made again under the
    /// same name gets its values back.
    pub fn restore(&mut self, area: Area, earlier: &View) -> Result<()> {
        self.check_writable(area)?;
        // A block that touches the area may differ only in cells outside it.
        let around = rounded_out(area.grown(crate::encoding::shape::Shape::MAX_SIDE));
        let differ = Differ::new([self, earlier], around).by_name();
        let changes = differ.on_the_ground()?.cropped(area);
        self.apply(&changes)
    }
}
