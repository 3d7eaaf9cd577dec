//! Sizes, raw bytes and the brick layer's limits.

use bytegrid::{Cut, Grid, Pos, Rect, Shape, Side, Size, Terrain};

use crate::{assert_refused, id};

#[test]
fn sizes_past_the_limits_are_refused() {
    for size in
        [(Size::MAX_SIDE + 1, 1), (0, u32::MAX), (u32::MAX, u32::MAX), (1 << 20, (1 << 20) + 1)]
    {
        assert_refused(Grid::new(size), "too large");
    }
    assert_refused(Grid::from_layers((3, 2), vec![0; 5], None), "needs 6 bytes, not 5");
    assert_refused(
        Grid::new((4, 4)).unwrap().count(Rect::new((u32::MAX, 0), (2, 1)), Terrain::Lava),
        "leaves the 4x4 grid",
    );
}

#[test]
fn a_refused_placement_names_the_cell_and_changes_nothing() {
    let mut grid = Grid::new((200, 4)).unwrap();
    assert_refused(grid.place_block((198, 0), id(1), &Shape::T), "cell (200, 0) is outside");
    assert!(!grid.has_bricks());
    grid.place_block((150, 1), id(1), &Shape::O).unwrap();
    let before = grid.clone();
    assert_refused(grid.place_block((149, 0), id(2), &Shape::T), "cell (150, 1) is in the way");
    assert_eq!(grid, before);
}

#[test]
fn the_largest_and_longest_shapes_work_on_a_wide_grid() {
    let snake = Rect::new((0, 0), (64, 64))
        .positions()
        .filter(|pos| pos.x % 2 == 0 || pos.y == if pos.x % 4 == 1 { 63 } else { 0 });
    for shape in [Shape::rect((64, 64)).unwrap(), Shape::from_cells(snake).unwrap()] {
        let mut grid = Grid::new((1000, 70)).unwrap();
        let block = grid.place_block((900, 3), id(127), &shape).unwrap();
        assert!(
            shape
                .positions()
                .all(|cell| grid.block_at((900 + cell.x, 3 + cell.y)).unwrap() == Some(block))
        );
        Grid::from_layers(
            grid.size(),
            grid.cell_bytes().to_vec(),
            grid.brick_bytes().map(<[u8]>::to_vec),
        )
        .unwrap();
        assert_eq!(grid.remove_block((962, 66)).unwrap().unwrap().shape, shape);
        assert_eq!(grid, Grid::new((1000, 70)).unwrap());
    }
}

#[test]
fn blocks_at_finds_what_block_at_does() {
    let mut grid = Grid::new((90, 75)).unwrap();
    let mut cells: Vec<Pos> = grid.bounds().positions().collect();
    // Out of reading order, so that each batch mixes near and far.
    cells.sort_by_key(|pos| (pos.x * 31 + pos.y * 17) % 101);
    let mut blocks = vec![None; cells.len()];
    grid.blocks_at(&cells, &mut blocks).unwrap();
    assert!(blocks.iter().all(Option::is_none));

    // Cells of the large block are several links from its origin.
    grid.place_block((26, 11), id(127), &Shape::rect((64, 64)).unwrap()).unwrap();
    for (number, &pos) in cells.iter().enumerate().step_by(7) {
        let shape = &[Shape::S, Shape::T, Shape::rect((1, 1)).unwrap()][number % 3];
        if grid.fits(pos, shape) {
            grid.place_block(pos, id(1 + (number % 127) as u8), shape).unwrap();
        }
    }
    assert!(grid.count_blocks() > 100);
    grid.blocks_at(&cells, &mut blocks).unwrap();
    for (&pos, &block) in cells.iter().zip(&blocks) {
        assert_eq!(block, grid.block_at(pos).unwrap(), "{pos}");
    }

    assert_refused(grid.blocks_at(&cells, &mut blocks[..9]), "9 places, but 6750 cells");
    assert_refused(grid.blocks_at(&[Pos::new(90, 0)], &mut [None]), "(90, 0)");
}

#[test]
fn wrong_brick_bytes_are_refused_with_the_cause() {
    let cases = [
        ([0x81, 0, 0], "leaves the grid"),
        ([0, 0x81, 0], "ends on an empty cell"),
        ([0, 0xF9, 0x81], "loop"),
        ([1, 0x80, 0], "invalid code"),
        ([1, 0xFD, 0], "invalid code"),
        ([1, 0, 0x82], "cut off from its origin"),
        ([1, 0x81, 0x81], "not the one that its shape calls for"),
        ([0xF9, 1, 0], "not its first cell"),
    ];
    for (bricks, cause) in cases {
        assert_refused(Grid::from_layers((3, 1), vec![0; 3], Some(bricks.to_vec())), cause);
    }
}

#[test]
fn a_cut_block_is_named() {
    let mut grid = Grid::new((8, 8)).unwrap();
    grid.place_block((3, 3), id(1), &Shape::O).unwrap();
    assert_refused(grid.resized((4, 8), Cut::Refuse), "cuts the block at (3, 3)");
}

#[test]
fn debug_draws_the_grid() {
    let mut grid = Grid::new((2, 1)).unwrap();
    grid.set_terrain((1, 0), Terrain::Water).unwrap();
    grid.set_wall((0, 0), Side::Up, true).unwrap();
    grid.set_wall((0, 0), Side::Right, true).unwrap();
    grid.place_block((0, 0), id(7), &Shape::rect((2, 1)).unwrap()).unwrap();
    assert_eq!(format!("{grid:?}"), "Grid 2x1\n  _    \n . |~   07 81");
}

#[test]
fn a_storm_of_edits_is_tracked_in_bounded_memory() {
    let mut grid = Grid::new((1000, 1000)).unwrap();
    grid.track_redraws(true);
    let cells: Vec<_> = (0..20_000).map(|i| Pos::new(i * 37 % 1000, i * 101 % 997)).collect();
    cells.iter().for_each(|&pos| grid.set_terrain(pos, Terrain::Lava).unwrap());
    let changes = grid.take_redraws();
    assert!(
        changes.len() <= 1024
            && cells.iter().all(|&pos| changes.iter().any(|rect| rect.contains(pos)))
    );
}
