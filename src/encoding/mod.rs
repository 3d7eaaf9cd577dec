//! Bytes and their meaning.

pub(crate) mod cell;
pub(crate) mod labels;
pub(crate) mod link;
pub(crate) mod notation;
pub(crate) mod pattern;
pub(crate) mod reader;
pub(crate) mod region;
pub(crate) mod shape;
