//! Rolling back, budgets, and what carries on between transactions.

use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};

use bytegrid::mines::{self, Placement};
use bytegrid::{FileOptions, Flag, Grid, GridMut, Kind, PasteOptions, Rect, Shape, Terrain};

use crate::{assert_refused, create, id, open, scratch};

fn edit_everything(mut grid: GridMut<'_>) {
    let (all, mut room) = (grid.bounds(), Grid::new((3, 3)).unwrap());
    room.enclose().and(room.place_block((0, 0), id(99), &Shape::L)).unwrap();
    grid.enclose().and(grid.paste((9, 9), &room, PasteOptions::new())).unwrap();
    let brick = grid.declare_kind(Kind::new("brick", Shape::T), 2).unwrap();
    grid.place_kind((2, 2), brick).and(grid.hit((2, 2))).unwrap();
    grid.set_metadata(b"tick").and(grid.set_flag_name(Flag::F3, "seen")).unwrap();
    mines::place(&mut grid, all, Placement::new(9, 1).clear_around((5, 5))).unwrap();
    mines::reveal(&mut grid, (5, 5)).unwrap();
}

#[test]
fn dropping_panicking_and_leaking_all_roll_back() {
    let (_dir, path) = scratch();
    let (mut file, blank) = (create(&path, (20, 20)), Grid::new((20, 20)).unwrap());
    let bytes = fs::read(&path).unwrap();
    edit_everything(file.begin().unwrap().view_mut());
    assert!(*file == blank && file.catalog().is_empty());
    let panicked = catch_unwind(AssertUnwindSafe(|| {
        let mut tx = file.begin().unwrap();
        edit_everything(tx.view_mut());
        std::panic::resume_unwind(Box::new("in mid-transaction"));
    }));
    assert!(panicked.is_err() && *file == blank);
    let mut tx = file.begin().unwrap();
    edit_everything(tx.view_mut());
    std::mem::forget(tx);
    assert_eq!(file.begin().unwrap().commit().unwrap(), 0);
    file.close().unwrap();
    assert_eq!(fs::read(&path).unwrap(), bytes);
}

#[test]
fn a_replica_file_and_a_renderer_follow_commits_and_rollbacks() {
    let (dir, path) = scratch();
    let (mut file, mut replica) =
        (create(&path, (20, 20)), create(&dir.path().join("replica"), (20, 20)));
    file.record_edits(true);
    file.track_redraws(true);
    let mut tx = file.begin().unwrap();
    tx.set_terrain((7, 7), Terrain::Lava).unwrap();
    assert_eq!(tx.take_redraws(), [Rect::new((7, 7), (1, 1))]);
    let early = tx.take_patch().unwrap();
    tx.rollback();
    assert!(file.take_redraws().iter().any(|rect| rect.contains((7, 7))));
    assert_eq!(file.take_patch().unwrap(), early.inverted());

    let mut tx = file.begin().unwrap();
    edit_everything(tx.view_mut());
    tx.commit().unwrap();
    let mut tx = replica.begin().unwrap();
    tx.apply(&file.take_patch().unwrap()).unwrap();
    tx.commit().unwrap();
    let mut expected = Grid::new((20, 20)).unwrap();
    edit_everything(expected.view_mut());
    assert!(*replica == expected && *file == expected);
}

#[test]
fn an_edit_past_the_budget_is_refused_and_the_rest_commits() {
    let (_dir, path) = scratch();
    let mut file = create(&path, (4096, 4096));
    let mut limits = file.limits();
    limits.transaction = 1 << 20;
    file.set_limits(limits);
    let mut tx = file.begin().unwrap();
    assert_refused(tx.fill(tx.bounds(), Terrain::Lava), "memory budget of 1048576 bytes");
    assert_refused(mines::reveal(&mut tx, (0, 0)), "memory budget");
    let accepted = (0..4096).take_while(|&y| tx.set_terrain((0, y), Terrain::Lava).is_ok()).count();
    assert!((100..256).contains(&accepted), "{accepted} pages were let into 1 MiB");
    tx.commit().unwrap();
    assert_eq!(file.count(file.bounds(), Terrain::Lava).unwrap(), accepted as u64);
    assert_eq!(file.count(file.bounds(), mines::REVEALED).unwrap(), 0);
}

#[test]
fn a_reveal_down_a_thin_file_counts_its_working_memory() {
    let (_dir, path) = scratch();
    let mut file = create(&path, (1, 100_000));
    let mut limits = file.limits();
    limits.transaction = 1 << 20;
    file.set_limits(limits);
    assert_refused(mines::reveal(&mut file.begin().unwrap(), (0, 0)), "memory budget");
}

#[test]
fn the_log_stays_within_its_limit() {
    let (_dir, path) = scratch();
    let mut file = create(&path, (64, 64));
    let (mut limits, closed) = (file.limits(), fs::metadata(&path).unwrap().len());
    limits.log = 100_000;
    file.set_limits(limits);
    for tick in 1..=300u32 {
        let mut tx = file.begin().unwrap();
        tx.set_metadata(&tick.to_le_bytes()).unwrap();
        assert_eq!(tx.commit_deferred().unwrap(), u64::from(tick));
    }
    assert!(fs::metadata(&path).unwrap().len() < closed + 300_000);
    file.close().unwrap();
    assert_eq!(
        (fs::metadata(&path).unwrap().len(), open(&path).unwrap().commit_number()),
        (closed, 300)
    );
}

#[test]
fn a_file_has_only_the_room_that_it_was_given() {
    let (dir, path) = scratch();
    FileOptions::new().metadata_capacity(10_000).create_empty(&path, (8, 8)).unwrap();
    let mut file = open(&path).unwrap();
    let mut tx = file.begin().unwrap();
    assert_refused(tx.set_metadata(&[1; 10_001]), "takes 10001 bytes, but the limit is 10000");
    assert_refused(tx.place_block((0, 0), id(1), &Shape::O), "no brick layer");
    assert_refused(tx.declare_kind(Kind::new("brick", Shape::O), 1), "no brick layer");
    tx.set_metadata(&[1; 10_000]).and(tx.commit_deferred()).unwrap();

    file.add_bricks().unwrap();
    assert_refused(open(&path), "in use");
    let mut tx = file.begin().unwrap();
    tx.place_block((0, 0), id(1), &Shape::O).unwrap();
    assert_eq!(tx.commit().unwrap(), 2);
    drop(file);
    let grid = Grid::load(&path).unwrap();
    grid.save(dir.path().join("again")).unwrap();
    assert_eq!(
        (
            grid.count_blocks(),
            open(&dir.path().join("again")).unwrap().file_info().metadata_capacity
        ),
        (1, 10_000)
    );
}
