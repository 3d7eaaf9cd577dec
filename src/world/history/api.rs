//! The methods that worlds, snapshots and transactions have because of history.

use std::sync::Arc;
use std::time::SystemTime;

use super::filed::Filed;
use super::keep::Keep;
use super::label::{MAX_AUTHOR, MAX_NOTE, MAX_TIME, micros};
use super::ledger::Ledger;
use super::rewind::{Purpose, rewind};
use super::sheet::Sheets;
use super::table::Mark;
use crate::error::{Error, Result, check_len};
use crate::world::edit::Transaction;
use crate::world::handle::World;
use crate::world::tags::{Revision, no_such_tag};
use crate::world::view::{Snapshot, View};

/// # History
impl World {
    /// Keeps the commits from now on, so that they can be [read](Snapshot::as_of),
    /// [listed](Snapshot::history) and [reverted](Transaction::revert). `None` turns history off, as it is at
    /// first, and drops it.
    ///
    /// In a file the policy is durable once this returns. It is no commit, and changes no
    /// [version](Snapshot::version). What has expired is gone from the file after the next compaction.
    ///
    /// ```
    /// use std::time::Duration;
    ///
    /// use bytegrid::world::{Keep, Selection};
    /// use bytegrid::{Area, Terrain, World};
    ///
    /// let mut world = World::new();
    /// world.keep_history(Keep::for_time(Duration::from_secs(30 * 86_400)).at_most(1 << 30))?;
    /// let mut tx = world.begin()?;
    /// tx.set_terrain((3, 4), Terrain::Lava)?;
    /// tx.set_author("mallory")?;
    /// tx.commit()?;
    ///
    /// let now = world.snapshot();
    /// assert_eq!(now.as_of(0)?.get((3, 4))?.terrain(), Terrain::Grass);
    /// for entry in now.history(&Selection::area(Area::new((3, 4), (1, 1))))? {
    ///     assert_eq!(entry?.author(), Some("mallory"));
    /// }
    ///
    /// let mut tx = world.begin()?;
    /// let skipped = tx.revert(now.history(&Selection::all())?.by("mallory"))?;
    /// assert!(skipped.is_empty() && tx.get((3, 4))?.terrain() == Terrain::Grass);
    /// # Ok::<(), bytegrid::Error>(())
    /// ```
    pub fn keep_history(&mut self, keep: impl Into<Option<Keep>>) -> Result<()> {
        let keep = keep.into().map(Arc::new);
        keep.iter().try_for_each(|keep| keep.check())?;
        if keep.as_deref() == self.history_policy() {
            return Ok(());
        }
        self.amend(&|view| {
            let Some(keep) = keep.clone() else {
                return Ok(View { ledger: None, ..view.duplicate() });
            };
            // What the old policy has let expire stays so.
            let filed = match view.whole_history()? {
                Some(filed) => Filed { keep, ..Filed::clone(&filed) },
                None => Filed::starting(keep, view.commit),
            };
            Ok(View { ledger: Some(Ledger::new(filed)), ..view.duplicate() })
        })
    }

    /// Makes a commit the oldest that is kept, and compacts the file, which then has nothing of the commits
    /// before it. Only their tags stay, until they are deleted. Snapshots and backups are not changed.
    ///
    /// If that commit's entry is damaged, the next one that can be read becomes the oldest.
    pub fn forget_before(&mut self, revision: impl Into<Revision>) -> Result<()> {
        let revision = revision.into();
        self.amend(&|view| {
            let Some(filed) = view.whole_history()? else { return Ok(view.duplicate()) };
            let commit = view.find_commit(&revision)?.unwrap_or(0).max(filed.oldest.commit);
            let oldest = match view.mark(&filed, commit) {
                Err(Error::Damaged { .. }) => filed.first_readable(commit, Sheets::of(view))?,
                mark => mark?,
            };
            Ok(View {
                ledger: Some(Ledger::new(Filed { oldest, ..Filed::clone(&filed) })),
                ..view.duplicate()
            })
        })?;
        self.compact()
    }
}

/// # History
impl Transaction<'_> {
    /// Says who makes this commit, in up to 255 bytes with no NUL. An empty name is none. Only a world that
    /// [keeps history](World::keep_history) stores it, and there a lazy commit that has an author or a note
    /// is saved as a deferred one is.
    pub fn set_author(&mut self, author: &str) -> Result<()> {
        check_len("the author", author.len(), MAX_AUTHOR)?;
        // C would cut the name short there, and so take it for someone else's.
        if author.contains('\0') {
            return Err(Error::invalid("author", format!("{author:?} has a NUL in it")));
        }
        author.clone_into(&mut self.label.author);
        Ok(())
    }

    /// Says what this commit is for, in up to 65,535 bytes. It is kept as the [author](Self::set_author) is.
    pub fn set_note(&mut self, note: &str) -> Result<()> {
        check_len("the note", note.len(), MAX_NOTE)?;
        note.clone_into(&mut self.label.note);
        Ok(())
    }

    /// Gives this commit a time other than the clock's, to the microsecond. It must be in the years 1970 to
    /// 9999, and not before the time of the last commit in the history.
    pub fn set_time(&mut self, time: SystemTime) -> Result<()> {
        let since_1970 = time.duration_since(SystemTime::UNIX_EPOCH).ok();
        let time = since_1970.filter(|since| since.as_micros() <= MAX_TIME.into()).map(micros);
        let time =
            time.ok_or_else(|| Error::invalid("time", "it is not in the years 1970 to 9999"))?;
        let last = self.ledger.as_ref().map_or(0, |ledger| ledger.time());
        if time < last {
            let early = std::time::Duration::from_micros(last - time);
            return Err(Error::invalid(
                "time",
                format!("it is {early:?} before that of commit {}", self.commit),
            ));
        }
        self.label.time = Some(time);
        Ok(())
    }
}

/// # History
impl Snapshot {
    /// The oldest commit that history can give, which is this one if history is off. A tag may be older.
    pub fn oldest_commit(&self) -> Result<u64> {
        Ok(self.whole_history()?.map_or(self.commit, |filed| filed.oldest.commit))
    }

    /// About how many bytes its history takes.
    pub fn history_size(&self) -> Result<u64> {
        Ok(self.whole_history()?.map_or(0, |filed| filed.len()))
    }

    /// The same commit with no history and no tags. [Save](Self::save) it to make a backup without them.
    #[must_use]
    pub fn without_past(&self) -> Self {
        Self(Arc::new(View { ledger: None, tags: Arc::default(), ..self.duplicate() }))
    }

    /// Returns the view as of a commit that history keeps.
    pub(crate) fn rewound(&self, commit: u64) -> Result<View> {
        let filed = self.whole_history()?.ok_or_else(|| self.not_kept(commit, None))?;
        rewind(self, &filed, self.mark(&filed, commit)?, Purpose::Snapshot)
    }

    /// Returns its history up to a tagged commit. The tag can be read even if that is gone or damaged.
    pub(crate) fn ledger_until(&self, commit: u64) -> Option<Arc<Ledger>> {
        let filed = self.whole_history().ok()??;
        Some(filed.until(self.mark(&filed, commit).ok()?, Vec::new()))
    }
}

/// # History
impl View {
    /// How much history the world [keeps](World::keep_history), if it keeps any.
    pub fn history_policy(&self) -> Option<&Keep> {
        self.ledger.as_ref().map(|ledger| ledger.keep())
    }

    /// In a [past snapshot](Snapshot::as_of), the names of the layers that it had but that history
    /// [left out](Keep::except_layer). They are not among its layers, and changes, `restore` and saving
    /// skip them.
    pub fn layers_left_out(&self) -> impl Iterator<Item = &str> {
        self.left_out().iter().map(|layer| layer.name())
    }

    pub(super) fn whole_history(&self) -> Result<Option<Arc<Filed>>> {
        self.ledger.as_ref().map(|ledger| ledger.whole(self)).transpose()
    }

    /// Returns the number of the commit that is meant, or `None` for a time before all that is kept.
    pub(crate) fn find_commit(&self, revision: &Revision) -> Result<Option<u64>> {
        let time = match revision {
            Revision::Commit(commit) => return Ok(Some(*commit)),
            Revision::Tag(name) => {
                return self
                    .tags
                    .named(name)
                    .map(|tag| Some(tag.commit))
                    .ok_or_else(|| no_such_tag(name));
            }
            Revision::Time(time) => time.duration_since(SystemTime::UNIX_EPOCH).ok().map(micros),
        };
        let off =
            || Error::invalid("time", "the world keeps no history, so its commits have no times");
        let filed = self.whole_history()?.ok_or_else(off)?;
        let Some(time) = time else { return Ok(None) };
        let commit = filed.table(Sheets::of(self)).last_until(time)?;
        Ok((commit > filed.oldest.commit || time >= filed.oldest.time).then_some(commit))
    }

    fn mark(&self, filed: &Filed, commit: u64) -> Result<Mark> {
        if commit == filed.oldest.commit {
            return Ok(filed.oldest);
        } else if !filed.kept().contains(commit) {
            return Err(self.not_kept(commit, Some(filed.oldest.commit)));
        }
        let row = filed.table(Sheets::of(self)).row_from(commit, false)?;
        let (previous, next) = (row.previous, row.mark.commit);
        let cause = || {
            format!("{commit} was not stored by itself: the history goes from {previous} to {next}")
        };
        if next == commit { Ok(row.mark) } else { Err(Error::invalid("commit", cause())) }
    }

    fn not_kept(&self, commit: u64, oldest: Option<u64>) -> Error {
        let latest = self.commit;
        let cause = match oldest {
            _ if commit > latest => format!("{commit} has not been made: the latest is {latest}"),
            Some(oldest) => {
                format!("{commit} is not kept: the oldest commit that is kept is {oldest}")
            }
            None => format!(
                "{commit} is not kept: the world keeps no history, so it has only its last commit, \
                 {latest}, and those that are tagged"
            ),
        };
        Error::invalid("commit", cause)
    }
}
