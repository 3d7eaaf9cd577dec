//! Rooms as a world is built up and torn down.

use bytegrid::search::{Room, Rules, WorldSearcher};
use bytegrid::{Area, Point, Side, World};

fn facts(room: Room<Point>) -> (Option<u64>, bool) {
    (room.cell_count, room.is_enclosed)
}

#[test]
fn rooms_split_and_merge_and_the_others_keep_their_ids() {
    let mut world = World::new();
    let mut tx = world.begin().unwrap();
    let doors = tx.add_edge_layer("doors", false).unwrap();
    tx.set_border(Area::new((-10, -3), (20, 6)), true).unwrap();
    tx.set_border(Area::new((10, -3), (4, 6)), true).unwrap();
    tx.set_wall((10, 0), Side::Left, false).unwrap();
    tx.set_edge((10, 0), Side::Left, doors, true).unwrap();
    tx.commit().unwrap();
    let mut searcher = WorldSearcher::new(Rules::default().avoid(doors));
    let mut rooms = |world: &World| {
        [(-9, 0), (9, 0), (12, 0), (30, 0)].map(|cell| searcher.room(world, cell).unwrap().unwrap())
    };
    let [hall, same, pantry, outdoors] = rooms(&world);
    assert_eq!(
        [hall, pantry, outdoors].map(facts),
        [(Some(120), true), (Some(24), true), (None, false)]
    );
    assert_eq!((hall, hall.id, outdoors.id), (same, Point::new(-10, -3), Area::ALL.top_left()));

    // A wall across the hall, and a hut far up and to the left of everything.
    let mut tx = world.begin().unwrap();
    tx.set_border(Area::new((-10, -3), (5, 6)), true).unwrap();
    tx.set_border(Area::new((-9000, -9000), (3, 3)), true).unwrap();
    tx.commit().unwrap();
    let [west, east, untouched, outside] = rooms(&world);
    assert_eq!(
        ([west, east].map(facts), untouched, outside),
        ([(Some(30), true), (Some(90), true)], pantry, outdoors)
    );
    assert_ne!(west.id, east.id);

    let mut tx = world.begin().unwrap();
    tx.set_wall((0, 2), Side::Down, false).unwrap();
    tx.commit().unwrap();
    assert_eq!(rooms(&world), [west, outdoors, pantry, outdoors]);
}

#[test]
fn the_bounds_enclose_nothing_until_they_have_walls() {
    let mut world = World::with_bounds(Area::new((-70, -70), (100, 100))).unwrap();
    let (mut searcher, mut tx) = (WorldSearcher::default(), world.begin().unwrap());
    assert_eq!(facts(searcher.room(&tx, (0, 0)).unwrap().unwrap()), (Some(10_000), false));
    tx.enclose().unwrap();
    assert_eq!(facts(searcher.room(&tx, (0, 0)).unwrap().unwrap()), (Some(10_000), true));
    tx.set_wall((-70, 5), Side::Left, false).unwrap();
    assert_eq!(facts(searcher.room(&tx, (0, 0)).unwrap().unwrap()), (Some(10_000), false));
}
