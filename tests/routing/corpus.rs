//! The Moving AI Lab's maps, from the directory that `BYTEGRID_CORPUS` names, at negative offsets.

use std::fs;
use std::path::PathBuf;

use bytegrid::collide::{Collider, Vec2};
use bytegrid::formats::Format;
use bytegrid::search::{Movement, Searcher, WorldSearcher};
use bytegrid::{Area, Point, Pos, Scope, Terrain};

use crate::placed;

const AT: Point = Point::new(-1_000_003, -77);

fn moved(pos: Pos) -> Point {
    AT.offset(pos.x as i32, pos.y as i32)
}

#[test]
#[ignore = "needs the corpus"]
fn every_search_gives_in_a_world_what_it_gives_on_a_grid() {
    let corpus = PathBuf::from(std::env::var_os("BYTEGRID_CORPUS").expect("set BYTEGRID_CORPUS"));
    let mut maps = 0;
    for path in fs::read_dir(corpus.join("movingai")).unwrap().map(|entry| entry.unwrap().path()) {
        if path.extension().is_none_or(|extension| extension != "scen") {
            continue;
        }
        let grid = Format::MovingAi.read(&fs::read(path.with_extension("")).unwrap()).unwrap();
        let (world, area) = (placed(&grid, AT), Area::new(AT, grid.size()));
        let movement = Movement::new().diagonal(true);
        let (mut flat, mut tiled) = (Searcher::new(movement), WorldSearcher::new(movement));
        let (collider, mut last) = (Collider::default().solid(Terrain::Rock), Pos::default());

        for line in fs::read_to_string(&path)
            .unwrap()
            .lines()
            .skip(1)
            .filter(|line| !line.trim().is_empty())
        {
            let numbers = Vec::from_iter(
                line.split_whitespace().skip(4).map(|word| word.parse::<f64>().unwrap()),
            );
            let [from, to] = [0, 2].map(|i| Pos::new(numbers[i] as u32, numbers[i + 1] as u32));
            let cost = tiled.route(&world, moved(from), moved(to)).unwrap().map(|route| route.cost);
            assert_eq!(
                cost,
                flat.route(&grid, from, to, Scope::ALL).unwrap().map(|route| route.cost),
                "{line}"
            );
            // Lengths are published to two decimals, or to six digits.
            assert!((cost.unwrap_or(0.0) - numbers[4]).abs() < 0.011, "{line}");
            assert_eq!(
                tiled.sees(&world, moved(from), moved(to)).unwrap(),
                flat.sees(&grid, from, to, Scope::ALL).unwrap()
            );
            let space = collider.space();
            let on_grid = collider.sweep(&grid, space.centre(from), space.centre(to), 0.3).unwrap();
            let in_world = collider
                .sweep_world(
                    &world,
                    space.world_centre(moved(from)),
                    space.world_centre(moved(to)),
                    0.3,
                )
                .unwrap();
            assert_eq!(on_grid.is_some(), in_world.is_some(), "{line}");
            if let Some((on_grid, in_world)) = on_grid.zip(in_world) {
                assert!(
                    (on_grid.centre + Vec2::new(AT.x.into(), AT.y.into()) - in_world.centre)
                        .length()
                        < 1e-6,
                    "{line}"
                );
            }
            last = to;
        }

        let floods = (
            flat.flood(&grid, last, Scope::ALL).unwrap(),
            tiled.flood(&world, moved(last)).unwrap(),
        );
        let views = (
            flat.field_of_view(&grid, last, 200, Scope::ALL).unwrap(),
            tiled.field_of_view(&world, moved(last), 200).unwrap(),
        );
        let regions = (flat.regions(&grid, Scope::ALL).unwrap(), tiled.regions(&world).unwrap());
        let distances = (
            flat.distances(&grid, [last], Scope::ALL).unwrap(),
            tiled.distances(&world, moved(last)).unwrap(),
        );
        assert_eq!(regions.1.bounds(), area);
        for (pos, point) in grid.bounds().positions().zip(area.positions()) {
            assert_eq!(floods.0.contains(pos), floods.1.contains(point));
            assert_eq!(views.0.contains(pos), views.1.contains(point));
            assert_eq!(regions.0.get(pos), regions.1.get(point));
            assert_eq!(distances.0.get(pos), distances.1.get(point));
        }
        assert_eq!(
            tiled.room(&world, moved(last)).unwrap().unwrap().cell_count,
            Some(floods.0.cell_count())
        );
        maps += 1;
    }
    assert!(maps >= 5);
}
