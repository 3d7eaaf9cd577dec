//! Files and patches of each released format version open whole. Never regenerate these fixtures.

use std::fs;

use bytegrid::{Flag, Grid, Kind, Patch, Rect, Shape, Side, Terrain};

use crate::{id, map, open, scratch};

/// Saved, then given two commits, and copied while its writer still had it open.
const VERSION_1: &[u8] = include_bytes!("../fixtures/v1-pending-log.bgrid");
const PATCH_1: &[u8] = include_bytes!("../fixtures/v1.patch");

fn version_1_grid() -> Grid {
    let mut grid = Grid::new((130, 40)).unwrap();
    grid.enclose().and(grid.fill(Rect::new((1, 1), (8, 8)), Terrain::Water)).unwrap();
    grid.set_flag_name(Flag::F2, "door").and(grid.set_flag((129, 39), Flag::F2, true)).unwrap();
    grid.place_block(
        (100, 30),
        id(127),
        &Shape::parse("#..........#/#..........#/############").unwrap(),
    )
    .unwrap();
    let chest = grid
        .declare_kind(Kind::new("chest", Shape::T).with_colour([1, 2, 3]).with_effect("gold"), 2)
        .unwrap();
    grid.place_kind((10, 2), chest).and(grid.hit((11, 3))).unwrap();
    grid.set_wall((0, 5), Side::Left, false).and(grid.set_metadata(b"tick 2")).unwrap();
    grid
}

#[test]
fn a_version_1_file_with_a_pending_log_opens_every_way() {
    let (_dir, path) = scratch();
    fs::write(&path, VERSION_1).unwrap();
    let mapped = map(&path).unwrap();
    assert!(
        mapped == version_1_grid()
            && mapped.file_info().has_pending_log
            && mapped.commit_number() == 2
    );
    assert_eq!(
        (mapped[(8, 8)].to_byte(), mapped[(129, 39)].to_byte(), mapped.metadata()),
        (1, 0x4C, &b"tick 2"[..])
    );
    drop(mapped);
    assert_eq!(fs::read(&path).unwrap(), VERSION_1, "a reader writes nothing");
    open(&path).unwrap().close().unwrap();
    assert_eq!(Grid::load(&path).unwrap(), version_1_grid());
}

#[test]
fn a_version_1_patch_applies() {
    let mut grid = Grid::new((130, 40)).unwrap();
    grid.apply(&Patch::from_bytes(PATCH_1).unwrap()).unwrap();
    assert_eq!(grid, version_1_grid());
}
