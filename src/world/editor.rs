//! A transaction that owns its world.

use super::edit::Transaction;
use super::handle::World;
use super::history::label::Label;
use super::tree::write::Meter;
use super::view::View;
use crate::error::{Error, Result};

/// Owns a [`World`] together with its open transaction, if it has one.
///
/// A [`Transaction`] borrows its world, so it cannot be kept in a struct beside that world, or be
/// handed to another language. An editor can. Dropping it rolls back the open transaction.
///
/// ```
/// use bytegrid::world::Editor;
/// use bytegrid::{Terrain, World};
///
/// let mut editor = Editor::new(World::new());
/// editor.begin()?;
/// editor.edit(|tx| tx.set_terrain((3, 4), Terrain::Lava))??;
/// assert_eq!(editor.finish(|tx| tx.commit())??, 1);
/// assert_eq!(editor.world_mut()?.get((3, 4))?.terrain(), Terrain::Lava);
/// # Ok::<(), bytegrid::Error>(())
/// ```
#[derive(Debug)]
pub struct Editor {
    world: World,
    open: Option<(View, Meter, Label)>,
}

impl Editor {
    /// Takes a world, with no transaction open.
    pub fn new(world: World) -> Self {
        Self { world, open: None }
    }

    /// Returns the world. It is an [error](Error::WrongState) if a transaction is open.
    pub fn world_mut(&mut self) -> Result<&mut World> {
        let cause = "the world has an open transaction: finish it first";
        self.open.is_none().then_some(&mut self.world).ok_or(Error::WrongState { cause })
    }

    /// Opens a transaction. It is an [error](Error::WrongState) if one is open already.
    pub fn begin(&mut self) -> Result<()> {
        let Transaction { view, meter, label, .. } = self.world_mut()?.begin()?;
        self.open = Some((view, meter, label));
        Ok(())
    }

    /// Lends the open transaction to `edit`, to read or to change. If `edit` panics, the transaction
    /// is rolled back. It is an [error](Error::WrongState) if none is open.
    pub fn edit<T>(&mut self, edit: impl FnOnce(&mut Transaction<'_>) -> T) -> Result<T> {
        let (result, open) =
            self.finish(|mut tx| (edit(&mut tx), (tx.view, tx.meter, tx.label)))?;
        self.open = Some(open);
        Ok(result)
    }

    /// Gives the open transaction to `finish`, which commits it or drops it. It is an
    /// [error](Error::WrongState) if none is open.
    pub fn finish<T>(&mut self, finish: impl FnOnce(Transaction<'_>) -> T) -> Result<T> {
        let cause = "the transaction is finished";
        let (view, meter, label) = self.open.take().ok_or(Error::WrongState { cause })?;
        Ok(finish(Transaction {
            world: &mut self.world,
            view,
            meter,
            label,
            journal: Default::default(),
        }))
    }

    /// Drops the edits of the open transaction, if there is one.
    pub fn rollback(&mut self) {
        self.open = None;
    }

    /// Rolls back any open transaction, and gives the world back.
    pub fn into_world(self) -> World {
        self.world
    }
}
