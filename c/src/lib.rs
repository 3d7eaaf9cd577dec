//! The C library. It only translates: `include/bytegrid.h` is written from these files.
//!
//! # Safety
//!
//! Every exported function has the same contract, so it is stated once. Each pointer is NULL or is valid
//! for what the header says of it, throughout the call, and a handle has not been freed. The functions
//! pass those pointers only to the helpers in `args` and `outputs`, which check all else.

#![allow(non_camel_case_types, reason = "these are the names that C sees")]
#![allow(unsafe_op_in_unsafe_fn, clippy::missing_safety_doc, reason = "the contract is above")]
#![warn(missing_docs)]

mod args;
pub mod blocks;
pub mod cells;
pub mod changes;
pub mod data;
pub mod geometry;
pub mod history;
pub mod import;
pub mod layers;
pub mod outputs;
pub mod past;
pub mod reader;
pub mod routes;
pub mod selection;
pub mod status;
pub mod transaction;
pub mod updates;
pub mod values;
pub mod view;
pub mod world;
mod writer;
