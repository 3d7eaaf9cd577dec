//! Numbers on their way into or out of a layer whose type is known only at run time.

use std::fmt;

use crate::world::ValueType;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Number {
    Int(i128),
    Float(f64),
}

/// The least and the greatest value of a type that holds whole numbers.
pub(crate) fn range_of(value_type: ValueType) -> Option<(i128, i128)> {
    use ValueType::*;
    Some(match value_type {
        Bool => (0, 1),
        Side => (0, 3),
        U8 => (0, u8::MAX.into()),
        U16 => (0, u16::MAX.into()),
        U32 => (0, u32::MAX.into()),
        U64 => (0, u64::MAX.into()),
        I8 => (i8::MIN.into(), i8::MAX.into()),
        I16 => (i16::MIN.into(), i16::MAX.into()),
        I32 => (i32::MIN.into(), i32::MAX.into()),
        I64 => (i64::MIN.into(), i64::MAX.into()),
        F32 | F64 => return None,
    })
}

impl Number {
    /// The value that a layer of this type stores as these bits.
    #[inline]
    pub(crate) fn from_word(value_type: ValueType, word: u64) -> Self {
        match value_type {
            ValueType::I8 => Self::Int((word as i8).into()),
            ValueType::I16 => Self::Int((word as i16).into()),
            ValueType::I32 => Self::Int((word as i32).into()),
            ValueType::I64 => Self::Int((word as i64).into()),
            ValueType::F32 => Self::Float(f32::from_bits(word as u32).into()),
            ValueType::F64 => Self::Float(f64::from_bits(word)),
            _ => Self::Int(word.into()),
        }
    }

    /// The bits that a layer of this type stores, unless it cannot hold the number. A float type
    /// takes the nearest value that it has.
    #[inline]
    pub(crate) fn to_word(self, value_type: ValueType) -> Option<u64> {
        let float = || match self {
            Self::Int(int) => int as f64,
            Self::Float(float) => float,
        };
        let Some((least, most)) = range_of(value_type) else {
            let (wide, narrow) = (float(), float() as f32);
            return match value_type {
                ValueType::F64 => Some(wide.to_bits()),
                _ => (narrow.is_finite() == wide.is_finite()).then(|| narrow.to_bits().into()),
            };
        };
        let int = match self {
            Self::Int(int) => int,
            Self::Float(float) if float.fract() == 0.0 => float as i128,
            Self::Float(_) => return None,
        };
        (least..=most).contains(&int).then_some(int as u64)
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(int) => int.fmt(f),
            Self::Float(float) => write!(f, "{float:?}"),
        }
    }
}
