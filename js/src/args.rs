//! Checked arguments: cells, areas, names, values, bytes and options.

use std::time::Duration;

use bytegrid::formats::WorldFormat;
use bytegrid::world::{AnyValue, Number, Prefer, Reduce, ValueType, Version};
use bytegrid::{Area, BlockId, Flag, Point, Shape, Side, Terrain};
use js_sys::{Array, Object, Reflect, Uint8Array};
use wasm_bindgen::prelude::*;

use crate::errors::{Failure, Result, failure, invalid};

/// The most bytes in one array. All of a module's memory is at most 4 GiB.
const MAX_BYTES: u64 = 1 << 30;

pub trait FromJs: Sized {
    fn from_js(value: &JsValue) -> Result<Self>;
}

pub trait Argument {
    fn to<T: FromJs>(&self) -> Result<T>;
}

impl Argument for JsValue {
    fn to<T: FromJs>(&self) -> Result<T> {
        T::from_js(self)
    }
}

pub fn refusal(value: &JsValue, what: &str) -> Failure {
    let shown = match (value.as_f64(), value.as_string()) {
        (Some(number), _) => number.to_string(),
        (_, Some(text)) => format!("{text:.40?}"),
        _ if value.is_null() => "null".into(),
        _ if value.is_undefined() => "undefined".into(),
        _ => format!("this {}", value.js_typeof().as_string().unwrap_or_default()),
    };
    invalid(format!("{shown} is not {what}"))
}

/// A whole number that a `T` holds. `what` says which are allowed.
fn whole<T: TryFrom<i64>>(value: &JsValue, what: &str) -> Result<T> {
    let is_exact = |number: &f64| number.fract() == 0.0 && number.abs() < (1_u64 << 53) as f64;
    let number = value.as_f64().filter(is_exact).and_then(|it| T::try_from(it as i64).ok());
    number.ok_or_else(|| refusal(value, what))
}

fn items<const N: usize>(value: &JsValue, what: &str) -> Result<[JsValue; N]> {
    let array = value.dyn_ref::<Array>().filter(|array| array.length() as usize == N);
    let array = array.ok_or_else(|| refusal(value, what))?;
    Ok(std::array::from_fn(|index| array.get(index as u32)))
}

pub fn zeroed(len: u64) -> Result<Vec<u8>> {
    if len > MAX_BYTES {
        return Err(failure(
            "limit",
            format!("an array of {len} bytes is over the limit of 1 GiB"),
        ));
    }
    let cause = |()| failure("outOfMemory", format!("there is no memory for {len} bytes"));
    bytemuck::try_zeroed_vec(len as usize).map_err(cause)
}

/// The contents of a `Uint8Array`.
pub struct Bytes(pub Vec<u8>);

const COORDINATE: &str = "a coordinate, from -1073741824 to 1073741823";
const LENGTH: &str = "a width or a height, from 0 to 2147483648";

macro_rules! arguments {
    ($($($type:ty)|+, |$value:ident| $body:expr;)*) => {$($(
        impl FromJs for $type {
            fn from_js($value: &JsValue) -> Result<Self> {
                Ok($body)
            }
        }
    )+)*};
}

arguments! {
    JsValue, |value| value.clone();
    bool, |value| value.as_bool().ok_or_else(|| refusal(value, "true or false"))?;
    String, |value| value.as_string().ok_or_else(|| refusal(value, "a string"))?;
    f64, |value| value.as_f64().ok_or_else(|| refusal(value, "a number"))?;
    u8, |value| whole(value, "a whole number from 0 to 255")?;
    u32 | usize, |value| whole(value, "a whole number from 0 to 4294967295")?;
    u64, |value| whole(value, "a whole number from 0 to 9007199254740991")?;
    Duration, |value| {
        let time = value.as_f64().and_then(|it| Duration::try_from_secs_f64(it / 1000.0).ok());
        time.ok_or_else(|| refusal(value, "a number of milliseconds"))?
    };
    Side | Terrain | Shape | ValueType | WorldFormat | Reduce, |value| {
        value.to::<String>()?.parse()?
    };
    Point, |value| {
        let [x, y] = items(value, "a cell, [x, y]")?;
        Point::new(whole(&x, COORDINATE)?, whole(&y, COORDINATE)?)
    };
    Area, |value| {
        let [x, y, width, height] = items(value, "an area, [x, y, width, height]")?;
        let top_left = Point::new(whole(&x, COORDINATE)?, whole(&y, COORDINATE)?);
        let area = Area::new(top_left, (whole(&width, LENGTH)?, whole(&height, LENGTH)?));
        if !Area::ALL.covers(area) {
            let limits = "the limits of a world, -1073741824 to 1073741823";
            return Err(invalid(format!("the area {area} reaches outside {limits}")));
        }
        area
    };
    [u8; 3], |value| {
        let [red, green, blue] = items(value, "a colour, [red, green, blue]")?;
        [red.to()?, green.to()?, blue.to()?]
    };
    Flag, |value| {
        let what = "a flag, from 0 to 3";
        *Flag::ALL.get(whole::<usize>(value, what)?).ok_or_else(|| refusal(value, what))?
    };
    BlockId, |value| BlockId::new(whole(value, "a block id, from 1 to 127")?)?;
    Prefer, |value| match value.as_string().as_deref() {
        Some("ours") => Prefer::Ours,
        Some("theirs") => Prefer::Theirs,
        _ => return Err(refusal(value, "\"ours\" or \"theirs\"")),
    };
    Bytes, |value| {
        let array = value.dyn_ref::<Uint8Array>().ok_or_else(|| refusal(value, "a Uint8Array"))?;
        let mut bytes = zeroed(array.length().into())?;
        array.copy_to(&mut bytes);
        Bytes(bytes)
    };
    Version, |value| Version::from_bytes(&value.to::<Bytes>()?.0)?;
}

impl<T: FromJs> FromJs for Option<T> {
    fn from_js(value: &JsValue) -> Result<Self> {
        if value.is_undefined() || value.is_null() { Ok(None) } else { value.to().map(Some) }
    }
}

/// An array, or one item that stands for an array of one.
impl<T: FromJs> FromJs for Vec<T> {
    fn from_js(value: &JsValue) -> Result<Self> {
        match value.dyn_ref::<Array>() {
            Some(array) => array.iter().map(|item| item.to()).collect(),
            None => Ok(vec![value.to()?]),
        }
    }
}

/// A number, a bigint, a boolean or the name of a side, as a value of this type.
pub fn value_of(value: &JsValue, value_type: ValueType) -> Result<AnyValue> {
    let number = match (value.as_f64(), value.as_bool()) {
        (Some(float), _) => Number::Float(float),
        (_, Some(on)) => on.into(),
        _ if value.is_string() && value_type == ValueType::Side => value.to::<Side>()?.into(),
        _ => match i128::try_from(value.clone()) {
            Ok(int) => Number::Int(int),
            Err(_) => return Err(refusal(value, &format!("a value of type {value_type}"))),
        },
    };
    Ok(AnyValue::new(value_type, number)?)
}

/// The properties of a plain object, which may be left out.
#[derive(Default)]
pub struct Options(pub Vec<(String, JsValue)>);

impl FromJs for Options {
    fn from_js(value: &JsValue) -> Result<Self> {
        if value.is_undefined() {
            return Ok(Self::default());
        }
        let what = || refusal(value, "a plain object");
        if !value.is_object() || value.is_array() || value.is_instance_of::<js_sys::Map>() {
            return Err(what());
        }
        let property =
            |key: JsValue| Ok((key.to()?, Reflect::get(value, &key).map_err(|_| what())?));
        let keys = Object::keys(value.unchecked_ref::<Object>());
        keys.iter().map(property).collect::<Result<_>>().map(Self)
    }
}

impl Options {
    /// Refuses a name that is not `known`, since a misspelt option would otherwise do nothing.
    pub fn new(value: &JsValue, known: &[&str]) -> Result<Self> {
        let options = value.to::<Self>()?;
        match options.0.iter().find(|(name, _)| !known.contains(&name.as_str())) {
            Some((name, _)) => {
                Err(invalid(format!("{name:?} is not one of the options: {}", known.join(", "))))
            }
            None => Ok(options),
        }
    }

    pub fn get<T: FromJs>(&self, name: &str) -> Result<Option<T>> {
        self.0.iter().find(|(key, _)| key == name).map_or(Ok(None), |(_, value)| value.to())
    }

    pub fn is_set(&self, name: &str) -> Result<bool> {
        Ok(self.get(name)?.unwrap_or(false))
    }
}
