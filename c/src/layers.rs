//! Layers, and the types that they hold.

use std::ffi::{c_char, c_void};

use bytegrid::world::{AnyLayer, AnyValue, Number, ValueType, View};

use crate::args::{self, Growable, choice, text};
use crate::outputs::{give_struct, name_field};
use crate::status::{BYTEGRID_ERROR_WRONG_TYPE, Failure, Result, bytegrid_status};
use crate::transaction::{bytegrid_transaction, editing};
use crate::view::{bytegrid_view, reading};

/// One of the BYTEGRID_TYPE_ constants.
pub type bytegrid_type = u32;

/// One byte, which is 0 or 1.
pub const BYTEGRID_TYPE_BOOL: bytegrid_type = 0;
/// uint8_t
pub const BYTEGRID_TYPE_U8: bytegrid_type = 1;
/// uint16_t
pub const BYTEGRID_TYPE_U16: bytegrid_type = 2;
/// uint32_t
pub const BYTEGRID_TYPE_U32: bytegrid_type = 3;
/// uint64_t
pub const BYTEGRID_TYPE_U64: bytegrid_type = 4;
/// int8_t
pub const BYTEGRID_TYPE_I8: bytegrid_type = 5;
/// int16_t
pub const BYTEGRID_TYPE_I16: bytegrid_type = 6;
/// int32_t
pub const BYTEGRID_TYPE_I32: bytegrid_type = 7;
/// int64_t
pub const BYTEGRID_TYPE_I64: bytegrid_type = 8;
/// float
pub const BYTEGRID_TYPE_F32: bytegrid_type = 9;
/// double
pub const BYTEGRID_TYPE_F64: bytegrid_type = 10;
/// One byte, from BYTEGRID_SIDE_UP to BYTEGRID_SIDE_LEFT.
pub const BYTEGRID_TYPE_SIDE: bytegrid_type = 11;

/// What a layer is.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct bytegrid_layer_info {
    /// The sizeof this struct, which the caller sets.
    pub size: usize,
    /// Its name.
    pub name: [c_char; 256],
    /// The type of its values.
    pub value_type: bytegrid_type,
    /// Whether it has a value on each edge between cells, instead of on each cell.
    pub edges: bool,
}

unsafe impl Growable for bytegrid_layer_info {}

/// Adds a layer, or with `edges` an edge layer. `blank` points to the one value of that type which it
/// has wherever none was written. It is optional, and zero by default.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bytegrid_add_layer(
    transaction: *mut bytegrid_transaction,
    name: *const c_char,
    value_type: bytegrid_type,
    blank: *const c_void,
    edges: bool,
) -> bytegrid_status {
    editing(transaction, |tx| {
        let value_type = type_of(value_type)?;
        let blank = match blank.is_null() {
            true => AnyValue::new(value_type, 0)?,
            false => value_of(value_type, args::bytes(blank, value_type.size(), "blank")?)?,
        };
        Ok(AnyLayer::add(tx, text(name, "name")?, blank, edges).map(drop)?)
    })
}

/// Removes a layer or an edge layer, with all its values.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bytegrid_remove_layer(
    transaction: *mut bytegrid_transaction,
    name: *const c_char,
) -> bytegrid_status {
    editing(transaction, |tx| Ok(tx.remove_layer(text(name, "name")?)?))
}

/// Describes the layer at `index`, counting from 0. Past the last, it returns BYTEGRID_NONE.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bytegrid_layer_at(
    view: *const bytegrid_view,
    index: usize,
    info: *mut bytegrid_layer_info,
) -> bytegrid_status {
    reading(view, |view| {
        give_struct(info, "info", || {
            let layer = view.layers().get(index).ok_or_else(Failure::none)?;
            Ok(bytegrid_layer_info {
                size: 0,
                name: name_field(layer.name())?,
                value_type: layer.value_type() as bytegrid_type,
                edges: layer.on_edges(),
            })
        })
    })
}

pub(crate) fn type_of(value_type: bytegrid_type) -> Result<ValueType> {
    choice(value_type, ValueType::ALL, "bytegrid_type")
}

/// Returns the layer with this name, which must hold this type. No layer's name is empty, so that
/// name stands for the cells.
pub(crate) unsafe fn find_layer(
    view: &View,
    name: *const c_char,
    value_type: bytegrid_type,
) -> Result<AnyLayer> {
    let (name, given) = (text(name, "layer")?, type_of(value_type)?);
    let layer = if name.is_empty() { AnyLayer::CELLS } else { AnyLayer::find(view, name)? };
    if layer.value_type() == given {
        return Ok(layer);
    }
    let message = format!("the layer {name:?} holds {}, not {given}", layer.value_type());
    Err(Failure::new(BYTEGRID_ERROR_WRONG_TYPE, message))
}

/// Reads the bytes of one value, which need not be aligned.
pub(crate) fn value_of(value_type: ValueType, bytes: &[u8]) -> bytegrid::Result<AnyValue> {
    macro_rules! read {
        ($type:ty) => {
            <$type>::from_ne_bytes(bytes.try_into().expect("the caller cut one value")).into()
        };
    }
    Ok(match value_type {
        ValueType::Bool => (bytes[0] != 0).into(),
        ValueType::U16 => read!(u16),
        ValueType::U32 => read!(u32),
        ValueType::U64 => read!(u64),
        ValueType::I8 => read!(i8),
        ValueType::I16 => read!(i16),
        ValueType::I32 => read!(i32),
        ValueType::I64 => read!(i64),
        ValueType::F32 => read!(f32),
        ValueType::F64 => read!(f64),
        ValueType::U8 => read!(u8),
        _ => AnyValue::new(value_type, Number::from(bytes[0]))?,
    })
}
