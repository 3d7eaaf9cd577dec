//! Each stated limit can be reached, and not passed.

use bytegrid::world::Layer;
use bytegrid::{Area, Cell, Cut, Shape, Side, Terrain, World};

use crate::{edit, id, refusal};

const FIRST: i32 = -(1 << 30);
const LAST: i32 = (1 << 30) - 1;

#[test]
fn the_corners_of_the_world_have_four_walls() {
    let mut world = World::new();
    for corner in [(FIRST, FIRST), (LAST, FIRST), (FIRST, LAST), (LAST, LAST)] {
        edit(&mut world, |tx| tx.set_border(Area::new(corner, (1, 1)), true));
        assert_eq!(world.walls(corner).unwrap().sides().count(), 4);
    }
    assert_eq!(
        (world.count_walls(Area::ALL).unwrap(), world.extent().unwrap()),
        (16, Some(Area::ALL))
    );
}

#[test]
fn places_past_the_limits_are_refused() {
    let mut world = World::new();
    assert_eq!(
        refusal(&mut world, |tx| tx.set_terrain((LAST + 1, 0), Terrain::Lava)),
        "cell (1073741824, 0) is outside the limits of a world, -1073741824 to 1073741823"
    );
    for point in [(FIRST - 1, 0), (0, LAST + 1), (i32::MIN, i32::MIN), (i32::MAX, i32::MAX)] {
        let area = Area::new(point, (u32::MAX, u32::MAX));
        assert!(world.get(point).is_err() && world.wall(point, Side::Left).is_err());
        assert!(world.cursor(Layer::CELLS).unwrap().get(point).is_err());
        assert!(
            world.copy(area, Cut::Refuse).is_err()
                && world.update_since(world.version(), area).is_err()
        );
        assert!(!world.fits(point, &Shape::O).unwrap());
        refusal(&mut world, |tx| tx.set_wall(point, Side::Up, true));
        refusal(&mut world, |tx| tx.place_block(point, id(1), &Shape::O));
        refusal(&mut world, |tx| tx.cursor_mut(Layer::CELLS)?.set(point, Terrain::Rock.into()));
        refusal(&mut world, |tx| tx.fill(area, Terrain::Lava));
        refusal(&mut world, |tx| tx.set_bounds(area));
    }
    refusal(&mut world, |tx| tx.place_block((LAST, 0), id(1), &Shape::O));
}

#[test]
fn a_slice_must_fit_its_area() {
    let (mut world, area) = (World::new(), Area::new((0, 0), (2, 2)));
    let message = refusal(&mut world, |tx| tx.write(area, Layer::CELLS, &[Cell::default(); 3]));
    assert_eq!(message, "invalid buffer: it has 3 values, but 2x2 cells need one each");
    assert!(world.read_into(Area::ALL, Layer::CELLS, &mut []).is_err());
    assert!(world.read(Area::ALL, Layer::CELLS).unwrap_err().to_string().contains("limit"));
}

#[test]
fn data_and_names_have_their_longest() {
    let (mut world, bytes) = (World::new(), vec![7; (64 << 20) + 1]);
    edit(&mut world, |tx| {
        tx.set_data((0, 0), &bytes[..1 << 20])?;
        tx.set_metadata(&"n".repeat(255), &bytes[1..])
    });
    let message = refusal(&mut world, |tx| tx.set_data((0, 0), &bytes[..=1 << 20]));
    assert_eq!(message, "the data takes 1048577 bytes, but the limit is 1048576");
    assert!(refusal(&mut world, |tx| tx.set_metadata("save", &bytes)).ends_with("67108864"));
    assert!(refusal(&mut world, |tx| tx.add_layer(&"n".repeat(256), 0_u8)).ends_with("255"));
}

#[test]
fn a_world_has_room_for_1024_layers_and_4096_names() {
    let mut world = World::new();
    edit(&mut world, |tx| {
        (0..4096).try_for_each(|number| tx.set_metadata(&number.to_string(), "x"))?;
        (0..1024).try_for_each(|number| tx.add_layer(&number.to_string(), false).map(drop))
    });
    assert!(refusal(&mut world, |tx| tx.add_layer("more", 0_u8)).ends_with("at most 1024"));
    assert!(refusal(&mut world, |tx| tx.set_metadata("more", "x")).ends_with("at most 4096 names"));
}
