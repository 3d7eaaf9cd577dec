//! What snapshots and worlds share, and publishers.

use bytegrid::WorldOptions;
use bytegrid::world::{self, Changes, merge};
use wasm_bindgen::prelude::*;

use crate::args::{Argument, Options};
use crate::changes::ChangesHandle;
use crate::errors::Result;
use crate::files::{HostFile, Storage};
use crate::handle::Handle;
use crate::records::{ToJs, list, object};

#[wasm_bindgen]
impl Handle {
    pub fn from_source(source: Storage, options: &JsValue) -> Result<Self> {
        let options = world_options(&Options::new(options, &["cache"])?)?;
        Ok(options.snapshot(HostFile::from(source))?.into())
    }

    pub fn commit_number(&self) -> Result<JsValue> {
        Ok(self.committed()?.commit_number().to_js())
    }

    pub fn version(&self) -> Result<Vec<u8>> {
        Ok(self.committed()?.version().to_bytes())
    }

    pub fn snapshot(&self) -> Result<Self> {
        self.committed().map(Self::from)
    }

    pub fn tags(&self) -> Result<JsValue> {
        Ok(list(self.committed()?.tags()))
    }

    pub fn fork(&self) -> Result<Self> {
        Ok(self.committed()?.fork().into())
    }

    pub fn to_bytes(&self, options: &JsValue) -> Result<Vec<u8>> {
        let has_history = Options::new(options, &["history"])?.get("history")?.unwrap_or(true);
        let snapshot = self.committed()?;
        Ok(if has_history { snapshot } else { snapshot.without_past() }.to_bytes()?)
    }

    pub fn verify(&self) -> Result {
        Ok(self.committed()?.verify()?)
    }

    pub fn changes_since(&self, earlier: &Self, selection: &JsValue) -> Result<ChangesHandle> {
        Ok(Changes::within(&*earlier.committed()?, &*self.committed()?, &selection.to()?)?.into())
    }

    pub fn update_since(&self, version: &JsValue, selection: &JsValue) -> Result<Vec<u8>> {
        Ok(self.committed()?.update_within(version.to()?, &selection.to()?)?.into_bytes())
    }

    /// `self` is our side.
    pub fn merge(&self, base: &Self, theirs: &Self) -> Result<MergeHandle> {
        Ok(MergeHandle(merge(&base.committed()?, &self.committed()?, &theirs.committed()?)?))
    }
}

#[wasm_bindgen]
pub struct MergeHandle(world::Merge);

#[wasm_bindgen]
impl MergeHandle {
    pub fn conflicts(&self) -> JsValue {
        list(self.0.conflicts().iter().map(|conflict| {
            object! { text: conflict.to_string(), layer: conflict.layer(), area: conflict.area() }
        }))
    }

    pub fn changes(&self, options: &JsValue) -> Result<ChangesHandle> {
        let prefer = Options::new(options, &["prefer"])?.get::<world::Prefer>("prefer")?;
        Ok(self.0.changes(prefer)?.into())
    }
}

/// Reads `bounds` and `cache`.
pub fn world_options(given: &Options) -> Result<WorldOptions> {
    let options =
        WorldOptions::new().manual_upkeep().bounds(given.get::<bytegrid::Area>("bounds")?);
    Ok(given.get("cache")?.into_iter().fold(options, WorldOptions::cache))
}

#[wasm_bindgen]
pub struct PublisherHandle(world::Publisher);

#[wasm_bindgen]
impl PublisherHandle {
    pub fn create(first: &Handle, options: &JsValue) -> Result<Self> {
        let keep = Options::new(options, &["keep"])?.get("keep")?;
        let publisher = world::Publisher::new(first.committed()?);
        Ok(Self(keep.into_iter().fold(publisher, world::Publisher::keeping)))
    }

    pub fn publish(&mut self, next: &Handle) -> Result {
        next.committed().map(|snapshot| self.0.publish(snapshot))
    }

    pub fn update(&self, version: &JsValue, selection: &JsValue) -> Result<Vec<u8>> {
        Ok(self.0.update(version.to()?, &selection.to()?)?.into_bytes())
    }
}
