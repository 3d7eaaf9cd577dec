//! Telling which commits are the same commit.
//!
//! A commit's number is no identity: a fork, a restored backup and a world that lost its last
//! commits all use numbers again. So each *opening* of a world for writing has a random number, and
//! a world remembers which opening made which commits.

use std::hash::{BuildHasher, RandomState};

use super::wire::{Envelope, Put};
use crate::encoding::reader::Reader;
use crate::error::Result;
use crate::geometry::Area;

/// The most openings that a world remembers. A replica that is further behind must start again.
pub(crate) const MAX_OPENINGS: usize = 1024;

/// No world lives to count this high, and stopping short means that counting cannot overflow.
const MAX_COMMIT: u64 = 1 << 62;

const ENVELOPE: Envelope = Envelope { magic: *b"\x89BWVER\r\n", what: "version" };

/// A number that no other call, in any process, is likely to give.
pub(crate) fn unique() -> u64 {
    // A forked child inherits the keys, so the process and the time are mixed in.
    RandomState::new().hash_one((std::process::id(), std::time::SystemTime::now()))
}

/// One commit of one history of a world. Two snapshots with equal versions have equal contents.
///
/// A replica [sends its version](super::Snapshot::replica_version) to ask for an
/// [`Update`](super::Update). The default is that of a replica which has nothing yet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Version {
    pub(crate) commit: u64,
    /// The opening that made the commit, or 0 for commit 0.
    pub(crate) opening: u64,
    /// The tiles that a replica of only a part of the world holds.
    pub(crate) area: Option<Area>,
}

impl Version {
    /// The commit's number.
    pub fn commit_number(self) -> u64 {
        self.commit
    }

    /// For a replica of only a part of a world, the tiles that it holds. All outside them reads as blank,
    /// so keep [searches](crate::search::WorldSearcher::set_area) inside.
    pub fn area(self) -> Option<Area> {
        self.area.map(|area| area.intersection(Area::ALL))
    }

    /// A few dozen bytes to send or store.
    pub fn to_bytes(self) -> Vec<u8> {
        let mut bytes = ENVELOPE.start();
        self.encode(&mut bytes);
        Envelope::seal(bytes)
    }

    /// Checks and reads what [`to_bytes`](Self::to_bytes) gave.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let mut body = ENVELOPE.open(bytes)?;
        Self::decode(&mut body).filter(|_| body.0.is_empty()).ok_or_else(|| ENVELOPE.malformed())
    }

    pub(crate) fn encode(self, out: &mut Vec<u8>) {
        out.varint(self.commit);
        out.extend(self.opening.to_le_bytes());
        out.option(self.area, Put::area);
    }

    pub(crate) fn decode(input: &mut Reader<'_>) -> Option<Self> {
        let (commit, opening) = (decode_commit(input)?, input.u64()?);
        let tiles = |input: &mut Reader<'_>| {
            input
                .area(super::tree::square::EVERYWHERE)
                .filter(|&area| area == super::tile::rounded_out(area))
        };
        Some(Self { commit, opening, area: input.option(tiles)? })
    }
}

pub(crate) fn decode_commit(input: &mut Reader<'_>) -> Option<u64> {
    input.varint().filter(|&commit| commit <= MAX_COMMIT)
}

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

    /// A version that stands for `commit`. Histories that share an opening share all before it, so
    /// the oldest opening stands in for those that were forgotten.
    pub(crate) fn version(&self, commit: u64) -> Version {
        let oldest = self.0.first().filter(|_| commit > 0).map(|opening| opening.id);
        Version { commit, opening: self.opening_of(commit).or(oldest).unwrap_or(0), area: None }
    }

    /// Whether `version` is among the commits up to `last`.
    pub(crate) fn includes(&self, last: u64, version: Version) -> bool {
        version.commit == 0
            || (version.commit <= last && self.opening_of(version.commit) == Some(version.opening))
    }

    /// Whether the opening that made `commit` has been dropped to make room.
    pub(crate) fn has_forgotten(&self, commit: u64) -> bool {
        self.0.len() == MAX_OPENINGS && self.opening_of(commit).is_none()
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

    /// The lineage once `opening` has made commits from `first_commit` on, if that is news.
    pub(crate) fn with_opening(&self, id: u64, first_commit: u64) -> Option<Self> {
        let is_new = self.0.last().is_none_or(|last| last.id != id);
        is_new.then(|| self.followed_by(&Self(vec![Opening { id, first_commit }]), MAX_OPENINGS))
    }

    /// The openings that made `commit` and all later ones.
    pub(crate) fn since(&self, commit: u64) -> Self {
        let count = self.0.partition_point(|opening| opening.first_commit <= commit);
        Self(self.0[count.saturating_sub(1)..].to_vec())
    }

    /// The last `limit` openings of this lineage up to where `tail` starts, and then of `tail`.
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

    /// The lineage of a history whose last commit is `last`.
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
