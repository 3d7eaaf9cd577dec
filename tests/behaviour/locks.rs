//! One writer or many readers, and what saving does to what was there.

use std::fs;

use bytegrid::{Cell, Error, FileBuilder, FileOptions, Grid, GridFile, Terrain};

use crate::{assert_refused, create, map, open, scratch};

#[test]
fn a_writer_keeps_everyone_out_and_readers_keep_out_writers() {
    let (_dir, path) = scratch();
    let (file, other) = (create(&path, (8, 8)), Grid::new((1, 1)).unwrap());
    for result in [
        open(&path).map(drop),
        map(&path).map(drop),
        Grid::load(&path).map(drop),
        other.save(&path),
        file.backup_to(&path),
    ] {
        assert_refused(result, "is in use");
    }
    drop(file);
    let readers = (map(&path).unwrap(), map(&path).unwrap(), Grid::load(&path).unwrap());
    assert_refused(open(&path), "is in use");
    assert_refused(other.save(&path), "is in use");
    drop(readers);
    other.save(&path).unwrap();
}

#[test]
fn a_writer_that_arrives_during_a_save_is_not_replaced() {
    let (dir, path) = scratch();
    let builder = FileBuilder::new(&path, (4, 4), &FileOptions::new().replace(true)).unwrap();
    let _file = create(&path, (8, 8));
    assert_refused(builder.finish(), "is in use");
    assert_eq!(fs::read_dir(dir.path()).unwrap().count(), 1, "the temporary file is gone");
}

#[test]
fn an_existing_file_is_replaced_only_on_request() {
    let (_dir, path) = scratch();
    FileOptions::new().create_empty(&path, (8, 8)).unwrap();
    assert_refused(FileOptions::new().create_empty(&path, (1, 1)), "already exists");
    // SAFETY: nothing else knows of the file.
    let other_size =
        unsafe { GridFile::open_or_create(&path, (9, 8), &FileOptions::new().replace(true)) };
    assert_refused(other_size, "expected a 9x8 grid, but this one is 8x8");
}

#[test]
fn a_builder_refuses_cells_out_of_place_or_order() {
    let (_dir, path) = scratch();
    let (mut builder, lava) =
        (FileBuilder::new(&path, (4, 2), &FileOptions::new()).unwrap(), Cell::new(Terrain::Lava));
    assert_refused(builder.push_row(&[lava; 3]), "it has 3 cells");
    assert_refused(builder.put((3, 0), &[lava; 2]), "cell (4, 0) is outside");
    builder.put((2, 0), &[lava]).unwrap();
    assert_refused(builder.put((1, 0), &[lava]), "comes before");
    builder.push_row(&[lava; 4]).unwrap();
    assert_refused(builder.push_row(&[lava; 4]), "outside");
    assert!(!path.exists());
    builder.finish().unwrap();
    assert_eq!(Grid::load(&path).unwrap().cell_bytes(), [0, 0, 2, 0, 2, 2, 2, 2]);
}

#[cfg(unix)]
#[test]
fn saving_keeps_links_and_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let (dir, path) = scratch();
    let link = dir.path().join("link");
    symlink("world.bgrid", &link).unwrap();
    Grid::new((1, 1)).unwrap().save(&link).unwrap();
    fs::set_permissions(&path, fs::Permissions::from_mode(0o640)).unwrap();
    Grid::new((2, 2)).unwrap().save(&link).unwrap();
    assert!(link.is_symlink() && Grid::load(&path).unwrap().width() == 2);
    assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o777, 0o640);
}

/// Nothing but the file's lock keeps these threads apart, so any gap in it loses a count.
#[test]
fn threads_that_race_to_commit_replace_and_read_a_file_lose_nothing() {
    const EACH: u64 = 40;
    let (dir, path) = scratch();
    let count = |grid: bytegrid::GridRef<'_>| grid.count(grid.bounds(), Terrain::Lava).unwrap();
    let add_one = || -> bytegrid::Result<()> {
        // SAFETY: only bytegrid writes to the file.
        let mut file = unsafe { GridFile::open_or_create(&path, (4096, 3), &FileOptions::new()) }?;
        let done = count(file.view()) as u32 / 2;
        if done == EACH as u32 && cfg!(unix) {
            // This renames a new file over the one that the others are trying to lock.
            file.add_bricks()?;
        }
        let mut tx = file.begin()?;
        tx.set_terrain((done, 0), Terrain::Lava).and(tx.set_terrain((done, 2), Terrain::Lava))?;
        tx.commit().and(file.close())
    };
    let read = || -> bytegrid::Result<()> {
        let grid = map(&path)?;
        assert_eq!(count(grid.view()), 2 * grid.commit_number());
        grid.verify()
    };
    let until_free = |act: &dyn Fn() -> bytegrid::Result<()>| {
        while let Err(error) = act() {
            assert!(matches!(error, Error::InUse { .. }), "{error}");
            std::thread::sleep(std::time::Duration::from_micros(100));
        }
    };
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| {
                (0..EACH).for_each(|_| {
                    [&add_one as &dyn Fn() -> _, &read].into_iter().for_each(until_free)
                })
            });
        }
    });
    assert_eq!(count(Grid::load(&path).unwrap().view()), 2 * 3 * EACH);
    assert_eq!(fs::read_dir(dir.path()).unwrap().count(), 1);
}

#[test]
fn the_lock_excludes_the_whole_file_lock_of_the_first_release() {
    let (_dir, path) = scratch();
    let file = create(&path, (8, 8));
    let other = fs::File::open(&path).unwrap();
    assert!(other.try_lock_shared().is_err());
    drop(file);
    other.try_lock_shared().unwrap();
    assert_refused(open(&path), "in use");
    map(&path).unwrap();
}
