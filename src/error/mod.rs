//! The one error type.

#[cfg(feature = "std")]
mod damage;
mod kind;

use alloc::string::String;
#[cfg(feature = "std")]
use std::{io, path::PathBuf, vec::Vec};

#[cfg(feature = "std")]
pub use self::damage::Damage;
#[cfg(feature = "std")]
use self::damage::List;
pub use self::kind::ErrorKind;
use crate::geometry::{Area, Point, Pos, Rect, Size};

/// A result whose error is bytegrid's [`Error`].
pub type Result<T, E = Error> = core::result::Result<T, E>;

/// Why an operation was refused. Unless a variant says otherwise, nothing was changed.
///
/// A message names the place, the cause and any remedy, and holds no control characters from a
/// file, so it is safe to print. An underlying error is part of the message, and so is in the
/// variant's `cause` field, not its `source`.
///
/// [`kind`](Self::kind) sorts errors into a few classes. Most errors are mistakes of the caller. A
/// program that runs for long should also expect `InUse`, `Io`, `Damaged` and `Poisoned` from its
/// files, `TransactionTooLarge` from large edits, and `BudgetSpent` and `MemoryLimit` from searches.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's text and message explain its fields")]
pub enum Error {
    /// A cell is outside the grid, or outside the rectangle to which the call was confined.
    #[error("cell {pos} is outside {}", Bounds(*bounds))]
    #[non_exhaustive]
    OutOfBounds { pos: Pos, bounds: Rect },

    /// A rectangle is not wholly inside the grid.
    #[error("the rectangle {rect} leaves the {} grid", bounds.size())]
    #[non_exhaustive]
    RectOutOfBounds { rect: Rect, bounds: Rect },

    /// Cells of a world are outside its bounds, past [`Area::ALL`], or outside the area to which
    /// the call was confined.
    #[error("{} outside {}", Cells(*area), WorldBounds(*bounds))]
    #[non_exhaustive]
    OutOfArea { area: Area, bounds: Area },

    /// A size is past [`Size::MAX_SIDE`] or [`Size::MAX_AREA`].
    #[error(
        "a {size} grid is too large: the limits are 536870911 (2^29 - 1) a side and 2^40 cells"
    )]
    #[non_exhaustive]
    TooLarge { size: Size },

    /// Memory or address space could not be had.
    #[error("out of memory: cannot allocate {bytes} bytes")]
    #[non_exhaustive]
    OutOfMemory { bytes: u64 },

    /// Two things that must be the same size are not.
    #[error("expected a {expected} grid, but this one is {found}")]
    #[non_exhaustive]
    SizeMismatch { expected: Size, found: Size },

    /// An argument, or bytes that should encode one, makes no sense.
    #[error("invalid {what}: {cause}")]
    #[non_exhaustive]
    Invalid { what: &'static str, cause: String },

    /// A name, the metadata or the catalog does not fit the room that it has.
    #[error("{what} takes {len} bytes, but the limit is {limit}")]
    #[non_exhaustive]
    TooLong { what: &'static str, len: usize, limit: usize },

    /// A new block would overlap another.
    #[error("cell {pos} is in the way: it already holds a block")]
    #[non_exhaustive]
    Occupied { pos: Pos },

    /// The file was made without a brick layer.
    #[error("the file has no brick layer: add one with `add_bricks`, or `bytegrid add-bricks`")]
    NoBrickLayer,

    /// The brick layer's bytes do not describe a block.
    #[error("the block at cell {pos} is broken: {cause}")]
    #[non_exhaustive]
    BrokenBlock { pos: Pos, cause: &'static str },

    /// The edge of a copy, paste or resize runs through a block.
    #[error(
        "the edge cuts the block at {origin}: move the edge, or pass `Cut::LeaveOut` to drop the whole block"
    )]
    #[non_exhaustive]
    CutBlock { origin: Pos },

    /// As [`Occupied`](Self::Occupied), in a world.
    #[error("cell {point} is in the way: it already holds a block")]
    #[non_exhaustive]
    OccupiedAt { point: Point },

    /// As [`BrokenBlock`](Self::BrokenBlock), in a world.
    #[error("the block at cell {point} is broken: {cause}")]
    #[non_exhaustive]
    BrokenBlockAt { point: Point, cause: &'static str },

    /// As [`CutBlock`](Self::CutBlock), in a world.
    #[error(
        "the edge cuts the block at {origin}: move the edge, or pass `Cut::LeaveOut` to drop the whole block"
    )]
    #[non_exhaustive]
    CutBlockAt { origin: Point },

    /// The call needs a block, and the cell has none.
    #[error("there is no block at cell {point}")]
    #[non_exhaustive]
    NoBlock { point: Point },

    /// The world has no layer of this name.
    #[error("there is no layer named {name:?}")]
    #[non_exhaustive]
    NoSuchLayer { name: String },

    /// The world already has a layer of this name.
    #[error("there is already a layer named {name:?}")]
    #[non_exhaustive]
    LayerExists { name: String },

    /// A layer holds another type than was asked for, or holds it on edges and not cells, or the
    /// reverse.
    #[error("layer {name:?} holds {found}, not {expected}")]
    #[non_exhaustive]
    WrongLayerType { name: String, expected: String, found: String },

    /// A layer's handle means nothing in this world, or in this version of it.
    #[error(
        "the handle's layer is not here: it is another world's, was removed or rolled back, or is newer than the snapshot"
    )]
    UnknownLayer,

    /// The call cannot be made now: a transaction is open where none may be, or the reverse.
    #[error("{cause}")]
    #[non_exhaustive]
    WrongState { cause: &'static str },

    /// The world is not in the state from which the changes were made.
    #[error("the changes do not fit the world: {place} is not as they expect")]
    #[non_exhaustive]
    ChangeConflict { place: String },

    /// The changes of a merge were asked for, with no side for which to settle its conflicts.
    #[error("the two sides conflict, first in {place}: say which side to prefer")]
    #[non_exhaustive]
    MergeConflict { place: String },

    /// An update follows on from one that the replica never got.
    #[error(
        "the update starts from commit {from}, but the replica is at commit {replica} or holds another area: ask for an update since the replica's version"
    )]
    #[non_exhaustive]
    UpdateGap { from: u64, replica: u64 },

    /// No update can bring the replica up to date.
    #[error("the replica must start again from nothing: {cause}")]
    #[non_exhaustive]
    Diverged { cause: &'static str },

    /// Too few of the 127 block ids are unused.
    #[error("out of block ids: {needed} needed, but {free} of the 127 are free")]
    #[non_exhaustive]
    OutOfIds { needed: u32, free: u32 },

    /// Hitting a block again and again would loop, or turn it into an id with no kind.
    #[error("the hit chain of block id {id} {cause}")]
    #[non_exhaustive]
    BadHitChain { id: u8, cause: String },

    /// The catalog has no kind for this id.
    #[error("block id {id} has no kind in the catalog")]
    #[non_exhaustive]
    UnknownKind { id: u8 },

    /// A pasted block's id means something else in the target.
    #[error("block id {id} means another kind in the target: paste with `remap_ids`")]
    #[non_exhaustive]
    KindConflict { id: u8 },

    /// A flag that is set in pasted cells has another name in the target.
    #[error(
        "flag {flag} is {from:?} in the source but {to:?} in the target: rename it, or paste with `allow_other_flag_names`"
    )]
    #[non_exhaustive]
    FlagConflict { flag: u8, from: String, to: String },

    /// The grid is not in the state from which the patch was made.
    #[error("the patch does not fit the grid: {place} is not as it expects")]
    #[non_exhaustive]
    PatchConflict { place: String },

    /// More mines were asked for than there are cells to hold them.
    #[error("{asked} mines do not fit: there is room for at most {most}")]
    #[non_exhaustive]
    TooManyMines { asked: u64, most: u64 },

    /// A search visited as many cells as its [`Scope`](crate::Scope) allows, with no answer yet.
    #[error("the budget of {cells} cells was spent before the search had an answer")]
    #[non_exhaustive]
    BudgetSpent { cells: u64 },

    /// Working memory would pass its limit.
    #[error(
        "the work needs more than its limit of {limit} bytes of memory: confine it to a smaller rectangle"
    )]
    #[non_exhaustive]
    MemoryLimit { limit: usize },

    /// The edit would take the transaction past its memory budget. Earlier edits stay valid.
    #[error(
        "the edit would take the transaction past its memory budget of {budget} bytes: commit sooner, or edit less at once"
    )]
    #[non_exhaustive]
    TransactionTooLarge { budget: usize },

    /// Text is not in the format that it should be in. Lines and columns count from 1.
    #[error("line {line}, column {column}: {cause}")]
    #[non_exhaustive]
    Parse { line: usize, column: usize, cause: String },

    /// A line of an edit script was refused. The file is at its last commit.
    #[cfg(any(feature = "mmap", feature = "world"))]
    #[error("line {line}: {cause}")]
    #[non_exhaustive]
    Script { line: usize, cause: Box<Error> },

    /// The format cannot hold all of the grid.
    #[error("the {format} format would drop {dropped}")]
    #[non_exhaustive]
    Lossy { format: &'static str, dropped: String },

    /// The caller's reader or writer failed.
    #[cfg(feature = "std")]
    #[error(transparent)]
    Stream(#[from] io::Error),

    /// The operating system refused something on a grid file.
    #[cfg(feature = "std")]
    #[error("cannot {action} {path:?}: {cause}")]
    #[non_exhaustive]
    Io { action: &'static str, path: PathBuf, cause: io::Error },

    /// There is already a file where a new one was to go.
    #[cfg(feature = "std")]
    #[error("{path:?} already exists")]
    #[non_exhaustive]
    AlreadyExists { path: PathBuf },

    /// Another handle, in this program or another, holds a lock that excludes this one.
    #[cfg(feature = "std")]
    #[error(
        "{path:?} is in use: a file has one writer at a time, and only a world can be read meanwhile"
    )]
    #[non_exhaustive]
    InUse { path: PathBuf },

    /// The file is something else.
    #[cfg(feature = "std")]
    #[error("{path:?} is not a bytegrid file: {cause}")]
    #[non_exhaustive]
    NotAGridFile { path: PathBuf, cause: &'static str },

    /// The file is not a world, though it may be a grid.
    #[cfg(feature = "world")]
    #[error("{path:?} is not a world file: {cause}")]
    #[non_exhaustive]
    NotAWorldFile { path: PathBuf, cause: &'static str },

    /// The file is sound, but needs a later release.
    #[cfg(feature = "std")]
    #[error(
        "{path:?} is too new (format version {version}, features {features:#x}): upgrade bytegrid"
    )]
    #[non_exhaustive]
    TooNew { path: PathBuf, version: u32, features: u32 },

    /// The file is not as it was written. The list stops at 100 places.
    #[cfg(feature = "std")]
    #[error("{path:?} is damaged: {}", List(damage))]
    #[non_exhaustive]
    Damaged { path: PathBuf, damage: Vec<Damage> },

    /// A sync, or a write that cannot be taken back, failed. Whether the last commit reached the
    /// disk is unknown, and the handle takes no more writes: open the file again to find out.
    #[cfg(feature = "std")]
    #[error(
        "writing to {path:?} failed ({cause}), so the last commit may or may not be stored: open the file again"
    )]
    #[non_exhaustive]
    Poisoned { path: PathBuf, cause: io::Error },

    /// A world was closed with every commit stored, but its file is larger than it need be, and will go
    /// on growing until the cause is removed.
    #[cfg(feature = "world")]
    #[error("every commit is stored, but the file could not be compacted: {cause}")]
    #[non_exhaustive]
    NotCompacted { cause: Box<Error> },
}

impl Error {
    #[cold]
    pub(crate) fn invalid(what: &'static str, cause: impl Into<String>) -> Self {
        Self::Invalid { what, cause: cause.into() }
    }

    /// For work that may fail with no harm, or be tried another way. It gives the error back to be
    /// ignored, unless a source was interrupted, which must end the whole call.
    pub(crate) fn unless_interrupted(self) -> Result<Self> {
        match &self {
            #[cfg(feature = "std")]
            Self::Io { cause, .. } if cause.kind() == io::ErrorKind::Interrupted => Err(self),
            _ => Ok(self),
        }
    }
}

/// Refuses a size past the limits.
pub(crate) fn check_size(size: Size) -> Result<()> {
    let fits = size.width.max(size.height) <= Size::MAX_SIDE && size.area() <= Size::MAX_AREA;
    if fits { Ok(()) } else { Err(Error::TooLarge { size }) }
}

/// Refuses a length past its limit.
pub(crate) fn check_len(what: &'static str, len: usize, limit: usize) -> Result<()> {
    if len <= limit { Ok(()) } else { Err(Error::TooLong { what, len, limit }) }
}

/// Refuses a cell outside `bounds`.
#[inline]
pub(crate) fn check_pos(pos: Pos, bounds: Rect) -> Result<()> {
    if bounds.contains(pos) { Ok(()) } else { Err(Error::OutOfBounds { pos, bounds }) }
}

struct Cells(Area);

impl core::fmt::Display for Cells {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        match self.0.cell_count() {
            1 => write!(f, "cell {} is", self.0.top_left()),
            _ => write!(f, "the area {} reaches", self.0),
        }
    }
}

struct WorldBounds(Area);

impl core::fmt::Display for WorldBounds {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        match self.0 {
            Area::ALL => f.write_str("the limits of a world, -1073741824 to 1073741823"),
            bounds => write!(f, "the bounds, {bounds}"),
        }
    }
}

struct Bounds(Rect);

impl core::fmt::Display for Bounds {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        match self.0.top_left() {
            Pos { x: 0, y: 0 } => write!(f, "the {} area", self.0.size()),
            _ => write!(f, "the area {}", self.0),
        }
    }
}
