//! On a file of 2^40 cells, cost follows the data held. A test here that fails may simply never end.
#![cfg(all(unix, target_pointer_width = "64"))]

use std::os::unix::fs::MetadataExt;
use std::path::Path;

use bytegrid::collide::Collider;
use bytegrid::mines::{self, Placement, Status};
use bytegrid::search::{Movement, Searcher};
use bytegrid::{Cell, Cut, FileOptions, Patch, Pos, Rect, Scope, Shape, Side, Terrain};

use crate::{HUGE, assert_refused, create, id, map, scratch};

const MIDDLE: u32 = 1 << 19;

fn on_disk(path: &Path) -> u64 {
    path.metadata().unwrap().blocks() * 512
}

#[test]
fn an_8192_square_stays_within_its_size() {
    let (_dir, path) = scratch();
    for layers in [1, 2] {
        FileOptions::new()
            .replace(true)
            .bricks(layers == 2)
            .create_empty(&path, (8192, 8192))
            .unwrap();
        assert!(path.metadata().unwrap().len() <= layers * (8192 * 8192 * 1002 / 1000 + 70 * 1024));
    }
}

#[test]
fn scans_backups_and_diffs_see_commits_that_are_still_over_holes() {
    let (dir, path) = scratch();
    let mut file = create(&path, HUGE);
    file.backup_to(dir.path().join("empty")).unwrap();
    let (all, last) = (file.bounds(), Pos::new(HUGE.0 - 1, HUGE.1 - 1));
    let mut tx = file.begin().unwrap();
    tx.set_terrain(last, Terrain::Lava).and(tx.set_wall((0, MIDDLE), Side::Left, true)).unwrap();
    tx.place_block((MIDDLE, MIDDLE), id(3), &Shape::T).unwrap();
    assert_eq!(tx.replace(all, Terrain::Lava, Terrain::Water).unwrap(), 1);
    tx.commit().unwrap();

    for _ in 0..2 {
        file.verify().and(file.backup_to(dir.path().join("backup"))).unwrap();
        let backup = map(&dir.path().join("backup")).unwrap();
        assert!(backup == *file && backup.verify().is_ok() && backup.commit_number() == 1);
        assert!(
            file.find(Rect { x: 5, width: HUGE.0 - 5, ..all }, Terrain::Water).unwrap().eq([last])
        );
        assert_eq!(
            (
                file.count(all, Terrain::Grass).unwrap(),
                file.count_walls(all).unwrap(),
                file.count_blocks()
            ),
            ((1 << 40) - 1, 1, 1)
        );
        file.checkpoint().unwrap();
    }
    assert!(on_disk(&path).max(on_disk(&dir.path().join("backup"))) < 1 << 20);
    assert_eq!(
        file.copy(Rect::new((MIDDLE - 9, MIDDLE - 9), (99, 99)), Cut::Refuse)
            .unwrap()
            .count_blocks(),
        1
    );

    let patch = Patch::between(&file, &map(&dir.path().join("empty")).unwrap()).unwrap();
    let mut tx = file.begin().unwrap();
    tx.apply(&patch).and(tx.fill(all, Cell::default())).unwrap();
    assert_eq!((tx.count(all, Terrain::Grass).unwrap(), tx.count_blocks()), (1 << 40, 0));
}

#[test]
fn work_that_could_never_fit_is_refused() {
    let (_dir, path) = scratch();
    let mut file = create(&path, HUGE);
    let (all, column) = (file.bounds(), Rect::new((7, 0), (1, HUGE.1)));
    file.record_edits(true);
    let mut tx = file.begin().unwrap();
    for result in [
        tx.fill(all, Terrain::Lava),
        tx.fill(column, Terrain::Lava),
        tx.enclose(),
        tx.replace(column, Terrain::Grass, Terrain::Lava).map(drop),
    ] {
        assert_refused(result, "memory budget");
    }
    assert_refused(mines::place(&mut tx, all, Placement::new(1 << 39, 1)), "limit");
    let mut searcher = Searcher::default();
    searcher.set_memory_limit(1 << 20);
    assert_refused(searcher.regions(&tx, Scope::ALL), "limit of 1048576 bytes");
    assert_refused(searcher.flood(&tx, (MIDDLE, MIDDLE), Scope::ALL), "limit of 1048576 bytes");
}

#[test]
fn routes_and_sweeps_cost_what_they_cross() {
    let (_dir, path) = scratch();
    let mut file = create(&path, HUGE);
    let mut tx = file.begin().unwrap();
    let (from, sealed) = (Pos::new(MIDDLE, MIDDLE), Pos::new(MIDDLE + 300, MIDDLE));
    tx.fill(Rect::from(sealed).grown(1), Terrain::Rock)
        .and(tx.set_terrain(sealed, Terrain::Grass))
        .unwrap();
    tx.place_block((MIDDLE - 900, MIDDLE), id(1), &Shape::O).unwrap();
    for (diagonal, cost) in [(false, 30.0), (true, 10.0 + 10.0 * 2f64.sqrt())] {
        let mut searcher = Searcher::new(Movement::new().diagonal(diagonal));
        assert_eq!(
            searcher
                .route(&tx, from, (MIDDLE + 20, MIDDLE - 10), Scope::ALL.budget(5000))
                .unwrap()
                .unwrap()
                .cost,
            cost
        );
        assert_eq!(searcher.route(&tx, from, sealed, Scope::ALL).unwrap(), None);
        assert_eq!(searcher.route(&tx, sealed, from, Scope::ALL).unwrap(), None);
    }
    let middle = f64::from(MIDDLE);
    let contact = Collider::default()
        .sweep(&tx, (middle, middle + 1.0), (-1e30, middle + 1.0), 500.0)
        .unwrap()
        .unwrap();
    assert_eq!(contact.centre.x, middle - 398.0);
}

#[test]
fn an_endless_game_lays_its_mines_a_region_at_a_time() {
    let (_dir, path) = scratch();
    let mut file = create(&path, HUGE);
    let mut tx = file.begin().unwrap();
    let [first, second] = [0, 32].map(|x| Rect::new((MIDDLE + x, MIDDLE), (32, 32)));
    let inside = |regions: u32| {
        Scope::ALL.within(Rect::new((MIDDLE + 1, MIDDLE + 1), (32 * regions - 2, 30)))
    };
    let click = Pos::new(MIDDLE + 16, MIDDLE + 16);
    mines::place(&mut tx, first, Placement::new(10, 1).clear_around(click)).unwrap();
    let frontier = mines::reveal_from(&mut tx, [click], inside(1)).unwrap().frontier;
    mines::place(&mut tx, second, Placement::new(10, 2)).unwrap();
    let eastern = frontier
        .into_iter()
        .filter(|pos| pos.x == MIDDLE + 31 && (1..31).contains(&(pos.y - MIDDLE)));
    let more = mines::reveal_from(&mut tx, eastern, inside(2)).unwrap();
    assert!(more.count > 500 && more.mine.is_none());
    assert_eq!(mines::status(&tx, tx.bounds()).unwrap(), Status::Playing);
    let window = tx.copy(first.grown(99), Cut::Refuse).unwrap();
    assert_eq!(mines::three_bv(&tx).unwrap(), mines::three_bv(&window).unwrap());
}
