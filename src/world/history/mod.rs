//! History: the old values of each commit, with its time, author and note.
//!
//! The present is never read through history, so damage to history cannot harm it. A commit's *entry*
//! goes through these stages:
//!
//! 1. **Recording.** The commit compares its view with the one before, and lists the *overwrites*: the old
//!    values of a few cells, or a square whose old slot is kept by reference (`record`).
//! 2. The entry is added to the view's *ledger* (`ledger`). In a file it is also a part of the commit's log
//!    record, so neither can be there without the other.
//! 3. **Filing.** A checkpoint, a compaction or a backup sorts the recent entries into immutable *sheets*
//!    (`filing`), and leaves out what has expired. The root then names those sheets. A query files the
//!    recent entries too, but only in memory, so there is one way to read history.
//!
//! The sheets form two trees. The *table* has a row for each entry (`table`). The *index* mirrors each
//! plane's tree (`index`), and gives each square a *chain* of its old values, oldest first (`chunk`).
//!
//! A past snapshot starts from the present, and undoes the chains of the squares that are read (`rewind`).
//! `docs/world-format.md` has the layouts.

mod api;
mod chunk;
mod columns;
mod entries;
mod expiry;
mod filed;
mod filing;
mod index;
mod keep;
pub(crate) mod label;
pub(crate) mod ledger;
mod narrow;
mod record;
mod revert;
mod rewind;
mod search;
mod series;
mod sheet;
pub(crate) mod sheet_writer;
mod table;
mod target;

pub use self::entries::{Entry, History};
pub(crate) use self::filed::Filed;
pub use self::keep::Keep;
