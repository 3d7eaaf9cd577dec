//! Reading and writing the values of layers and edge layers, and the bytes of cells.

use std::ffi::{c_char, c_void};

use bytegrid::world::AnyLayer;

use crate::args::{self, array};
use crate::geometry::{bytegrid_area, bytegrid_point, bytegrid_side, optional_side};
use crate::layers::{bytegrid_type, find_layer, value_of};
use crate::outputs::{buffer, check_room};
use crate::status::{Result, bytegrid_status};
use crate::transaction::{bytegrid_transaction, editing};
use crate::view::{bytegrid_view, reading};

/// Copies one value for each cell of `area` to `values`, which has room for `size` bytes.
///
/// `value_type` must be the layer's. `side` chooses an edge of each cell in an edge layer, and is
/// BYTEGRID_SIDE_NONE in any other. The layer "" is the cells themselves, as BYTEGRID_TYPE_U8: the terrain
/// is in bits 0 and 1, the right wall in bit 2, the lower wall in bit 3, and four flags in the rest.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bytegrid_read(
    view: *const bytegrid_view,
    area: bytegrid_area,
    layer: *const c_char,
    side: bytegrid_side,
    value_type: bytegrid_type,
    values: *mut c_void,
    size: usize,
) -> bytegrid_status {
    reading(view, |view| {
        let (area, layer) = (area.checked()?, find_layer(view, layer, value_type)?);
        let values = buffer((values, size, "values"), size_of_values(layer, area.cell_count()))?;
        Ok(layer.side(optional_side(side)?).read(view, area, values)?)
    })
}

/// Writes one value to each cell of `area`. The arguments are those of bytegrid_read.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bytegrid_write(
    transaction: *mut bytegrid_transaction,
    area: bytegrid_area,
    layer: *const c_char,
    side: bytegrid_side,
    value_type: bytegrid_type,
    values: *const c_void,
    size: usize,
) -> bytegrid_status {
    editing(transaction, |tx| {
        let (area, layer) = (area.checked()?, find_layer(tx, layer, value_type)?);
        let values = given_values(layer, area.cell_count(), values, size)?;
        Ok(layer.side(optional_side(side)?).write(tx, area, values)?)
    })
}

/// Writes one value to each of `count` cells, which may lie anywhere. For single cells this is quicker
/// than bytegrid_write, whose other arguments it shares.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bytegrid_set_values(
    transaction: *mut bytegrid_transaction,
    cells: *const bytegrid_point,
    count: usize,
    layer: *const c_char,
    side: bytegrid_side,
    value_type: bytegrid_type,
    values: *const c_void,
    size: usize,
) -> bytegrid_status {
    editing(transaction, |tx| {
        let cells = array(cells, count, "cells")?;
        let layer = find_layer(tx, layer, value_type)?.side(optional_side(side)?);
        let (value_type, values) =
            (layer.value_type(), given_values(layer, count as u64, values, size)?);
        // One edit that fails changes nothing in any case, and costs less with no way back.
        if let [cell] = cells {
            return Ok(layer.set(tx, *cell, value_of(value_type, values)?)?);
        }
        Ok(tx.atomically(|tx| {
            let mut edits = cells.iter().zip(values.chunks_exact(value_type.size()));
            edits.try_for_each(|(&cell, value)| layer.set(tx, cell, value_of(value_type, value)?))
        })?)
    })
}

/// Gives the one value at `value` to every cell of `area`, or in an edge layer to all their edges. A wide
/// fill costs only as much as its outline.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bytegrid_fill_value(
    transaction: *mut bytegrid_transaction,
    area: bytegrid_area,
    layer: *const c_char,
    value_type: bytegrid_type,
    value: *const c_void,
) -> bytegrid_status {
    editing(transaction, |tx| {
        let (area, layer) = (area.checked()?, find_layer(tx, layer, value_type)?);
        let value = args::bytes(value, layer.value_type().size(), "value")?;
        Ok(layer.fill(tx, area, value_of(layer.value_type(), value)?)?)
    })
}

fn size_of_values(layer: AnyLayer, count: u64) -> u64 {
    count.saturating_mul(layer.value_type().size() as u64)
}

unsafe fn given_values<'a>(
    layer: AnyLayer,
    count: u64,
    values: *const c_void,
    size: usize,
) -> Result<&'a [u8]> {
    let (values, needed) = (args::bytes(values, size, "values")?, size_of_values(layer, count));
    check_room("values", size, needed).map(|()| &values[..needed as usize])
}
