//! Edits to a world that take effect together or not at all.

mod blocks;
mod cells;
mod clear;
mod convert;
mod cursor;
mod data;
mod journal;
mod paste;
mod repair;
mod salvage;
mod schema;
mod values;

use std::ops::Deref;

pub use self::cursor::CursorMut;
use self::journal::Journal;
pub(super) use self::schema::insert_layer;
use super::handle::World;
use super::history::label::Label;
use super::schema::Schema;
use super::store::CommitKind;
use super::tree::write::{Meter, TreeMut};
use super::view::{View, check_area};
use crate::error::Result;
use crate::geometry::Area;

impl World {
    /// Starts a transaction.
    pub fn begin(&mut self) -> Result<Transaction<'_>> {
        self.store.prepare(&mut self.current)?;
        self.refresh();
        let (view, meter) = (
            self.current.duplicate(),
            Meter::new(self.current.commit + 1, self.transaction_budget()),
        );
        Ok(Transaction {
            world: self,
            view,
            meter,
            label: Label::default(),
            journal: Default::default(),
        })
    }
}

/// Edits to a [`World`] that take effect together or not at all. It reads through the methods of
/// [`View`], and sees its own edits, which no one else does.
///
/// Dropping it rolls it back, during a panic too. An edit that returns an error has changed nothing,
/// so the earlier ones can still be committed. An edit outside the [bounds](View::bounds), or past the
/// [memory budget](World::set_transaction_budget), is such an error.
#[derive(Debug)]
#[must_use = "the edits are lost unless it is committed"]
pub struct Transaction<'a> {
    pub(super) world: &'a mut World,
    pub(super) view: View,
    pub(super) meter: Meter,
    pub(super) label: Label,
    pub(super) journal: Journal,
}

/// # Committing
impl Transaction<'_> {
    /// Makes the edits the world's next snapshot. In a file, they and all earlier commits survive a
    /// crash or a power cut once this returns.
    ///
    /// Returns the [commit number](View::commit_number), which stays as it was if nothing was written.
    /// After an error the edits are rolled back, and are not in the file either, unless it is
    /// [`Error::Poisoned`](crate::Error::Poisoned).
    pub fn commit(self) -> Result<u64> {
        self.finish(CommitKind::Durable)
    }

    /// Like [`commit`](Self::commit), without waiting for the disk.
    ///
    /// The commit survives the end of the process at once, and a power cut within a second by default.
    /// Until then a power cut leaves the file at some earlier whole commit.
    pub fn commit_deferred(self) -> Result<u64> {
        self.finish(CommitKind::Deferred)
    }

    /// Like [`commit`](Self::commit), without writing anything yet. It suits a game that commits at
    /// each tick.
    ///
    /// Readers in this process see the commit at once. All the lazy commits of
    /// [five seconds](crate::WorldOptions::save_within) are then saved as one record, so a tile that
    /// each of them changes is written once. Any other kind of commit saves them first, and so do
    /// [`sync`](World::sync) and [`close`](World::close). A crash loses only those since the last save.
    ///
    /// If a save fails, the commits are kept, and [`World::begin`] returns the error until a save works.
    pub fn commit_lazy(self) -> Result<u64> {
        self.finish(CommitKind::Lazy)
    }

    /// Discards the edits, as dropping the transaction would.
    pub fn rollback(self) {}

    /// Runs an edit of several steps, and takes them all back if it fails. Earlier edits stay.
    pub fn atomically<T>(&mut self, edit: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let (outer, before) = (self.journal.begin(), self.meter);
        let result = edit(self);
        if result.is_ok() {
            self.journal.keep(outer);
        } else {
            self.journal.undo(outer, &mut self.view);
            self.meter = before;
        }
        result
    }

    fn finish(mut self, kind: CommitKind) -> Result<u64> {
        // A replica that is edited is no longer a copy of its primary.
        self.view.upstream = None;
        self.world.commit(self.view, self.meter, &self.label, kind)
    }

    #[inline]
    pub(super) fn tree_mut(&mut self, plane: usize) -> TreeMut<'_> {
        self.journal.save(&self.view, Some(plane));
        self.view.tree_mut(plane, &mut self.meter)
    }

    #[inline]
    pub(super) fn check_writable(&self, area: impl Into<Area>) -> Result<()> {
        check_area(area, self.writable())
    }

    /// Like `edit_schema`, for a change that cannot fail.
    pub(super) fn change_schema(&mut self, change: impl FnOnce(&mut Schema)) -> Result<()> {
        self.edit_schema(|schema| {
            change(schema);
            Ok(())
        })
    }

    /// Changes a copy of the schema, and keeps it if `edit` succeeds.
    pub(super) fn edit_schema<T>(
        &mut self,
        edit: impl FnOnce(&mut Schema) -> Result<T>,
    ) -> Result<T> {
        let mut schema = Schema::clone(&self.schema);
        let result = edit(&mut schema)?;
        if schema != *self.schema {
            self.journal.save(&self.view, None);
            self.view.set_schema(schema, self.meter.commit);
            self.meter.has_changes = true;
        }
        Ok(result)
    }
}

impl Deref for Transaction<'_> {
    type Target = View;

    #[inline]
    fn deref(&self) -> &View {
        &self.view
    }
}
