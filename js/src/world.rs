//! Opening, keeping and closing a world.

use bytegrid::backend::Pool;
use bytegrid::world::Update;
use bytegrid::{Error, World};
use wasm_bindgen::prelude::*;

use crate::args::{Argument, Bytes, Options};
use crate::errors::{Failure, Result, invalid};
use crate::files::{HostFile, Storage};
use crate::handle::Handle;
use crate::records::ToJs;
use crate::snapshot::world_options;

#[wasm_bindgen]
impl Handle {
    pub fn in_memory(options: &JsValue) -> Result<Self> {
        let bounds = Options::new(options, &["bounds"])?.get("bounds")?;
        Ok(bounds.map(World::with_bounds).transpose()?.unwrap_or_default().into())
    }

    pub fn from_bytes(bytes: &JsValue) -> Result<Self> {
        Ok(World::from_bytes(bytes.to::<Bytes>()?.0)?.into())
    }

    /// The first file is the pool's record. `source` is the file that a new world starts as.
    pub fn open_pool(
        files: Vec<Storage>,
        source: Option<Storage>,
        options: &JsValue,
    ) -> Result<Self> {
        let options = world_options(&Options::new(options, &["bounds", "cache", "from"])?)?;
        let files: Vec<_> = files.into_iter().map(HostFile::from).collect();
        let (record, files) = files.split_first().ok_or_else(|| invalid("there are no files"))?;
        let pool = Pool::new(record.clone(), files.to_vec());
        let world = match source.map(HostFile::from) {
            Some(source) => options.create_on(pool, &options.snapshot(source)?),
            None => options.open_on(pool),
        };
        Ok(world?.into())
    }

    pub fn begin(&self) -> Result<Self> {
        self.open_transaction()
    }

    pub fn apply_update(&self, update: &JsValue) -> Result<bool> {
        let update = Update::from_bytes(update.to::<Bytes>()?.0)?;
        self.idle(|world| world.apply_update(&update))
    }

    pub fn tag(&self, name: &JsValue, options: &JsValue) -> Result<JsValue> {
        let (name, options) = (name.to::<String>()?, Options::new(options, &["replace"])?);
        let tag = if options.is_set("replace")? { World::replace_tag } else { World::tag };
        Ok(self.idle(|world| tag(world, &name))?.to_js())
    }

    pub fn delete_tag(&self, name: &JsValue) -> Result {
        let name = name.to::<String>()?;
        self.idle(|world| world.delete_tag(&name))
    }

    pub fn replica_version(&self) -> Result<Vec<u8>> {
        Ok(self.committed()?.replica_version().to_bytes())
    }

    pub fn transaction_budget(&self) -> Result<usize> {
        self.idle(|world| Ok(world.transaction_budget()))
    }

    pub fn set_transaction_budget(&self, bytes: &JsValue) -> Result {
        self.editor()?.world_mut()?.set_transaction_budget(bytes.to()?);
        Ok(())
    }

    pub fn sync(&self) -> Result {
        self.idle(|world| world.sync())
    }

    pub fn compact(&self) -> Result {
        self.idle(World::compact)
    }

    pub fn upkeep(&self, milliseconds: &JsValue) -> Result<bool> {
        let time = milliseconds.to()?;
        self.idle(|world| world.upkeep(time))
    }

    /// Throws the oldest failure of upkeep that no call has thrown.
    pub fn check_upkeep(&self) -> Result {
        self.idle(|world| world.upkeep_error().map_or(Ok(()), Err))
    }

    /// Returns a warning, if every commit is stored but the file could not be compacted.
    pub fn close(&self) -> Result<Option<String>> {
        let editor = self.slot()?.take();
        match editor.map_or(Ok(()), |editor| editor.into_world().close()) {
            Err(error @ Error::NotCompacted { .. }) => Ok(Some(error.to_string())),
            closed => closed.map(|()| None).map_err(Failure::from),
        }
    }
}
