//! Values of every layer type as plain numbers.

use bytegrid::Side;
use bytegrid::with_value_type;
use bytegrid::world::ValueType;

use super::super::dice::Dice;

pub trait Bits: Copy {
    fn of(bits: u64) -> Self;

    fn bits(self) -> u64;
}

macro_rules! numbers {
    ($($type:ty),*) => {$(
        impl Bits for $type {
            fn of(bits: u64) -> Self {
                Self::from_le_bytes(*bits.to_le_bytes().first_chunk().unwrap())
            }

            fn bits(self) -> u64 {
                self.to_le_bytes().iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte))
            }
        }
    )*};
}

numbers!(u8, u16, u32, u64, i8, i16, i32, i64, f32, f64);

impl Bits for bool {
    fn of(bits: u64) -> Self {
        bits & 1 == 1
    }

    fn bits(self) -> u64 {
        self.into()
    }
}

impl Bits for Side {
    fn of(bits: u64) -> Self {
        Side::ALL[bits as usize % 4]
    }

    fn bits(self) -> u64 {
        self as u64
    }
}

/// So few that they often meet. As floats they include both zeroes and a NaN.
pub const COMMON: [u64; 7] = [0, 1, 2, u64::MAX, 1 << 31, 1 << 63, 0x0102_0304_0506_0707];

pub fn fitted(value_type: ValueType, bits: u64) -> u64 {
    with_value_type!(value_type, T => T::of(bits).bits())
}

pub fn value(dice: &mut Dice<'_>, value_type: ValueType) -> u64 {
    fitted(value_type, dice.pick(&COMMON))
}
