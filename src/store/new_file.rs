//! Making a file under a temporary name, and giving it its real one only when it is whole.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tempfile::TempPath;

use super::checksum;
use super::disk::{Barrier, Disk};
use super::header::Header;
use super::layout::{BODY, Layout, PAGE};
use super::locked::{ATTEMPTS, Locked, Role, io_error};
use super::os;
use crate::encoding::region::Region;
use crate::error::{Error, Result};
use crate::grid::borrowed::GridRef;
use crate::kernel::scan::{self, Test};

/// Pages are gathered up to this many bytes, which stay in cache from checksum to write.
const BATCH: usize = 256 << 10;

/// What to do about a file that already has the name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Existing {
    Refuse,
    Replace,
    /// Replace it: the caller holds its exclusive lock.
    #[cfg(feature = "mmap")]
    ReplaceOwn,
}

#[derive(Debug)]
pub(crate) struct NewFile {
    file: Locked,
    /// Removes the file when dropped.
    temporary: TempPath,
    existing: Existing,
    pub(crate) layout: Layout,
    digest: u64,
    /// Bytes that are not written yet, from the page boundary `batch_start` on.
    batch: Vec<u8>,
    batch_start: usize,
}

impl NewFile {
    pub(crate) fn create(
        path: &Path,
        layout: Layout,
        existing: Existing,
        disk: &Arc<dyn Disk>,
    ) -> Result<Self> {
        let real_path = resolve(path).map_err(io_error("create", path))?;
        // Refuse now what would be refused after all the work.
        match existing {
            Existing::Refuse if fs::symlink_metadata(path).is_ok() => {
                return Err(Error::AlreadyExists { path: path.into() });
            }
            Existing::Replace if real_path.exists() => {
                drop(Locked::open(path, Role::Replacer, disk)?)
            }
            _ => {}
        }
        let mut builder = tempfile::Builder::new();
        builder.prefix(".bytegrid-").suffix(".tmp");
        let old_permissions = fs::metadata(&real_path).ok().map(|old| old.permissions());
        if let Some(usual) = os::usual_permissions().filter(|_| old_permissions.is_none()) {
            builder.permissions(usual);
        }
        let made = builder.tempfile_in(real_path.parent().unwrap_or(&real_path));
        let (file, temporary) =
            made.map_err(|error| io_error("create", path)(error.kind().into()))?.into_parts();
        old_permissions
            .map_or(Ok(()), |old| file.set_permissions(old))
            .map_err(io_error("create", path))?;
        os::request_holes(&file);
        // Locked from the start, so that no one else can get in between naming it and opening it.
        let file = Locked::lock(file, path, real_path, Role::Replacer, disk)?;
        file.set_len(layout.end as u64)?;
        Ok(Self {
            file,
            temporary,
            existing,
            layout,
            digest: 0,
            batch: Vec::new(),
            batch_start: BODY,
        })
    }

    /// Writes all of a grid, reading only what may be other than zero.
    pub(crate) fn put_grid(&mut self, grid: GridRef<'_>) -> Result<()> {
        Region::ALL.into_iter().try_for_each(|region| self.put_region(grid, region))
    }

    pub(crate) fn put_region(&mut self, grid: GridRef<'_>, region: Region) -> Result<()> {
        let (bytes, place) = (grid.bytes(region), self.layout.region(region));
        grid.runs_of(region, 0..bytes.len().min(place.len()))
            .try_for_each(|run| self.put(place.start + run.start, &bytes[run]))
    }

    /// Sets bytes of the body. All that go in one page must come one after another, in order.
    pub(crate) fn put(&mut self, mut offset: usize, mut bytes: &[u8]) -> Result<()> {
        while !bytes.is_empty() {
            let batch_end = self.batch_start + self.batch.len();
            if offset < batch_end
                || offset > batch_end.next_multiple_of(PAGE)
                || offset >= self.batch_start + BATCH
            {
                self.flush()?;
                self.batch_start = offset / PAGE * PAGE;
            }
            let (piece, rest) = bytes.split_at(bytes.len().min(self.batch_start + BATCH - offset));
            self.batch.resize(offset - self.batch_start, 0);
            self.batch.extend_from_slice(piece);
            (offset, bytes) = (offset + piece.len(), rest);
        }
        Ok(())
    }

    /// Writes the batch and its checksums, and leaves pages of zeroes as holes.
    fn flush(&mut self) -> Result<()> {
        self.batch.resize(self.batch.len().next_multiple_of(PAGE), 0);
        let pages: Vec<_> = (self.batch_start / PAGE..)
            .zip(self.batch.chunks(PAGE))
            .filter(|(_, bytes)| scan::any(bytes, Test::NON_ZERO))
            .collect();
        for run in pages.chunk_by(|(page, _), (next, _)| page + 1 == *next) {
            let mut entries = Vec::with_capacity(4 * run.len());
            for &(page, bytes) in run {
                let checksum = checksum::of_page(bytes);
                self.digest = self.digest.wrapping_add(checksum::digest_term(page, checksum));
                entries.extend(checksum.to_le_bytes());
            }
            let first = run[0].0;
            self.file.write(
                (first * PAGE) as u64,
                &self.batch[first * PAGE - self.batch_start..][..run.len() * PAGE],
            )?;
            self.file.write(self.layout.entry(first) as u64, &entries)?;
        }
        self.batch.clear();
        Ok(())
    }

    /// Syncs the file, names it and syncs the name. It is returned still locked.
    pub(crate) fn finish(mut self, commit: u64) -> Result<Locked> {
        self.flush()?;
        let Self { file, mut temporary, existing, layout, digest, .. } = self;
        file.write(0, &Header { layout, sequence: 1, commit, digest, salt: 0 }.encode().repeat(2))?;
        file.sync(Barrier::NewFile)?;
        for _ in 0..ATTEMPTS {
            // The old file stays locked until it has lost its name, or a writer could open it and
            // then commit to a file that no one will ever see again.
            let (replace, _old) = match existing {
                Existing::Replace => {
                    match Locked::open(&file.real_path, Role::Replacer, &file.disk) {
                        Err(error) if error.is_io(ErrorKind::NotFound) => (false, None),
                        old => (true, Some(old?)),
                    }
                }
                other => (other != Existing::Refuse, None),
            };
            match if replace {
                temporary.persist(&file.real_path)
            } else {
                temporary.persist_noclobber(&file.real_path)
            } {
                Ok(()) => return file.sync_name(Barrier::NewName).map(|()| file),
                Err(failed) if failed.error.kind() != ErrorKind::AlreadyExists => {
                    return Err(file.error("name")(failed.error));
                }
                Err(_) if existing == Existing::Refuse => break,
                Err(failed) => temporary = failed.path,
            }
        }
        Err(Error::AlreadyExists { path: file.path.clone() })
    }
}

/// Follows links, so that saving through one replaces the file and keeps the link.
fn resolve(path: &Path) -> std::io::Result<PathBuf> {
    match fs::canonicalize(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => match fs::read_link(path) {
            // Links that loop are another error, so this ends.
            Ok(target) => resolve(&path.with_file_name(target)),
            Err(_) => std::path::absolute(path),
        },
        resolved => resolved,
    }
}
