//! Applying an update to a replica.
//!
//! A replica of a whole world takes the primary's commit numbers and lineage, so it is as good as a
//! backup. A partial replica can change while the primary does not, so it numbers its own commits, and
//! keeps the primary's version apart.

use std::sync::Arc;

use super::update::{ENVELOPE, Start, Update, UpdateHead};
use crate::encoding::reader::Reader;
use crate::error::{Error, Result};
use crate::world::changes::Changes;
use crate::world::delta::{self, Encoded};
use crate::world::edit::Transaction;
use crate::world::handle::World;
use crate::world::lineage::{Lineage, MAX_OPENINGS, Upstream};
use crate::world::schema::Schema;
use crate::world::store::CommitKind;
use crate::world::tile::Leaf;
use crate::world::tree::plane::Plane;
use crate::world::tree::slot::Content;
use crate::world::tree::square::EVERYWHERE;
use crate::world::version::Version;
use crate::world::view::Snapshot;
use crate::world::wire::FormatVersion;

/// How many of the primary's openings a partial replica remembers, so that it can recognise a late update.
const UPSTREAM_OPENINGS: usize = 16;

/// # Replicas
impl World {
    /// Brings this replica to the update's version, in one durable commit. Returns whether it was news:
    /// an update that is repeated, or has been overtaken, changes nothing.
    ///
    /// # Errors
    ///
    /// - [`Error::UpdateGap`] if an earlier update was lost. Send the
    ///   [`replica_version`](Snapshot::replica_version) again.
    /// - [`Error::Diverged`] if the replica was edited, or holds commits that the primary has lost. Start
    ///   again from a new world.
    pub fn apply_update(&mut self, update: &Update) -> Result<bool> {
        self.apply_update_at(self.replica_version(), update, None)
    }

    /// Brings this replica up to all of `primary` by one update, and returns whether it was behind.
    pub(crate) fn follow(&mut self, primary: &Snapshot) -> Result<bool> {
        // A backup of a partial replica has that replica's own commits, and the same upstream.
        let original =
            (self.upstream.is_some() && self.shares_numbers_with(primary)).then_some(primary);
        let mine = if original.is_some() { self.version() } else { self.replica_version() };
        let update = primary.update_since(mine, None)?;
        if mine == self.version()
            && mine == primary.version()
            && self.trusted_commit(primary) < self.commit
        {
            return self.mend_from(primary, &update.head);
        }
        self.apply_update_at(mine, &update, original)
    }

    /// Whether this replica's commit numbers are those of `primary`.
    pub(crate) fn shares_numbers_with(&self, primary: &Snapshot) -> bool {
        self.upstream.is_none() || primary.lineage.includes(primary.commit, self.version())
    }

    /// A mirror in format 1 may hold wrong contents under the right version. Returns whether this one did.
    fn mend_from(&mut self, primary: &Snapshot, head: &UpdateHead) -> Result<bool> {
        let changes = Changes::between(self, primary)?;
        if changes.is_empty() {
            return Ok(false);
        }
        let mut tx = self.begin()?;
        tx.apply(&changes)?;
        tx.take_version(head);
        tx.commit_as_replica()
    }

    /// Applies an update to a replica whose version is `mine`. If it is a backup of a partial replica,
    /// `original` is that replica.
    fn apply_update_at(
        &mut self,
        mine: Version,
        update: &Update,
        original: Option<&Snapshot>,
    ) -> Result<bool> {
        let (head, mut body) = (&update.head, update.body());
        let schema = match update.format {
            FormatVersion::One => Schema::decode(&mut body, FormatVersion::One).map(Some),
            FormatVersion::Two => body.option(|body| Schema::decode(body, FormatVersion::Two)),
        };
        let schema = schema.ok_or_else(|| ENVELOPE.malformed())?;
        // Two worlds at commit 0 may still differ in their bounds.
        let has_other_bounds = schema.as_ref().is_some_and(|schema| schema.bounds != self.bounds());
        if (mine == head.to && !has_other_bounds) || !self.is_next(mine, head)? {
            return Ok(false);
        }

        let mut tx = self.begin()?;
        if original.is_some() {
            tx.view.upstream = None;
        }
        tx.take_version(head);
        if let Some(original) = original {
            tx.view.upstream.clone_from(&original.upstream);
        }
        tx.drop_what_is_not_kept(head)?;
        match (update.format, schema) {
            (FormatVersion::One, Some(schema)) => tx.apply_format_1(schema, &mut body)?,
            (_, schema) => {
                schema.map_or(Ok(()), |schema| tx.take_schema(schema))?;
                tx.apply_entries(&mut body)?;
            }
        }
        tx.commit_as_replica()
    }

    /// Returns whether the update follows on from `mine`, or `false` if it is late.
    fn is_next(
        &self,
        mine: Version,
        UpdateHead { start, from, to, lineage, .. }: &UpdateHead,
    ) -> Result<bool> {
        let is_on_the_way = from.commit <= mine.commit && lineage.includes(to.commit, mine);
        let fits = match start {
            Start::Blank => true,
            Start::Since => mine.holding == from.holding,
            Start::Exactly => mine == *from,
        };
        let is_overtaken =
            to.commit < mine.commit && self.known_lineage().includes(mine.commit, *to);
        if is_overtaken || to.is_earlier_move(mine) {
            Ok(false)
        } else if is_on_the_way && fits {
            Ok(true)
        } else if is_on_the_way || mine.commit < from.commit {
            Err(Error::UpdateGap { from: from.commit, replica: mine.commit })
        } else {
            Err(lineage.diverged(mine))
        }
    }

    /// What this replica knows of the primary's lineage.
    fn known_lineage(&self) -> &Lineage {
        self.upstream.as_ref().map_or(&self.lineage, |upstream| &upstream.lineage)
    }
}

impl Transaction<'_> {
    fn take_version(&mut self, UpdateHead { to, lineage, doubt, .. }: &UpdateHead) {
        if to.holding.is_none() && self.upstream.is_none() && to.commit > self.view.commit {
            let lineage = self.lineage.followed_by(lineage, MAX_OPENINGS);
            if lineage != *self.lineage {
                self.view.lineage = Arc::new(lineage);
            }
            (self.view.commit, self.meter.commit) = (to.commit, to.commit);
            self.view.doubt.extend_to(*doubt);
        } else {
            let lineage = self.world.known_lineage().followed_by(lineage, UPSTREAM_OPENINGS);
            self.view.upstream = Some(Arc::new(Upstream { version: *to, lineage }));
        }
    }

    fn drop_what_is_not_kept(&mut self, head: &UpdateHead) -> Result<()> {
        if head.start == Start::Blank {
            let commit = self.meter.commit;
            self.view.planes.iter_mut().for_each(|plane| *plane = Plane::new(plane.spec, commit));
            return self.change_schema(|schema| schema.metadata.clear());
        }
        let Some(kept) = head.kept() else { return Ok(()) };
        for (plane, _) in self.planes_on_the_ground().collect::<Vec<_>>() {
            let mut tree = self.tree_mut(plane);
            EVERYWHERE.without(kept).try_for_each(|area| tree.fill(area, tree.plane.spec.blank))?;
        }
        Ok(())
    }

    /// Takes the primary's schema, but keeps the replica's own numbers for the metadata that stays.
    fn take_schema(&mut self, schema: Schema) -> Result<()> {
        let gone = self.metadata_names().filter(|&name| !schema.metadata.contains_key(name));
        for name in gone.map(String::from).collect::<Vec<_>>() {
            self.put_metadata(&name, None)?;
        }
        self.edit_schema(|ours| {
            *ours = Schema { metadata: std::mem::take(&mut ours.metadata), ..schema };
            Ok(())
        })
    }

    fn apply_format_1(&mut self, schema: Schema, body: &mut Reader<'_>) -> Result<()> {
        self.view.set_schema(schema, self.meter.commit);
        let malformed = || ENVELOPE.malformed();
        delta::apply(body, &mut self.view, &mut self.meter, malformed, |mut tree, point, leaf| {
            let Encoded::Whole(bytes) = leaf else { return Ok(false) };
            let Some(bytes) = tree.plane.spec.form.decode(bytes) else { return Ok(false) };
            tree.put(point, Content::new(Leaf::Bytes(bytes))).map(|()| true)
        })
    }

    /// Commits, and keeps the upstream that an ordinary commit would drop.
    fn commit_as_replica(mut self) -> Result<bool> {
        self.meter.has_changes = true;
        self.world.commit(self.view, self.meter, &self.label, CommitKind::Durable).map(|_| true)
    }
}
