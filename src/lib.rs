//! A bit-packed 2D grid storage engine: one byte a cell, in memory or in one memory-mapped file
//! with crash-safe commits.
//!
//! A [`Cell`] holds a [`Terrain`], two walls and four [`Flag`]s. An optional second byte, the brick
//! layer, holds blocks of any [`Shape`]. Start at [`Grid`].
//!
//! ```
//! # #[cfg(feature = "mmap")] {
//! use bytegrid::{BlockId, Grid, GridFile, Rect, Shape, Side, Terrain};
//!
//! # let dir = tempfile::tempdir()?;
//! # let path = dir.path().join("world.bgrid");
//! let mut grid = Grid::new((64, 48))?;
//! grid.set_terrain((3, 4), Terrain::Lava)?;
//! grid.set_wall((3, 4), Side::Left, true)?; // the right wall of (2, 4)
//! grid.place_block((10, 2), BlockId::new(7)?, &Shape::parse("###/.#.")?)?;
//! grid.save(&path)?;
//!
//! // SAFETY: only bytegrid writes to this file while it is open.
//! let mut file = unsafe { GridFile::open(&path)? };
//! let mut tx = file.begin()?;
//! tx.fill(Rect::new((0, 0), (8, 8)), Terrain::Water)?;
//! tx.remove_block((11, 3))?; // any of its cells will do
//! tx.commit()?;
//! # }
//! # Ok::<(), bytegrid::Error>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | read and edit cells, walls and blocks | [`Grid`], [`Pattern`], [`Catalog`] |
//! | keep a grid in a file | [`Grid::save`], [`Grid::load`], [`MappedGrid`], [`GridFile`], [`FileBuilder`] |
//! | undo, or keep a replica | [`Patch`] |
//! | find routes, regions and lines of sight | [`search`] |
//! | bounce a ball, or cast a ray | [`collide`] |
//! | make mazes, or play minesweeper | [`maze`], [`mines`] |
//! | read and write other formats, or draw | [`formats`], [`render`], [`script`] |
//!
//! Arguments come in one order: where, then what, then how.
//!
//! # Features
//!
//! | Feature | Default | Adds |
//! |---|---|---|
//! | `std` | yes | saving, loading, text formats, drawing, and SIMD chosen at run time |
//! | `mmap` | yes | [`MappedGrid`], [`GridFile`] and transactions |
//! | `png` | no | pictures |
//! | `serde` | no | `Serialize` and a checked `Deserialize` |
//! | `cli` | no | the `bytegrid` command |
//!
//! With none of them, the crate needs only `alloc`.
#![cfg_attr(not(feature = "std"), no_std)]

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
mod patch;
#[cfg(feature = "std")]
mod store;

pub use crate::catalog::Catalog;
pub use crate::catalog::kind::{Kind, OnHit};
pub use crate::encoding::cell::{Cell, Flag, Terrain, Walls};
pub use crate::encoding::link::BlockId;
pub use crate::encoding::pattern::Pattern;
pub use crate::encoding::shape::Shape;
pub use crate::error::{Error, Result};
pub use crate::geometry::{Area, Point, Pos, Position, Rect, Scope, Side, Size, Transform};
pub use crate::grid::Grid;
pub use crate::grid::borrowed::{GridMut, GridRef};
pub use crate::grid::copy::Cut;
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
    store::{WorldOptions, is_world_file},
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

#[cfg(all(feature = "mmap", doctest))]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/guide.md")]
struct Manual;
