//! What rules and goals mean in a game, and what is said of those that make no sense.

use bytegrid::search::{Feature, Goal, Movement, Rules, Searcher, WorldSearcher};
use bytegrid::{Area, Error, Flag, Grid, Kind, Point, Scope, Shape, Side, Terrain, World};

use crate::assert_refused;

fn rules() -> Rules {
    Rules::default()
}

fn cost(world: &World, rules: Rules, from: (i32, i32), to: impl Into<Goal<Point>>) -> Option<f64> {
    WorldSearcher::new(rules).route(world, from, to).unwrap().map(|route| route.cost)
}

#[test]
fn a_bed_can_be_reached_from_beside_it_or_walked_on_but_not_through_a_wall() {
    let mut world = World::new();
    let mut tx = world.begin().unwrap();
    let bed = tx.declare_kind(Kind::new("bed", Shape::rect((2, 1)).unwrap()), 2).unwrap();
    // Its origin is in another tile than its second cell, and after a hit it has another id.
    tx.place_kind((-1, 0), bed).unwrap();
    tx.hit((0, 0)).unwrap();
    tx.set_wall((0, 0), Side::Right, true).unwrap();
    tx.commit().unwrap();
    assert_eq!(cost(&world, rules(), (4, 0), (0, 0)), None);
    assert_eq!(cost(&world, rules(), (4, 0), Goal::next_to((-1, 0))), Some(5.0));
    assert_eq!(
        cost(&world, rules().extra_cost(Feature::kind("bed"), 0.5), (4, 0), (0, 0)),
        Some(6.5)
    );
}

#[test]
fn a_wide_agent_needs_a_wide_door_and_is_stopped_by_the_end_of_a_wall() {
    let mut world = World::new();
    let mut tx = world.begin().unwrap();
    tx.set_border(Area::new((-9, -9), (9, 9)), true).unwrap();
    (-5..-3).for_each(|y| tx.set_wall((0, y), Side::Left, false).unwrap());
    tx.commit().unwrap();
    let costs =
        |world: &World| [1, 2, 3].map(|width| cost(world, rules().width(width), (-9, -5), (5, -5)));
    assert_eq!(costs(&world), [Some(14.0), Some(14.0), None]);
    let mut tx = world.begin().unwrap();
    tx.set_wall((0, -5), Side::Down, true).unwrap();
    tx.commit().unwrap();
    assert_eq!(costs(&world), [Some(14.0), None, None]);
}

#[test]
fn the_widest_agent_fits_its_own_width_exactly() {
    for (gap, expected) in [(63, Some(400.0)), (62, None)] {
        let mut world = World::with_bounds(Area::new((-300, -100), (600, 200))).unwrap();
        let mut tx = world.begin().unwrap();
        tx.fill(Area::new((0, -100), (1, 200)), Terrain::Rock).unwrap();
        tx.fill(Area::new((0, -1), (1, gap)), Terrain::Grass).unwrap();
        tx.commit().unwrap();
        assert_eq!(cost(&world, rules().width(Rules::MAX_WIDTH), (-200, -1), (200, -1)), expected);
    }
}

#[test]
fn a_route_over_free_ground_does_not_wander() {
    let mut world = World::new();
    let mut tx = world.begin().unwrap();
    let danger = tx.add_layer("danger", 0_u8).unwrap();
    tx.fill_value(Area::new((0, -2), (1, 5)), danger, 9).unwrap();
    tx.commit().unwrap();
    let route = WorldSearcher::new(rules().cost_layer(danger)).route(&world, (-9, 0), (9, 0));
    assert_eq!(route.unwrap().map(|route| (route.cost, route.cells.len())), Some((0.0, 25)));
}

#[test]
fn rules_that_make_no_sense_are_refused_by_name() {
    let mut world = World::new();
    let mut tx = world.begin().unwrap();
    let (slopes, floors) =
        (tx.add_layer("slopes", 1.0_f32).unwrap(), tx.add_layer("floors", 0_i8).unwrap());
    let (doors, gone) =
        (tx.add_edge_layer("doors", 0.0_f64).unwrap(), tx.add_layer("gone", false).unwrap());
    tx.remove_layer("gone").unwrap();
    tx.set_value((-3, 4), slopes, -0.5).unwrap();
    tx.set_value((-3, 4), floors, 2).unwrap();
    tx.set_edge((-3, 4), Side::Up, doors, f64::NAN).unwrap();
    for (rules, words) in [
        (rules().avoid("fire"), "no layer named \"fire\""),
        (rules().avoid(gone), "the handle's layer is not here"),
        (rules().avoid(Feature::kind("stove")), "no kind named \"stove\""),
        (rules().extra_cost(Flag::F0, -1.0), "the cost -1 is negative"),
        (rules().cost_table(floors, [1.0, f64::NAN]), "the cost NaN is negative or not a number"),
        (
            rules().cost_table(floors, [1.0, 2.0]),
            "layer \"floors\" at cell (-3, 4) is 2, but its table has only 2",
        ),
        (rules().cost_layer(slopes), "layer \"slopes\" at cell (-3, 4) is -0.5, but a cost must"),
        (rules().cost_layer(doors), "layer \"doors\" below cell (-3, 3) is NaN"),
        (rules().width(0), "width 0 is not from 1 to 63"),
        (rules().width(64), "width 64 is not from 1 to 63"),
    ] {
        assert_refused(WorldSearcher::new(rules).route(&tx, (-9, 4), (9, 4)), words);
    }
    let on_grid = Searcher::with_rules(rules().avoid(slopes))
        .regions(&Grid::new((1, 1)).unwrap(), Scope::ALL);
    assert_refused(on_grid, "only worlds have layers");
}

#[test]
fn places_are_refused_in_the_callers_coordinates() {
    let mut searcher = WorldSearcher::new(Movement::new());
    let world = World::with_bounds(Area::new((-5, -5), (10, 10))).unwrap();
    assert_refused(
        searcher.route(&world, (-6, 0), (0, 0)),
        "cell (-6, 0) is outside the bounds, 10x10 at (-5, -5)",
    );
    assert_refused(
        searcher.route(&world, (0, 0), Goal::any([(1, 1), (5, 0)])),
        "cell (5, 0) is outside",
    );
    assert!(matches!(searcher.room(&World::new(), (i32::MIN, 0)), Err(Error::OutOfArea { .. })));
    assert_eq!(
        searcher
            .route(&world, (0, 0), Goal::area(Area::new((i32::MIN, 9), (u32::MAX, 9))))
            .unwrap(),
        None
    );

    let (flood, mut mask) = (searcher.flood(&world, (0, 0)).unwrap(), [false; 3]);
    flood.write_mask(Area::new((-6, 0), (3, 1)), &mut mask).unwrap();
    assert_eq!(mask, [false, true, true]);
    assert_refused(
        flood.write_mask(Area::new((0, 0), (2, 2)), &mut mask),
        "room for 3 cells, but the area is 2x2",
    );
}

#[test]
fn with_no_bounds_a_flood_covers_the_extent_and_a_margin() {
    let (mut world, mut searcher) = (World::new(), WorldSearcher::default());
    assert_eq!(searcher.regions(&world).unwrap().region_count(), 0);
    let mut tx = world.begin().unwrap();
    tx.fill(Area::new((-4, -4), (1, 8)), Terrain::Rock).unwrap();
    assert_eq!(searcher.regions(&tx).unwrap().bounds(), Area::new((-5, -5), (3, 10)));
    assert_eq!(searcher.flood(&tx, (0, 0)).unwrap().cell_count(), 7 * 10 - 8);
    assert_eq!(searcher.distances(&tx, (0, 0)).unwrap().get((-5, 0)), Some(13.0));
}
