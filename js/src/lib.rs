//! The WebAssembly half of the npm package. It converts arguments and results, and has no grid logic.
//!
//! Only the TypeScript in `package/` calls it. That has the public classes, their types and their
//! documentation. Every argument arrives as a `JsValue` and is checked here, because the conversions
//! of `wasm-bindgen` would wrap a number that does not fit.

mod allocator;
mod args;
mod changes;
mod errors;
mod files;
mod formats;
mod handle;
mod history;
mod records;
mod selection;
mod snapshot;
mod transaction;
mod view;
mod world;
