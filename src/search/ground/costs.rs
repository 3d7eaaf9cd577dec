//! The costs of the cells and edges of a tile and its halo.

use alloc::vec;
use alloc::vec::Vec;

use hashbrown::HashMap;

use super::Ground;
use crate::encoding::cell::{Cell, Terrain};
use crate::error::Result;
use crate::geometry::{Rect, Side};
use crate::kernel::bits::{low_bits, ones};
use crate::search::rules::feature::Effect;
use crate::search::rules::resolved::{MAX_COST, Rule, SHUT, Term};
use crate::search::searchable::{Byte, TILE, parts};

/// The side of a tile with its halo, which is one cell on each side.
pub(crate) const SPAN: usize = TILE as usize + 2;

/// A bit for each cell of a tile and its halo.
pub(crate) type HaloRows = [u128; SPAN];

/// A cost for each cell of a tile and its halo, in reading order.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Costs {
    palette: Vec<f64>,
    /// Empty if there is only one cost.
    indexes: Vec<u16>,
}

impl Costs {
    fn same(cost: f64) -> Self {
        Self { palette: vec![cost], indexes: Vec::new() }
    }

    /// Keeps only the costs that `wanted` has a bit for, and gives all others the first of those.
    fn new(costs: &[f64], wanted: &HaloRows) -> Self {
        let (mut palette, mut indexes) = (Vec::new(), vec![0; SPAN * SPAN]);
        // Most tiles have a few round costs, which differ in their high bits and so need no hashing.
        let (mut known, mut recent) = (HashMap::new(), [(f64::NAN, 0); 128]);
        for ((costs, indexes), row) in costs.chunks(SPAN).zip(indexes.chunks_mut(SPAN)).zip(wanted)
        {
            let mut note = |x: u32| {
                let cost = costs[x as usize];
                let last = &mut recent[(cost.to_bits() >> 48) as usize % 128];
                if cost != last.0 {
                    let add = || {
                        palette.push(cost.min(MAX_COST));
                        palette.len() as u16 - 1
                    };
                    *last = (cost, *known.entry(cost.to_bits()).or_insert_with(add));
                }
                indexes[x as usize] = last.1;
            };
            for (start, half) in
                [(0, *row as u64), (64, (row >> 64) as u64 & low_bits(SPAN as u32 - 64))]
            {
                ones(half).for_each(|x| note(start + x));
            }
        }
        match palette[..] {
            [] => Self::same(0.0),
            [cost] => Self::same(cost),
            _ => Self { palette, indexes },
        }
    }

    #[inline]
    pub(crate) fn get(&self, index: usize) -> f64 {
        self.palette[self.indexes.get(index).map_or(0, |&index| index.into())]
    }

    /// The cost, if there is only one.
    pub(crate) fn uniform(&self) -> Option<f64> {
        self.indexes.is_empty().then(|| self.palette[0])
    }

    /// Those of `rows` that cost nothing.
    pub(crate) fn free_among(&self, rows: &HaloRows) -> HaloRows {
        core::array::from_fn(|y| {
            let is_free = |x: usize| u128::from(self.get(y * SPAN + x) == 0.0);
            rows[y] & (0..SPAN).rev().fold(0, |row, x| row << 1 | is_free(x))
        })
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&self.palette[..]) + size_of_val(&self.indexes[..])
    }
}

/// The costs of a tile and its halo, while they are being added up.
struct Sums {
    tile: Rect,
    costs: Vec<f64>,
}

impl Sums {
    fn new(tile: Rect) -> Self {
        Self { tile, costs: vec![0.0; SPAN * SPAN] }
    }

    fn row(&mut self, part: Rect, y: u32) -> &mut [f64] {
        let (left, top) = (part.x + 1 - self.tile.x, part.y + y + 1 - self.tile.y);
        &mut self.costs[top as usize * SPAN + left as usize..][..part.width as usize]
    }

    /// Combines a layer's costs, which are one for all or one for each cell, with those so far.
    fn combine(&mut self, part: Rect, costs: &[f64], combine: impl Fn(f64, f64) -> f64) {
        for y in 0..part.height {
            let row = self.row(part, y).iter_mut();
            match *costs {
                [cost] => row.for_each(|sum| *sum = combine(*sum, cost)),
                _ => row
                    .zip(&costs[(y * part.width) as usize..])
                    .for_each(|(sum, &cost)| *sum = combine(*sum, cost)),
            }
        }
    }
}

impl Ground<'_> {
    /// What it costs to enter each `open` cell.
    pub(crate) fn cell_costs(&self, tile: Rect, open: &HaloRows) -> Result<Costs> {
        let rule = &self.rule;
        if let Some(cost) = only_cost(rule) {
            return Ok(Costs::same(cost));
        }
        let (mut sums, mut costs) = (Sums::new(tile), Vec::new());
        for part in parts(tile.grown(1).intersection(self.area)) {
            let terrains = rule.movement.costs.map(f64::from);
            self.with_cells(part, &mut sums, |_, cell| terrains[cell.terrain() as usize])?;
            for term in rule.cell_layers.iter().filter(|term| charges(term)) {
                self.layer_costs(term, None, part, &mut costs)?;
                if term.is_factor() {
                    sums.combine(part, &costs, |sum, cost| (sum * cost).min(MAX_COST));
                } else {
                    sums.combine(part, &costs, |sum, cost| sum + cost);
                }
            }
            if rule.flags.into_iter().any(is_charge) {
                self.with_cells(part, &mut sums, |sum, cell| sum + rule.flags_cost(cell))?;
            }
            if rule.blocks.iter().flatten().copied().any(is_charge) {
                self.block_costs(part, |x, y, cost| sums.row(part, y)[x as usize] += cost)?;
            }
        }
        Ok(Costs::new(&sums.costs, open))
    }

    /// What it costs to cross `side` of each cell that has a step that way.
    pub(crate) fn edge_costs(&self, tile: Rect, side: Side, steps: &HaloRows) -> Result<Costs> {
        let terms = || self.rule.edge_layers.iter().filter(|term| charges(term));
        if terms().next().is_none() {
            return Ok(Costs::same(0.0));
        }
        let (mut sums, mut costs) = (Sums::new(tile), Vec::new());
        for part in parts(tile.grown(1).intersection(self.area)) {
            for term in terms() {
                self.layer_costs(term, Some(side), part, &mut costs)?;
                sums.combine(part, &costs, |sum, cost| sum + cost);
            }
        }
        Ok(Costs::new(&sums.costs, steps))
    }

    fn with_cells(
        &self,
        part: Rect,
        sums: &mut Sums,
        combine: impl Fn(f64, Cell) -> f64,
    ) -> Result<()> {
        self.data.bytes(Byte::Cell, part, &mut |bytes, stride| {
            for y in 0..part.height {
                for (sum, &byte) in sums.row(part, y).iter_mut().zip(&bytes[y as usize * stride..])
                {
                    *sum = combine(*sum, Cell::from_byte(byte));
                }
            }
        })
    }

    /// A cost that no straight step in the area is below. For a layer whose values are costs, that
    /// takes reading all its tiles, and so the answer is `None` if it has more than `tiles`.
    pub(crate) fn least_cost(&self, tiles: u64) -> Result<Option<f64>> {
        let mut least = f64::from(self.rule.movement.least_cost());
        for term in &self.rule.cell_layers {
            let factor = match &term.effect {
                Effect::Extra(_) => Some(1.0),
                // A route may not need the tile that cannot be read.
                Effect::Value => (self.data.least(&term.layer, self.area, tiles))
                    .or_else(|error| error.unless_interrupted().map(|_| None))?,
                Effect::Table(table) => Some(table.iter().copied().fold(SHUT, f64::min)),
            };
            let Some(factor) = factor else { return Ok(None) };
            least = (least * factor).min(MAX_COST);
        }
        Ok(Some(least))
    }
}

fn is_charge(cost: f64) -> bool {
    cost != 0.0 && cost != SHUT
}

/// Whether the layer can do more than shut.
fn charges(term: &Term) -> bool {
    !matches!(term.effect, Effect::Extra(cost) if !is_charge(cost))
}

/// The cost of every open cell, if the rule gives them all the same.
fn only_cost(rule: &Rule) -> Option<f64> {
    let least = rule.movement.least_cost();
    let mut terrains = Terrain::ALL.into_iter().filter_map(|terrain| rule.movement.cost(terrain));
    let mut extras = rule.flags.into_iter().chain(rule.blocks.iter().flatten().copied());
    (terrains.all(|cost| cost == least)
        && !extras.any(is_charge)
        && !rule.cell_layers.iter().any(charges))
    .then_some(least.into())
}
