//! The kinds of a grid's blocks.

pub(crate) mod codec;
pub(crate) mod kind;
pub(crate) mod merge;
pub(crate) mod migrate;

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::vec::Vec;

use self::kind::{Kind, OnHit};
use crate::encoding::link::BlockId;
use crate::error::{Error, Result, check_len};

/// The most bytes that a catalog may encode to.
pub(crate) const MAX_BYTES: usize = 32 << 10;

/// A set of block ids.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct IdSet(u128);

impl IdSet {
    pub(crate) fn contains(self, id: BlockId) -> bool {
        self.0 >> id.get() & 1 != 0
    }

    pub(crate) fn insert(&mut self, id: BlockId) {
        self.0 |= 1 << id.get();
    }

    pub(crate) fn iter(self) -> impl Iterator<Item = BlockId> {
        BlockId::all().filter(move |&id| self.contains(id))
    }
}

impl FromIterator<BlockId> for IdSet {
    fn from_iter<I: IntoIterator<Item = BlockId>>(ids: I) -> Self {
        Self(ids.into_iter().fold(0, |set, id| set | 1 << id.get()))
    }
}

/// The [`Kind`] of each block id. An id with no kind still works, and breaks at one hit.
///
/// A catalog is always sound: every chain of hits ends, and it encodes to at most 32 KiB. To change
/// a grid's catalog, call [`Grid::declare_kind`](crate::Grid::declare_kind), or edit a clone and
/// pass it to [`Grid::set_catalog`](crate::Grid::set_catalog).
///
/// ```
/// use bytegrid::{Catalog, Kind, Shape};
///
/// let mut catalog = Catalog::new();
/// let stone = catalog.declare(Kind::new("stone", Shape::O), 3)?;
/// assert_eq!(catalog.hits_left(stone), Some(3));
/// assert_eq!(catalog.find("stone"), Some(stone));
/// assert_eq!(catalog.len(), 3); // an id for each hit
/// # Ok::<(), bytegrid::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Catalog {
    kinds: BTreeMap<BlockId, Kind>,
}

impl Catalog {
    /// A catalog with no kinds.
    pub const fn new() -> Self {
        Self { kinds: BTreeMap::new() }
    }

    /// The number of ids that have a kind.
    pub fn len(&self) -> usize {
        self.kinds.len()
    }

    /// Whether no id has a kind.
    pub fn is_empty(&self) -> bool {
        self.kinds.is_empty()
    }

    /// The kind of `id`.
    pub fn get(&self, id: BlockId) -> Option<&Kind> {
        self.kinds.get(&id)
    }

    /// The lowest id with this name. For a kind that [`declare`](Self::declare) made, that is the
    /// undamaged one.
    pub fn find(&self, name: &str) -> Option<BlockId> {
        self.iter().find(|(_, kind)| kind.name == name).map(|(id, _)| id)
    }

    /// Each id that has a kind, lowest first.
    pub fn iter(&self) -> impl Iterator<Item = (BlockId, &Kind)> + Clone {
        self.kinds.iter().map(|(&id, kind)| (id, kind))
    }

    /// How many more hits break a block with this id, or `None` if no number does.
    pub fn hits_left(&self, id: BlockId) -> Option<u32> {
        let (hits, last) = (1..).zip(self.chain(id)).last()?;
        (self.on_hit(last) == OnHit::Break).then_some(hits)
    }

    /// Adds a kind that takes `hits` hits, and returns its undamaged id.
    ///
    /// It takes the lowest free id for each hit. The last hit does what `kind.on_hit` says, so
    /// declare an unbreakable kind with [`OnHit::Nothing`] and one hit.
    pub fn declare(&mut self, kind: Kind, hits: u32) -> Result<BlockId> {
        self.declare_avoiding(kind, hits, IdSet::default())
    }

    /// Gives `id` a kind, and returns the one that it had. A kind that it turns into must be there first.
    pub fn insert(&mut self, id: BlockId, kind: Kind) -> Result<Option<Kind>> {
        self.edit(|kinds| kinds.insert(id, kind))
    }

    /// Takes away the kind of `id`, unless another kind turns into it.
    pub fn remove(&mut self, id: BlockId) -> Result<Option<Kind>> {
        self.edit(|kinds| kinds.remove(&id))
    }

    pub(crate) fn declare_avoiding(
        &mut self,
        kind: Kind,
        hits: u32,
        taken: IdSet,
    ) -> Result<BlockId> {
        if hits == 0 {
            return Err(Error::invalid("kind", "it must take at least one hit"));
        }
        let ids: Vec<_> = self.free_ids(taken).take(hits as usize).collect();
        if ids.len() < hits as usize {
            return Err(Error::OutOfIds { needed: hits, free: ids.len() as u32 });
        }
        self.edit(|kinds| {
            for (stage, &id) in ids.iter().enumerate() {
                let on_hit = ids.get(stage + 1).map_or(kind.on_hit, |&next| OnHit::Become(next));
                kinds.insert(id, kind.clone().with_on_hit(on_hit));
            }
            ids[0]
        })
    }

    pub(crate) fn free_ids(&self, taken: IdSet) -> impl Iterator<Item = BlockId> {
        BlockId::all().filter(move |&id| self.get(id).is_none() && !taken.contains(id))
    }

    /// The ids of the blocks that enough hits would break.
    pub(crate) fn breakable_ids(&self) -> IdSet {
        BlockId::all().filter(|&id| self.hits_left(id).is_some()).collect()
    }

    pub(crate) fn on_hit(&self, id: BlockId) -> OnHit {
        self.get(id).map_or(OnHit::Break, |kind| kind.on_hit)
    }

    /// `id`, then each id that hits turn it into.
    pub(crate) fn chain(&self, id: BlockId) -> impl Iterator<Item = BlockId> {
        core::iter::successors(Some(id), |&id| match self.on_hit(id) {
            OnHit::Become(next) => Some(next),
            OnHit::Break | OnHit::Nothing => None,
        })
    }

    pub(crate) fn from_kinds(kinds: BTreeMap<BlockId, Kind>) -> Result<Self> {
        let catalog = Self { kinds };
        for (id, kind) in catalog.iter() {
            check_len("the kind's name", kind.name.len(), u8::MAX.into())?;
            check_len("the kind's effect", kind.effect.len(), u8::MAX.into())?;
            let mut seen = IdSet::default();
            for next in catalog.chain(id) {
                let cause = match catalog.get(next) {
                    None => format!("leads nowhere: id {next} has no kind"),
                    Some(_) if seen.contains(next) => format!("loops back to id {next}"),
                    Some(_) => {
                        seen.insert(next);
                        continue;
                    }
                };
                return Err(Error::BadHitChain { id: id.get(), cause });
            }
        }
        check_len("the catalog", codec::encode(&catalog.kinds).len(), MAX_BYTES)?;
        Ok(catalog)
    }

    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        codec::encode(&self.kinds)
    }

    pub(crate) fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::from_kinds(
            codec::decode(bytes)
                .ok_or_else(|| Error::invalid("catalog", "its bytes are malformed"))?,
        )
    }

    /// Keeps the change only if the catalog is sound afterwards.
    fn edit<T>(&mut self, change: impl FnOnce(&mut BTreeMap<BlockId, Kind>) -> T) -> Result<T> {
        let mut kinds = self.kinds.clone();
        let result = change(&mut kinds);
        *self = Self::from_kinds(kinds)?;
        Ok(result)
    }
}
