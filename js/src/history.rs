//! History: what a world keeps, its entries, and taking them back.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use bytegrid::world::{Entry, History, Keep, Revision};
use js_sys::Date;
use wasm_bindgen::prelude::*;

use crate::args::{Argument, FromJs, Options, refusal};
use crate::changes::ChangesHandle;
use crate::errors::{Result, invalid};
use crate::handle::Handle;
use crate::records::{ToJs, list, object};

#[wasm_bindgen]
impl Handle {
    pub fn keep_history(&self, how_long: &JsValue, options: &JsValue) -> Result {
        let options = Options::new(options, &["maxSize", "exceptLayers"])?;
        let keep =
            match how_long.as_string().as_deref() {
                Some("none") if options.0.is_empty() => {
                    return self.idle(|world| world.keep_history(None));
                }
                Some("none") => return Err(invalid("\"none\" takes no options")),
                Some("all") => Keep::all(),
                _ => Keep::for_time(how_long.to().map_err(|_| {
                    refusal(how_long, "\"all\", \"none\" or a number of milliseconds")
                })?),
            };
        let keep = options.get("maxSize")?.into_iter().fold(keep, Keep::at_most);
        let excepted: Vec<String> = options.get("exceptLayers")?.unwrap_or_default();
        let keep = excepted.iter().map(String::as_str).fold(keep, Keep::except_layer);
        self.idle(|world| world.keep_history(keep))
    }

    pub fn forget_before(&self, revision: &JsValue) -> Result {
        let revision = last_commit_of(revision.to()?);
        self.idle(|world| world.forget_before(revision))
    }

    pub fn history_policy(&self) -> Result<JsValue> {
        let describe = |keep: &Keep| {
            object! {
                age: keep.age().map(|age| age.as_secs_f64() * 1000.0),
                maxSize: keep.max_size(),
                exceptLayers: list(keep.excepted_layers()),
            }
        };
        Ok(self.committed()?.history_policy().map(describe).to_js())
    }

    pub fn oldest_commit(&self) -> Result<JsValue> {
        Ok(self.committed()?.oldest_commit()?.to_js())
    }

    pub fn history_size(&self) -> Result<JsValue> {
        Ok(self.committed()?.history_size()?.to_js())
    }

    pub fn layers_left_out(&self) -> Result<JsValue> {
        Ok(list(self.committed()?.layers_left_out()))
    }

    pub fn as_of(&self, revision: &JsValue) -> Result<Self> {
        Ok(self.committed()?.as_of(last_commit_of(revision.to()?))?.into())
    }

    pub fn log(&self, selection: &JsValue, options: &JsValue) -> Result<JsValue> {
        let options = Options::new(options, &["author", "since", "until", "limit"])?;
        let author = options.get::<String>("author")?;
        let entries = self.committed()?.history(&selection.to()?)?;
        let entries = author.as_deref().into_iter().fold(entries, History::by);
        let entries = options.get::<Revision>("since")?.into_iter().fold(entries, History::since);
        let until = options.get("until")?.map(last_commit_of);
        let entries = until.into_iter().fold(entries, History::until);
        let found = js_sys::Array::new();
        for entry in entries.take(options.get("limit")?.unwrap_or(usize::MAX)) {
            let entry = entry?;
            found.push(&object! {
                commit: entry.commit(),
                time: entry.time(),
                author: entry.author(),
                note: entry.note(),
            });
        }
        Ok(found.into())
    }

    pub fn entry_changes(&self, selection: &JsValue, commit: &JsValue) -> Result<ChangesHandle> {
        Ok(self.entries(selection, vec![commit.to()?])?[0].changes()?.into())
    }

    /// `self` is the transaction, and `source` is what the entries were listed from.
    pub fn revert(&self, source: &Self, selection: &JsValue, commits: &JsValue) -> Result<JsValue> {
        let entries = source.entries(selection, commits.to()?)?;
        let skipped = self.editing(|tx| Ok(tx.revert(entries.into_iter().map(Ok))?))?;
        Ok(list(skipped.iter().map(|item| {
            object! { commit: item.commit, what: item.what, area: item.area }
        })))
    }

    /// Finds entries again by their commits. One in JavaScript holds nothing, so it need not be freed.
    fn entries(&self, selection: &JsValue, mut commits: Vec<u64>) -> Result<Vec<Entry>> {
        commits.sort_unstable();
        commits.dedup();
        let Some((first, last)) = commits.first().zip(commits.last()) else {
            return Ok(Vec::new());
        };
        let history = self.committed()?.history(&selection.to()?)?;
        let mut history = history.since(first.saturating_sub(1)).until(*last);
        let find = |&commit: &u64| {
            let next = history.find(|entry| !entry.as_ref().is_ok_and(|it| it.commit() > commit));
            let found = next.transpose()?.filter(|entry| entry.commit() == commit);
            let cause = "it has expired, or was saved together with later lazy commits";
            found.ok_or_else(|| {
                invalid(format!("the history no longer has commit {commit}: {cause}"))
            })
        };
        commits.iter().rev().map(find).collect()
    }
}

/// A `Date` stands for a whole millisecond, in any microsecond of which a commit may have been made.
fn last_commit_of(revision: Revision) -> Revision {
    match revision {
        Revision::Time(time) => Revision::Time(time + Duration::from_micros(999)),
        other => other,
    }
}

impl FromJs for Revision {
    fn from_js(value: &JsValue) -> Result<Self> {
        match value.as_string() {
            Some(text) => Ok(text.as_str().into()),
            None if value.as_f64().is_some() => value.to().map(Self::Commit),
            None if value.is_instance_of::<Date>() => value.to().map(Self::Time),
            None => Err(refusal(value, "a commit's number, a tag's name or a Date")),
        }
    }
}

impl FromJs for SystemTime {
    fn from_js(value: &JsValue) -> Result<Self> {
        let milliseconds = value.dyn_ref::<Date>().map(Date::get_time).filter(|time| *time >= 0.0);
        let milliseconds = milliseconds.ok_or_else(|| refusal(value, "a Date from 1970 on"))?;
        Ok(UNIX_EPOCH + Duration::from_millis(milliseconds as u64))
    }
}

impl ToJs for SystemTime {
    fn to_js(&self) -> JsValue {
        let elapsed = self.duration_since(UNIX_EPOCH).unwrap_or_default();
        Date::new(&(elapsed.as_millis() as f64).into()).into()
    }
}
