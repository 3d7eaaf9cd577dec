//! NumPy's side of values: types, new arrays, and single values as bytes.

use bytegrid::Area;
use bytegrid::world::ValueType;
use numpy::prelude::*;
use numpy::{PyArray2, PyArrayDescr, PyReadwriteArray2, PyUntypedArray, dtype};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;

use crate::errors::{Result, invalid};
use crate::records::{Object, call};

pub fn dtype_of(py: Python<'_>, value_type: ValueType) -> Bound<'_, PyArrayDescr> {
    match value_type {
        ValueType::Bool => dtype::<bool>(py),
        ValueType::U16 => dtype::<u16>(py),
        ValueType::U32 => dtype::<u32>(py),
        ValueType::U64 => dtype::<u64>(py),
        ValueType::I8 => dtype::<i8>(py),
        ValueType::I16 => dtype::<i16>(py),
        ValueType::I32 => dtype::<i32>(py),
        ValueType::I64 => dtype::<i64>(py),
        ValueType::F32 => dtype::<f32>(py),
        ValueType::F64 => dtype::<f64>(py),
        _ => dtype::<u8>(py),
    }
}

/// The type that a NumPy type, or its name in NumPy or in the library, stands for.
pub fn value_type(dtype: &Object<'_>) -> Result<ValueType> {
    let name = call(dtype.py(), "bytegrid._values", "type_name", (dtype,))?;
    Ok(name.extract::<&str>()?.parse()?)
}

/// One value's bytes, if the type holds it.
pub fn scalar(value: &Object<'_>, value_type: ValueType) -> Result<Vec<u8>> {
    static SCALAR: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    let convert = SCALAR.import(value.py(), "bytegrid._values", "to_bytes")?;
    Ok(convert.call1((value, value_type.name()))?.extract()?)
}

/// An array with an item for each cell. `numpy.empty` raises `MemoryError` where the `numpy`
/// crate's constructors would panic.
pub fn empty(py: Python<'_>, area: Area, value_type: ValueType) -> Result<Object<'_>> {
    static EMPTY: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    let shape = (area.height, area.width);
    Ok(EMPTY.import(py, "numpy", "empty")?.call1((shape, dtype_of(py, value_type)))?)
}

/// Refuses an array that `empty` could not have made.
pub fn check_out(out: &Object<'_>, area: Area, value_type: ValueType) -> Result<()> {
    let (array, dtype) =
        (out.cast::<PyUntypedArray>().map_err(PyErr::from)?, dtype_of(out.py(), value_type));
    let (height, width) = (area.height as usize, area.width as usize);
    let fits = array.shape() == [height, width] && array.dtype().is_equiv_to(&dtype);
    if fits && array.is_c_contiguous() && array.is_aligned() {
        return Ok(());
    }
    Err(invalid(format!(
        "`out` must be a C-contiguous array of {dtype}, in the shape ({height}, {width})"
    )))
}

/// A contiguous array, seen as its bytes.
pub fn bytes_of<'py>(array: &Object<'py>) -> Result<Bound<'py, PyArray2<u8>>> {
    let py = array.py();
    if let Ok(bytes) = array.cast::<PyArray2<u8>>() {
        return Ok(bytes.clone());
    }
    let bytes = array.call_method1(intern!(py, "view"), (dtype::<u8>(py),))?;
    Ok(bytes.cast_into().map_err(PyErr::from)?)
}

/// Lets `fill` write the bytes of a contiguous array.
pub fn fill(array: &Object<'_>, fill: impl FnOnce(&mut [u8]) -> Result<()>) -> Result<()> {
    let mut bytes: PyReadwriteArray2<'_, u8> = bytes_of(array)?
        .try_readwrite()
        .map_err(|cause| invalid(format!("cannot write to `out`: {cause}")))?;
    match bytes.as_slice_mut().map_err(PyErr::from)? {
        [] => Ok(()),
        bytes => fill(bytes),
    }
}
