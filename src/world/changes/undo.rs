//! Undoing some commits and not others, as far as the others allow.

use std::collections::BTreeMap;
use std::fmt;

use hashbrown::{HashMap, HashSet};

use super::blocks::Placed;
use super::piece::{Grain, Mode, Piece};
use super::select::crop;
use super::{Changes, Pair};
use crate::error::{Error, ErrorKind, Result};
use crate::geometry::{Area, Point};
use crate::memory;
use crate::world::edit::Transaction;
use crate::world::schema::Schema;
use crate::world::selection::{Part, Selection};
use crate::world::tile::filter::Replacement;
use crate::world::tile::{Leaf, Width};
use crate::world::tree::load::Loader;
use crate::world::tree::paint::Paint;
use crate::world::tree::plane::{CELL_DATA, CELLS, FIXED, Plane, Spec};
use crate::world::tree::write::{Meter, TreeMut};
use crate::world::view::edges::Half;

/// A change that [`Transaction::revert`] left as it is.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Skipped {
    /// The commit that made it.
    pub commit: u64,
    /// What it changed, such as `the cell` or `layer "heat"`. Names are quoted and escaped.
    pub what: String,
    /// Where that is, if it has a place.
    pub area: Option<Area>,
}

impl fmt::Display for Skipped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "commit {}: {}", self.commit, self.what)?;
        match self.area {
            Some(area) if area.cell_count() == 1 => write!(f, " at {}", area.top_left()),
            Some(area) => write!(f, " in {area}"),
            None => Ok(()),
        }
    }
}

/// It is given the changes of commits newest first. What a commit that stays has changed is *held*, and no
/// earlier change to it is undone.
#[derive(Default)]
pub(crate) struct Undo {
    /// For each plane by its id, the bits that are held in each value.
    values: HashMap<u64, Plane>,
    data: HashSet<Point>,
    metadata: HashSet<String>,
    origins: HashSet<Point>,
    /// The ids of the planes that are held whole.
    planes: HashSet<u64>,
    pub(crate) skipped: Vec<Skipped>,
    /// The planes of held bits belong to no world.
    no_schema: Schema,
}

/// The changed values of one plane.
struct Values<'a> {
    id: u64,
    width: Width,
    grain: Grain,
    half: Option<Half>,
    pieces: &'a [Piece],
    /// There is none for the cells.
    layer: Option<&'a str>,
}

impl Changes {
    /// Returns selections that between them have all that these changes change.
    pub(crate) fn parts(&self) -> impl Iterator<Item = Selection> {
        // The cells that own the walls of the world's first row and column are outside it.
        let only = |part, area: Area| {
            let area = if Area::ALL.covers(area) { area } else { area.grown(1) };
            Selection::none().with(part).within(area)
        };
        let values = self.planes().flat_map(move |values| {
            let part = if values.layer.is_some() { Part::Layers } else { Part::Cells };
            values.pieces.iter().map(move |piece| only(part, piece.area))
        });
        let block =
            move |block: &Placed| only(Part::Blocks, block.origin().into()).with(Part::BlockData);
        values
            .chain(self.data.iter().map(move |&(point, _)| only(Part::Data, point.into())))
            .chain(self.metadata.iter().map(|(name, _)| Selection::none().with_metadata(name)))
            .chain(self.blocks.iter().flatten().map(block))
    }

    pub(crate) fn has_blocks(&self) -> bool {
        self.blocks.iter().any(|blocks| !blocks.is_empty())
    }

    fn planes(&self) -> impl Iterator<Item = Values<'_>> {
        let (id, width, pieces) = (CELLS as u64, Width::BYTE, &*self.cells);
        let cells = Values { id, width, grain: Grain::Bit, half: None, pieces, layer: None };
        let layers = self.layers.iter().flat_map(|change| {
            let (info, layer) = (change.info(), Some(change.info().name()));
            info.plane_ids().zip(info.halves()).zip(&change.pieces).map(
                move |((id, &half), pieces)| Values {
                    id,
                    width: info.width(),
                    grain: Grain::Value,
                    half,
                    pieces,
                    layer,
                },
            )
        });
        [cells].into_iter().chain(layers)
    }
}

impl Undo {
    /// Takes the changes of a commit that stays.
    pub(crate) fn hold(&mut self, changes: &Changes) -> Result<()> {
        for Values { id, width, grain, pieces, .. } in changes.planes() {
            let mut meter = Meter::new(1, usize::MAX);
            let mut held = held_bits(&mut self.values, id, &self.no_schema, &mut meter);
            for (area, values) in pieces.iter().flat_map(|piece| piece.entries(width)) {
                let mask = grain.mask(values);
                let value = mask & u64::from(u8::MAX);
                match area.cell_count() {
                    1 => held.set(area.top_left(), mask, value)?,
                    _ => {
                        held.paint(area, Paint::Replace(Replacement { from: None, mask, value }))?
                    }
                }
            }
        }
        self.data.extend(changes.data.iter().map(|&(point, _)| point));
        self.metadata.extend(changes.metadata.iter().map(|(name, _)| name.clone()));
        self.origins.extend(changes.blocks.iter().flatten().map(Placed::origin));
        Ok(())
    }

    /// Holds a whole plane of a layer, since what has changed in it is not known.
    pub(crate) fn hold_plane(&mut self, id: u64) {
        self.planes.insert(id);
    }

    /// Takes all the changes to blocks of a commit that is to be undone only in `area`, and holds those that
    /// cannot be undone without a block outside it.
    pub(crate) fn hold_blocks_beyond(&mut self, area: Area, changes: &Changes) {
        for group in groups(&changes.blocks) {
            let blocks = || group.iter().flatten();
            if !blocks().all(|block| block.positions().any(|at| area.contains(at))) {
                self.origins.extend(blocks().map(Placed::origin));
            }
        }
    }

    /// Undoes what is not held of a commit's changes, and lists the rest. It may fail half done.
    pub(crate) fn undo(
        &mut self,
        tx: &mut Transaction<'_>,
        commit: u64,
        changes: &Changes,
    ) -> Result<()> {
        let (inverse, mut skipped) = (changes.inverted(), std::mem::take(&mut self.skipped));
        let mut skip = |what: &str, area| {
            memory::push(&mut skipped, Skipped { commit, what: what.into(), area })
        };
        changes.bounds.iter().try_for_each(|_| skip("the bounds", None))?;
        changes.catalogs.iter().try_for_each(|_| skip("the catalog", None))?;
        for (flag, _) in &changes.flag_names {
            skip(&format!("the name of flag {}", *flag as u8), None)?;
        }
        for change in &changes.layers {
            let is_gone = tx.plane_index(change.info().id).is_err();
            let is_held = change.info().plane_ids().any(|id| self.planes.contains(&id));
            if is_gone || is_held || (change.alters_the_table() && !changes.is_cropped) {
                skip(&format!("layer {:?}", change.info().name()), None)?;
            }
        }
        for values in inverse.planes() {
            if !self.planes.contains(&values.id) {
                self.undo_values(tx, &values, &mut skip)?;
            }
        }
        for (point, [_, old]) in &inverse.data {
            match self.data.contains(point) || !tx.writable().contains(*point) {
                true => skip("the data on the cell", Some((*point).into()))?,
                false => tx.put_string(CELL_DATA, *point, old.clone())?,
            }
        }
        for (name, [_, old]) in inverse.metadata_in_order() {
            match self.metadata.contains(name) {
                true => skip(&format!("the metadata {name:?}"), None)?,
                false => tx.put_metadata(name, old.clone())?,
            }
        }
        for blocks in groups(&inverse.blocks) {
            let part = Changes {
                blocks,
                kinds: inverse.kinds.clone(),
                is_cropped: true,
                ..Changes::default()
            };
            let all = || part.blocks.iter().flatten();
            let is_held = all().any(|block| self.origins.contains(&block.origin()));
            if is_held || !fits(tx.apply(&part))? {
                self.origins.extend(all().map(Placed::origin));
                skip("the block", all().next_back().map(Placed::bounds))?;
            }
        }
        self.skipped = skipped;
        Ok(())
    }

    fn undo_values(
        &mut self,
        tx: &mut Transaction<'_>,
        &Values { id, width, grain, half, pieces, layer }: &Values<'_>,
        skip: &mut dyn FnMut(&str, Option<Area>) -> Result<()>,
    ) -> Result<()> {
        let (Ok(plane), bounds) = (tx.plane_index(id), tx.writable()) else { return Ok(()) };
        let what = layer.map_or_else(|| "the cell".into(), |name| format!("layer {name:?}"));
        let mut skip = |piece: Option<Piece>| {
            piece
                .iter()
                .flat_map(|piece| piece.entries(width))
                .try_for_each(|(area, _)| skip(&what, Some(area)))
        };
        let halves = if layer.is_none() { &Half::BOTH[..] } else { half.as_slice() };
        let owners =
            halves.iter().fold(bounds, |owners, half| owners.union(half.owners_in(bounds)));
        for piece in pieces {
            piece
                .area
                .without(owners)
                .try_for_each(|area| skip(piece.cropped(width, area, u64::MAX)))?;
        }

        let mut meter = Meter::new(1, usize::MAX);
        let held = held_bits(&mut self.values, id, &self.no_schema, &mut meter);
        for piece in crop(pieces, width, Some(bounds), plane.min(FIXED.len()), half) {
            let mut undo = |area, bits| {
                let mask = if grain == Grain::Value && bits != 0 { u64::MAX } else { bits };
                skip(piece.cropped(width, area, mask))?;
                let free = piece.cropped(width, area, !mask);
                free.map_or(Ok(()), |free| {
                    free.apply(tx.tree_mut(plane), grain, Mode::Forced, &what)
                })
            };
            for found in held.as_tree().pieces(piece.area) {
                match found? {
                    (area, Leaf::Uniform(bits)) => undo(area, bits)?,
                    (area, tile) => {
                        area.positions()
                            .try_for_each(|at| undo(at.into(), tile.get(Width::BYTE, at)))?;
                    }
                }
            }
        }
        Ok(())
    }
}

fn held_bits<'a>(
    planes: &'a mut HashMap<u64, Plane>,
    id: u64,
    schema: &'a Schema,
    meter: &'a mut Meter,
) -> TreeMut<'a> {
    let spec = Spec { id: CELLS as u64, form: FIXED[CELLS], blank: 0 };
    let plane = planes.entry(id).or_insert_with(|| Plane::new(spec, 0));
    TreeMut { plane, loader: Loader { spec, schema, backing: None }, meter }
}

/// Tells a block that does not fit from any other failure.
fn fits(applied: Result<()>) -> Result<bool> {
    match applied {
        Err(Error::OutOfArea { .. }) => Ok(false),
        Err(error) if error.kind() == ErrorKind::Conflict => Ok(false),
        applied => applied.map(|()| true),
    }
}

/// Splits the blocks that go and come into groups that must be undone together or not at all: those that
/// overlap, and the two halves of a move.
fn groups([going, coming]: &Pair<Vec<Placed>>) -> Vec<Pair<Vec<Placed>>> {
    fn leader(leaders: &mut [usize], mut block: usize) -> usize {
        while leaders[block] != block {
            leaders[block] = leaders[leaders[block]];
            block = leaders[block];
        }
        block
    }
    let mut leaders: Vec<_> = (0..going.len() + coming.len()).collect();
    let mut is_joined = vec![false; leaders.len()];
    let mut join = |a, b| {
        let (a, b) = (leader(&mut leaders, a), leader(&mut leaders, b));
        leaders[a.max(b)] = a.min(b);
    };
    let cells =
        going.iter().enumerate().flat_map(|(i, block)| block.positions().map(move |at| (at, i)));
    let owners: HashMap<_, _> = cells.collect();
    for (j, block) in (going.len()..).zip(coming) {
        for &i in block.positions().filter_map(|at| owners.get(&at)) {
            join(i, j);
            (is_joined[i], is_joined[j]) = (true, true);
        }
    }
    let mut unmatched = HashMap::<_, Vec<_>>::new();
    for (i, block) in going.iter().enumerate().rev().filter(|&(i, _)| !is_joined[i]) {
        unmatched.entry((block.id, &block.data)).or_default().push(i);
    }
    for (j, block) in (going.len()..).zip(coming).filter(|&(j, _)| !is_joined[j]) {
        unmatched
            .get_mut(&(block.id, &block.data))
            .and_then(Vec::pop)
            .into_iter()
            .for_each(|i| join(i, j));
    }
    let mut groups = BTreeMap::<_, Pair<Vec<Placed>>>::new();
    for (i, block) in going.iter().chain(coming).enumerate() {
        groups.entry(leader(&mut leaders, i)).or_default()[usize::from(i >= going.len())]
            .push(block.clone());
    }
    groups.into_values().collect()
}
