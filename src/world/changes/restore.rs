//! Putting a part of a world back as it was.

use super::make::{Differ, Matching};
use crate::error::Result;
use crate::geometry::Area;
use crate::world::edit::Transaction;
use crate::world::selection::Selection;
use crate::world::view::View;

/// # Restoring
impl Transaction<'_> {
    /// Puts `area` back as it is in `earlier`, whatever has happened there since, and leaves the rest of
    /// the world alone. Blocks that touch the area go and come whole.
    ///
    /// Metadata is in no area. To go back to all of `earlier`, with its metadata and its own layers, pass
    /// [`Selection::all`] to [`restore_within`](Self::restore_within).
    ///
    /// A layer that has been removed since stays so, and one that has been made again under the same name
    /// gets its values back. Kinds are found by name, through any [renames](Self::migrate_catalog).
    ///
    /// Restoring from a backup also repairs damage, so in a file all the area's stored bytes are checked.
    /// Otherwise the time follows the difference within the area.
    ///
    /// # Errors
    ///
    /// Nothing is changed, and the error says what is in the way:
    /// - [`ChangeConflict`](crate::Error::ChangeConflict) if a block that is to come back would overlap
    ///   one that does not touch the area, or its kind is gone.
    /// - [`WrongLayerType`](crate::Error::WrongLayerType) if a layer has been made again with another type.
    ///   With [`restore_within`](Self::restore_within), leave it out, or select no area to get the old one back.
    /// - [`Damaged`](crate::Error::Damaged) if `earlier` is damaged there, or if the area has only a part
    ///   of a damaged tile. Restore all that the error names.
    pub fn restore(&mut self, area: Area, earlier: &View) -> Result<()> {
        self.restore_within(&Selection::area(area), earlier)
    }

    /// Like [`restore`](Self::restore), for only what is selected.
    ///
    /// A selection with no area also brings back the bounds, flag names, catalog and layers that go with
    /// its parts.
    pub fn restore_within(&mut self, selection: &Selection, earlier: &View) -> Result<()> {
        selection.area.map_or(Ok(()), |area| self.check_writable(area))?;
        let matching = selection.area.map_or(Matching::ByName, |_| Matching::IntoTheFirst);
        self.atomically(|tx| {
            tx.drop_damage(selection, earlier)?;
            let changes = Differ::new([tx, earlier], selection, matching).changes()?;
            // Namesakes of different types are not paired, so one would be blanked and the other skipped.
            for change in changes.layers.iter().filter(|_| selection.area.is_some()) {
                let name = change.info().name();
                if let (Ok(ours), Ok(theirs)) = (tx.layer_info(name), earlier.layer_info(name))
                    && tx.plane_index(theirs.id).is_err()
                    && earlier.plane_index(ours.id).is_err()
                {
                    ours.expect(theirs.value_type, theirs.on_edges)?;
                }
            }
            tx.apply(&changes)
        })
    }
}
