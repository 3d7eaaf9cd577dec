//! What the merges of all formats share: the rule that chooses a side, and the list of conflicts.

use std::fmt;

use crate::geometry::Area;
use crate::world::Prefer;

// The three versions of a thing are kept in an array, at these indices.
pub(crate) const BASE: usize = 0;
pub(crate) const OURS: usize = 1;
pub(crate) const THEIRS: usize = 2;

/// The most pairs of cells that are compared to find out whether a resized grid has moved.
const MAX_COMPARISONS: usize = 1 << 28;

/// Something that the two sides of a merge of files changed in different ways.
///
/// It prints as a phrase that names the place, and that is safe to show on a terminal.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FileConflict {
    /// The layer that it is in, by the name that an import gives to that.
    pub layer: Option<String>,
    /// The cells that it is about.
    pub area: Option<Area>,
    /// Whether it keeps the two sides from being mixed at all. The merge is then the whole of the
    /// preferred side.
    pub is_total: bool,
    text: String,
}

impl FileConflict {
    pub(crate) fn new(text: impl Into<String>) -> Self {
        Self { layer: None, area: None, is_total: false, text: text.into() }
    }

    pub(crate) fn at(self, layer: Option<&str>, area: Option<Area>) -> Self {
        Self { layer: layer.map(Into::into), area, ..self }
    }

    pub(crate) fn total(self) -> Self {
        Self { is_total: true, ..self }
    }
}

impl fmt::Display for FileConflict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// Why a merge did not get to its end.
pub(crate) enum Stop {
    /// The sides cannot be mixed at all.
    Conflict(FileConflict),
    Error(crate::Error),
}

impl Stop {
    pub(crate) fn because(text: impl Into<String>) -> Self {
        Self::Conflict(FileConflict::new(text))
    }
}

impl From<crate::Error> for Stop {
    fn from(error: crate::Error) -> Self {
        Self::Error(error)
    }
}

/// A merge that is under way.
pub(crate) struct Merging {
    /// The side that wins a conflict.
    pub(crate) preferred: usize,
    pub(crate) conflicts: Vec<FileConflict>,
    pub(crate) notes: Vec<String>,
}

impl Merging {
    pub(crate) fn new(prefer: Prefer) -> Self {
        let preferred = if prefer == Prefer::Ours { OURS } else { THEIRS };
        Self { preferred, conflicts: Vec::new(), notes: Vec::new() }
    }

    /// Returns the side whose version is taken. If the sides disagree, this lists the conflict.
    pub(crate) fn choose<T: PartialEq>(
        &mut self,
        versions: [T; 3],
        conflict: impl FnOnce() -> FileConflict,
    ) -> usize {
        changed_side(versions).unwrap_or_else(|| {
            self.conflicts.push(conflict());
            self.preferred
        })
    }
}

/// Returns the side that changed a thing, ours if the sides agree, or `None` if they conflict.
pub(crate) fn changed_side<T: PartialEq>([base, ours, theirs]: [T; 3]) -> Option<usize> {
    if theirs == base || theirs == ours { Some(OURS) } else { (ours == base).then_some(THEIRS) }
}

pub(crate) fn other_side(side: usize) -> usize {
    OURS + THEIRS - side
}

pub(crate) fn side_name(side: usize) -> &'static str {
    ["the base", "ours", "theirs"][side]
}

/// Whether the cells of a grid seem to have moved when it was resized from one width and height to
/// another. If they did, the other side's edits would land on the wrong cells.
///
/// No file records such a move. It is taken to have happened if some offset that the new size allows
/// matches more cells than no offset does, from some row or column to the end.
/// `are_equal` compares a cell of the old grid with a cell of the new one.
pub(crate) fn has_moved(
    old: [usize; 2],
    new: [usize; 2],
    are_equal: impl Fn([usize; 2], [usize; 2]) -> bool,
) -> bool {
    let [width, height] = [0, 1].map(|axis| old[axis].min(new[axis]));
    let [across, down] = [0, 1].map(|axis| old[axis].abs_diff(new[axis]) + 1);
    let cells = || (0..height).flat_map(|y| (0..width).map(move |x| [x, y]));
    if cells().all(|cell| are_equal(cell, cell)) {
        return false;
    }
    if (across * down).saturating_mul(width * height) > MAX_COMPARISONS {
        return true;
    }
    (1..across * down).map(|index| [index % across, index / across]).any(|offset| {
        // Along each axis, the offset is into whichever grid is the longer.
        let shifted = |cell: [usize; 2], own: [usize; 2], other: [usize; 2]| {
            [0, 1].map(|axis| cell[axis] + if own[axis] > other[axis] { offset[axis] } else { 0 })
        };
        let mut gains = [vec![0; width], vec![0; height]];
        for cell in cells() {
            let matches = are_equal(shifted(cell, old, new), shifted(cell, new, old));
            let gain = i64::from(matches) - i64::from(are_equal(cell, cell));
            (0..2).for_each(|axis| gains[axis][cell[axis]] += gain);
        }
        let has_gain = |gains: &[i64]| {
            let mut sum = 0;
            gains.iter().rev().any(|gain| {
                sum += gain;
                sum > 0
            })
        };
        (0..2).any(|axis| offset[axis] > 0 && has_gain(&gains[axis]))
    })
}
