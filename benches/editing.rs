//! Diffing, pasting and turning, beside the plain byte operations that bound them.

mod common;

use std::cell::LazyCell;
use std::hint::black_box;

use bytegrid::{Cell, Grid, PasteOptions, Patch, Transform};
use criterion::{BatchSize, Criterion, criterion_group, criterion_main};

use self::common::{LARGE, group, random_cells, random_grid};

fn turned_copy(bare: &grid::Grid<u8>) -> grid::Grid<u8> {
    let mut copy = bare.clone();
    copy.rotate_right();
    copy
}

fn editing(criterion: &mut Criterion) {
    let grid = LazyCell::new(|| random_grid((LARGE, LARGE)));

    let near = LazyCell::new(|| {
        let mut near = grid.clone();
        random_cells(grid.size(), 100)
            .into_iter()
            .for_each(|pos| near.set(pos, Cell::from_byte(!grid[pos].to_byte())).unwrap());
        near
    });
    // `memcmp` stops at a difference, so it gets equal bytes, to read as many.
    let same = LazyCell::new(|| grid.cell_bytes().to_vec());
    let mut diff = group(criterion, "diff/8192");
    diff.bench_function("bytegrid", |bencher| {
        bencher.iter(|| assert!(!Patch::between(&grid, &near).unwrap().is_empty()))
    });
    diff.bench_function("memcmp", |bencher| {
        bencher.iter(|| assert!(black_box(grid.cell_bytes()) == *same))
    });
    diff.finish();

    // The target is larger, so that it goes row by row, with inner walls along the edges.
    let (mut target, mut bytes) = (None, None);
    let mut paste = group(criterion, "paste/8192");
    paste.bench_function("bytegrid", |bencher| {
        let target = target.get_or_insert_with(|| random_grid((LARGE + 2, LARGE + 2)));
        bencher.iter(|| target.paste((1, 1), &grid, PasteOptions::new()).unwrap());
    });
    paste.bench_function("memcpy", |bencher| {
        let bytes = bytes.get_or_insert_with(|| same.clone());
        bencher.iter(|| black_box(&mut *bytes).copy_from_slice(grid.cell_bytes()));
    });
    paste.finish();

    let bare = LazyCell::new(|| grid::Grid::from_vec(same.clone(), LARGE as usize));
    let turned = LazyCell::new(|| {
        let (turned, theirs) =
            (grid.transformed(Transform::RotateRight).unwrap(), turned_copy(&bare));
        assert!(
            random_cells(grid.size(), 1000)
                .into_iter()
                .all(|pos| turned[pos].flags() == theirs[(pos.y as usize, pos.x as usize)] >> 4)
        );
        turned
    });
    let mut turn = group(criterion, "turn/8192");
    turn.bench_function("bytegrid", |bencher| {
        LazyCell::<Grid, _>::force(&turned);
        bencher.iter_batched(
            || (),
            |()| grid.transformed(Transform::RotateRight),
            BatchSize::PerIteration,
        );
    });
    // Like ours, this leaves the original as it was.
    turn.bench_function("grid_crate", |bencher| {
        bencher.iter_batched(|| (), |()| turned_copy(&bare), BatchSize::PerIteration)
    });
    // This only mirrors the bytes, and marks the grid as column-major.
    turn.bench_function("grid_crate_in_place", |bencher| {
        bencher.iter_batched_ref(
            || bare.clone(),
            |bare| bare.rotate_right(),
            BatchSize::PerIteration,
        )
    });
}

criterion_group!(benches, editing);
criterion_main!(benches);
