//! Files and sources that JavaScript supplies, through the adapters in `package/storage.ts`.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use bytegrid::backend::{File, Source};
use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[derive(Clone)]
    pub type Storage;

    #[wasm_bindgen(method, getter)]
    fn name(this: &Storage) -> String;
    #[wasm_bindgen(method, catch)]
    fn size(this: &Storage) -> Result<f64, Thrown>;
    #[wasm_bindgen(method, catch)]
    fn read(this: &Storage, offset: f64, length: usize) -> Result<Uint8Array, Thrown>;
    #[wasm_bindgen(method, catch)]
    fn write(this: &Storage, offset: f64, bytes: Uint8Array) -> Result<(), Thrown>;
    #[wasm_bindgen(method, catch)]
    fn truncate(this: &Storage, size: f64) -> Result<(), Thrown>;
    #[wasm_bindgen(method, catch)]
    fn flush(this: &Storage) -> Result<(), Thrown>;
}

/// What a method of [`Storage`] threw.
struct Thrown(io::Error);

impl From<JsValue> for Thrown {
    fn from(thrown: JsValue) -> Self {
        let property = |name: &str| js_sys::Reflect::get(&thrown, &name.into()).ok()?.as_string();
        let is_full = property("name").is_some_and(|name| name == "QuotaExceededError")
            || property("code").is_some_and(|code| code == "ENOSPC");
        let kind = if is_full { ErrorKind::StorageFull } else { ErrorKind::Other };
        let message = property("message").or(thrown.as_string());
        Self(io::Error::new(kind, message.unwrap_or("an exception".into())))
    }
}

impl From<Thrown> for io::Error {
    fn from(thrown: Thrown) -> Self {
        thrown.0
    }
}

#[derive(Clone)]
pub struct HostFile {
    storage: Storage,
    name: PathBuf,
}

impl From<Storage> for HostFile {
    fn from(storage: Storage) -> Self {
        Self { name: storage.name().into(), storage }
    }
}

impl Source for HostFile {
    fn len(&self) -> io::Result<u64> {
        Ok(self.storage.size()? as u64)
    }

    fn read_at(&self, offset: u64, bytes: &mut [u8]) -> io::Result<()> {
        let read = self.storage.read(offset as f64, bytes.len())?;
        if read.length() as usize != bytes.len() {
            return Err(ErrorKind::UnexpectedEof.into());
        }
        read.copy_to(bytes);
        Ok(())
    }

    fn name(&self) -> &Path {
        &self.name
    }
}

impl File for HostFile {
    fn write_at(&self, offset: u64, bytes: &[u8]) -> io::Result<()> {
        Ok(self.storage.write(offset as f64, bytes.into())?)
    }

    fn set_len(&self, len: u64) -> io::Result<()> {
        Ok(self.storage.truncate(len as f64)?)
    }

    fn sync(&self) -> io::Result<()> {
        Ok(self.storage.flush()?)
    }
}
