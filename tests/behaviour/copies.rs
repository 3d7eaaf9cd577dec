//! Copies of every kind: none gives damaged bytes fresh checksums, and sparse grids come out whole.

use std::fs;
use std::path::Path;

use bytegrid::{
    Cell, Cut, Flag, Grid, PasteOptions, Patch, Pos, Rect, Shape, Side, Terrain, Transform,
};

use crate::{HUGE, assert_refused, create, id, map, open, scratch};

/// Saves a grid with 64 rows to a page, and flips a bit of the cell (5, 64). Returns it undamaged.
fn damaged(path: &Path) -> Grid {
    let grid = Grid::from_fn((64, 640), |pos| Cell::from_byte((pos.x + pos.y) as u8)).unwrap();
    grid.save(path).unwrap();
    let cells = map(path).unwrap().file_info().cells_offset as usize;
    let mut bytes = fs::read(path).unwrap();
    bytes[cells + 64 * 64 + 5] ^= 1;
    fs::write(path, bytes).unwrap();
    grid
}

fn rows(top: u32, count: u32) -> Rect {
    Rect::new((0, top), (64, count))
}

#[test]
fn a_damaged_file_is_not_pasted_copied_turned_or_made_into_a_patch() {
    let (dir, path) = scratch();
    let sound = damaged(&path);
    let (source, place) = (map(&path).unwrap(), "cells (0, 64) to (63, 127)");

    let mut target = create(&dir.path().join("target"), (64, 640));
    let mut tx = target.begin().unwrap();
    assert_refused(tx.paste((0, 0), &source, PasteOptions::new()), place);
    assert_refused(tx.paste((0, 0), &source.view(), PasteOptions::new()), place);
    assert_eq!(tx, Grid::new((64, 640)).unwrap());

    assert_refused(source.copy(rows(127, 1), Cut::Refuse), place);
    // The walls along the top of this row are stored in the damaged page.
    assert_refused(source.copy(rows(128, 1), Cut::Refuse), place);
    assert_refused(source.resized((10, 65), Cut::Refuse), place);
    assert_refused(source.transformed(Transform::RotateLeft), place);
    assert_refused(Patch::between(&sound, &source), place);
    assert_refused(Patch::between(&source, &sound), place);
    #[cfg(feature = "serde")]
    assert!(serde_json::to_string(&source).unwrap_err().to_string().contains(place));
}

#[test]
fn what_is_left_of_a_damaged_file_can_be_rescued() {
    let (_dir, path) = scratch();
    let sound = damaged(&path);
    let mut file = open(&path).unwrap();
    assert_eq!(file.to_grid().unwrap()[(5, 64)].to_byte(), sound[(5, 64)].to_byte() ^ 1);

    let mut tx = file.begin().unwrap();
    assert_refused(tx.copy(rows(100, 1), Cut::Refuse), "damaged");
    tx.set_terrain((0, 300), Terrain::Lava).unwrap();
    assert_eq!(tx.copy(rows(300, 1), Cut::Refuse).unwrap()[(0, 0)].terrain(), Terrain::Lava);
    tx.rollback();
    for rect in [rows(0, 64), rows(129, 511)] {
        assert_eq!(file.copy(rect, Cut::Refuse).unwrap(), sound.copy(rect, Cut::Refuse).unwrap());
    }
}

#[test]
fn a_large_window_of_a_huge_file_is_checked_and_copied_without_reading_its_holes() {
    let (_dir, path) = scratch();
    let mut file = create(&path, HUGE);
    let mut tx = file.begin().unwrap();
    tx.set_terrain((9, 900_000), Terrain::Lava).unwrap();
    tx.commit().unwrap();
    let strip = file.copy(Rect::new((0, 0), (16, HUGE.1)), Cut::Refuse).unwrap();
    assert!(strip.find(strip.bounds(), Terrain::Lava).unwrap().eq([Pos::new(9, 900_000)]));
}

/// A sparse grid is turned cell by cell, and a dense one by vectors. Filling a grid with lava makes
/// it dense, and commutes with turning it.
#[test]
fn a_sparse_grid_turns_as_a_dense_one_does() {
    use Transform::*;
    let mut sparse = Grid::new((300, 200)).unwrap();
    for (x, y) in [(0, 0), (299, 0), (0, 199), (299, 199), (63, 64), (64, 64), (64, 63)] {
        sparse.set_flags((x, y), (1 + x % 7 + y % 5) as u8).unwrap();
        Side::ALL.into_iter().for_each(|side| sparse.set_wall((x, y), side, true).unwrap());
    }
    sparse.set_wall((20, 9), Side::Right, true).unwrap();
    sparse.set_wall((30, 9), Side::Down, true).unwrap();
    sparse.set_wall((191, 127), Side::Right, true).unwrap();
    sparse.set_wall((191, 127), Side::Down, true).unwrap();
    sparse.place_block((62, 3), id(4), &Shape::S).unwrap();
    let flooded = |mut grid: Grid| grid.fill(grid.bounds(), Terrain::Lava).map(|()| grid).unwrap();
    // This one has too many cells to go one by one, but the vectors can skip most of it.
    let mut patchy = sparse.clone();
    patchy.fill(Rect::new((70, 20), (30, 30)), Flag::F3).unwrap();
    for how in [RotateRight, RotateHalf, RotateLeft, FlipHorizontal, FlipVertical, Transpose] {
        for grid in [&sparse, &patchy] {
            let dense = flooded(grid.clone()).transformed(how).unwrap();
            assert_eq!(flooded(grid.transformed(how).unwrap()), dense, "{how:?}");
        }
    }
}
