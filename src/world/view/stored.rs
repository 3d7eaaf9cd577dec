//! What a file needs of a view: how much of it is stored, and moving it onto a stored ancestor.

use std::path::Path;

use super::View;
use crate::error::Result;

impl View {
    /// The absolute path of the file that it reads, if that is in the file system.
    pub(crate) fn file_path(&self) -> Option<&Path> {
        self.backing.as_ref()?.file.path()
    }

    /// The folder that its file is in.
    #[cfg(any(feature = "ldtk", feature = "tiled"))]
    pub(crate) fn folder(&self) -> Option<&Path> {
        self.file_path()?.parent()
    }

    /// The memory of its trees and of its recent history, outside the cache.
    pub(crate) fn memory(&self) -> usize {
        self.planes.iter().map(|plane| plane.root.content.total_memory()).sum::<usize>()
            + self.history_memory()
    }

    /// The memory of the entries of its history that have not been filed.
    pub(crate) fn history_memory(&self) -> usize {
        self.ledger.as_ref().map_or(0, |ledger| ledger.memory())
    }

    /// The bytes of the file that its trees point at.
    pub(crate) fn stored_len(&self) -> u64 {
        self.planes.iter().map(|plane| plane.root.content.stored_len()).sum()
    }

    /// How much work it is to read or write all of it, in about bytes.
    pub(crate) fn weight(&self) -> u64 {
        self.stored_len() + self.memory() as u64
    }

    /// An equal view, made of `base`, which is of an earlier commit or the same, and of what is newer.
    /// It takes the tags and the policy of `base`, since those change only while no transaction or job is
    /// under way.
    pub(crate) fn rebased(&self, base: &Self) -> Result<Self> {
        let mut view =
            Self { backing: base.backing.clone(), tags: base.tags.clone(), ..self.duplicate() };
        view.ledger =
            base.ledger.as_ref().map(|base| self.ledger.as_ref().unwrap_or(base).rebased(base));
        for (index, plane) in view.planes.iter_mut().enumerate() {
            if let Some(tree) =
                base.tree_like(plane.spec, index).filter(|_| plane.born <= base.commit)
            {
                *plane = plane.rebased(tree, base.commit)?;
            }
        }
        Ok(view)
    }
}
