//! What snapshots, worlds and transactions can all read.

mod cells;
mod search;
mod values;

pub use self::values::find_layer;
