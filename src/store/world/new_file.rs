//! A world file that does not have its name yet: that of a save, a build or a compaction.

use super::appender::{Appender, Pause, Space};
use super::header::{BODY, Header};
use crate::error::Result;
use crate::store::fs::StagedFile;

#[derive(Debug)]
pub(super) struct NewFile {
    pub(super) staged: StagedFile,
    space: Space,
}

impl NewFile {
    pub(super) fn new(staged: StagedFile) -> Self {
        Self { staged, space: Space::after(BODY) }
    }

    pub(super) fn appender<'a>(&'a self, pause: Pause<'a>) -> Appender<'a> {
        Appender::new(&self.staged.file, &self.space, pause)
    }

    /// Fills both header slots, which makes it a closed file that is ready for its name.
    pub(super) fn finish(self, header: &Header) -> Result<StagedFile> {
        self.staged.file.write(0, &header.encode_both()).map(|()| self.staged)
    }
}
