//! Applying an update to a replica.
//!
//! A replica of a whole world takes the primary's commit numbers and lineage, so it is as good as a
//! backup. One that has held only an area can change while the primary does not, so it numbers its
//! own commits, and keeps the primary's version apart.

use std::sync::Arc;

use super::{ENVELOPE, Update, diverged, held};
use crate::encoding::reader::Reader;
use crate::error::{Error, Result};
use crate::world::delta::{self, Encoded};
use crate::world::edit::Transaction;
use crate::world::handle::World;
use crate::world::schema::Schema;
use crate::world::tile::Leaf;
use crate::world::tree::plane::Plane;
use crate::world::tree::slot::Content;
use crate::world::version::{Lineage, MAX_OPENINGS, Upstream};

/// How many of the primary's openings a replica of an area remembers, to know a late update for one.
const UPSTREAM_OPENINGS: usize = 16;

impl World {
    /// Brings this replica to the update's version, in one durable commit. Returns whether it was news:
    /// an update that is repeated, or has been overtaken, changes nothing.
    ///
    /// If an earlier update was lost, the error is [`Error::UpdateGap`]. If the replica was edited, or
    /// holds commits that the primary has lost, it is [`Error::Diverged`].
    pub fn apply_update(&mut self, update: &Update) -> Result<bool> {
        let (from, to, mine) = (update.from, update.to, self.replica_version());
        let mut body = Reader(&update.bytes[update.body.clone()]);
        let schema = Schema::decode(&mut body).ok_or_else(|| ENVELOPE.malformed())?;

        let is_on_the_way = from.commit <= mine.commit && update.lineage.includes(to.commit, mine);
        let is_whole = from.commit == 0;
        // Two worlds at commit 0 may still differ in their bounds.
        if mine == to && *self.schema == schema {
            return Ok(false);
        }
        if !(is_on_the_way && (is_whole || mine.area == from.area)) {
            return if self.known_lineage().includes(mine.commit, to) {
                Ok(false)
            } else if is_on_the_way || mine.commit < from.commit {
                Err(Error::UpdateGap { from: from.commit, replica: mine.commit })
            } else {
                Err(diverged(&update.lineage, mine))
            };
        }

        let mut tx = self.begin()?;
        tx.take_version(update);
        tx.view.set_schema(schema, tx.meter.commit);
        if is_whole {
            tx.view
                .planes
                .iter_mut()
                .for_each(|plane| *plane = Plane::new(plane.spec, tx.meter.commit));
        }
        for (plane, _) in tx.planes_on_the_ground().collect::<Vec<_>>() {
            let mut tree = tx.tree_mut(plane);
            held(mine)
                .without(held(to))
                .try_for_each(|left| tree.fill(left, tree.plane.spec.blank))?;
        }
        delta::apply(
            &mut body,
            &mut tx.view,
            &mut tx.meter,
            || ENVELOPE.malformed(),
            |mut tree, point, leaf| {
                let Encoded::Whole(bytes) = leaf else { return Ok(false) };
                let Some(bytes) = tree.plane.spec.form.decode(bytes) else { return Ok(false) };
                tree.put(point, Content::new(Leaf::Bytes(bytes))).map(|()| true)
            },
        )?;
        tx.meter.has_changes = true;
        tx.world.commit(tx.view, tx.meter, true).map(|_| true)
    }

    /// What this replica knows of the primary's lineage.
    fn known_lineage(&self) -> &Lineage {
        self.upstream.as_ref().map_or(&self.lineage, |upstream| &upstream.lineage)
    }
}

impl Transaction<'_> {
    fn take_version(&mut self, Update { to, lineage, .. }: &Update) {
        if to.area.is_none() && self.upstream.is_none() && to.commit > self.view.commit {
            let lineage = self.lineage.followed_by(lineage, MAX_OPENINGS);
            if lineage != *self.lineage {
                self.view.lineage = Arc::new(lineage);
            }
            (self.view.commit, self.meter.commit) = (to.commit, to.commit);
        } else {
            let lineage = self.world.known_lineage().followed_by(lineage, UPSTREAM_OPENINGS);
            self.view.upstream = Some(Arc::new(Upstream { version: *to, lineage }));
        }
    }
}
