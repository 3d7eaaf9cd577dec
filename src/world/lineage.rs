//! Telling which commits are the same commit.
//!
//! A commit's number does not identify it, because a fork, a restored backup and a world that lost
//! its last commits all use numbers again. So each *opening* of a world for writing has a random number, and
//! a world remembers which opening made which commits.

use super::host::unique;
use super::version::{Maker, Version};
use super::wire::Put;
use crate::encoding::reader::Reader;
use crate::error::Error;

/// The most openings that a world remembers. A replica that is further behind must start again.
pub(crate) const MAX_OPENINGS: usize = 1024;

/// The openings that made a world's commits, oldest first.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Lineage(Vec<Opening>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Opening {
    id: u64,
    first_commit: u64,
}

impl Lineage {
    /// The opening that made `commit`, if it is still remembered.
    fn opening_of(&self, commit: u64) -> Option<u64> {
        let count = self.0.partition_point(|opening| opening.first_commit <= commit);
        Some(self.0[count.checked_sub(1)?].id)
    }

    /// Returns the version of `commit`. If its opening has been forgotten, the oldest one that is
    /// remembered is used instead: two histories that share that opening share all earlier commits too.
    pub(crate) fn version(&self, commit: u64) -> Version {
        let oldest = self.0.first().filter(|_| commit > 0).map(|opening| opening.id);
        let opening = self.opening_of(commit).or(oldest).unwrap_or(0);
        Version { commit, opening, maker: self.maker(), ..Version::default() }
    }

    fn maker(&self) -> Maker {
        let first = self.0.first().filter(|opening| opening.first_commit == 1);
        first.map_or(Maker::Unknown, |opening| Maker::World(opening.id as u32))
    }

    /// Returns a lineage that shares no commit with any other, for a world whose last commit is `last`.
    pub(crate) fn fresh(last: u64) -> Self {
        Self((last > 0).then(|| Opening { id: unique(), first_commit: 1 }).into_iter().collect())
    }

    /// Whether `version` is among the commits up to `last`.
    pub(crate) fn includes(&self, last: u64, version: Version) -> bool {
        version.commit == 0
            || (version.commit <= last && self.opening_of(version.commit) == Some(version.opening))
    }

    /// Says why a replica's version is not among the commits of this lineage, which is the primary's.
    pub(crate) fn diverged(&self, version: Version) -> Error {
        let is_known = self.0.iter().any(|opening| opening.id == version.opening);
        let cause = match (version.maker, self.maker()) {
            (Maker::Replica, _) => "it sent its own `version`, and not its `replica_version`",
            _ if is_known => "it holds commits that the primary has lost",
            _ if self.0.len() == MAX_OPENINGS && self.opening_of(version.commit).is_none() => {
                "the primary has been opened for writing over 1,024 times since it caught up"
            }
            (Maker::World(ours), Maker::World(theirs)) if ours != theirs => {
                "it has no commit in common with the primary, so it holds another world"
            }
            (Maker::World(_), _) => {
                "the primary never made its last commit, so it was edited, unless the primary has \
                 gone back to a backup"
            }
            (Maker::Unknown, _) => {
                "the commit that it last caught up with is not one of this primary's"
            }
        };
        Error::Diverged { cause }
    }

    /// The last commit that two histories, each with its own last commit, are known to share.
    pub(crate) fn common_commit((a, a_last): (&Self, u64), (b, b_last): (&Self, u64)) -> u64 {
        let end = |lineage: &Self, index: usize, last: u64| {
            lineage.0.get(index + 1).map_or(last, |next| next.first_commit - 1)
        };
        let shared = a.0.iter().enumerate().rev().find_map(|(i, opening)| {
            let j =
                b.0.binary_search_by_key(&opening.first_commit, |other| other.first_commit).ok()?;
            (b.0[j] == *opening).then(|| end(a, i, a_last).min(end(b, j, b_last)))
        });
        shared.unwrap_or(0)
    }

    /// Returns the lineage with this opening appended, or `None` if it is already the last.
    pub(crate) fn with_opening(&self, id: u64, first_commit: u64) -> Option<Self> {
        let is_new = self.0.last().is_none_or(|last| last.id != id);
        is_new.then(|| self.followed_by(&Self(vec![Opening { id, first_commit }]), MAX_OPENINGS))
    }

    /// Returns the lineage of a past view. If it is not `whole`, its last commit counts as another one.
    pub(crate) fn until(&self, commit: u64, is_whole: bool) -> Self {
        let count = self.0.partition_point(|opening| opening.first_commit <= commit);
        let mut openings = self.0[..count].to_vec();
        // Histories that share the oldest opening that is remembered share all before it too.
        let derived =
            |from: &Opening, first_commit| Opening { id: from.id.rotate_left(1) ^ 1, first_commit };
        if commit > 0 && count == 0 {
            openings.extend(self.0.first().map(|oldest| derived(oldest, 1)));
        }
        match openings.last().filter(|_| !is_whole) {
            Some(last) => {
                let other = Opening { id: !last.id ^ commit, first_commit: commit };
                Self(openings).followed_by(&Self(vec![other]), MAX_OPENINGS)
            }
            None => Self(openings),
        }
    }

    /// The openings that made `commit` and all later ones.
    pub(crate) fn since(&self, commit: u64) -> Self {
        let count = self.0.partition_point(|opening| opening.first_commit <= commit);
        Self(self.0[count.saturating_sub(1)..].to_vec())
    }

    /// Returns this lineage's openings from before `tail` starts, followed by `tail`. Of those, only the
    /// last `limit` are kept.
    pub(crate) fn followed_by(&self, tail: &Self, limit: usize) -> Self {
        let start = tail.0.first().map_or(u64::MAX, |opening| opening.first_commit);
        let head = self.0.iter().take_while(|opening| opening.first_commit < start);
        let mut all: Vec<_> = head.chain(&tail.0).copied().collect();
        all.drain(..all.len().saturating_sub(limit));
        Self(all)
    }

    pub(crate) fn encode(&self, out: &mut Vec<u8>) {
        out.list(self.0.iter(), |out, opening| {
            out.extend(opening.id.to_le_bytes());
            out.varint(opening.first_commit);
        });
    }

    /// Reads the lineage of a world whose last commit is `last`.
    pub(crate) fn decode(input: &mut Reader<'_>, last: u64) -> Option<Self> {
        let openings = input.list(MAX_OPENINGS, |input| {
            Some(Opening {
                id: input.u64()?,
                first_commit: input.varint().filter(|first| (1..=last).contains(first))?,
            })
        })?;
        let is_sound = openings.is_sorted_by(|a, b| a.first_commit < b.first_commit)
            && openings.is_empty() == (last == 0);
        is_sound.then_some(Self(openings))
    }
}

/// What a replica with commit numbers of its own knows of the world that it copies.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Upstream {
    pub(crate) version: Version,
    pub(crate) lineage: Lineage,
}

impl Upstream {
    pub(crate) fn encode(&self, out: &mut Vec<u8>) {
        self.version.encode(out);
        self.lineage.encode(out);
    }

    pub(crate) fn decode(input: &mut Reader<'_>) -> Option<Self> {
        let version = Version::decode(input)?;
        let lineage = Lineage::decode(input, version.commit)?;
        lineage.includes(version.commit, version).then_some(Self { version, lineage })
    }
}

/// Marks the commits whose slot numbers cannot be trusted.
///
/// A mirror in format 1 did not renumber a slot whose value had changed and changed back. A mirror of
/// that mirror could then miss the second change, and hold wrong contents under the right version.
/// Nothing tells such a file from any other in format 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Doubt {
    /// The last commit that came from format 1, or 0 if none did.
    pub(crate) until: u64,
    /// Views that have the same number here descend from one copy of those commits, so they agree.
    pub(crate) copy: u64,
}

impl Doubt {
    /// Extends the doubt to `commit`, if it does not reach that far already.
    pub(crate) fn extend_to(&mut self, commit: u64) {
        if commit > self.until {
            *self =
                Self { until: commit, copy: if self.until == 0 { unique() } else { self.copy } };
        }
    }
}
