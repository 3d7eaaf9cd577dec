//! A searcher that has found many long routes steers by landmarks, and its routes stay cheapest.

use std::task::Poll;

use bytegrid::search::{Movement, Rules, WorldSearcher};
use bytegrid::{Area, Error, Terrain, World};

use crate::plain::Plain;
use crate::random::{assert_same, edit, inside, new_world};
use crate::{finish, for_seeds};

#[test]
fn routes_stay_cheapest_while_costs_rise_and_fall_and_searches_are_paused() {
    for_seeds(10, |dice| {
        let area = Area::new((-70, -50), (140, 110));
        let floors = Some(dice.pick(&[[3.0, 1.0, 7.0], [1.1, 0.0, 0.3], [2e-3, 1e-3, 1e9]]));
        let plain = Plain { width: dice.pick(&[1, 1, 2]), floors, ..Plain::new(dice, true) };
        let (mut world, layers) = new_world(dice, area);
        let mut searcher = WorldSearcher::new(plain.rules());
        searcher.set_area(area);
        let mut paused = Vec::new();
        for round in 0..6 {
            let mut tx = world.begin().unwrap();
            (0..if round == 0 { 30 } else { 6 }).for_each(|_| edit(dice, &mut tx, layers, area));
            let (goal, map) = (inside(dice, area), plain.map(&tx, layers, area));
            let (costs, mut noise) = (map.dijkstra([goal].into_iter()), dice.noise());
            let mut start =
                || area.top_left().offset(noise.below(140) as i32, noise.below(110) as i32);
            let from = start();
            let route = searcher.route(&tx, from, goal).unwrap();
            assert_same(route.map(|route| route.cost), costs.get(&from).copied());
            tx.commit().unwrap();
            // The searcher must first earn its landmarks.
            for from in (0..if round == 0 { 150 } else { 25 }).map(|_| start()) {
                let route = searcher.route(&world, from, goal).unwrap();
                assert_same(route.map(|route| route.cost), costs.get(&from).copied());
            }
            // These end only after all the later edits.
            for (budget, from) in [3_000, 6_000, 12_000].map(|budget| (budget, start())) {
                let mut search = searcher.start_route(&world, from, goal).unwrap();
                let expected = costs.get(&from).copied();
                match search.resume(budget).unwrap() {
                    Poll::Ready(route) => assert_same(route.map(|route| route.cost), expected),
                    Poll::Pending => paused.push((search, expected)),
                }
            }
        }
        for (search, expected) in paused {
            assert_same(finish(search, 500).0.map(|route| route.cost), expected);
        }
    });
}

#[test]
fn a_searcher_in_use_comes_to_visit_few_cells_and_still_finds_a_new_gap() {
    let mut world = World::with_bounds(Area::new((0, 0), (256, 256))).unwrap();
    let mut tx = world.begin().unwrap();
    let floors = tx.add_layer("floors", 1_u8).unwrap();
    tx.fill(Area::new((128, 0), (1, 250)), Terrain::Rock).unwrap();
    tx.commit().unwrap();
    // One floor costs less, although there is none of it, so the straight distance is a weak bound.
    let mut searcher =
        WorldSearcher::new(Rules::new(Movement::new()).cost_table(floors, [1.0, 4.0]));
    let hurried = |searcher: &WorldSearcher, world: &World| {
        let mut hurried = searcher.clone();
        hurried.set_budget(5_000);
        hurried.route(world, (10, 10), (245, 10)).map(|route| route.unwrap().cost)
    };
    let practise = |searcher: &mut WorldSearcher, world: &World| {
        (0..40).for_each(|y| drop(searcher.route(world, (0, y), (255, 3 * y)).unwrap()))
    };
    assert!(matches!(hurried(&searcher, &world), Err(Error::BudgetSpent { .. })));
    practise(&mut searcher, &world);
    assert_eq!(hurried(&searcher, &world).unwrap(), 4.0 * (235.0 + 480.0));

    let mut tx = world.begin().unwrap();
    tx.set_terrain((128, 20), Terrain::Grass).unwrap();
    tx.commit().unwrap();
    let cost = 4.0 * (235.0 + 20.0);
    assert_eq!(searcher.route(&world, (10, 10), (245, 10)).unwrap().unwrap().cost, cost);
    practise(&mut searcher, &world);
    assert_eq!(hurried(&searcher, &world).unwrap(), cost);
}
