//! Cells, walls and blocks agree with the model under arbitrary edits, and through bytes and files.
#![allow(unsafe_code)]

use std::collections::BTreeSet;
use std::sync::Arc;

use bytegrid::testing::{NoSync, at_each_simd_level};
use bytegrid::{FileBuilder, FileOptions, Flag, Grid, GridRef, MappedGrid, Rect, Side, Size};

use super::dice::Dice;
use super::edits::{edit, world};
use super::model::{Model, spot};

pub fn check(bytes: &[u8]) {
    check_at(Dice::new(bytes).size(), bytes);
}

pub fn check_at(size: Size, bytes: &[u8]) {
    let edited = || {
        let mut dice = Dice::new(bytes);
        let (mut grid, mut model) = world(&mut dice, size);
        for _ in 0..dice.below(24) {
            edit(&mut dice, grid.view_mut(), &mut model, true);
        }
        scans_agree(&mut dice, grid.view(), &model);
        (grid, model)
    };
    let (grid, model) = edited();
    model.assert_matches(grid.view());
    at_each_simd_level(|| assert_eq!(edited().0, grid));

    let from_bytes =
        Grid::from_layers(size, grid.cell_bytes().to_vec(), grid.brick_bytes().map(<[u8]>::to_vec))
            .unwrap();
    assert_eq!((from_bytes.cells(), from_bytes.brick_bytes()), (grid.cells(), grid.brick_bytes()));

    let dir = tempfile::tempdir().unwrap();
    let (path, options) = (dir.path().join("saved"), FileOptions::new().disk(Arc::new(NoSync)));
    options.save(&path, &grid).unwrap();
    assert_eq!(Grid::load(&path).unwrap(), grid);
    // SAFETY: nothing else knows of the file.
    let mapped = unsafe { MappedGrid::open(&path) }.unwrap();
    mapped.verify().unwrap();
    model.assert_matches(mapped.view());
    scans_agree(&mut Dice::new(bytes), mapped.view(), &model);

    let path = dir.path().join("built");
    let mut builder = FileBuilder::new(&path, size, &options).unwrap();
    grid.rows().for_each(|row| builder.push_row(row).unwrap());
    let outer = grid
        .walls_in(grid.bounds())
        .unwrap()
        .filter(|(_, side)| matches!(side, Side::Up | Side::Left));
    outer.for_each(|(pos, side)| builder.set_outer_wall(pos, side, true).unwrap());
    Flag::ALL
        .into_iter()
        .for_each(|flag| builder.set_flag_name(flag, grid.flag_name(flag)).unwrap());
    builder.set_metadata(grid.metadata()).unwrap();
    builder.finish().unwrap();
    assert_eq!(
        Grid::load(&path).unwrap(),
        Model { blocks: Vec::new(), catalog: Default::default(), ..model }.to_grid()
    );
}

/// Everything that reads a rectangle.
pub fn scans_agree(dice: &mut Dice<'_>, grid: GridRef<'_>, model: &Model) {
    for rect in [model.bounds(), dice.rect_in(model.size)] {
        let pattern = dice.pattern();
        let matching: Vec<_> =
            rect.positions().filter(|&pos| pattern.matches(model.cell(pos))).collect();
        assert_eq!(grid.count(rect, pattern).unwrap(), matching.len() as u64);
        assert_eq!(grid.find(rect, pattern).unwrap().collect::<Vec<_>>(), matching);
        let mask = grid.mask(rect, pattern).unwrap();
        assert_eq!(
            (mask.positions().collect::<Vec<_>>(), mask.cell_count()),
            (matching.clone(), matching.len() as u64)
        );
        assert!(Rect::grown(rect, 1).positions().filter(|&pos| mask.contains(pos)).eq(matching));

        let walls: BTreeSet<_> = rect
            .positions()
            .flat_map(|pos| Side::ALL.map(|side| spot(pos, side)))
            .filter(|spot| model.walls.contains(spot))
            .collect();
        let mut found: Vec<_> =
            grid.walls_in(rect).unwrap().map(|(pos, side)| spot(pos, side)).collect();
        found.sort_unstable();
        assert!(found.iter().eq(&walls));
        assert_eq!(grid.count_walls(rect).unwrap(), walls.len() as u64);

        let touching = model.blocks.iter().filter_map(|(_, cells)| {
            Some((*cells.iter().find(|&&pos| rect.contains(pos))?, *cells.first()?))
        });
        let origins = BTreeSet::from_iter(touching).into_iter().map(|(_, origin)| origin);
        assert!(grid.blocks_in(rect).unwrap().map(|block| block.unwrap().origin).eq(origins));
    }
}
