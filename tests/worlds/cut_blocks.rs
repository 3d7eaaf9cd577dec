//! Blocks that the edge of an area runs through.

use bytegrid::{Area, Cut, Error, Grid, PasteOptions, Result, Shape, World};

use crate::{edit, id, refusal};

const AREA: Area = Area { x: 0, y: 0, width: 4, height: 4 };

/// The block lies across four tiles, and has one cell in `AREA`.
fn world() -> World {
    let mut world = World::new();
    edit(&mut world, |tx| {
        tx.place_block((-1, -1), id(1), &Shape::O)?;
        tx.set_block_data((0, 0), "owner: 7")
    });
    world
}

#[test]
fn refusing_names_the_block() {
    let (mut world, blank) = (world(), Grid::new(AREA.size()).unwrap().into());
    for message in [
        refusal(&mut world, |tx| tx.copy(AREA, Cut::Refuse)),
        refusal(&mut world, |tx| tx.clear(AREA, Cut::Refuse)),
        refusal(&mut world, |tx| tx.paste((0, 0), &blank, PasteOptions::new())),
    ] {
        assert!(message.starts_with("the edge cuts the block at (-1, -1)"), "{message}");
    }
}

#[test]
fn leaving_it_out_takes_the_whole_block_and_its_data() {
    let mut world = world();
    assert_eq!(world.copy(AREA, Cut::LeaveOut).unwrap().grid().count_blocks(), 0);
    edit(&mut world, |tx| tx.clear(AREA, Cut::LeaveOut));
    assert_eq!(world.extent().unwrap(), None);
}

#[test]
fn a_window_leaves_it_whole_and_cannot_overwrite_it() {
    let mut world = world();
    let mut window = world.window(AREA).unwrap();
    window.place_block((2, 2), id(2), &Shape::O).unwrap();
    edit(&mut world, |tx| tx.put_window((0, 0), &window));
    assert_eq!(*world.block_data((-1, -1)).unwrap().unwrap(), *b"owner: 7");

    window.place_block((0, 0), id(2), &Shape::O).unwrap();
    assert!(
        refusal(&mut world, |tx| tx.put_window((0, 0), &window))
            .starts_with("cell (0, 0) is in the way")
    );
}

#[test]
fn a_copy_that_reaches_past_the_bounds_refuses_to_cut_a_block() -> Result<()> {
    let mut world = World::with_bounds(Area::new((0, 0), (8, 8)))?;
    edit(&mut world, |tx| tx.place_block((3, 3), id(1), &Shape::O));
    for area in [Area::new((-2, 4), (20, 9)), Area::new((-2, -2), (6, 20))] {
        assert!(matches!(world.copy(area, Cut::Refuse), Err(Error::CutBlockAt { .. })));
    }
    Ok(())
}
