//! Worlds: a grid's bytes in tiles, unbounded, with typed layers, and read while they are written.
//!
//! A [`World`] is changed by [`Transaction`]s, one at a time. Each commit makes a [`Snapshot`],
//! which never changes and blocks nobody. All three read through the methods of [`View`].
//!
//! ```
//! use bytegrid::{Side, World};
//!
//! let mut world = World::new(); // or World::create("colony.bworld")?
//! let reader = world.reader(); // for any thread
//!
//! let mut tx = world.begin()?;
//! let heat = tx.add_layer("heat", 20.0_f32)?; // 20.0 wherever nothing was written
//! tx.set_value((-3, 4), heat, 35.5)?;
//! tx.set_wall((-3, 4), Side::Left, true)?;
//! tx.commit()?;
//!
//! let now = reader.latest()?;
//! assert_eq!(now.value((-3, 4), heat)?, 35.5);
//! assert!(now.wall((-4, 4), Side::Right)?);
//! # Ok::<(), bytegrid::Error>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | keep a value on each cell or edge | [`Layer`], [`EdgeLayer`] |
//! | read or write many nearby cells | [`View::read_into`], [`Transaction::write`], [`Cursor`], [`CursorMut`] |
//! | make a minimap, or any zoomed-out read | [`Zoom`] |
//! | use a layer whose type is known only at run time | [`AnyLayer`], [`AnyValue`] |
//! | keep an open transaction in a struct | [`Editor`] |
//! | redraw, undo and redo | [`Changes`] |
//! | keep a commit, and read it later | [`World::tag`], [`Snapshot::as_of`] |
//! | read any past commit, see who changed what, and revert | [`World::keep_history`], [`History`], [`Transaction::revert`] |
//! | bring two sets of edits together | [`merge`] |
//! | keep a replica, or serve clients | [`Update`], [`Publisher`] |
//! | do any of those for a part of a world | [`Selection`] |
//! | copy, turn and paste | [`Stamp`] |
//! | use anything that takes a [`Grid`](crate::Grid) | [`View::window`], [`Transaction::put_window`] |
//!
//! # Errors to handle
//!
//! An edit that returns an error has changed nothing. Most errors point to a mistake in the program, such as
//! a cell outside the bounds. A correct program can still meet these:
//!
//! | Error | From | What to do |
//! |---|---|---|
//! | [`OccupiedAt`](crate::Error::OccupiedAt) | placing or moving a block | choose another place, or ask [`View::fits`] first |
//! | [`ChangeConflict`](crate::Error::ChangeConflict) | undo, redo and `restore` | tell the user, or use [`Transaction::force`] |
//! | [`TransactionTooLarge`](crate::Error::TransactionTooLarge) | any edit | commit, and go on in a new transaction |
//! | [`UpdateGap`](crate::Error::UpdateGap) | applying an update | send the replica's version again |
//! | [`Diverged`](crate::Error::Diverged) | making or applying an update | start the replica again from a new world |
//! | [`InUse`](crate::Error::InUse) | opening a file to write | wait for its writer, or only read it |
//! | [`Io`](crate::Error::Io) | any use of a file | mend the cause, such as a full disk, and try again |
//! | [`Damaged`](crate::Error::Damaged) | any read of a file | restore or clear the area that it names, or [salvage](World::salvage) the file |
//! | [`Poisoned`](crate::Error::Poisoned) | a commit | drop the world, and open it again |

pub(crate) mod any_layer;
mod any_value;
mod changes;
pub(crate) mod delta;
pub(crate) mod description;
mod edit;
mod editor;
pub(crate) mod handle;
pub(crate) mod history;
pub(crate) mod host;
pub(crate) mod job;
mod kinds;
mod layer;
pub(crate) mod lineage;
pub(crate) mod parallel;
pub(crate) mod provenance;
pub(crate) mod reader;
mod replica;
pub(crate) mod schema;
mod selection;
pub(crate) mod source;
mod stamp;
pub(crate) mod store;
pub(crate) mod tags;
pub(crate) mod tile;
pub(crate) mod tree;
pub(crate) mod value;
pub(crate) mod version;
pub(crate) mod view;
pub(crate) mod wire;
mod zoom;

pub use self::any_layer::AnyLayer;
pub use self::any_value::{AnyValue, Number};
pub use self::changes::{
    ChangedBlock, Changes, Conflict, LayerChange, Merge, Prefer, Skipped, merge,
};
pub use self::edit::{CursorMut, Transaction};
pub use self::editor::Editor;
pub use self::handle::World;
pub use self::history::{Entry, History, Keep};
pub use self::layer::{EdgeLayer, Layer, LayerInfo};
pub use self::reader::Reader;
pub use self::replica::{Publisher, Update};
pub use self::selection::{Part, Selection};
pub use self::stamp::Stamp;
pub use self::store::Durability;
pub use self::tags::Revision;
pub use self::value::{Element, Value, ValueType};
pub use self::version::Version;
pub use self::view::{Cursor, Snapshot, View};
pub use self::zoom::{Reduce, Zoom, Zooms};
