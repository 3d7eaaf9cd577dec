//! Bytes that can be read at any offset, which is all that a snapshot needs of its file.

use std::io::{self, Cursor, ErrorKind};
use std::path::Path;
use std::sync::Arc;

use crate::error::{Damage, Error, Result};

/// The bytes of a world file, wherever they are: an asset in an archive, say, or an object in a store
/// that serves ranges. [`Snapshot::from_source`](super::Snapshot::from_source) reads one on demand.
///
/// Any number of threads may read at once. All that is read is checked, so a source that fails, ends
/// early or gives wrong bytes causes an error, and never a wrong value.
#[allow(clippy::len_without_is_empty, reason = "an empty source is never a world")]
pub trait Source: Send + Sync {
    /// How many bytes there are.
    fn len(&self) -> io::Result<u64>;

    /// Fills all of `bytes` from `offset` on, or fails with
    /// [`UnexpectedEof`](ErrorKind::UnexpectedEof) if there are too few.
    ///
    /// After most errors, the bytes may be asked for again in another way. To cancel the call that needs
    /// them, as on Ctrl-C, fail with [`Interrupted`](ErrorKind::Interrupted).
    fn read_at(&self, offset: u64, bytes: &mut [u8]) -> io::Result<()>;

    /// What error messages call it.
    fn name(&self) -> &Path {
        Path::new("<bytes>")
    }

    /// Its absolute path, if it is in the file system. [`Snapshot::path`](super::Snapshot::path)
    /// returns this.
    fn path(&self) -> Option<&Path> {
        None
    }
}

/// A cursor wraps anything that holds bytes, such as a `&'static [u8]`. Its position is ignored.
impl<T: AsRef<[u8]> + Send + Sync> Source for Cursor<T> {
    fn len(&self) -> io::Result<u64> {
        Ok(self.get_ref().as_ref().len() as u64)
    }

    fn read_at(&self, offset: u64, bytes: &mut [u8]) -> io::Result<()> {
        let rest = usize::try_from(offset).ok().and_then(|at| self.get_ref().as_ref().get(at..));
        io::Read::read_exact(&mut rest.unwrap_or_default(), bytes)
    }
}

impl<S: Source + ?Sized> Source for Arc<S> {
    fn len(&self) -> io::Result<u64> {
        S::len(self)
    }

    fn read_at(&self, offset: u64, bytes: &mut [u8]) -> io::Result<()> {
        S::read_at(self, offset, bytes)
    }

    fn name(&self) -> &Path {
        S::name(self)
    }

    fn path(&self) -> Option<&Path> {
        S::path(self)
    }
}

/// The calls of a [`Source`], with the crate's errors.
pub(crate) trait SourceExt: Source {
    fn length(&self) -> Result<u64> {
        self.len().map_err(|cause| self.failed("read", cause))
    }

    /// Fills `bytes`, and returns whether the source was long enough.
    fn fill(&self, offset: u64, bytes: &mut [u8]) -> Result<bool> {
        match self.read_at(offset, bytes) {
            Ok(()) => Ok(true),
            Err(cause) if cause.kind() == ErrorKind::UnexpectedEof => Ok(false),
            Err(cause) => Err(self.failed("read", cause)),
        }
    }

    #[cold]
    fn failed(&self, action: &'static str, cause: io::Error) -> Error {
        Error::from_io(action, self.name(), cause)
    }

    #[cold]
    fn damage(&self, what: impl ToString) -> Error {
        Error::Damaged { path: self.name().into(), damage: vec![Damage::Other(what.to_string())] }
    }
}

impl<S: Source + ?Sized> SourceExt for S {}

impl Error {
    /// Wraps this error, so that it can pass through a trait whose methods return `io::Result`.
    pub(crate) fn into_io(self) -> io::Error {
        let kind = match &self {
            Self::Io { cause, .. } => cause.kind(),
            _ => ErrorKind::Other,
        };
        io::Error::new(kind, self)
    }

    /// The error that [`into_io`](Self::into_io) wrapped, or else a new one that has this cause.
    pub(crate) fn from_io(action: &'static str, path: &Path, cause: io::Error) -> Self {
        cause.downcast().unwrap_or_else(|cause| Self::Io { action, path: path.into(), cause })
    }
}
