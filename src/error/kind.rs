//! The broad classes of errors.

use super::Error;

/// The class of an [`Error`], for a caller that handles errors by class, such as a binding that
/// turns them into another language's exceptions or codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An argument makes no sense, such as a cell that is out of bounds.
    Invalid,
    /// The world has no layer of that name.
    NoSuchLayer,
    /// The call cannot be made now, for example because a transaction is open.
    State,
    /// The contents are not as the edit needs them: a block is in the way, or changes do not fit.
    Conflict,
    /// An update follows on from one that was lost. Send the replica's version again.
    UpdateGap,
    /// No update can bring the replica up to date. Start it again from a new world.
    Diverged,
    /// A file or a text is not in the right format, or a format cannot hold the contents.
    Format,
    /// Stored bytes are not as they were written.
    Damaged,
    /// The call would pass a limit or a budget.
    Limit,
    /// Memory could not be allocated.
    OutOfMemory,
    /// There is already a file where a new one was to go.
    AlreadyExists,
    /// Another handle has locked the file.
    InUse,
    /// The operating system refused something, or the caller's reader or writer failed.
    Io,
    /// A write failed in a way that leaves the file's state unknown. Open it again.
    Poisoned,
    /// A world was closed with every commit stored, but its file could not be made smaller.
    NotCompacted,
}

impl Error {
    /// The class of this error. A refused line of a script has the class of its cause.
    pub fn kind(&self) -> ErrorKind {
        use Error::*;
        match self {
            NoSuchLayer { .. } => ErrorKind::NoSuchLayer,
            WrongState { .. } => ErrorKind::State,
            Occupied { .. } | OccupiedAt { .. } | KindConflict { .. } | FlagConflict { .. } => {
                ErrorKind::Conflict
            }
            ChangeConflict { .. } | MergeConflict { .. } | PatchConflict { .. } => {
                ErrorKind::Conflict
            }
            UpdateGap { .. } => ErrorKind::UpdateGap,
            Diverged { .. } => ErrorKind::Diverged,
            Parse { .. } | Lossy { .. } => ErrorKind::Format,
            BrokenBlock { .. } | BrokenBlockAt { .. } => ErrorKind::Damaged,
            TooLarge { .. } | TooLong { .. } | OutOfIds { .. } => ErrorKind::Limit,
            BudgetSpent { .. } | MemoryLimit { .. } | TransactionTooLarge { .. } => {
                ErrorKind::Limit
            }
            OutOfMemory { .. } => ErrorKind::OutOfMemory,
            #[cfg(any(feature = "mmap", feature = "world"))]
            Script { cause, .. } => cause.kind(),
            #[cfg(feature = "std")]
            NotAGridFile { .. } | TooNew { .. } => ErrorKind::Format,
            #[cfg(feature = "world")]
            NotAWorldFile { .. } => ErrorKind::Format,
            #[cfg(feature = "world")]
            NotCompacted { .. } => ErrorKind::NotCompacted,
            #[cfg(feature = "std")]
            Damaged { .. } => ErrorKind::Damaged,
            #[cfg(feature = "std")]
            AlreadyExists { .. } => ErrorKind::AlreadyExists,
            #[cfg(feature = "std")]
            InUse { .. } => ErrorKind::InUse,
            #[cfg(feature = "std")]
            Stream(_) | Io { .. } => ErrorKind::Io,
            #[cfg(feature = "std")]
            Poisoned { .. } => ErrorKind::Poisoned,
            _ => ErrorKind::Invalid,
        }
    }
}
