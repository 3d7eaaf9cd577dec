//! Floods, regions, distances, routes and sight against a plain Dijkstra and each other.

use std::cmp::Reverse;
use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BinaryHeap};
use std::f64::consts::SQRT_2;

use bytegrid::search::{Movement, Searcher};
use bytegrid::testing::at_each_simd_level;
use bytegrid::{BlockId, Cell, Error, Grid, Pos, Rect, Scope, Side, Size, Terrain};

use super::dice::Dice;

/// The movement rule, as its documentation words it.
pub struct Rule<'a> {
    pub grid: &'a Grid,
    pub area: Rect,
    pub costs: [u8; 4],
    pub through_blocks: bool,
    pub diagonal: bool,
}

impl Rule<'_> {
    pub fn movement(&self) -> Movement {
        let base = Movement::new().through_blocks(self.through_blocks).diagonal(self.diagonal);
        Terrain::ALL.into_iter().zip(self.costs).fold(base, |rule, (terrain, cost)| {
            if cost == 0 { rule.avoid(terrain) } else { rule.enter(terrain, cost) }
        })
    }

    fn cost(&self, pos: Pos) -> Option<f64> {
        let is_free = self.area.contains(pos)
            && (self.through_blocks || self.grid.block_at(pos).unwrap().is_none());
        is_free
            .then(|| self.costs[self.grid[pos].terrain() as usize])
            .filter(|&cost| cost > 0)
            .map(f64::from)
    }

    fn is_unwalled(&self, from: Pos, to: Pos) -> bool {
        Side::ALL
            .into_iter()
            .any(|side| from.step(side) == Some(to) && !self.grid.wall(from, side).unwrap())
    }

    fn step(&self, from: Pos, to: Pos) -> Option<f64> {
        let cost = self.cost(from).and(self.cost(to))?;
        if from.x == to.x || from.y == to.y {
            return self.is_unwalled(from, to).then_some(cost);
        }
        let is_way_round = |by| self.step(from, by).and(self.step(by, to)).is_some();
        (self.diagonal
            && is_way_round(Pos::new(from.x, to.y))
            && is_way_round(Pos::new(to.x, from.y)))
        .then_some(cost * SQRT_2)
    }

    fn dijkstra(&self, goals: &[Pos]) -> BTreeMap<Pos, f64> {
        // The bits of positive floats sort as the floats do.
        let mut heap: BinaryHeap<_> = goals
            .iter()
            .filter(|&&goal| self.cost(goal).is_some())
            .map(|&goal| Reverse((0, goal)))
            .collect();
        let mut settled = BTreeMap::new();
        while let Some(Reverse((bits, pos))) = heap.pop() {
            if let Entry::Vacant(unsettled) = settled.entry(pos) {
                unsettled.insert(f64::from_bits(bits));
                let near =
                    Rect::from(pos).grown(1).positions().filter(|near| !settled.contains_key(near));
                heap.extend(near.filter_map(|near| {
                    Some(Reverse(((f64::from_bits(bits) + self.step(near, pos)?).to_bits(), near)))
                }));
            }
        }
        settled
    }

    /// Every cell that the line touches is clear, and no wall parts two of them.
    fn sees(&self, a: Pos, b: Pos) -> bool {
        let (dx, dy) = (i64::from(b.x) - i64::from(a.x), i64::from(b.y) - i64::from(a.y));
        let is_touched = |pos: &Pos| {
            2 * ((i64::from(pos.x) - i64::from(a.x)) * dy
                - (i64::from(pos.y) - i64::from(a.y)) * dx)
                .abs()
                <= dx.abs() + dy.abs()
        };
        let cells: Vec<_> = Rect::between(a, b).positions().filter(is_touched).collect();
        cells.iter().all(|&pos| {
            let beside = [Side::Right, Side::Down]
                .into_iter()
                .filter_map(|side| pos.step(side))
                .filter(|next| cells.binary_search(next).is_ok());
            (pos == a || pos == b || self.cost(pos).is_some())
                && beside.into_iter().all(|next| self.is_unwalled(pos, next))
        })
    }

    pub fn check(&self, searcher: &mut Searcher, goals: &[Pos], starts: &[Pos]) {
        let (grid, scope, goal) = (self.grid, Scope::ALL.within(self.area), goals[0]);
        let same = |a: Option<f64>, b: Option<f64>| {
            a.is_some() == b.is_some() && (a.unwrap_or(0.0) - b.unwrap_or(0.0)).abs() < 1e-6
        };
        searcher.set_movement(self.movement());
        let (to_any, to_first) = (self.dijkstra(goals), self.dijkstra(&goals[..1]));

        let distances = searcher.distances(grid, goals.iter().copied(), scope).unwrap();
        for pos in grid.bounds().positions() {
            assert!(same(distances.get(pos), to_any.get(&pos).copied()), "at {pos}");
            let by_next =
                distances.next_step(pos).map(|next| self.step(pos, next).unwrap() + to_any[&next]);
            assert!(
                same(by_next, to_any.get(&pos).copied().filter(|&cost| cost > 0.0)),
                "at {pos}"
            );
        }

        at_each_simd_level(|| {
            let flood = searcher.flood(grid, goal, scope).unwrap();
            assert_eq!(
                (flood.cell_count(), flood.positions().count()),
                (to_first.len() as u64, to_first.len())
            );
            assert!(flood.positions().all(|pos| to_first.contains_key(&pos)));
            let regions = searcher.regions(grid, scope).unwrap();
            let mut labels = vec![u32::MAX; self.area.area() as usize];
            regions.write_labels(&mut labels).unwrap();
            let mut highest = 0;
            for (pos, label) in self.area.positions().zip(labels) {
                assert_eq!(
                    (regions.get(pos).unwrap_or(0), label > 0),
                    (label, self.cost(pos).is_some())
                );
                assert_eq!(
                    flood.contains(pos),
                    label > 0 && Some(label) == regions.get(goal),
                    "at {pos}"
                );
                assert!(label <= highest + 1);
                highest = highest.max(label);
            }
            assert_eq!(regions.region_count(), highest);
        });

        for &start in starts {
            let route = searcher.route(grid, start, goal, scope).unwrap();
            assert!(
                same(route.as_ref().map(|route| route.cost), to_first.get(&start).copied()),
                "{start} to {goal}: {route:?}"
            );
            if let Some(route) = route {
                assert_eq!((route.cells[0], route.cells[route.cells.len() - 1]), (start, goal));
                assert!(same(
                    route.cells.windows(2).map(|step| self.step(step[0], step[1])).sum(),
                    Some(route.cost)
                ));
                let hurried = searcher.route(
                    grid,
                    start,
                    goal,
                    scope.budget(start.x.abs_diff(goal.x).min(4).into()),
                );
                assert!(matches!(hurried, Err(Error::BudgetSpent { .. })));
            }
            let sees = [(start, goal), (goal, start)]
                .map(|(from, to)| searcher.sees(grid, from, to, scope).unwrap());
            assert_eq!(sees, [self.sees(start, goal); 2], "{start} to {goal}");
        }
    }
}

pub fn check(bytes: &[u8]) {
    let mut dice = Dice::new(bytes);
    let size = Size::new(1 + dice.below(140), 1 + dice.below(100));
    check_at(size, bytes);
}

pub fn check_at(size: Size, bytes: &[u8]) {
    let mut dice = Dice::new(bytes);
    let mut noise = dice.noise();
    let (rocks, walls, water) =
        (dice.pick(&[0, 5, 100, 300]), dice.pick(&[0, 0, 0, 1, 300]), dice.pick(&[0, 0, 200]));
    let mut chance = |per_mille| noise.below(1000) < per_mille;
    let mut grid = Grid::from_fn(size, |_| {
        let terrain = [(rocks, Terrain::Rock), (water, Terrain::Water)]
            .into_iter()
            .find(|&(odds, _)| chance(odds));
        Cell::new(terrain.unwrap_or_default().1)
            .with_right_wall(chance(walls))
            .with_down_wall(chance(walls))
    })
    .unwrap();
    let mut searcher = Searcher::default();
    let (costs, through_blocks, diagonal) = (
        dice.pick(&[[1, 0, 0, 0], [3, 3, 0, 0], [1, 4, 0, 0], [2, 1, 0, 255], [0, 1, 0, 1]]),
        dice.one_in(3),
        dice.one_in(2),
    );
    let area = Some(dice.rect_in(size))
        .filter(|area| !area.is_empty() && dice.one_in(2))
        .unwrap_or(size.into());
    if area.is_empty() {
        return assert!(
            searcher.regions(&grid, Scope::ALL).unwrap().region_count() == 0
                && searcher.flood(&grid, (0, 0), Scope::ALL).is_err()
        );
    }
    // The second round has the same rule and a changed grid, so stale preparation would show.
    for _ in 0..2 {
        for _ in 0..dice.below(12) {
            let line = if dice.one_in(2) { (dice.below(90), 1) } else { (1, dice.below(90)) };
            grid.fill(Rect::new(dice.inside(area), line).intersection(area), Terrain::Lava)
                .unwrap();
            let _ = grid.place_block(
                dice.inside(area),
                BlockId::new(1).unwrap(),
                &dice.shape(Size::new(9, 9)),
            );
        }
        let cells: Vec<_> = (0..12).map(|_| dice.inside(area)).collect();
        Rule { grid: &grid, area, costs, through_blocks, diagonal }.check(
            &mut searcher,
            &cells[..1 + dice.below(3) as usize],
            &cells,
        );
    }
}
