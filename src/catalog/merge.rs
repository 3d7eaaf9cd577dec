//! Bringing one catalog's kinds into another, without changing what any block means.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use super::kind::OnHit;
use super::{Catalog, IdSet};
use crate::encoding::link::BlockId;
use crate::error::{Error, Result};

/// The target's catalog with the kinds added that some blocks need, and the ids that they get there.
pub(crate) struct Merge {
    pub(crate) catalog: Catalog,
    ids: BTreeMap<BlockId, BlockId>,
}

impl Merge {
    /// `used` are the ids of the blocks to bring. `used_in_target` is a scan, so it is called at
    /// most once, and only if needed.
    pub(crate) fn new(
        source: &Catalog,
        used: IdSet,
        target: &Catalog,
        used_in_target: impl FnOnce() -> IdSet,
        remap: bool,
    ) -> Result<Self> {
        let used_in_target = core::cell::LazyCell::new(used_in_target);
        let needed: IdSet = used.iter().flat_map(|id| source.chain(id)).collect();
        // A kind is settled after the one that it turns into, so its `on_hit` can be translated.
        let mut order: Vec<_> = needed.iter().collect();
        order.sort_by_key(|&id| source.chain(id).count());

        let mut merge = Self { catalog: target.clone(), ids: BTreeMap::new() };
        for id in order {
            let kind = source.get(id).cloned().map(|kind| match kind.on_hit {
                OnHit::Become(next) => kind.with_on_hit(OnHit::Become(merge.id(next))),
                OnHit::Break | OnHit::Nothing => kind,
            });
            let catalog = &merge.catalog;
            let is_free = |other| {
                catalog.get(other).is_none()
                    && !used_in_target.contains(other)
                    && !merge.ids.values().any(|&taken| taken == other)
            };
            let new_id = if catalog.get(id) == kind.as_ref() || is_free(id) {
                id
            } else if remap {
                let twin = catalog
                    .iter()
                    .find(|&(_, other)| Some(other) == kind.as_ref())
                    .map(|(twin, _)| twin);
                // Rather not an id that another of the blocks could keep.
                let free = || {
                    BlockId::all()
                        .filter(|&other| is_free(other))
                        .min_by_key(|&other| needed.contains(other))
                };
                twin.or_else(free).ok_or(Error::OutOfIds { needed: 1, free: 0 })?
            } else {
                return Err(Error::KindConflict { id: id.get() });
            };
            if let Some(kind) = kind.filter(|_| catalog.get(new_id).is_none()) {
                merge.catalog.insert(new_id, kind)?;
            }
            merge.ids.insert(id, new_id);
        }
        Ok(merge)
    }

    pub(crate) fn id(&self, source_id: BlockId) -> BlockId {
        self.ids.get(&source_id).copied().unwrap_or(source_id)
    }
}
