//! Keeping a copy of a world, or of an area of it, up to date with no history kept.

mod apply;

use std::fmt;

use super::delta::{DeltaWriter, Since};
use super::tile::{SIDE, rounded_out};
use super::tree::plane::METADATA;
use super::tree::square::EVERYWHERE;
use super::version::{Lineage, Version};
use super::view::{Snapshot, check_area};
use super::wire::Envelope;
use crate::encoding::reader::Reader;
use crate::error::{Error, Result};
use crate::geometry::Area;

const ENVELOPE: Envelope = Envelope { magic: *b"\x89BWUPD\r\n", what: "update" };

/// What a replica needs to catch up with a snapshot, however many commits it is behind.
///
/// ```
/// use bytegrid::world::Update;
/// use bytegrid::{Terrain, World};
///
/// let (mut primary, mut replica) = (World::new(), World::new());
/// let mut tx = primary.begin()?;
/// tx.set_terrain((-5, 9), Terrain::Lava)?;
/// tx.commit()?;
///
/// let bytes = primary.update_since(replica.replica_version(), None)?.into_bytes();
/// replica.apply_update(&Update::from_bytes(bytes)?)?;
/// assert_eq!(replica.get((-5, 9))?.terrain(), Terrain::Lava);
/// # Ok::<(), bytegrid::Error>(())
/// ```
#[derive(Clone)]
pub struct Update {
    from: Version,
    to: Version,
    /// The openings that made the commits from `from` to `to`.
    lineage: Lineage,
    bytes: Vec<u8>,
    /// Where the schema and the delta are in `bytes`.
    body: std::ops::Range<usize>,
}

impl Snapshot {
    /// The version to send to the primary, to ask for an [`Update`].
    ///
    /// It is the primary's version that this world last caught up with, and the area that it holds. For
    /// a backup or a new world, that is its own version.
    pub fn replica_version(&self) -> Version {
        self.upstream.as_ref().map_or_else(|| self.version(), |upstream| upstream.version)
    }

    /// The update that brings a replica from `version` to this snapshot: the tiles that are newer, and the
    /// table of layers, kinds and names. It may have up to 256 MiB.
    ///
    /// With an `area`, the replica is to hold only the tiles that it touches and one more all round, so
    /// that its walls and blocks are whole, and all the metadata. Ground that is new to the replica is
    /// sent whole, and ground that it no longer needs becomes blank. A block that does not touch the area
    /// may be missing, or lack some of its cells.
    ///
    /// If `version` is not in this snapshot's history, the error is [`Error::Diverged`].
    pub fn update_since(&self, version: Version, area: impl Into<Option<Area>>) -> Result<Update> {
        let area = area.into();
        area.map_or(Ok(()), |area| check_area(area, Area::ALL))?;
        if !self.lineage.includes(self.commit, version) {
            return Err(diverged(&self.lineage, version));
        }
        let area = area.map(|area| rounded_out(area.grown(SIDE as u32)).intersection(EVERYWHERE));
        let (from, to) = (version, Version { area, ..self.version() });
        let (lineage, mut bytes) = (self.lineage.since(from.commit), ENVELOPE.start());
        from.encode(&mut bytes);
        to.encode(&mut bytes);
        lineage.encode(&mut bytes);
        let start = bytes.len();
        self.schema.encode(&mut bytes);

        let (had, wanted) = (if from.commit == 0 { Area::default() } else { held(from) }, held(to));
        let mut delta = DeltaWriter::for_update(&mut bytes, self);
        delta.plane(METADATA, from.commit, [(EVERYWHERE, Since::Commit(from.commit))])?;
        for (plane, _) in self.planes_on_the_ground() {
            let new_ground = wanted.without(had).map(|part| (part, Since::Nothing));
            delta.plane(
                plane,
                from.commit,
                new_ground.chain([(wanted.intersection(had), Since::Commit(from.commit))]),
            )?;
        }
        delta.finish();
        Ok(Update { from, to, lineage, body: start..bytes.len(), bytes: Envelope::seal(bytes) })
    }
}

impl Update {
    /// The replica's version once it has applied this. A primary that trusts its connection can make the
    /// next update from here, without asking.
    pub fn version(&self) -> Version {
        self.to
    }

    /// The bytes to send.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Like [`as_bytes`](Self::as_bytes), with no copy.
    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }

    /// Takes bytes that were sent, and checks their checksum. Their tiles are checked as they are applied.
    pub fn from_bytes(bytes: impl Into<Vec<u8>>) -> Result<Self> {
        let bytes = bytes.into();
        let mut input = ENVELOPE.open(&bytes)?;
        let (from, to, lineage) = decode_head(&mut input).ok_or_else(|| ENVELOPE.malformed())?;
        let end = bytes.len() - size_of::<u32>();
        Ok(Self { from, to, lineage, body: end - input.0.len()..end, bytes })
    }
}

fn decode_head(input: &mut Reader<'_>) -> Option<(Version, Version, Lineage)> {
    let (from, to) = (Version::decode(input)?, Version::decode(input)?);
    let lineage = Lineage::decode(input, to.commit)?;
    [from, to]
        .iter()
        .all(|&version| lineage.includes(to.commit, version))
        .then_some((from, to, lineage))
}

/// The ground that a replica of this version holds.
fn held(version: Version) -> Area {
    version.area.unwrap_or(EVERYWHERE)
}

fn diverged(lineage: &Lineage, version: Version) -> Error {
    let cause = match lineage.has_forgotten(version.commit) {
        true => "the primary has been opened for writing over 1,024 times since it caught up",
        false => {
            "it was edited, is a copy of another world, holds commits that the primary does not, or \
             sent a version that is not its `replica_version`"
        }
    };
    Error::Diverged { cause }
}

impl fmt::Debug for Update {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Update")
            .field("from", &self.from)
            .field("to", &self.to)
            .field("len", &self.bytes.len())
            .finish_non_exhaustive()
    }
}
