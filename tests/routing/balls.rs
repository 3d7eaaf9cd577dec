//! Sweeps in worlds, against those on a grid with the same cells.

use bytegrid::collide::{Collider, Space, Vec2};
use bytegrid::{Area, Point, Pos, Size, Terrain, World};

use crate::{assert_refused, for_seeds, placed};

#[test]
fn a_sweep_in_a_world_meets_what_it_meets_on_a_grid() {
    let contacts = std::cell::Cell::new(0);
    for_seeds(100, |dice| {
        let (size, mut noise) = (Size::new(1 + dice.below(90), 1 + dice.below(90)), dice.noise());
        let odds = dice.pick(&[10, 300]);
        let grid = dice.obstacles(size, odds);
        let at = Point::from(dice.pick(&[(-40, -7), (-64, 0), (-100_000, 5_000)]));
        let mut world = placed(&grid, at);
        let solid = dice.pick(&[Terrain::Rock, Terrain::Rock, Terrain::Lava, Terrain::Grass]);
        if solid != Terrain::Grass && dice.one_in(2) {
            let mut tx = world.begin().unwrap();
            tx.set_bounds(None).unwrap();
            tx.commit().unwrap();
        }
        let (walls, corner) = (dice.one_in(2), Vec2::new(f64::from(at.x) * 2.0, at.y.into()));
        let collider = |origin| {
            Collider::new(Space::new(origin, (2.0, 1.0)).unwrap()).walls(walls).solid(solid)
        };
        let moved = |pos: Pos| at.offset(pos.x as i32, pos.y as i32);
        for _ in 0..30 {
            let mut place = || {
                corner
                    + Vec2::new(
                        f64::from(noise.below(9_973)) / 41.0 - 30.0,
                        f64::from(noise.below(9_973)) / 67.0 - 30.0,
                    )
            };
            let (from, to, radius) = (place(), place(), dice.pick(&[0.0, 0.3, 2.0, 28.0]));
            let expected = collider(corner).sweep(&grid, from, to, radius).unwrap();
            let found = collider(Vec2::default()).sweep_world(&world, from, to, radius).unwrap();
            assert_eq!(found.is_some(), expected.is_some());
            if let Some((found, expected)) = found.zip(expected) {
                assert!((found.centre - expected.centre).length() < 1e-6, "{found:?} {expected:?}");
                // A ball that starts in many obstacles has a normal that depends on their order.
                assert!(
                    found.time == 0.0 || (found.normal - expected.normal).length() < 1e-6,
                    "{found:?} {expected:?}"
                );
                assert!(
                    found
                        .blocks()
                        .iter()
                        .map(|block| block.origin)
                        .eq(expected.blocks().iter().map(|block| moved(block.origin)))
                );
                let touched =
                    collider(Vec2::default()).space().world_centre(found.cell) - found.point;
                assert!(touched.x.abs() < 1.0 + 1e-6 && touched.y.abs() < 0.5 + 1e-6);
                contacts.set(contacts.get() + 1);
            }
        }
    });
    assert!(contacts.get() > 500);
}

#[test]
fn a_ray_keeps_its_precision_at_the_limits_and_ends_in_an_empty_world() {
    let (mut world, collider) = (World::new(), Collider::default().solid(Terrain::Rock));
    assert_eq!(collider.ray_world(&world, (0.5, 0.5), (1e30, 3.0)).unwrap(), None);
    let (mut tx, first) = (world.begin().unwrap(), Area::ALL.top_left());
    tx.set_terrain(first, Terrain::Rock).unwrap();
    let middle = Space::UNIT.world_centre(first);
    let contact =
        collider.sweep_world(&tx, middle + Vec2::new(9.0, 0.0), middle, 0.25).unwrap().unwrap();
    assert_eq!((contact.cell, contact.centre.x - middle.x), (first, 0.75));
    assert_eq!(Space::UNIT.world_cell_at(contact.centre), Some(first.offset(1, 0)));
}

#[test]
fn a_ball_that_covers_a_vast_fill_is_refused() {
    let mut world = World::new();
    let mut tx = world.begin().unwrap();
    tx.fill(Area::new((0, 0), (1 << 18, 1 << 18)), Terrain::Rock).unwrap();
    let sweep =
        Collider::default().solid(Terrain::Rock).sweep_world(&tx, (0.0, 0.0), (-1.0, 0.0), 1e5);
    assert_refused(sweep, "covers over 2^24");
}
