//! Reading a file's bytes, whether they are on a disk or in memory.

use std::io::ErrorKind;
use std::iter::successors;
use std::ops::Range;
use std::path::Path;

use crate::error::{Damage, Error, Result};

/// The bytes of a file, which may have holes. Errors carry its path.
pub trait Contents: Send + Sync {
    /// The path as the caller spelled it, for messages.
    fn path(&self) -> &Path;

    fn len(&self) -> Result<u64>;

    /// Fills all of `bytes`, or fails with `UnexpectedEof` if the file ends first.
    fn read(&self, offset: u64, bytes: &mut [u8]) -> Result<()>;

    /// The first offset in `range` that is not in a hole.
    fn data_start(&self, range: Range<u64>) -> Option<u64>;

    /// The end of the data that `range` starts in. Some file systems walk all the way to the next
    /// hole to answer this, however short the range is.
    fn data_end(&self, range: Range<u64>) -> u64;

    /// Each stretch of `range` that is not a hole.
    fn data_in(&self, range: Range<u64>) -> impl Iterator<Item = Range<u64>> {
        let next = move |from: u64| {
            let start = self.data_start(from..range.end)?;
            Some(start..self.data_end(start..range.end))
        };
        successors(next(range.start), move |last| next(last.end))
    }

    fn damaged(&self, what: impl ToString) -> Error {
        Error::Damaged { path: self.path().into(), damage: vec![Damage::Other(what.to_string())] }
    }
}

/// A whole file that is in memory. It has no holes.
pub(crate) struct FileBytes<'a>(pub(crate) &'a [u8]);

impl Contents for FileBytes<'_> {
    fn path(&self) -> &Path {
        Path::new("<bytes>")
    }

    fn len(&self) -> Result<u64> {
        Ok(self.0.len() as u64)
    }

    fn read(&self, offset: u64, bytes: &mut [u8]) -> Result<()> {
        let rest = usize::try_from(offset).ok().and_then(|offset| self.0.get(offset..));
        let found = rest.and_then(|rest| rest.get(..bytes.len())).ok_or_else(|| Error::Io {
            action: "read",
            path: self.path().into(),
            cause: ErrorKind::UnexpectedEof.into(),
        })?;
        bytes.copy_from_slice(found);
        Ok(())
    }

    fn data_start(&self, range: Range<u64>) -> Option<u64> {
        (!range.is_empty()).then_some(range.start)
    }

    fn data_end(&self, range: Range<u64>) -> u64 {
        range.end
    }
}
