//! Landmarks, which give A* a much tighter bound than the straight distance does.
//!
//! Each cell knows its distance to a few landmarks on the edge of the area. If one cell is 900 from a
//! landmark and another is 300, no route between them costs less than 600. This is the ALT method of
//! Goldberg and Harrelson.
//!
//! The bound needs only that no step leads to a cell whose distance is more than that step away. So:
//!
//! - When a cost rises or a wall is built, the distances stay valid as they are.
//! - When a cost falls, the cells beside it become *pending*, and Dijkstra's algorithm lowers the distances
//!   from there. A new landmark is just a pending cell at distance 0.
//! - That work can stop at any point. Distances are then valid if they are cut off at the least pending
//!   one.
//!
//! Long searches pay for all this work, in proportion to their own effort. It begins only once they have
//! taken as much effort as making the landmarks will, so a searcher that is soon dropped never makes any.

pub(super) mod bound;
mod table;
mod tile;

use self::bound::{Bound, Numbering};
use self::table::Table;
use self::tile::{COUNT, Values};
use super::prepared::{FIND_EFFORT, Query};
use super::rules::resolved::Rule;
use super::searchable::DataVersion;
use crate::error::Result;
use crate::geometry::{Pos, Rect};

/// The most effort that a search saves up for later ones, besides that of looking up every tile.
const MOST_SAVED: u64 = 1 << 16;
/// Making the table visits each cell of the area about this many times.
const MAKING_VISITS: u64 = COUNT as u64 + 2;
/// A landmark is placed again after searches have visited this many times the cells of the area.
const RENEW_AFTER: u64 = 16;

#[derive(Default)]
pub(super) struct Landmarks {
    table: Option<Table>,
    /// The data that the table is being checked against.
    basis: Option<(DataVersion, Rule)>,
    /// The effort that may be spent on the table. It is negative after effort was wasted.
    credit: i64,
    /// The effort that the present check of the table has taken.
    check_effort: u64,
    /// The effort of searches in the table's area since a landmark was last renewed.
    effort_inside: u64,
    /// The effort of searches in other areas since the last one in the table's.
    effort_outside: u64,
}

/// How far a call to [`Landmarks::maintain`] got.
pub(super) enum Upkeep {
    /// It has more to do, and can be called again.
    Paused,
    Done(Option<Bound>),
}

impl Landmarks {
    /// Notes the effort of a long search that has ended, and whether it had a bound from here.
    pub(super) fn note_search(&mut self, area: Rect, effort: u64, had_bound: bool) {
        if self.table.as_ref().is_none_or(|table| table.area != area) {
            self.effort_outside = self.effort_outside.saturating_add(effort);
            return;
        }
        // Without its bound, the search would have taken several times as long.
        let earned = if had_bound { effort.max((4 * effort).min(2 * MOST_SAVED)) } else { effort };
        let most = MOST_SAVED + Numbering::new(area).count * FIND_EFFORT;
        self.credit = self.credit.min(most as i64) + earned as i64;
        (self.effort_inside, self.effort_outside) = (self.effort_inside + effort, 0);
    }

    /// Spends the credit on the table, and then returns a bound for routes from `start` if there is one.
    ///
    /// It pauses once the query's effort reaches `until`, and gives up on the rest of its work at
    /// `most`. The table may take `memory` bytes.
    pub(super) fn maintain(
        &mut self,
        query: &mut Query<'_>,
        start: Pos,
        [until, most]: [u64; 2],
        memory: usize,
    ) -> Result<Upkeep> {
        // This reads tiles that the route may not need, so an error here is not the query's.
        self.try_to_maintain(query, start, [until, most], memory).or_else(|error| {
            *self = Self::default();
            error.unless_interrupted().map(|_| Upkeep::Done(None))
        })
    }

    fn try_to_maintain(
        &mut self,
        query: &mut Query<'_>,
        start: Pos,
        [until, most]: [u64; 2],
        memory: usize,
    ) -> Result<Upkeep> {
        let (ground, cells) = (query.ground, query.ground.area.area());
        let worth =
            cells.saturating_mul(if self.table.is_some() { RENEW_AFTER } else { MAKING_VISITS });
        let bytes = Numbering::new(ground.area).count.saturating_mul(Values::BYTES as u64);
        if self.effort_outside > worth && bytes <= memory as u64 {
            *self = Self { table: Some(Table::new(query, start)?), ..Self::default() };
        }
        let Some(table) = self.table.as_mut().filter(|table| table.area == ground.area) else {
            return Ok(Upkeep::Done(None));
        };
        let version = ground.data.version(&ground.rule);
        let is_same =
            |(known, rule): &(_, Rule)| Some(known) == version.as_ref() && *rule == ground.rule;
        if !self.basis.as_ref().is_some_and(is_same) {
            // If the data changes faster than it can be checked, little effort should go on trying.
            if !table.is_checked() {
                self.credit -= 7 * self.check_effort as i64;
            }
            self.basis = version.map(|version| (version, ground.rule.clone()));
            (table.checked, self.check_effort) = (0, 0);
        }
        if self.effort_inside / RENEW_AFTER > cells {
            table.renew(start);
            self.effort_inside = 0;
        }
        while self.credit > 0 && query.prepared.effort < most {
            // Data that is still being edited has no version, so its check could not be taken up again.
            if query.prepared.effort >= until && self.basis.is_some() {
                return Ok(Upkeep::Paused);
            }
            let (before, was_checked) = (query.prepared.effort, table.is_checked());
            if !table.work(query, start)? {
                break;
            }
            let effort = query.prepared.effort - before;
            self.credit -= effort as i64;
            self.check_effort += if was_checked { 0 } else { effort };
        }
        Ok(Upkeep::Done(if table.is_checked() { table.bound(start)? } else { None }))
    }
}
