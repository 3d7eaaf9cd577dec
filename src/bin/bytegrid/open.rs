//! The one place where the command accepts the contract of a memory mapping.
//!
//! Like any tool that maps its input, it trusts other programs not to write to the file or
//! truncate it meanwhile. `docs/command-line.md` tells users so.
#![allow(unsafe_code)]

use std::path::Path;

use bytegrid::{GridFile, MappedGrid, Result};

pub fn reader(path: &Path) -> Result<MappedGrid> {
    // SAFETY: see above.
    unsafe { MappedGrid::open(path) }
}

pub fn writer(path: &Path) -> Result<GridFile> {
    // SAFETY: see above.
    unsafe { GridFile::open(path) }
}
