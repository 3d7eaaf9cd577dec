//! What takes a grid works on any part of a world.

use bytegrid::mines::{self, Placement};
use bytegrid::{Area, Flag, Grid, Kind, Shape, Side, World, maze};

use crate::{edit, recorded, refusal};

const AREA: Area = Area { x: -70, y: -10, width: 80, height: 20 };

#[test]
fn a_maze_goes_in_with_its_outer_walls() {
    let (mut world, maze) = (World::new(), maze::generate(AREA.size(), 1).unwrap());
    edit(&mut world, |tx| tx.put_window(AREA.top_left(), &maze));
    assert!(world.wall((-71, -5), Side::Right).unwrap());
    assert_eq!(world.window(AREA).unwrap(), maze);
}

#[test]
fn a_minefield_is_played_through_windows() {
    let (mut world, mut board) = (World::new(), Grid::new(AREA.size()).unwrap());
    let moves: [fn(&mut Grid); 2] = [
        |grid| {
            mines::place(grid, grid.bounds(), Placement::new(200, 7).clear_around((4, 4))).unwrap()
        },
        |grid| assert!(mines::reveal(grid, (4, 4)).unwrap().count >= 9),
    ];
    for play in moves {
        let mut window = world.window(AREA).unwrap();
        play(&mut window);
        play(&mut board);
        edit(&mut world, |tx| tx.put_window(AREA.top_left(), &window));
    }
    assert_eq!(world.count(Area::ALL, mines::MINE).unwrap(), 200);
    assert_eq!(world.window(AREA).unwrap(), board);
}

#[test]
fn layers_and_the_data_of_blocks_that_stay_are_kept() {
    let mut world = World::new();
    let heat = edit(&mut world, |tx| {
        let chest = tx.declare_kind(Kind::new("chest", Shape::O), 2)?;
        tx.place_kind((0, 0), chest)?;
        tx.set_block_data((1, 1), "gold")?;
        let heat = tx.add_layer("heat", 0_i8)?;
        tx.fill_value(AREA, heat, -3).map(|()| heat)
    });
    let mut window = world.window(AREA).unwrap();
    assert!(recorded(&mut world, |tx| tx.put_window(AREA.top_left(), &window)).is_empty());
    window.hit((70, 10)).unwrap();
    edit(&mut world, |tx| tx.put_window(AREA.top_left(), &window));
    assert_eq!(*world.block_data((0, 0)).unwrap().unwrap(), *b"gold");
    assert_eq!(world.value((0, 0), heat).unwrap(), -3);
}

#[test]
fn a_flag_cannot_change_its_meaning_on_the_way_in() {
    let (mut world, mut grid) = (World::new(), Grid::new((2, 2)).unwrap());
    edit(&mut world, |tx| tx.set_flag_name(Flag::F0, "roofed"));
    grid.set_flag_name(Flag::F0, "burning").unwrap();
    grid.set_flag((0, 0), Flag::F0, true).unwrap();
    assert!(
        refusal(&mut world, |tx| tx.put_window((0, 0), &grid))
            .contains("\"burning\" in the source")
    );
}
