//! Arguments: cells, areas, names, paths and bytes.

use std::path::PathBuf;
use std::str::FromStr;

use bytegrid::world::{Revision, Version};
use bytegrid::{Area, BlockId, Flag, Point};
use pyo3::exceptions::{PyOverflowError, PyTypeError};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyBytes;

use crate::errors::{Failure, Result, invalid};
use crate::history::{is_time, time_of};

/// A library type that is extracted from a Python object.
#[derive(Clone, Copy)]
pub struct Arg<T>(pub T);

/// A library type that is extracted from its name, such as a side or a terrain.
pub struct Named<T>(pub T);

pub type AreaTuple = (i32, i32, u32, u32);

pub fn area_tuple(area: Area) -> AreaTuple {
    (area.x, area.y, area.width, area.height)
}

/// A whole number that a `T` holds. `what` says which are allowed.
pub fn number<T: TryFrom<i64>>(object: &Bound<'_, PyAny>, what: &str) -> Result<T> {
    match object.extract::<i64>().map(T::try_from) {
        Ok(Ok(number)) => Ok(number),
        Err(error) if !error.is_instance_of::<PyOverflowError>(object.py()) => Err(error.into()),
        _ => Err(invalid(format!("{object} is not {what}"))),
    }
}

/// The items of any sequence of this length, such as a tuple, a list or a row of an array.
fn items<'py, const N: usize>(
    object: &Bound<'py, PyAny>,
    form: &str,
) -> Result<[Bound<'py, PyAny>; N]> {
    match object.len() {
        Ok(len) if len == N => Ok(object.extract()?),
        Ok(len) => Err(invalid(format!("{form}, but this has {len} items"))),
        Err(_) => {
            let message = format!("{form}, not {}", object.get_type().name()?);
            Err(PyTypeError::new_err(message).into())
        }
    }
}

const COORDINATE: &str = "a coordinate, from -1073741824 to 1073741823";
const LENGTH: &str = "a width or a height, from 0 to 2147483648";

macro_rules! arguments {
    ($($type:ty, |$object:ident| $body:expr;)*) => {$(
        impl FromPyObject<'_, '_> for Arg<$type> {
            type Error = Failure;

            fn extract($object: Borrowed<'_, '_, PyAny>) -> Result<Self> {
                Ok(Self($body))
            }
        }
    )*};
}

arguments! {
    Point, |object| {
        let [x, y] = items(&object, "a cell is (x, y)")?;
        Point::new(number(&x, COORDINATE)?, number(&y, COORDINATE)?)
    };
    Area, |object| {
        let [x, y, width, height] = items(&object, "an area is (x, y, width, height)")?;
        let top_left = Point::new(number(&x, COORDINATE)?, number(&y, COORDINATE)?);
        let area = Area::new(top_left, (number(&width, LENGTH)?, number(&height, LENGTH)?));
        if !Area::ALL.covers(area) {
            let limits = "the limits of a world, -1073741824 to 1073741823";
            return Err(invalid(format!("the area {area} reaches outside {limits}")));
        }
        area
    };
    Flag, |object| {
        let what = "a flag, from 0 to 3";
        let flag = Flag::ALL.get(number::<usize>(&object, what)?);
        *flag.ok_or_else(|| invalid(format!("{} is not {what}", *object)))?
    };
    BlockId, |object| BlockId::new(number(&object, "a block id, from 1 to 127")?)?;
    u8, |object| number(&object, "a byte, from 0 to 255")?;
    u32, |object| number(&object, "a number from 0 to 4294967295")?;
    u64, |object| number(&object, "a commit's number")?;
    usize, |object| number(&object, "a number of bytes")?;
    // Absolute, so that it outlasts a change of directory, and means the same to another process.
    PathBuf, |object| std::path::absolute(object.extract::<PathBuf>()?).map_err(PyErr::from)?;
    Version, |object| Version::from_bytes(&object.extract::<Arg<PyBackedBytes>>()?.0)?;
    Revision, |object| match object.extract::<&str>() {
        _ if is_time(&object)? => time_of(&object)?.into(),
        Ok(text) => text.into(),
        Err(_) => number::<u64>(&object, "a commit's number")?.into(),
    };
    // Any object with the buffer protocol.
    PyBackedBytes, |object| match object.cast::<PyBytes>() {
        Ok(bytes) => bytes.to_owned().into(),
        Err(_) => {
            let bytes = pyo3::types::PyMemoryView::from(&object)?.call_method0("tobytes")?;
            bytes.extract().map_err(PyErr::from)?
        }
    };
}

impl<T: FromStr<Err = bytegrid::Error>> FromPyObject<'_, '_> for Named<T> {
    type Error = Failure;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> Result<Self> {
        Ok(Self(object.extract::<&str>()?.parse()?))
    }
}
