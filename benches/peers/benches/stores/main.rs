//! An 8192x8192 grid in a grid file and in a world, beside SQLite, LMDB and redb.
//!
//! Nothing is set up for a group that the filter leaves out. The groups that need real maps use the
//! Moving AI Lab's if `BYTEGRID_CORPUS` is set, and otherwise generated ones, under other names.

#[path = "../../../common/canvas.rs"]
mod canvas;
mod cheap_commits;
mod chunked;
mod commits;
#[path = "../../../common/mod.rs"]
mod common;
mod data;
mod databases;
mod history;
mod in_memory;
mod ours;
mod pauses;
mod reads;
mod run;
mod saves;
mod store;

use criterion::{criterion_group, criterion_main};

criterion_group!(
    benches,
    in_memory::all,
    reads::all,
    saves::all,
    commits::all,
    cheap_commits::all,
    pauses::all,
    history::all
);
criterion_main!(benches);
