//! A bit-packed 2D grid storage engine: one byte a cell, in memory or in one file with crash-safe
//! commits.
//!
//! A [`Cell`] holds a [`Terrain`], two walls and four [`Flag`]s. An optional second byte, the brick
//! layer, holds blocks of any [`Shape`]. There are two ways to keep those bytes:
//!
//! - A [`Grid`] is a flat array of a fixed size. Its rows are slices, and its file can be mapped.
//! - A [`World`] is made of tiles. It is unbounded, has typed layers, is compressed on disk, and can be
//!   read while it is written.
//!
//! ```
//! # #[cfg(feature = "world")] {
//! use bytegrid::{Area, BlockId, Shape, Side, Snapshot, Terrain, World};
//!
//! # let dir = tempfile::tempdir()?;
//! # let path = dir.path().join("colony.bworld");
//! let mut world = World::create(&path)?;
//! let mut tx = world.begin()?;
//! let heat = tx.add_layer("heat", 20.0_f32)?;
//! tx.fill(Area::new((-8, -8), (16, 16)), Terrain::Water)?;
//! tx.set_wall((3, 4), Side::Left, true)?; // the right wall of (2, 4)
//! tx.place_block((10, 2), BlockId::new(7)?, &Shape::parse("###/.#.")?)?;
//! tx.set_value((10, 2), heat, 35.5)?;
//! tx.commit()?;
//!
//! let now = Snapshot::open(&path)?; // in any thread or process
//! assert_eq!(now.count(Area::ALL, Terrain::Water)?, 256);
//! # }
//! # Ok::<(), bytegrid::Error>(())
//! ```
//!
//! | To | In a grid | In a world |
//! |---|---|---|
//! | name a place | [`Pos`], [`Rect`] | [`Point`], [`Area`] |
//! | read and edit cells, walls and blocks | [`Grid`] | [`world::View`], [`world::Transaction`] |
//! | keep it in a file | [`Grid::save`], [`MappedGrid`], [`GridFile`], [`FileBuilder`] | [`World::create`], [`Snapshot::save`], [`WorldOptions`] |
//! | keep it elsewhere | | [`World::from_bytes`], [`Snapshot::from_source`], [`backend`] |
//! | undo | [`Patch`] | [`world::Changes`] |
//! | keep a replica | [`Patch`] | [`world::Update`] |
//! | find routes, rooms and lines of sight | [`search::Searcher`] | [`search::WorldSearcher`] |
//! | bounce a ball, or cast a ray | [`collide`] | [`collide`] |
//! | make mazes, or play minesweeper | [`maze`], [`mines`] | the same, on a [window](world::View::window) |
//! | read and write other formats, or draw | [`formats`], [`render`], [`script`] | the same |
//!
//! [`bytegrid::Transaction`](Transaction) is the transaction of a grid file. That of a world is
//! [`world::Transaction`]. Methods take the place first, then the value, and then any options.
//!
//! # Errors
//!
//! Every call that can fail returns the one [`Error`] type, and [`Error::kind`] gives its class. Most
//! errors mean a wrong argument. A program that runs for long should also handle these:
//!
//! | Error | Means | What to do |
//! |---|---|---|
//! | [`InUse`](Error::InUse) | another handle has locked the file | try again later |
//! | [`Io`](Error::Io) | the system refused, as on a full disk | remove the cause, and try again |
//! | [`Poisoned`](Error::Poisoned) | a write or sync failed in a way that leaves the file's state unknown | open the file again |
//! | [`Damaged`](Error::Damaged) | stored bytes fail their checks | overwrite that part, or use a backup |
//! | [`TransactionTooLarge`](Error::TransactionTooLarge) | an edit would pass the memory budget | commit, and go on in a new transaction |
//! | [`BudgetSpent`](Error::BudgetSpent), [`MemoryLimit`](Error::MemoryLimit) | a search passed a limit | raise it, or search a smaller area |
//!
//! # Features
//!
//! | Feature | Default | Adds |
//! |---|---|---|
//! | `std` | yes | saving and loading grids, text formats, drawing, and SIMD chosen at run time |
//! | `mmap` | yes | [`MappedGrid`], [`GridFile`] and their transactions |
//! | `world` | yes | worlds, in memory and in files |
//! | `tiled`, `ldtk`, `csv` | no | those [`formats`], for worlds |
//! | `png` | no | pictures, and layers as PNG |
//! | `web` | no | worlds on `wasm32-unknown-unknown`, through `wasm-bindgen` |
//! | `rayon` | no | saving, verifying and scanning worlds on several threads |
//! | `serde` | no | `Serialize` and a checked `Deserialize`, for grids |
//! | `cli` | no | the `bytegrid` command |
//!
//! With none of them, the crate needs only `alloc`. A further feature, `testing`, is for the crate's own
//! tests, and no promise of stability covers it.
#![cfg_attr(not(feature = "std"), no_std)]
// On docs.rs, each item shows the features that it needs.
#![cfg_attr(docsrs, feature(doc_cfg))]

extern crate alloc;

pub mod collide;
#[cfg(feature = "std")]
pub mod formats;
pub mod maze;
pub mod mines;
#[cfg(feature = "std")]
pub mod render;
#[cfg(any(feature = "mmap", feature = "world"))]
pub mod script;
pub mod search;
#[cfg(feature = "world")]
pub mod world;

mod catalog;
mod encoding;
mod error;
mod geometry;
mod grid;
mod kernel;
mod memory;
#[cfg(feature = "std")]
mod mutex;
mod patch;
#[cfg(feature = "std")]
mod store;

pub use crate::catalog::Catalog;
pub use crate::catalog::kind::{Kind, OnHit};
pub use crate::encoding::cell::{Cell, Flag, Terrain, Walls};
pub use crate::encoding::link::BlockId;
pub use crate::encoding::pattern::Pattern;
pub use crate::encoding::shape::Shape;
pub use crate::error::{Error, ErrorKind, Result};
pub use crate::geometry::{Area, Point, Pos, Position, Rect, Scope, Side, Size, Transform};
pub use crate::grid::Grid;
pub use crate::grid::borrowed::{GridMut, GridRef};
pub use crate::grid::brick_layer::Cut;
pub use crate::grid::hits::{Hit, HitOutcome};
pub use crate::grid::mask::Mask;
pub use crate::grid::paste::PasteOptions;
pub use crate::grid::trace::{Block, Footprint};
pub use crate::patch::Patch;
#[cfg(feature = "mmap")]
pub use crate::store::{Access, FileInfo, GridFile, Limits, MappedGrid, Transaction};
#[cfg(feature = "std")]
pub use crate::{
    error::Damage,
    store::{FileBuilder, FileOptions, remove_unfinished_files, write_atomically},
};
#[cfg(feature = "world")]
pub use crate::{
    store::{Salvage, WorldOptions, backend, is_world_file},
    world::{Snapshot, World},
};

/// The places where a [`Grid`]'s bytes can be. Only generic code needs these names: the aliases
/// [`GridRef`] and [`GridMut`] take any grid.
pub mod storage {
    pub use crate::grid::borrowed::{Borrowed, BorrowedMut};
    pub use crate::grid::owned::Owned;
    pub use crate::grid::storage::{Storage, StorageMut};
    #[cfg(feature = "mmap")]
    pub use crate::store::{Image, InTransaction};
}

#[cfg(feature = "testing")]
pub mod testing;

#[cfg(all(feature = "mmap", feature = "world", doctest))]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/guide.md")]
#[doc = include_str!("../docs/history.md")]
#[doc = include_str!("../docs/merging.md")]
#[doc = include_str!("../docs/replicas.md")]
#[doc = include_str!("../docs/routes.md")]
#[doc = include_str!("../docs/storage.md")]
#[doc = include_str!("../docs/worlds.md")]
struct Manual;
