//! The work that every store is given, and the stores that take part.

use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use bytegrid::{Cell, Grid, GridRef, Pos, Size};
use tempfile::TempDir;

use crate::chunked::Chunked;
use crate::common::LARGE;
use crate::databases::{Lmdb, Redb, Sqlite, SqliteZstd};

pub const SIZE: Size = Size::new(LARGE, LARGE);
/// The side of an area that is viewed.
pub const VIEW: u32 = 256;

/// The cells of such an area, in reading order.
pub type View = [Cell];

/// Reads cells. Each call sees one commit.
pub trait Read: Send {
    /// The sum of these cells' bytes.
    fn sum(&self, cells: &[Pos]) -> u64;
    /// Copies out the area that has this top-left corner.
    fn view(&self, corner: Pos, out: &mut View);
}

pub trait Store: Read {
    /// Inverts these cells' bytes, durably.
    fn commit(&mut self, cells: &[Pos]);
    /// A handle that another thread can read through while this one commits, if there can be one.
    fn reader(&self) -> Option<Box<dyn Read>> {
        None
    }
}

/// A store's name, and a function that saves a grid durably in an empty directory and keeps it open.
pub type Contender = (&'static str, fn(&Path, &Grid) -> Box<dyn Store>);

/// The databases, with the size of chunk that they read quickest.
pub const FOR_READS: [Contender; 3] = databases::<64>();
/// The databases, with the size of chunk that they commit quickest.
pub const FOR_WRITES: [Contender; 3] = databases::<32>();

pub const SQLITE_ZSTD: Contender = ("sqlite_zstd", Chunked::<SqliteZstd, 64>::save);

const fn databases<const SIDE: u32>() -> [Contender; 3] {
    [
        ("sqlite", Chunked::<Sqlite, SIDE>::save),
        ("lmdb", Chunked::<Lmdb, SIDE>::save),
        ("redb", Chunked::<Redb, SIDE>::save),
    ]
}

/// A new directory beside the build, since the system's temporary directory may not be on a disk.
pub fn scratch() -> TempDir {
    File::open(env!("CARGO_TARGET_TMPDIR")).unwrap().sync_all().unwrap();
    tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap()
}

/// An open store that holds `grid`, and the directory that it is in.
pub fn saved((_, save): Contender, grid: &Grid) -> (Box<dyn Store>, TempDir) {
    let dir = scratch();
    (save(dir.path(), grid), dir)
}

/// The disk space that a directory's files take.
pub fn mebibytes(dir: &Path) -> f64 {
    let files = fs::read_dir(dir).unwrap().filter_map(|entry| entry.ok()?.metadata().ok());
    files.map(|file| file.blocks()).sum::<u64>() as f64 / 2048.0
}

pub fn blank_view() -> Vec<Cell> {
    vec![Cell::default(); (VIEW * VIEW) as usize]
}

/// What every store must give for an area.
pub fn view_of(grid: GridRef<'_>, corner: Pos, out: &mut View) {
    for (y, row) in (corner.y..).zip(out.chunks_mut(VIEW as usize)) {
        let start = y as usize * grid.width() as usize + corner.x as usize;
        row.copy_from_slice(&grid.cells()[start..][..row.len()]);
    }
}
