//! What other programs, forks and file systems do to a file.

use std::fs;

use bytegrid::{Error, Grid, GridFile, Terrain, write_atomically};

use crate::{assert_refused, create, map, open, scratch};

fn commit_lava(file: &mut GridFile, pos: (u32, u32)) -> bytegrid::Result<u64> {
    let mut tx = file.begin()?;
    tx.set_terrain(pos, Terrain::Lava)?;
    tx.commit()
}

#[test]
fn a_writer_is_told_when_its_file_has_been_replaced_but_not_when_it_was_moved() {
    let (dir, path) = scratch();
    let (moved, other) = (dir.path().join("moved"), dir.path().join("other"));
    let mut file = create(&path, (8, 8));
    fs::rename(&path, &moved).unwrap();
    commit_lava(&mut file, (0, 0)).unwrap();
    file.sync().and(file.checkpoint()).and(file.close()).unwrap();
    assert_eq!(map(&moved).unwrap().commit_number(), 1);

    if cfg!(unix) {
        let mut file = open(&moved).unwrap();
        Grid::new((1, 1)).unwrap().save(&other).unwrap();
        fs::rename(&other, &moved).unwrap();
        commit_lava(&mut file, (1, 0)).unwrap();
        assert_refused(file.sync(), "replaced or removed");
        assert_refused(file.checkpoint(), "replaced or removed");
        file.backup_to(&other).unwrap();
        assert_refused(file.close(), "replaced or removed");
        assert_eq!(map(&other).unwrap().commit_number(), 2);
    }
}

#[test]
fn a_plain_file_is_replaced_whole_or_not_at_all() {
    let (dir, path) = scratch();
    let write = |replace, text: &str| {
        write_atomically(&path, replace, |out| Ok(out.write_all(text.as_bytes())?))
    };
    write(false, "one").unwrap();
    assert_refused(write(false, "two"), "already exists");
    write(true, "three").unwrap();
    let failed = write_atomically(&path, true, |out| {
        out.write_all(b"fo")?;
        Err(std::io::Error::other("the source failed").into())
    });
    assert!(matches!(failed, Err(Error::Stream(_))));
    assert_eq!(fs::read(&path).unwrap(), b"three");
    assert_eq!(fs::read_dir(dir.path()).unwrap().count(), 1);
}

#[test]
fn a_writer_removes_the_copy_that_a_killed_one_was_making() {
    let (dir, path) = scratch();
    drop(create(&path, (8, 8)));
    let stale = dir.path().join(format!(".bytegrid-{:08x}.tmp", crc32fast::hash(b"world.bgrid")));
    fs::write(&stale, "half a copy").unwrap();
    open(&path).unwrap();
    assert!(!stale.exists());
}

#[cfg(unix)]
#[test]
fn a_replaced_file_keeps_its_owner_and_group() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};

    let (_dir, path) = scratch();
    let grid = Grid::new((8, 8)).unwrap();
    grid.save(&path).unwrap();
    // Only root can give the file away. For anyone else, this test checks just the mode.
    let _ = chown(&path, Some(1234), Some(5678));
    fs::set_permissions(&path, fs::Permissions::from_mode(0o660)).unwrap();
    let access = || fs::metadata(&path).map(|file| (file.uid(), file.gid(), file.mode())).unwrap();
    let before = access();
    grid.save(&path).unwrap();
    assert_eq!(access(), before);
    open(&path).unwrap().add_bricks().unwrap();
    assert_eq!(access(), before);
    write_atomically(&path, true, |_| Ok(())).unwrap();
    assert_eq!(access(), before);
}

#[cfg(target_os = "linux")]
#[test]
fn on_tmpfs_reading_and_editing_holes_takes_no_space_from_the_file_system() {
    use std::os::unix::fs::MetadataExt;

    let dir = tempfile::tempdir_in("/dev/shm").unwrap();
    let path = dir.path().join("world.bgrid");
    let blocks = || fs::metadata(&path).unwrap().blocks();
    // More separate stretches of data than are mapped, so that some are copied.
    let mut file = create(&path, (16384, 1500));
    let mut tx = file.begin().unwrap();
    let empty = blocks();
    (0..1500).for_each(|y| tx.set_terrain((y, y), Terrain::Lava).unwrap());
    assert_eq!(blocks(), empty);
    tx.commit().and(file.checkpoint()).unwrap();
    commit_lava(&mut file, (9000, 0)).and(file.close()).unwrap();

    let (stored, grid) = (blocks(), map(&path).unwrap());
    assert_eq!(grid.cell_bytes().iter().filter(|&&byte| byte != 0).count(), 1501);
    grid.verify().unwrap();
    assert_eq!(blocks(), stored);
}
