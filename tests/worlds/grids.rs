//! A grid becomes a world, and comes back equal.

use bytegrid::{Area, Cell, Flag, Grid, Kind, Shape, Side, Terrain, World};

use crate::{edit, id};

#[test]
fn a_grid_comes_back_with_all_that_it_had() {
    let mut grid =
        Grid::from_fn((130, 70), |pos| Cell::from_byte((pos.x * 7 + pos.y * 13) as u8)).unwrap();
    grid.set_wall((0, 64), Side::Left, true).unwrap();
    grid.set_wall((129, 0), Side::Up, true).unwrap();
    grid.set_flag_name(Flag::F2, "seen").unwrap();
    grid.set_metadata(b"level 3").unwrap();
    grid.declare_kind(Kind::new("unused", Shape::T), 2).unwrap();
    let slab = grid.declare_kind(Kind::new("slab", Shape::rect((64, 9)).unwrap()), 3).unwrap();
    grid.place_kind((30, 60), slab).unwrap();
    grid.hit((64, 64)).unwrap();
    grid.place_block((0, 0), id(99), &Shape::S).unwrap();

    let world = World::from_grid(&grid).unwrap();
    assert_eq!(world.bounds(), Some(grid.size().into()));
    assert_eq!(world.to_grid().unwrap(), grid);
}

#[test]
fn so_do_blank_grids_and_those_with_no_cells() {
    for size in [(0, 0), (0, 3), (3, 0), (1, 1), (64, 64)] {
        let grid = Grid::new(size).unwrap();
        assert_eq!(World::from_grid(&grid).unwrap().to_grid().unwrap(), grid);
    }
}

#[test]
fn a_world_with_no_bounds_gives_its_extent() {
    let mut world = World::new();
    edit(&mut world, |tx| tx.fill(Area::new((-70, -3), (80, 5)), Terrain::Water));
    assert_eq!(world.to_grid().unwrap(), Grid::from_fn((80, 5), |_| Terrain::Water).unwrap());
}
