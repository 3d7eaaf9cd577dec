//! Writing a result into the caller's array.

use alloc::format;

use crate::error::{Error, Result};
use crate::geometry::{Pos, Rect};

/// Refuses a buffer that has not one item for each cell of `rect`.
pub(super) fn check_buffer(len: usize, items: &str, rect: Rect) -> Result<()> {
    if len as u64 == rect.area() {
        return Ok(());
    }
    let cause = format!("it has room for {len} {items}, but the area is {}", rect.size());
    Err(Error::invalid("buffer", cause))
}

/// Writes the value of each cell of `rect`, in reading order.
pub(super) fn fill<T>(buffer: &mut [T], rect: Rect, value: impl Fn(Pos) -> T) -> Result<()> {
    check_buffer(buffer.len(), "cells", rect)?;
    // An area that starts past a world's limits wraps round as a `Rect`.
    for (item, cell) in buffer.iter_mut().zip(Rect::from(rect.size()).positions()) {
        *item = value(Pos::new(rect.x.wrapping_add(cell.x), rect.y.wrapping_add(cell.y)));
    }
    Ok(())
}
