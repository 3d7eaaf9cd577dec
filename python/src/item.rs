//! Values as the items of an array.

use std::borrow::Cow;

use bytegrid::world::Element;
use bytegrid::{Area, Cell, Result, Side};

type Read<'a, T> = &'a dyn Fn(Area, &mut [T]) -> Result<()>;

/// A value as an item of an array. The bytes of an array are aligned for its type.
pub trait Item: Element {
    fn one(bytes: &[u8]) -> Self;
    fn to_bytes(self) -> Vec<u8>;
    fn all(bytes: &[u8]) -> Cow<'_, [Self]>;
    fn read(area: Area, bytes: &mut [u8], read: Read<'_, Self>) -> Result<()>;
}

/// Any bytes are a value of these types, so the library works on the array itself.
macro_rules! in_place {
    ($($type:ty),*) => {$(
        impl Item for $type {
            fn one(bytes: &[u8]) -> Self {
                bytemuck::pod_read_unaligned(bytes)
            }

            fn to_bytes(self) -> Vec<u8> {
                bytemuck::bytes_of(&self).into()
            }

            fn all(bytes: &[u8]) -> Cow<'_, [Self]> {
                bytemuck::cast_slice(bytes).into()
            }

            fn read(area: Area, bytes: &mut [u8], read: Read<'_, Self>) -> Result<()> {
                read(area, bytemuck::cast_slice_mut(bytes))
            }
        }
    )*};
}

in_place!(Cell, u8, u16, u32, u64, i8, i16, i32, i64, f32, f64);

/// An array's byte need not be a value of these types, so they go through a buffer.
macro_rules! buffered {
    ($($type:ty, $from_byte:expr;)*) => {$(
        impl Item for $type {
            fn one(bytes: &[u8]) -> Self {
                $from_byte(bytes[0])
            }

            fn to_bytes(self) -> Vec<u8> {
                vec![self as u8]
            }

            fn all(bytes: &[u8]) -> Cow<'_, [Self]> {
                bytes.iter().copied().map($from_byte).collect()
            }

            fn read(area: Area, bytes: &mut [u8], read: Read<'_, Self>) -> Result<()> {
                read_in_bands(area, bytes, read, |value| value as u8)
            }
        }
    )*};
}

buffered! {
    bool, |byte| byte != 0;
    Side, |byte| Side::ALL[usize::from(byte) % 4];
}

/// `area` is not empty.
fn read_in_bands<T: Item>(
    area: Area,
    bytes: &mut [u8],
    read: Read<'_, T>,
    to_byte: impl Fn(T) -> u8,
) -> Result<()> {
    const BAND_CELLS: u32 = 1 << 20;
    let rows = (BAND_CELLS / area.width).max(1);
    let mut values = vec![T::one(&[0]); rows.min(area.height) as usize * area.width as usize];
    let tops = (area.y..).step_by(rows as usize);
    for (band, y) in bytes.chunks_mut(values.len()).zip(tops) {
        let values = &mut values[..band.len()];
        read(Area { y, height: band.len() as u32 / area.width, ..area }, values)?;
        band.iter_mut().zip(values).for_each(|(byte, value)| *byte = to_byte(*value));
    }
    Ok(())
}
