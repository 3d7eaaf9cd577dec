//! The native half of the Python package. It converts arguments and results, and has no grid logic.
//!
//! The doc comments of classes and methods are their Python docstrings. `package/bytegrid` has the
//! stubs, the checked conversion of arrays, and all that uses Dask, Zarr or fsspec.

mod args;
mod arrays;
mod changes;
mod errors;
mod files;
mod grid;
mod history;
mod merge;
mod records;
mod replica;
mod salvage;
mod selection;
mod snapshot;
mod source;
mod transaction;
mod view;
mod world;
mod writer;

use pyo3::prelude::*;

/// The classes and functions of `bytegrid` that are written in Rust.
#[pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        changes::Changes,
        files::{diff_files, merge_files},
        grid::open_grid,
        history::Entry,
        merge::{Merge, merge},
        replica::{Publisher, Update},
        salvage::salvage,
        selection::Selection,
        snapshot::{Committed, Reader, Snapshot, open},
        transaction::Transaction,
        view::View,
        world::World,
    };

    #[pymodule_export]
    #[allow(non_upper_case_globals)]
    const __version__: &str = env!("CARGO_PKG_VERSION");
}
