//! Bytes and their meaning.

pub(crate) mod cell;
#[cfg(feature = "std")]
pub(crate) mod flag_names;
pub(crate) mod labels;
pub(crate) mod link;
pub(crate) mod notation;
pub(crate) mod pattern;
pub(crate) mod reader;
pub(crate) mod region;
pub(crate) mod shape;
#[cfg(feature = "std")]
pub(crate) mod text;
