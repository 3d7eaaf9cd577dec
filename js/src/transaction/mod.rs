//! Edits that take effect together or not at all.

mod blocks;
mod cells;
mod values;

use wasm_bindgen::prelude::*;

use crate::args::{Argument, Options};
use crate::changes::ChangesHandle;
use crate::errors::Result;
use crate::handle::Handle;

const OPTIONS: &[&str] = &["durable", "lazy", "author", "note", "time"];

#[wasm_bindgen]
impl Handle {
    /// Sets what the options give of the commit's author, note and time.
    pub fn label(&self, options: &JsValue) -> Result {
        let options = Options::new(options, OPTIONS)?;
        let (author, note) = (options.get::<String>("author")?, options.get::<String>("note")?);
        let time = options.get("time")?;
        self.editing(|tx| {
            author.iter().try_for_each(|author| tx.set_author(author))?;
            note.iter().try_for_each(|note| tx.set_note(note))?;
            Ok(time.into_iter().try_for_each(|time| tx.set_time(time))?)
        })
    }

    pub fn commit(&self, options: &JsValue) -> Result {
        let options = Options::new(options, OPTIONS)?;
        let kind = (options.is_set("lazy")?, options.get("durable")?.unwrap_or(true));
        let committed = self.editor()?.finish(|tx| match kind {
            (true, _) => tx.commit_lazy(),
            (false, true) => tx.commit(),
            (false, false) => tx.commit_deferred(),
        })?;
        Ok(committed.map(drop)?)
    }

    /// It does nothing if the transaction has ended, or the world is closed.
    pub fn rollback(&self) -> Result {
        self.slot()?.iter_mut().for_each(|editor| editor.rollback());
        Ok(())
    }

    pub fn apply(&self, changes: &ChangesHandle, options: &JsValue) -> Result {
        let is_forced = Options::new(options, &["force"])?.is_set("force")?;
        self.editing(|tx| Ok(if is_forced { tx.force(&changes.0) } else { tx.apply(&changes.0) }?))
    }

    pub fn restore(&self, selection: &JsValue, earlier: &Self) -> Result {
        self.editing(|tx| Ok(tx.restore_within(&selection.to()?, &*earlier.committed()?)?))
    }
}
