//! Filing: sorting recent entries into sheets, and leaving out what has expired.
//!
//! 1. Raise the oldest commit past the entries that are too old.
//! 2. Sort the overwrites of the recent entries by plane.
//! 3. Go down each plane's index, and hand each overwrite to the chain of its square. A subtree that was kept by
//!    reference becomes an overwrite for each of its leaves.
//! 4. Add the entries to the table.
//! 5. Raise the oldest commit until the rest is small enough. The next filing leaves those entries out.
//!
//! Each sheet is written as soon as it is made, so memory follows the recent entries and not the history.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::chunk::{ChainRow, Old, ROW_LEN};
use super::expiry::Marks;
use super::filed::Filed;
use super::index::{Branch, CHAIN, PlaneIndex, SCHEMAS};
use super::record::{Overwrite, Recorded, cells_of};
use super::sheet::{Blob, Link, Sheets, Span};
use super::sheet_writer::{Destination, MAX_INLINE_BLOB, SheetWriter};
use super::table::{Mark, TableRow, Touched};
use crate::error::Result;
use crate::geometry::Point;
use crate::world::job::Job;
use crate::world::tile::codec::Effort;
use crate::world::tree::load::Loader;
use crate::world::tree::plane::Spec;
use crate::world::tree::slot::{Content, Slot};
use crate::world::tree::square::{EVERYWHERE, FANOUT, Square};
use crate::world::view::View;

/// A chain gets a keyframe after this many rows of single cells, which then outweigh a tile of bytes
/// fourfold. Reading a past tile undoes no more than that.
const KEYFRAME_ROWS: u64 = 4096;
/// About how many bytes an entry takes in the table, besides its note.
const ENTRY_LEN: u64 = 6;
/// The work of passing an overwrite on, in bytes that would take as long.
const OVERWRITE_WORK: u64 = 8;

/// An overwrite on its way down to its chain.
struct Unfiled<'a> {
    /// Which of the entries it is from.
    entry: usize,
    square: Square,
    old: Replaced<'a>,
}

enum Replaced<'a> {
    Cells(&'a [u8]),
    /// The old slot, and the one value that the square holds now, if it holds no other.
    Slot(Box<(Slot, Option<u64>)>),
    Blob(Box<Blob>),
}

/// The planes by their ids, each with its new overwrites. Damage could give two planes one id.
type Planes<'a> = BTreeMap<(u64, u64, u8), (PlaneIndex, Vec<Unfiled<'a>>)>;

struct Filer<'a, 'd> {
    writer: SheetWriter<'a, 'd>,
    view: &'a View,
    entries: &'a [&'a Recorded],
    /// About how many bytes each of the entries has taken so far.
    weights: Vec<u64>,
}

/// Returns `old` with `entries` added, the last of which made `view`.
pub(super) async fn file(
    view: &View,
    old: &Filed,
    entries: &[&Recorded],
    destination: Destination<'_>,
) -> Result<Filed> {
    let sheets = Sheets::of(view);
    let writer = SheetWriter::new(sheets, destination);
    let clock = entries.last().map_or(old.clock, |entry| entry.clock);
    let mut filed = Filed { clock, left_out: Vec::new(), ..old.clone() };
    let mark =
        |entry: &&Recorded| Mark { commit: entry.commit, time: entry.clock.time, ..old.newest };
    let mut marks: Vec<_> = entries.iter().map(mark).collect();

    let directory = old.directory.as_ref();
    let indexes =
        directory.map(|link| writer.open(link, 0, PlaneIndex::from_directory)).transpose()?;
    if let Some(None) = indexes {
        // Without the directory no earlier commit can be read.
        filed.oldest = old.newest;
    }
    filed.expire_by_age(Marks { table: old.table(sheets), later: &marks })?;
    let expired = marks.partition_point(|mark| mark.commit <= filed.oldest.commit);
    marks.drain(..expired);
    let (entries, kept) = (&entries[expired..], Span { after: filed.oldest.commit, ..old.kept() });

    let mut planes = Planes::new();
    for index in indexes.flatten().into_iter().flatten() {
        let known_from = index.known_from.min(kept.until);
        plane_of(&mut planes, index.spec).0 = PlaneIndex { known_from, ..index.clone() };
    }
    for spec in old.left_out.iter().flat_map(|layer| layer.plane_specs()) {
        plane_of(&mut planes, spec).0.known_from = kept.until;
    }
    let mut filer = Filer { writer, view, entries, weights: Vec::new() };
    let mut rows = filer.sort(&mut planes).await;
    filed.directory = filer.directory(planes, kept).await?;

    let mut before = if expired > 0 { filed.oldest } else { old.newest };
    for ((row, mark), weight) in rows.iter_mut().zip(&mut marks).zip(&filer.weights) {
        mark.weight = before.weight.saturating_add(*weight);
        (row.previous, row.mark, before) = (before.commit, *mark, *mark);
    }
    filed.table = filer.writer.series(old.table.as_ref(), kept, rows).await?;
    (filed.newest, filed.weight) = (before, before.weight.saturating_sub(filed.oldest.weight));
    filed.expire_by_size(Marks { table: old.table(sheets), later: &marks })?;
    Ok(filed)
}

fn plane_of<'p, 'a>(
    planes: &'p mut Planes<'a>,
    spec: Spec,
) -> &'p mut (PlaneIndex, Vec<Unfiled<'a>>) {
    let key = (spec.id, spec.blank, spec.width().bits());
    planes.entry(key).or_insert_with(|| (PlaneIndex::new(spec), Vec::new()))
}

impl<'a> Filer<'a, '_> {
    /// Gives each plane its overwrites. Returns the entries' rows for the table, which still lack their marks.
    async fn sort(&mut self, planes: &mut Planes<'a>) -> Vec<TableRow> {
        let (mut rows, mut squares) = (Vec::with_capacity(self.entries.len()), Vec::new());
        for (entry, recorded) in self.entries.iter().enumerate() {
            let mut slots = recorded.replaced.iter().flat_map(|replaced| &replaced.slots);
            let (mut touched, mut last_plane, mut count) = (Touched::default(), 0, 1);
            let (author, note) = recorded.visit(&mut |spec, shift, overwrite| {
                let (index, overwrites) = plane_of(planes, spec);
                let (square, old) = match overwrite {
                    Overwrite::Cells(square, cells) => (square, Replaced::Cells(cells)),
                    Overwrite::Whole(square, new) => {
                        let slot = slots.next().expect("each such overwrite has a slot").clone();
                        (square, Replaced::Slot(Box::new((slot, new))))
                    }
                    Overwrite::LeftOut => {
                        index.known_from = recorded.commit;
                        return overwrites.clear();
                    }
                };
                if spec.id != last_plane {
                    touched.add(std::mem::replace(&mut last_plane, spec.id), &mut squares);
                    squares.clear();
                }
                squares.push(square);
                index.grow(shift);
                overwrites.push(Unfiled { entry, square, old });
                count += 1;
            });
            touched.add(last_plane, &mut squares);
            squares.clear();
            if let Some(replaced) = recorded.replaced.as_ref().filter(|it| it.has_changed_schema) {
                let (mut schema, mut blob) = (Vec::new(), Vec::new());
                replaced.schema.encode(&mut schema);
                SCHEMAS.form.encode(&schema, Effort::Small, &mut blob);
                let old = Replaced::Blob(Box::new(Blob::Memory(blob.into())));
                plane_of(planes, SCHEMAS).1.push(Unfiled { entry, square: Square::root(0), old });
                count += schema.len() as u64;
            }
            self.weights.push(ENTRY_LEN + note.len() as u64);
            let (author, note) = (author.into(), note.into());
            rows.push(TableRow { previous: 0, mark: Mark::default(), author, note, touched });
            self.writer.pace(4 * OVERWRITE_WORK * count).await;
        }
        rows
    }

    async fn directory(&mut self, planes: Planes<'a>, kept: Span) -> Result<Option<Link>> {
        let mut indexes = Vec::new();
        for (mut index, overwrites) in planes.into_values() {
            let kept = Span { after: kept.after.max(index.known_from), ..kept };
            let spot =
                Spot { spec: index.spec, square: Square::root(index.shift), kept, covered: 0 };
            index.root = self.branch(spot, index.root.as_ref(), overwrites).await?;
            indexes.push(index);
        }
        indexes.retain(|index| index.root.is_some() || index.known_from > kept.after);
        let extent = (kept.after.saturating_add(1).min(self.view.commit), self.view.commit);
        (!indexes.is_empty())
            .then(|| self.writer.put(PlaneIndex::directory(&indexes), extent))
            .transpose()
    }

    /// Writes the branch of a square: what is kept of the `old` one, and the overwrites in or below the square.
    fn branch<'s>(
        &'s mut self,
        mut spot: Spot,
        old: Option<&'s Link>,
        overwrites: Vec<Unfiled<'a>>,
    ) -> Job<'s, Option<Link>> {
        Box::pin(async move {
            let old = old.filter(|old| spot.kept.overlaps(old));
            match old {
                None if overwrites.is_empty() => return Ok(None),
                Some(old) if overwrites.is_empty() && spot.kept.covers(old) => {
                    return self.writer.keep(old, 0).await.map(Some);
                }
                _ => {}
            }
            let branch =
                old.map(|old| self.writer.open(old, 0, Branch::new)).transpose()?.flatten();
            let link = |position| branch.as_ref().and_then(|branch| branch.link(position));
            // Going back through any square reads its chain, so that is where the loss of a branch is marked.
            let lost = old
                .filter(|_| branch.is_none())
                .map(|old| self.writer.stand_in(&spot.kept.clip(old)));

            let (mut rows, below) = self.hand_down(spot, overwrites).await?;
            let (mut links, mut since_whole) = (Vec::new(), 0);
            if spot.square.shift == spot.spec.leaf_shift() {
                since_whole = branch.as_ref().map_or(0, |branch| branch.since_whole);
                rows = self.with_keyframes(spot, rows, &mut since_whole).await;
            } else {
                spot.covered = rows.last().map_or(spot.covered, |row| row.commit.max(spot.covered));
                for (i, overwrites) in below.into_iter().enumerate() {
                    let child = Spot { square: spot.square.child(i), ..spot };
                    links.extend(
                        self.branch(child, link(i), overwrites).await?.map(|link| (i, link)),
                    );
                }
            }
            let chain = self.writer.series(link(CHAIN).or(lost.as_ref()), spot.kept, rows).await?;
            links.extend(chain.map(|link| (CHAIN, link)));
            let sheet = Branch::sheet(links, since_whole);
            Link::extent(&sheet.links).map(|extent| self.writer.put(sheet, extent)).transpose()
        })
    }

    /// Returns the rows for the square's own chain, and the overwrites for each of its children.
    async fn hand_down(
        &mut self,
        Spot { spec, square, .. }: Spot,
        overwrites: Vec<Unfiled<'a>>,
    ) -> Result<(Vec<ChainRow>, [Vec<Unfiled<'a>>; FANOUT])> {
        let (mut rows, mut below) = (Vec::new(), [const { Vec::new() }; FANOUT]);
        for overwrite in overwrites {
            self.writer.pace(OVERWRITE_WORK).await;
            let (entry, recorded) = (overwrite.entry, self.entries[overwrite.entry]);
            if overwrite.square.shift < square.shift {
                below[Square::child_index(overwrite.square.area().top_left(), square.shift)]
                    .push(overwrite);
                continue;
            }
            let (count, commit) = (rows.len(), recorded.commit);
            let mut add = |old| rows.push(ChainRow { commit, old });
            match overwrite.old {
                Replaced::Cells(cells) => {
                    cells_of(cells, spec.width())
                        .for_each(|(index, value)| add(Old::Cell { index, value }));
                }
                Replaced::Blob(blob) => add(Old::Leaf(*blob)),
                Replaced::Slot(old) => {
                    let ((slot, new), replaced) = (*old, recorded.replaced.as_ref());
                    let replaced = replaced.expect("it has slots");
                    let loader = Loader {
                        spec,
                        schema: &replaced.schema,
                        backing: replaced.backing.as_deref(),
                    };
                    match slot.content.uniform() {
                        Some(value) if Some(value) == new => {}
                        Some(value) => add(Old::Uniform(value)),
                        None if !slot.content.is_node() => {
                            add(Old::Leaf(self.blob(loader, &slot, square.area().top_left())?));
                            self.writer.pace(slot.content.weight()).await;
                        }
                        None => match Sheets(loader.backing)
                            .unless_lost(|| loader.node(&slot, square))?
                        {
                            None => add(Old::Leaf(Blob::Lost)),
                            Some(node) => square.children_in(EVERYWHERE).for_each(|i| {
                                let old = Replaced::Slot(Box::new((node[i].clone(), new)));
                                below[i].push(Unfiled { entry, square: square.child(i), old });
                            }),
                        },
                    }
                }
            }
            self.weights[entry] += rows[count..].iter().map(|row| weight(row, spec)).sum::<u64>();
        }
        Ok((rows, below))
    }

    /// A leaf that is in the view's file is checked, and then only referred to.
    fn blob(&self, loader: Loader<'_>, slot: &Slot, point: Point) -> Result<Blob> {
        let bytes =
            Sheets(loader.backing).unless_lost(|| loader.encoded(slot, point, Effort::Small))?;
        let is_in_source =
            loader.backing.zip(self.writer.source.0).is_some_and(|(a, b)| std::ptr::eq(a, b));
        Ok(match (bytes, &slot.content) {
            (Some(bytes), Content::Stored(place))
                if is_in_source && bytes.len() > MAX_INLINE_BLOB =>
            {
                Blob::Stored(*place)
            }
            (bytes, _) => bytes.map_or(Blob::Lost, |bytes| Blob::Memory(bytes.into())),
        })
    }

    /// Adds keyframes to a tile's new rows. They are found by going back from the view's tile, which can
    /// be done only through rows of single cells.
    async fn with_keyframes(
        &mut self,
        spot: Spot,
        mut rows: Vec<ChainRow>,
        since_whole: &mut u64,
    ) -> Vec<ChainRow> {
        let is_barrier =
            |row: &ChainRow| row.commit <= spot.covered || !matches!(row.old, Old::Cell { .. });
        let start = rows.iter().rposition(is_barrier).map_or(0, |at| at + 1);
        if start > 0 {
            *since_whole = 0;
        }
        let mut places = Vec::new();
        for at in start..rows.len() {
            if *since_whole >= KEYFRAME_ROWS && (at == 0 || rows[at - 1].commit != rows[at].commit)
            {
                places.push(at);
                *since_whole = 0;
            }
            *since_whole += 1;
        }
        let tree = self.view.tree_like(spot.spec, 0).filter(|_| !places.is_empty());
        let Some(Ok(leaf)) = tree.map(|tree| tree.leaf(spot.square.area().top_left())) else {
            return rows;
        };
        let (width, mut parts) = (spot.spec.width(), Vec::new());
        let mut tile = leaf.into_tile(width);
        for at in places.into_iter().rev() {
            let (part, bytes) = (rows.split_off(at), Arc::make_mut(&mut tile));
            for row in part.iter().rev() {
                if let Old::Cell { index, value } = row.old {
                    width.set(bytes, index.into(), value);
                }
            }
            let (commit, mut blob) = (part[0].commit, Vec::new());
            spot.spec.form.encode(bytes, Effort::Small, &mut blob);
            self.weights[self.entries.partition_point(|entry| entry.commit < commit)] +=
                blob.len() as u64;
            parts.extend([
                part,
                vec![ChainRow { commit, old: Old::Keyframe(Blob::Memory(blob.into())) }],
            ]);
            self.writer.pace(width.tile_len() as u64).await;
        }
        rows.extend(parts.into_iter().rev().flatten());
        rows
    }
}

/// A square of a plane, on the way down its index.
#[derive(Clone, Copy)]
struct Spot {
    spec: Spec,
    square: Square,
    /// The commits of which old rows are kept.
    kept: Span,
    /// The last new commit that has a row in the chain of a square above.
    covered: u64,
}

/// About how many bytes a row takes.
fn weight(row: &ChainRow, spec: Spec) -> u64 {
    match &row.old {
        Old::Leaf(blob) => 4 * ROW_LEN as u64 + blob.len(),
        _ => (ROW_LEN + spec.width().bytes() - 1) as u64,
    }
}
