//! Where a world's bytes live.
//!
//! One engine and one format serve all storage. A [`Source`] is enough to read a world, and a
//! [`Backend`] is enough to keep one, with the same promises about crashes as a file has.
//!
//! | Back end | Keeps the world in |
//! |---|---|
//! | [`FileSystem`] | a file, which a compaction replaces by renaming another over it |
//! | [`Memory`] | bytes that outlive the `World` |
//! | [`Pool`] | a few files that were opened up front, where an open file cannot be renamed |
//!
//! ```
//! use bytegrid::backend::Memory;
//! use bytegrid::{Terrain, WorldOptions};
//!
//! let memory = Memory::new();
//! let mut world = WorldOptions::new().manual_upkeep().open_on(memory.clone())?;
//! let mut tx = world.begin()?;
//! tx.set_terrain((3, 4), Terrain::Lava)?;
//! tx.commit()?;
//! world.close()?;
//!
//! let world = WorldOptions::new().open_on(memory)?;
//! assert_eq!(world.get((3, 4))?.terrain(), Terrain::Lava);
//! # Ok::<(), bytegrid::Error>(())
//! ```
//!
//! The `backend` example implements one in about fifty lines.

mod file_system;
mod memory;
mod pool;
mod pool_record;

use std::io;
use std::sync::Arc;

pub use self::file_system::FileSystem;
pub(crate) use self::file_system::open_file;
pub use self::memory::Memory;
pub(crate) use self::memory::MemoryFile;
pub use self::pool::Pool;
#[cfg(feature = "testing")]
pub(crate) use self::pool_record::Record as PoolRecord;
use super::fs::Barrier;
use crate::error::Result;
pub use crate::world::source::Source;
use crate::world::source::SourceExt;

/// Bytes that can be changed in place.
///
/// # What a file must promise
///
/// - A read sees every write that has returned, on any thread, whether or not it is synced.
/// - Once [`sync`](Self::sync) succeeds, all earlier writes and changes of length survive a crash.
/// - Until then, a crash may leave anything in the 4 KiB pages that a write touched, and the length
///   may be any from before or after. No other page may be harmed.
/// - A write that fails may have stored any part of its bytes. One that finds no room should fail with
///   [`StorageFull`](io::ErrorKind::StorageFull), and one that only overwrites should not need any.
///
/// Calls may come from several threads at once, but writes never overlap each other.
///
/// # Example
///
/// A [`std::fs::File`] is one already. This one reverses the bits of each byte, so that a player cannot
/// read the save at a glance.
///
/// ```
/// use std::{fs, io};
///
/// use bytegrid::backend::{File, Source};
///
/// // Reversing keeps each byte in its place and keeps zeroes as they are, as a file must.
/// struct Reversed(fs::File);
///
/// impl Source for Reversed {
///     fn len(&self) -> io::Result<u64> {
///         self.0.len()
///     }
///
///     fn read_at(&self, offset: u64, bytes: &mut [u8]) -> io::Result<()> {
///         Source::read_at(&self.0, offset, bytes)?;
///         bytes.iter_mut().for_each(|byte| *byte = byte.reverse_bits());
///         Ok(())
///     }
/// }
///
/// impl File for Reversed {
///     fn write_at(&self, offset: u64, bytes: &[u8]) -> io::Result<()> {
///         let reversed: Vec<_> = bytes.iter().map(|byte| byte.reverse_bits()).collect();
///         File::write_at(&self.0, offset, &reversed)
///     }
///
///     fn set_len(&self, len: u64) -> io::Result<()> {
///         self.0.set_len(len)
///     }
///
///     fn sync(&self) -> io::Result<()> {
///         self.0.sync_all()
///     }
/// }
/// ```
pub trait File: Source {
    /// Writes all of `bytes`. The file grows if it is too short, and any gap reads as zeroes.
    fn write_at(&self, offset: u64, bytes: &[u8]) -> io::Result<()>;

    /// Cuts the file short, or makes it longer with zeroes.
    fn set_len(&self, len: u64) -> io::Result<()>;

    /// Makes all earlier writes and changes of length durable. After a failure, the world takes no more
    /// commits until it is opened again.
    fn sync(&self) -> io::Result<()>;

    /// A sync that is told its reason, so that the crate's tests can skip each in turn.
    #[doc(hidden)]
    fn sync_for(&self, _why: Barrier) -> io::Result<()> {
        self.sync()
    }
}

/// Storage for one world: a *live* file, and now and then a *staged* one that is to take its place.
///
/// [`WorldOptions::open_on`](crate::WorldOptions::open_on) calls [`open`](Self::open) once. To make the
/// first file, and for each compaction, the world calls [`stage`](Self::stage), writes and syncs that
/// file, and calls [`promote`](Self::promote) or [`discard`](Self::discard). Closing the world drops the
/// back end.
///
/// # What a back end must promise
///
/// - Its files keep the promises of [`File`].
/// - Only one world at a time writes to the storage. If another could, `open` must lock it out.
/// - Promotion is atomic: after a crash, `open` gives all of the old file or all of the new.
/// - A file that was live keeps its bytes for as long as any clone of its `Arc` lives, since old
///   snapshots go on reading it.
pub trait Backend: Send {
    /// The live file, or `None` if none has been promoted yet. If the last writer may have been killed
    /// during a promotion, this must make the outcome durable.
    fn open(&mut self) -> io::Result<Option<Arc<dyn File>>>;

    /// An empty file. It must not wait for one to be free: after an error, the world goes on in the
    /// live file and asks again later.
    fn stage(&mut self) -> io::Result<Arc<dyn File>>;

    /// Makes the staged file the live one. Once this succeeds, no crash may bring the old one back.
    fn promote(&mut self) -> Result<(), PromoteError>;

    /// Frees the staged file, which will not be promoted.
    fn discard(&mut self) {}

    /// Refuses if what is written to the live file can never be opened again, as when it has been
    /// deleted. It is asked before a commit is reported as durable, so it should be quick.
    fn check_live(&self) -> io::Result<()> {
        Ok(())
    }

    /// Refuses if promoting the staged file would change something that the user may care about, such as
    /// who owns the file. It is asked only for a compaction that the user did not call for.
    fn check_replacement(&self) -> io::Result<()> {
        Ok(())
    }

    /// How many more bytes can be stored, if that is known. A world compacts while there is still room
    /// for the copy. With no answer, it aims to stay within three times its closed size and 4 MiB.
    fn free_space(&self) -> Option<u64> {
        None
    }
}

/// Why a [promotion](Backend::promote) failed.
#[derive(Debug, thiserror::Error)]
pub enum PromoteError {
    /// The old file is certainly still the live one, so the world goes on in it.
    #[error(transparent)]
    Refused(io::Error),
    /// Either file may be live after a crash, so the world takes no more commits until it is opened
    /// again. The `?` operator gives this one.
    #[error(transparent)]
    Unknown(#[from] io::Error),
}

/// The calls of a [`File`], with the crate's errors.
pub(crate) trait FileExt: File {
    fn write(&self, offset: u64, bytes: &[u8]) -> Result<()> {
        self.write_at(offset, bytes).map_err(|cause| self.failed("write to", cause))
    }

    fn resize(&self, len: u64) -> Result<()> {
        self.set_len(len).map_err(|cause| self.failed("set the length of", cause))
    }

    fn flush(&self, why: Barrier) -> Result<()> {
        self.sync_for(why).map_err(|cause| self.failed("sync", cause))
    }
}

impl<F: File + ?Sized> FileExt for F {}
