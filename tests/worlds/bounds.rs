//! A world with bounds, and changing them.

use bytegrid::{Area, Shape, Side, Terrain, World};

use crate::{edit, id, refusal};

const YARD: Area = Area { x: -4, y: -4, width: 8, height: 8 };

#[test]
fn nothing_is_written_outside_the_bounds() {
    let mut world = World::with_bounds(YARD).unwrap();
    let message = refusal(&mut world, |tx| tx.set_terrain((4, 0), Terrain::Lava));
    assert_eq!(message, "cell (4, 0) is outside the bounds, 8x8 at (-4, -4)");
    refusal(&mut world, |tx| tx.fill(YARD.grown(1), Terrain::Lava));
    refusal(&mut world, |tx| tx.place_block((3, 3), id(1), &Shape::O));
    refusal(&mut world, |tx| tx.set_data((-5, 0), "in the rim"));
}

#[test]
fn widening_keeps_the_outer_walls_and_narrowing_loses_nothing() {
    let mut world = World::with_bounds(YARD).unwrap();
    edit(&mut world, |tx| tx.enclose());
    assert_eq!(world.extent().unwrap(), Some(YARD));
    edit(&mut world, |tx| tx.set_bounds(None));
    assert!(world.wall((-5, 0), Side::Right).unwrap());

    let message = refusal(&mut world, |tx| tx.set_bounds(Area { width: 7, ..YARD }));
    assert!(message.contains("outside the bounds, 7x8"), "{message}");
    edit(&mut world, |tx| tx.set_bounds(YARD));
    assert_eq!(world.count_walls(YARD).unwrap(), 32);
}
