//! Reading and writing the values of layers and edge layers, and the bytes of cells.

use std::ffi::{c_char, c_void};

use bytegrid::world::{Transaction, ValueType};

use crate::args::{self, array, text};
use crate::geometry::{
    BYTEGRID_SIDE_NONE, bytegrid_area, bytegrid_point, bytegrid_side, optional_side,
};
use crate::layers::{bytegrid_type, find_layer, type_of, value_of};
use crate::outputs::{buffer, check_room};
use crate::status::{Result, bytegrid_status};
use crate::transaction::{bytegrid_transaction, editing};
use crate::view::{bytegrid_view, reading};

/// Runs `$body` with `$name` as the Rust type of a layer of numbers. Other types run nothing.
///
/// The crate's typed calls are up to a tenth quicker than those of `AnyLayer`. So the two functions that
/// games call at each frame try them first, and leave all other cases and all refusals to `AnyLayer`.
macro_rules! if_number {
    ($value_type:expr, $name:ident => $body:expr) => {
        if_number!(@ $value_type, $name, $body, U8 u8, U16 u16, U32 u32, U64 u64, I8 i8, I16 i16, I32 i32,
            I64 i64, F32 f32, F64 f64)
    };
    (@ $value_type:expr, $name:ident, $body:expr, $($variant:ident $type:ty),*) => {
        match $value_type {
            $(ValueType::$variant => {
                type $name = $type;
                $body
            })*
            _ => {}
        }
    };
}

/// Copies one value for each cell of `area` to `values`, which has room for `capacity` bytes.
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
    capacity: usize,
) -> bytegrid_status {
    reading(view, |view| {
        let name = text(layer, "layer")?;
        if_number!(type_of(value_type)?, T => {
            if side == BYTEGRID_SIDE_NONE && !name.is_empty() && let Ok(layer) = view.layer::<T>(name) {
                let area = area.checked()?;
                let needed = area.cell_count().saturating_mul(size_of::<T>() as u64);
                if let Ok(values) = bytemuck::try_cast_slice_mut(buffer((values, capacity, "values"), needed)?) {
                    return Ok(view.read_into(area, layer, values)?);
                }
            }
        });
        let (area, layer) = (area.checked()?, find_layer(view, layer, value_type)?);
        let needed = area.cell_count().saturating_mul(layer.value_type().size() as u64);
        let values = buffer((values, capacity, "values"), needed)?;
        Ok(layer.side(optional_side(side)?).read(view, area, values)?)
    })
}

/// Writes one value to each cell of `area`. `values` has `size` bytes, and the other arguments are those of
/// bytegrid_read.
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
        let values = given_values(layer.value_type().size(), area.cell_count(), values, size)?;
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
        let (cells, name) = (array(cells, count, "cells")?, text(layer, "layer")?);
        if_number!(type_of(value_type)?, T => {
            if side == BYTEGRID_SIDE_NONE && !name.is_empty() && let Ok(layer) = tx.layer::<T>(name) {
                let values = given_values(size_of::<T>(), count as u64, values, size)?;
                return set_each(tx, cells, values.chunks_exact(size_of::<T>()), |tx, cell, value| {
                    tx.set_value(cell, layer, bytemuck::pod_read_unaligned(value))
                });
            }
        });
        let layer = find_layer(tx, layer, value_type)?.side(optional_side(side)?);
        let width = layer.value_type().size();
        let values = given_values(width, count as u64, values, size)?;
        set_each(tx, cells, values.chunks_exact(width), |tx, cell, value| {
            layer.set(tx, cell, value_of(layer.value_type(), value)?)
        })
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

/// Sets all the cells, or none of them.
fn set_each<'a>(
    tx: &mut Transaction<'_>,
    cells: &[bytegrid_point],
    values: impl Iterator<Item = &'a [u8]>,
    set: impl Fn(&mut Transaction<'_>, bytegrid_point, &[u8]) -> bytegrid::Result<()>,
) -> Result {
    let set_all = |tx: &mut Transaction<'_>| {
        cells.iter().zip(values).try_for_each(|(&cell, value)| set(tx, cell, value))
    };
    // One edit that fails changes nothing in any case, so it needs no way back.
    Ok(if cells.len() == 1 { set_all(tx) } else { tx.atomically(set_all) }?)
}

/// Returns the bytes of the caller's first `count` values, which have `width` bytes each.
unsafe fn given_values<'a>(
    width: usize,
    count: u64,
    values: *const c_void,
    size: usize,
) -> Result<&'a [u8]> {
    let (values, needed) =
        (args::bytes(values, size, "values")?, count.saturating_mul(width as u64));
    check_room("values", size, needed).map(|()| &values[..needed as usize])
}
