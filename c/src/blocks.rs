//! Blocks and their kinds.

use std::ffi::c_char;

use bytegrid::{Footprint, Kind, Point};

use crate::args::{Growable, text};
use crate::geometry::{bytegrid_area, bytegrid_point};
use crate::outputs::{give_if_wanted, give_list, give_struct, name_field, output};
use crate::status::{Failure, bytegrid_status};
use crate::transaction::{bytegrid_transaction, editing};
use crate::view::{bytegrid_view, reading};

/// What a block is, and where.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct bytegrid_block {
    /// The sizeof this struct, which the caller sets.
    pub size: usize,
    /// The name of its kind, or "" if its id has none.
    pub kind: [c_char; 256],
    /// Its id, from 1 to 127.
    pub id: u32,
    /// Its first cell in reading order.
    pub origin: bytegrid_point,
    /// The smallest area that holds it.
    pub area: bytegrid_area,
}

unsafe impl Growable for bytegrid_block {}

/// Adds a kind of block to the world's catalog. `shape` is rows of `#` for a cell and `.` for a gap, such as
/// "##./.##". `id` is optional, and gets the id of its blocks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bytegrid_declare_kind(
    transaction: *mut bytegrid_transaction,
    name: *const c_char,
    shape: *const c_char,
    id: *mut u32,
) -> bytegrid_status {
    editing(transaction, |tx| {
        let kind = Kind::new(text(name, "name")?, text(shape, "shape")?.parse()?);
        give_if_wanted(id, tx.declare_kind(kind, 1)?.get().into());
        Ok(())
    })
}

/// Places a block of the kind with this name. If another is in the way, it returns BYTEGRID_ERROR_CONFLICT.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bytegrid_place_kind(
    transaction: *mut bytegrid_transaction,
    top_left: bytegrid_point,
    kind: *const c_char,
) -> bytegrid_status {
    editing(transaction, |tx| {
        let id = tx.kind(text(kind, "kind")?)?;
        Ok(tx.place_kind(top_left, id).map(drop)?)
    })
}

/// Removes the block that covers `cell`, with its data. If there is none, it returns BYTEGRID_NONE.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bytegrid_remove_block(
    transaction: *mut bytegrid_transaction,
    cell: bytegrid_point,
) -> bytegrid_status {
    editing(transaction, |tx| tx.remove_block(cell)?.map(drop).ok_or_else(Failure::none))
}

/// Describes the block that covers `cell`. If there is none, it returns BYTEGRID_NONE.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bytegrid_block_at(
    view: *const bytegrid_view,
    cell: bytegrid_point,
    block: *mut bytegrid_block,
) -> bytegrid_status {
    reading(view, |view| {
        give_struct(block, "block", || {
            let Footprint::<Point> { block, bounds, .. } =
                view.footprint(cell)?.ok_or_else(Failure::none)?;
            Ok(bytegrid_block {
                size: 0,
                kind: name_field(view.catalog().get(block.id).map_or("", |kind| &kind.name))?,
                id: block.id.get().into(),
                origin: block.origin.into(),
                area: bounds.into(),
            })
        })
    })
}

/// Copies the origin of each block that touches `area` to `origins`, which has room for `capacity`. `count`
/// gets how many there are, also with BYTEGRID_ERROR_SHORT_BUFFER.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bytegrid_blocks_in(
    view: *const bytegrid_view,
    area: bytegrid_area,
    origins: *mut bytegrid_point,
    capacity: usize,
    count: *mut usize,
) -> bytegrid_status {
    reading(view, |view| {
        let found = view.blocks_in(area.checked()?)?.map(|block| Ok(block?.origin.into()));
        let found = found.collect::<bytegrid::Result<Vec<_>>>()?;
        give_list(found.into_iter(), (origins, capacity, "origins"), output(count, "count")?)
    })
}
