//! The rules as their documentation words them, with a plain Dijkstra and a plain flood.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};
use std::f64::consts::SQRT_2;

use bytegrid::search::{Feature, Movement, Rules};
use bytegrid::world::{EdgeLayer, Layer, View};
use bytegrid::{Area, BlockId, Flag, Point, Side, Terrain};

use crate::dice::Dice;

pub const SHUT: f64 = f64::INFINITY;

#[derive(Clone, Copy)]
pub struct Layers {
    pub floors: Layer<u8>,
    pub slopes: Layer<f32>,
    pub fires: Layer<bool>,
    pub doors: EdgeLayer<u16>,
}

#[derive(Clone, Debug)]
pub struct Plain {
    pub terrains: [u8; 4],
    pub through_blocks: bool,
    pub diagonal: bool,
    pub width: u32,
    /// Of flag 0, and of block id 2.
    pub flag: Option<f64>,
    pub block: Option<f64>,
    pub floors: Option<[f64; 3]>,
    pub slopes: bool,
    pub fires: Option<f64>,
    pub doors: Option<Doors>,
}

#[derive(Clone, Copy, Debug)]
pub enum Doors {
    Extra(f64),
    Values,
    Table([f64; 3]),
}

impl Plain {
    pub fn new(dice: &mut Dice<'_>, has_layers: bool) -> Self {
        let extra =
            |dice: &mut Dice<'_>| dice.pick(&[None, None, None, Some(SHUT), Some(0.0), Some(2.3)]);
        let table =
            |dice: &mut Dice<'_>| dice.pick(&[[1.0, 5.0, 2.0], [0.5, SHUT, 0.0], [0.0, 3.0, SHUT]]);
        let doors =
            [Doors::Extra(SHUT), Doors::Extra(1.5), Doors::Values, Doors::Table(table(dice))];
        Self {
            terrains: dice.pick(&[[1, 0, 0, 0], [1, 0, 0, 0], [3, 3, 0, 0], [2, 1, 0, 0]]),
            through_blocks: dice.one_in(4),
            diagonal: dice.one_in(2),
            width: dice.pick(&[1, 1, 1, 2, 3, 7]),
            flag: extra(dice),
            block: extra(dice),
            floors: Some(table(dice)).filter(|_| has_layers && dice.one_in(3)),
            slopes: has_layers && dice.one_in(3),
            fires: extra(dice).filter(|_| has_layers),
            doors: Some(dice.pick(&doors)).filter(|_| has_layers && dice.one_in(2)),
        }
    }

    pub fn rules(&self) -> Rules {
        let movement = Movement::new().through_blocks(self.through_blocks).diagonal(self.diagonal);
        let entered = Terrain::ALL.into_iter().zip(self.terrains).filter(|&(_, cost)| cost > 0);
        let movement =
            entered.fold(movement, |movement, (terrain, cost)| movement.enter(terrain, cost));
        let mut rules = Rules::new(movement).width(self.width);
        let extras: [(_, Feature); 3] = [
            (self.flag, Flag::F0.into()),
            (self.block, BlockId::new(2).unwrap().into()),
            (self.fires, "fires".into()),
        ];
        for (cost, feature) in extras {
            if let Some(cost) = cost {
                rules = rules.extra_cost(feature, cost);
            }
        }
        if let Some(table) = self.floors {
            rules = rules.cost_table("floors", table);
        }
        if self.slopes {
            rules = rules.cost_layer("slopes");
        }
        match self.doors {
            None => rules,
            Some(Doors::Extra(cost)) => rules.extra_cost("doors", cost),
            Some(Doors::Values) => rules.cost_layer("doors"),
            Some(Doors::Table(table)) => rules.cost_table("doors", table),
        }
    }

    fn cell_cost(&self, view: &View, layers: Layers, at: Point) -> f64 {
        let cell = view.value(at, Layer::CELLS).unwrap();
        let factors = [
            Some(self.terrains[cell.terrain() as usize].into())
                .filter(|&cost| cost > 0.0)
                .unwrap_or(SHUT),
            self.floors
                .map_or(1.0, |table| table[usize::from(view.value(at, layers.floors).unwrap())]),
            if self.slopes { view.value(at, layers.slopes).unwrap().into() } else { 1.0 },
        ];
        let usual = if self.through_blocks { 0.0 } else { SHUT };
        let extras = [
            self.flag.filter(|_| cell.flag(Flag::F0)),
            self.fires.filter(|_| view.value(at, layers.fires).unwrap()),
            view.block_at(at)
                .unwrap()
                .map(|block| self.block.filter(|_| block.id.get() == 2).unwrap_or(usual)),
        ];
        if factors.contains(&SHUT) {
            SHUT
        } else {
            factors.iter().product::<f64>() + extras.iter().flatten().sum::<f64>()
        }
    }

    fn edge_cost(&self, view: &View, layers: Layers, at: Point, side: Side) -> f64 {
        let door = view.edge(at, side, layers.doors).unwrap();
        match self.doors {
            _ if view.wall(at, side).unwrap() => SHUT,
            Some(Doors::Extra(cost)) if door != 0 => cost,
            Some(Doors::Values) => door.into(),
            Some(Doors::Table(table)) => table[usize::from(door)],
            _ => 0.0,
        }
    }

    pub fn map(&self, view: &View, layers: Layers, area: Area) -> Map {
        let cells = area.positions().map(|at| {
            (
                self.cell_cost(view, layers, at),
                Side::ALL.map(|side| self.edge_cost(view, layers, at, side)),
            )
        });
        let mut map = Map {
            area,
            diagonal: self.diagonal,
            width: self.width,
            cells: cells.collect(),
            fits: Vec::new(),
        };
        let fits = |at| {
            let body = map.body(at);
            let is_cut = |cell: Point| {
                Side::ALL
                    .into_iter()
                    .any(|side| body.contains(cell.step(side)) && map.edge(cell, side) == SHUT)
            };
            area.covers(body) && body.positions().all(|cell| map.cost(cell) < SHUT && !is_cut(cell))
        };
        map.fits = area.positions().map(fits).collect();
        map
    }
}

/// The costs of an area's cells and of their sides.
pub struct Map {
    pub area: Area,
    diagonal: bool,
    width: u32,
    cells: Vec<(f64, [f64; 4])>,
    fits: Vec<bool>,
}

impl Map {
    fn index(&self, at: Point) -> usize {
        ((at.y - self.area.y) * self.area.width as i32 + at.x - self.area.x) as usize
    }

    fn cost(&self, at: Point) -> f64 {
        self.cells[self.index(at)].0
    }

    pub fn edge(&self, at: Point, side: Side) -> f64 {
        self.cells[self.index(at)].1[side as usize]
    }

    pub fn body(&self, at: Point) -> Area {
        Area::new(at, (self.width, self.width))
    }

    pub fn fits(&self, at: Point) -> bool {
        self.area.contains(at) && self.fits[self.index(at)]
    }

    /// The cells of the agent along one of its sides.
    pub fn front(&self, at: Point, side: Side) -> impl Iterator<Item = Point> {
        let body = self.body(at);
        body.positions().filter(move |cell| !body.contains(cell.step(side)))
    }

    /// The cost of the edge, if the straight step can be taken.
    fn crossing(&self, from: Point, to: Point) -> Option<f64> {
        let side = from.side_towards(to).filter(|_| self.fits(from) && self.fits(to))?;
        self.front(from, side)
            .all(|cell| self.edge(cell, side) < SHUT)
            .then(|| self.edge(from, side))
    }

    pub fn step(&self, from: Point, to: Point) -> Option<f64> {
        if from.x == to.x || from.y == to.y {
            return Some(self.crossing(from, to)? + self.cost(to));
        }
        let round =
            |by| Some(self.crossing(from, by).filter(|_| self.diagonal)? + self.crossing(by, to)?);
        Some(
            round(Point::new(from.x, to.y))?.max(round(Point::new(to.x, from.y))?)
                + SQRT_2 * self.cost(to),
        )
    }

    pub fn dijkstra(&self, goals: impl Iterator<Item = Point>) -> BTreeMap<Point, f64> {
        // The bits of floats that are not negative sort as the floats do.
        let mut heap: BinaryHeap<_> =
            goals.filter(|&goal| self.fits(goal)).map(|goal| Reverse((0, goal))).collect();
        let (mut settled, mut is_settled) = (Vec::new(), vec![false; self.cells.len()]);
        while let Some(Reverse((bits, at))) = heap.pop() {
            if !std::mem::replace(&mut is_settled[self.index(at)], true) {
                let cost = f64::from_bits(bits);
                settled.push((at, cost));
                let near = Area::from(at)
                    .grown(1)
                    .positions()
                    .filter(|&near| self.fits(near) && !is_settled[self.index(near)]);
                heap.extend(near.filter_map(|near| {
                    Some(Reverse(((cost + self.step(near, at)?).to_bits(), near)))
                }));
            }
        }
        settled.into_iter().collect()
    }

    pub fn flood(&self, from: Point) -> BTreeSet<Point> {
        let (mut reached, mut stack) =
            (BTreeSet::new(), Vec::from_iter(self.fits(from).then_some(from)));
        while let Some(at) = stack.pop() {
            if reached.insert(at) {
                stack.extend(
                    Side::ALL
                        .map(|side| at.step(side))
                        .into_iter()
                        .filter(|&next| self.crossing(at, next).is_some()),
                );
            }
        }
        reached
    }

    pub fn is_enclosed(&self, room: &BTreeSet<Point>) -> bool {
        let leaves = |at: Point, side| {
            !self.area.covers(self.body(at.step(side)))
                && self.front(at, side).all(|cell| self.edge(cell, side) < SHUT)
        };
        !room.iter().any(|&at| Side::ALL.into_iter().any(|side| leaves(at, side)))
    }

    /// Every cell that the line touches is clear, and no wall parts two of them.
    pub fn sees(&self, a: Point, b: Point) -> bool {
        let (dx, dy) = (b.x - a.x, b.y - a.y);
        let is_touched = |at: Point| {
            Area::between(a, b).contains(at)
                && 2 * ((at.x - a.x) * dy - (at.y - a.y) * dx).abs() <= dx.abs() + dy.abs()
        };
        Area::between(a, b).positions().filter(|&at| is_touched(at)).all(|at| {
            (at == a || at == b || self.cost(at) < SHUT)
                && Side::ALL
                    .into_iter()
                    .all(|side| !is_touched(at.step(side)) || self.edge(at, side) < SHUT)
        })
    }
}
