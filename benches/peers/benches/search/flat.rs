//! Breadth-first search and A* on plain arrays, as a game would write them for itself.
//!
//! The arrays have a closed border, so that no step needs a bounds test of its own, and are reused
//! between queries without being cleared. A map may be up to 2,048 cells a side.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use bytegrid::{Pos, Size};

/// The length of a straight step and of a diagonal one, whose ratio is the square root of 2 to
/// seven places.
const STRAIGHT: u32 = 2378;
const DIAGONAL: u32 = 3363;
const SHUT: u8 = u8::MAX;

pub struct Flat {
    stride: usize,
    /// What entering each cell costs, or 0 for an obstacle.
    costs: Vec<u8>,
    /// What crossing the edge to the right of each cell and below it costs, or `SHUT`.
    edges: Vec<[u8; 2]>,
    /// The query that last reached each cell, and at what cost.
    best: Vec<(u32, u32)>,
    query: u32,
    heap: BinaryHeap<Reverse<u64>>,
    seen: Vec<bool>,
    queue: Vec<u32>,
}

impl Flat {
    pub fn new(size: Size, cost: impl Fn(u32, u32) -> u8) -> Self {
        let stride = size.width as usize + 2;
        let len = stride * (size.height as usize + 2);
        let (heap, queue) = Default::default();
        let (costs, edges) = (vec![0; len], vec![[0; 2]; len]);
        let (best, seen) = (vec![(0, 0); len], vec![false; len]);
        let mut flat = Self { stride, costs, edges, best, query: 0, heap, seen, queue };
        for (x, y) in (0..size.height).flat_map(|y| (0..size.width).map(move |x| (x, y))) {
            let index = flat.index(Pos::new(x, y));
            flat.costs[index] = cost(x, y);
        }
        flat
    }

    /// `None` is a wall.
    pub fn set_edge(&mut self, cell: Pos, is_down: bool, cost: Option<u8>) {
        let index = self.index(cell);
        self.edges[index][usize::from(is_down)] = cost.unwrap_or(SHUT);
    }

    fn index(&self, Pos { x, y }: Pos) -> usize {
        (y as usize + 1) * self.stride + x as usize + 1
    }

    /// The number of cells that can be reached, on a map with no walls.
    pub fn flood(&mut self, from: Pos) -> usize {
        let (start, mut head) = (self.index(from), 0);
        self.seen.iter_mut().zip(&self.costs).for_each(|(seen, &cost)| *seen = cost == 0);
        self.seen[start] = true;
        self.queue.clear();
        self.queue.push(start as u32);
        while let Some(&at) = self.queue.get(head) {
            let at = at as usize;
            for next in [at - 1, at + 1, at - self.stride, at + self.stride] {
                if !self.seen[next] {
                    self.seen[next] = true;
                    self.queue.push(next as u32);
                }
            }
            head += 1;
        }
        head
    }

    /// The shortest route in eight directions, on a map with no walls or costs, and its length.
    pub fn octile_route(&mut self, from: Pos, to: Pos) -> Option<(Vec<u32>, f64)> {
        let span = |dx: u32, dy: u32| STRAIGHT * dx.max(dy) + (DIAGONAL - STRAIGHT) * dx.min(dy);
        let (cells, cost) = self.a_star(from, to, span, |flat, at, offer| {
            let is_open = |dx: i32, dy: i32| flat.costs[flat.beside(at, dx, dy)] != 0;
            let [left, right, up, down] =
                [(-1, 0), (1, 0), (0, -1), (0, 1)].map(|(dx, dy)| is_open(dx, dy));
            for (dx, dy, is_clear) in [(-1, 0, left), (1, 0, right), (0, -1, up), (0, 1, down)] {
                offer.add(is_clear, dx, dy, STRAIGHT);
            }
            for (dx, dy, is_clear) in [
                (-1, -1, left && up),
                (1, -1, right && up),
                (-1, 1, left && down),
                (1, 1, right && down),
            ] {
                offer.add(is_clear && is_open(dx, dy), dx, dy, DIAGONAL);
            }
        })?;
        Some((cells, f64::from(cost) / f64::from(STRAIGHT)))
    }

    /// The cheapest route in four directions, and its cost.
    pub fn weighted_route(&mut self, from: Pos, to: Pos) -> Option<(Vec<u32>, f64)> {
        let (cells, cost) = self.a_star(
            from,
            to,
            |dx, dy| dx + dy,
            |flat, at, offer| {
                for (dx, dy) in [(-1, 0), (1, 0), (0, -1), (0, 1)] {
                    let next = flat.beside(at, dx, dy);
                    let (cost, edge) =
                        (flat.costs[next], flat.edges[at.min(next)][usize::from(dy != 0)]);
                    offer.add(cost != 0 && edge != SHUT, dx, dy, u32::from(cost) + u32::from(edge));
                }
            },
        )?;
        Some((cells, cost.into()))
    }

    #[inline(always)]
    fn beside(&self, at: usize, dx: i32, dy: i32) -> usize {
        at.wrapping_add_signed(dy as isize * self.stride as isize + dx as isize)
    }

    #[inline(always)]
    fn a_star<H: Fn(u32, u32) -> u32>(
        &mut self,
        from: Pos,
        to: Pos,
        span: H,
        steps: impl Fn(&Self, usize, &mut Offers<'_, H>),
    ) -> Option<(Vec<u32>, u32)> {
        self.query += 1;
        let (mut best, mut heap) = (std::mem::take(&mut self.best), std::mem::take(&mut self.heap));
        let mut parents = std::mem::take(&mut self.queue);
        parents.resize(best.len(), 0);
        heap.clear();
        let (query, stride, start) = (self.query, self.stride, self.index(from));
        let mut offers = Offers {
            best: &mut best,
            heap: &mut heap,
            parents: &mut parents,
            query,
            stride,
            span,
            to,
            at: from,
            cost: 0,
        };
        offers.add(true, 0, 0, 0);
        let mut found = None;
        while let Some(Reverse(key)) = offers.heap.pop() {
            let (x, y) = ((key >> 11) as u32 % 2048, key as u32 % 2048);
            let at = self.index(Pos::new(x, y));
            (offers.at, offers.cost) = (Pos::new(x, y), offers.best[at].1);
            if offers.at == to {
                let back = |&at: &u32| (at as usize != start).then(|| offers.parents[at as usize]);
                found = Some((std::iter::successors(Some(at as u32), back).collect(), offers.cost));
                break;
            }
            if offers.key(x, y, offers.cost) == key {
                steps(self, at, &mut offers);
            }
        }
        (self.best, self.heap, self.queue) = (best, heap, parents);
        found
    }
}

/// One search, at the cell that it is visiting.
struct Offers<'a, H> {
    best: &'a mut [(u32, u32)],
    heap: &'a mut BinaryHeap<Reverse<u64>>,
    parents: &'a mut [u32],
    query: u32,
    stride: usize,
    span: H,
    to: Pos,
    at: Pos,
    cost: u32,
}

impl<H: Fn(u32, u32) -> u32> Offers<'_, H> {
    /// The estimate, then the cells still to go, which breaks ties, and then the place.
    #[inline(always)]
    fn key(&self, x: u32, y: u32, cost: u32) -> u64 {
        let (dx, dy) = (x.abs_diff(self.to.x), y.abs_diff(self.to.y));
        u64::from(cost + (self.span)(dx, dy)) << 34
            | u64::from(dx + dy) << 22
            | u64::from(x << 11 | y)
    }

    #[inline(always)]
    fn add(&mut self, is_allowed: bool, dx: i32, dy: i32, cost: u32) {
        if !is_allowed {
            return;
        }
        let index = |Pos { x, y }: Pos| (y as usize + 1) * self.stride + x as usize + 1;
        let (x, y) = (self.at.x.wrapping_add_signed(dx), self.at.y.wrapping_add_signed(dy));
        let (next, cost) = (index(Pos::new(x, y)), self.cost + cost);
        if self.best[next].0 != self.query || cost < self.best[next].1 {
            (self.best[next], self.parents[next]) = ((self.query, cost), index(self.at) as u32);
            self.heap.push(Reverse(self.key(x, y, cost)));
        }
    }
}
