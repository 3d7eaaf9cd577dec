//! Opening, keeping and closing a world.

use std::ffi::{c_char, c_void};

use bytegrid::world::{Durability, Reader};
use bytegrid::{World, WorldOptions};

use crate::args::{self, Growable, choice, required, text};
use crate::geometry::{bytegrid_area, optional_area};
use crate::outputs::{free_handle, give_handle};
use crate::status::{Result, bytegrid_status, guard};
use crate::writer::Writer;

/// A world, in memory or in a file, and its one writer.
pub struct bytegrid_world {
    pub(crate) writer: Writer,
    pub(crate) reader: Reader,
    durability: Durability,
}

/// One of the BYTEGRID_MODE_ constants.
pub type bytegrid_mode = u32;

/// The file must exist.
pub const BYTEGRID_MODE_OPEN: bytegrid_mode = 0;
/// The file must not exist, and is made.
pub const BYTEGRID_MODE_CREATE: bytegrid_mode = 1;
/// The file is made if it does not exist.
pub const BYTEGRID_MODE_OPEN_OR_CREATE: bytegrid_mode = 2;
/// An empty world takes the place of any file that exists.
pub const BYTEGRID_MODE_REPLACE: bytegrid_mode = 3;

/// The choices for a world. Zero or NULL gives each its default.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct bytegrid_options {
    /// The sizeof this struct.
    pub size: usize,
    /// The bounds of a new world, which has none by default. A world that exists keeps its own.
    pub bounds: *const bytegrid_area,
    /// The bytes of memory for tiles that were read from a file: 256 MiB by default.
    pub cache: usize,
    /// The most bytes of tiles and data that one transaction may change: 256 MiB by default.
    pub transaction_budget: usize,
}

unsafe impl Growable for bytegrid_options {}

impl bytegrid_options {
    pub(crate) unsafe fn for_a_file(&self) -> Result<WorldOptions> {
        let options = WorldOptions::new().bounds(optional_area(self.bounds)?);
        Ok(if self.cache == 0 { options } else { options.cache(self.cache) })
    }
}

impl bytegrid_world {
    fn new(mut world: World, options: &bytegrid_options) -> Self {
        if options.transaction_budget != 0 {
            world.set_transaction_budget(options.transaction_budget);
        }
        Self { reader: world.reader(), durability: world.durability(), writer: Writer::new(world) }
    }
}

impl Drop for bytegrid_world {
    /// The file is let go at once, even if a transaction's handle is still alive.
    fn drop(&mut self) {
        self.writer.take();
    }
}

/// Makes an empty world in memory. `options` is optional. Free the world with bytegrid_world_free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bytegrid_world_new(
    options: *const bytegrid_options,
    world: *mut *mut bytegrid_world,
) -> bytegrid_status {
    give_handle(world, "world", || {
        let options = args::options(options, "options")?;
        let bounded = optional_area(options.bounds)?.map(World::with_bounds).transpose()?;
        Ok(bytegrid_world::new(bounded.unwrap_or_default(), &options))
    })
}

/// Opens or makes a .bworld file, as its one writer. One that a crash left behind is brought to its last
/// commit. `options` is optional.
///
/// Free the world with bytegrid_world_free. Until then, a thread of its own keeps the file small.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bytegrid_world_open(
    path: *const c_char,
    mode: bytegrid_mode,
    options: *const bytegrid_options,
    world: *mut *mut bytegrid_world,
) -> bytegrid_status {
    const MODES: [fn(WorldOptions, &str) -> bytegrid::Result<World>; 4] = [
        |options, path| options.open(path),
        |options, path| options.create(path),
        |options, path| options.open_or_create(path),
        |options, path| options.replace(true).create(path),
    ];
    give_handle(world, "world", || {
        let (open, options) =
            (choice(mode, &MODES, "bytegrid_mode")?, args::options(options, "options")?);
        Ok(bytegrid_world::new(open(options.for_a_file()?, text(path, "path")?)?, &options))
    })
}

/// Makes a world in memory from the bytes of a .bworld file, and checks them all. `options` is optional.
/// Free the world with bytegrid_world_free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bytegrid_world_from_bytes(
    bytes: *const c_void,
    size: usize,
    options: *const bytegrid_options,
    world: *mut *mut bytegrid_world,
) -> bytegrid_status {
    give_handle(world, "world", || {
        let options = args::options(options, "options")?;
        Ok(bytegrid_world::new(World::from_bytes(args::bytes(bytes, size, "bytes")?)?, &options))
    })
}

/// Waits until all the commits so far are durable. It does not wait for an open transaction, and all the
/// threads that call it together share one sync.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bytegrid_sync(world: *const bytegrid_world) -> bytegrid_status {
    guard(|| {
        let world = required(world, "world")?;
        Ok(world.durability.wait_for(world.reader.latest()?.commit_number())?)
    })
}

/// Returns the oldest failure of the world's own thread that has not been reported, such as a full disk.
/// No transaction may be open.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bytegrid_upkeep_error(world: *const bytegrid_world) -> bytegrid_status {
    guard(|| {
        required(world, "world")?.writer.idle(|world| world.upkeep_error().map_or(Ok(()), Err))
    })
}

/// Rolls back any open transaction, makes every commit durable, and lets go of the file, even if it fails.
/// Closing again does nothing. The handle must still be freed, and snapshots go on working.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bytegrid_world_close(world: *mut bytegrid_world) -> bytegrid_status {
    guard(|| Ok(required(world, "world")?.writer.take().map_or(Ok(()), World::close)?))
}

/// Closes the world if it is open, without reporting a failure, and frees its handle. NULL is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bytegrid_world_free(world: *mut bytegrid_world) {
    free_handle(world);
}
