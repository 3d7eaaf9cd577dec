//! The bytes that bring a world's planes from one commit to a later one. Log records and updates for
//! replicas both end with them. `docs/world-format.md` has the layout.

use super::tile::codec::{Effort, Form};
use super::tile::{Leaf, SIDE, Width};
use super::tree::plane::{Plane, Spec};
use super::tree::slot::{Content, Slot};
use super::tree::square::EVERYWHERE;
use super::tree::walk::Tree;
use super::tree::write::{Meter, TreeMut};
use super::view::View;
use super::wire::Put;
use crate::encoding::reader::Reader;
use crate::error::{Error, Result, check_len};
use crate::geometry::{Area, Point};
use crate::memory;

const END: u8 = 0;
/// The entries that follow are for the plane with this index.
const PLANE: u8 = 1;
/// The plane starts again, blank.
const RESET: u8 = 2;
const FILL: u8 = 3;
const LEAF: u8 = 4;
const RUNS: u8 = 5;

/// Which slots of an area to write.
#[derive(Clone, Copy)]
pub(crate) enum Since {
    /// Those that have changed since this commit.
    Commit(u64),
    /// All that are not blank, since the other side has only blank ground there.
    Nothing,
}

pub(crate) struct DeltaWriter<'a> {
    pub(crate) out: &'a mut Vec<u8>,
    pub(crate) view: &'a View,
    /// The view just one commit before. With it, a tile can be written as the runs that changed.
    pub(crate) base: Option<&'a View>,
    pub(crate) effort: Effort,
    /// What the bytes are, and the most that there may be.
    pub(crate) limit: (&'static str, usize),
}

impl DeltaWriter<'_> {
    /// Writes these parts of one plane. `since` is the commit that the other side is at.
    pub(crate) fn plane(
        &mut self,
        index: usize,
        since: u64,
        parts: impl IntoIterator<Item = (Area, Since)>,
    ) -> Result<()> {
        let tree = self.view.tree(index);
        let (is_new, start) = (tree.plane.born > since, self.out.len());
        self.out.push(if is_new { RESET } else { PLANE });
        self.out.varint(index as u64);
        let base =
            self.base.filter(|_| !is_new).and_then(|base| base.tree_like(tree.plane.spec, index));
        let first_entry = self.out.len();
        for (area, since) in parts {
            let is_wanted = |_, slot: &Slot| match since {
                Since::Commit(commit) if !is_new => slot.commit > commit,
                _ => slot.content.uniform() != Some(tree.plane.spec.blank),
            };
            let mut walk = tree.walk(area);
            while let Some(found) = walk.next_where(is_wanted) {
                let (piece, slot) = found?;
                self.entry(tree, base, piece, &slot)?;
                check_len(self.limit.0, self.out.len(), self.limit.1)?;
            }
        }
        if self.out.len() == first_entry && !is_new {
            self.out.truncate(start);
        }
        Ok(())
    }

    pub(crate) fn finish(self) {
        self.out.push(END);
    }

    fn entry(
        &mut self,
        tree: Tree<'_>,
        base: Option<Tree<'_>>,
        piece: Area,
        slot: &Slot,
    ) -> Result<()> {
        let (point, form) = (piece.top_left(), tree.plane.spec.form);
        let width = tree.plane.spec.width();
        let runs = match &slot.content {
            Content::Uniform(value) => {
                self.out.push(FILL);
                self.out.area(piece);
                self.out.varint(*value);
                return Ok(());
            }
            Content::Bytes { bytes, touched } if matches!(form, Form::Tiles(_)) => {
                base.and_then(|base| changed_runs(width, &base.leaf(point).ok()?, bytes, *touched))
            }
            _ => None,
        };
        let (tag, body) = match runs {
            Some(runs) => (RUNS, runs),
            None => (LEAF, tree.loader.encoded(slot, point, self.effort)?),
        };
        memory::reserve(self.out, body.len() + 32)?;
        self.out.push(tag);
        self.out.point(point);
        self.out.sized(&body);
        Ok(())
    }
}

/// The stretches of a tile that differ from `old`, as in `Pending::runs`, unless they are too many to
/// be worth it.
fn changed_runs(width: Width, old: &Leaf, new: &[u8], touched: u32) -> Option<Vec<u8>> {
    let (len, mut runs, mut uniform) = (2 * width.row_len(), Vec::new(), [0; 2 * 8 * SIDE]);
    if let Leaf::Uniform(value) = old {
        width.fill(&mut uniform[..len], *value);
    }
    for start in crate::kernel::bits::ones(touched.into()).map(|pair| pair as usize * len) {
        let (old, new) = match old {
            Leaf::Uniform(_) => (&uniform[..len], &new[start..][..len]),
            Leaf::Bytes(old) => (&old[start..][..len], &new[start..][..len]),
        };
        if let Some(span) = super::tile::differing_span(old, new) {
            runs.varint((start + span.start) as u64);
            runs.sized(&new[span]);
        }
        if runs.len() > width.tile_len() / 4 {
            return None;
        }
    }
    Some(runs)
}

/// A leaf, as a delta gives it.
pub(crate) enum Encoded<'a> {
    Whole(&'a [u8]),
    /// As in `Pending::runs`.
    Runs(&'a [u8]),
}

/// Applies a delta to a view that already has the new schema. `put_leaf` returns whether the leaf made
/// sense. After an error the view is half changed.
pub(crate) fn apply(
    input: &mut Reader<'_>,
    view: &mut View,
    meter: &mut Meter,
    malformed: impl Fn() -> Error,
    mut put_leaf: impl FnMut(TreeMut<'_>, Point, Encoded<'_>) -> Result<bool>,
) -> Result<()> {
    let mut index = None;
    loop {
        match (input.u8(), index) {
            (Some(END), _) if input.0.is_empty() => return Ok(()),
            (Some(tag @ (PLANE | RESET)), _) => {
                index = input.varint();
                let plane = index
                    .and_then(|index: usize| view.planes.get_mut(index))
                    .ok_or_else(&malformed)?;
                if tag == RESET {
                    *plane = Plane::new(plane.spec, meter.commit);
                }
            }
            (Some(FILL), Some(index)) => {
                let (area, value) =
                    read_fill(input, view.planes[index].spec).ok_or_else(&malformed)?;
                view.tree_mut(index, meter).fill(area, value)?;
            }
            (Some(tag @ (LEAF | RUNS)), Some(index)) => {
                let point = input.point().filter(|&point| EVERYWHERE.contains(point));
                let (point, bytes) = point.zip(input.sized()).ok_or_else(&malformed)?;
                let leaf = if tag == LEAF { Encoded::Whole(bytes) } else { Encoded::Runs(bytes) };
                if !put_leaf(view.tree_mut(index, meter), point, leaf)? {
                    return Err(malformed());
                }
            }
            _ => return Err(malformed()),
        }
    }
}

/// An area of whole leaves, so that filling it reads none, and a value for it.
fn read_fill(input: &mut Reader<'_>, spec: Spec) -> Option<(Area, u64)> {
    let area = input
        .area(EVERYWHERE)
        .filter(|&area| spec.leaf_shift() == 0 || super::tile::rounded_out(area) == area)?;
    Some((area, input.varint().filter(|&value| spec.may_be_uniform(value, area.cell_count()))?))
}
