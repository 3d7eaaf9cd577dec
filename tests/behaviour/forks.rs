//! Who keeps a grid's file after a fork.

use std::io::{PipeWriter, Read, Write};
use std::path::Path;

use bytegrid::{FileOptions, Grid, GridFile, Result, Terrain};

use crate::{assert_refused, scratch};

fn open(path: &Path) -> Result<GridFile> {
    // SAFETY: only bytegrid writes to the file.
    unsafe { GridFile::open_or_create(path, (8, 8), &FileOptions::new()) }
}

fn commit_lava(file: &mut GridFile, x: u32) -> Result<u64> {
    let mut tx = file.begin()?;
    tx.set_terrain((x, 0), Terrain::Lava)?;
    tx.commit()
}

/// A child that waits to be told to go on.
struct Child(libc::pid_t, PipeWriter);

fn fork(file: GridFile, act: impl FnOnce(GridFile) -> bool) -> (GridFile, Child) {
    let (mut wait, go) = std::io::pipe().unwrap();
    // SAFETY: the child takes no lock but the allocator's, which is safe after a fork, and it exits
    // without running the rest of the test harness.
    unsafe {
        let id = libc::fork();
        if id == 0 {
            drop(go);
            libc::_exit(i32::from(!(wait.read_exact(&mut [0]).is_ok() && act(file))));
        }
        (file, Child(id, go))
    }
}

impl Child {
    fn succeeds(mut self) -> bool {
        let mut status = -1;
        self.1.write_all(&[0]).unwrap();
        // SAFETY: `status` is ours to write.
        unsafe { libc::waitpid(self.0, &mut status, 0) };
        status == 0
    }
}

fn is_refused(mut file: GridFile) -> bool {
    commit_lava(&mut file, 7).is_err() && file.sync().is_err() && file.checkpoint().is_err()
}

#[test]
fn a_child_that_only_drops_its_handle_leaves_the_file_to_its_parent() -> Result<()> {
    let (_dir, path) = scratch();
    let mut file = open(&path)?;
    commit_lava(&mut file, 0)?;
    let before = std::fs::read(&path)?;
    let (mut file, child) = fork(file, |_| true);
    assert!(child.succeeds() && std::fs::read(&path)? == before);
    assert_refused(open(&path), "in use");
    commit_lava(&mut file, 1).and(file.close())
}

#[test]
fn a_daemon_takes_the_file_over_and_its_parent_then_leaves_it_alone() -> Result<()> {
    let (_dir, path) = scratch();
    let mut file = open(&path)?;
    commit_lava(&mut file, 0)?;
    let (file, child) = fork(file, |mut file| {
        let done = commit_lava(&mut file, 1).and(file.checkpoint()).and(commit_lava(&mut file, 2));
        std::mem::forget(file);
        done.is_ok()
    });
    assert!(child.succeeds());
    let before = std::fs::read(&path)?;
    assert!(is_refused(file) && std::fs::read(&path)? == before);
    assert_eq!(Grid::load(&path)?.cell_bytes()[..4], [2, 2, 2, 0]);
    Ok(())
}

#[test]
fn a_daemon_locks_the_file_again_if_its_parent_dropped_it_unchanged() -> Result<()> {
    let (_dir, path) = scratch();
    let (file, child) = fork(open(&path)?, |mut file| {
        commit_lava(&mut file, 0).is_ok() && Grid::load(&path).is_err() && file.close().is_ok()
    });
    drop(file);
    assert!(child.succeeds());
    assert_eq!(Grid::load(&path)?.cell_bytes()[0], 2);
    Ok(())
}

#[test]
fn a_child_is_refused_once_its_parent_or_another_writer_has_written() -> Result<()> {
    let (_dir, path) = scratch();
    let (mut file, child) = fork(open(&path)?, is_refused);
    commit_lava(&mut file, 0)?;
    assert!(child.succeeds());
    commit_lava(&mut file, 1).and(file.close())?;

    let (file, child) = fork(open(&path)?, is_refused);
    drop(file);
    commit_lava(&mut open(&path)?, 2)?;
    assert!(child.succeeds());
    assert_eq!(Grid::load(&path)?.cell_bytes()[..8], [2, 2, 2, 0, 0, 0, 0, 0]);
    Ok(())
}
