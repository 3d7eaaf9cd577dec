//! The shapes that blocks can have.

use alloc::format;
use core::fmt::{self, Write};
use core::str::FromStr;

use crate::error::{Error, Result};
use crate::geometry::{Pos, Size, Transform};
use crate::kernel::bits::{low_bits, ones};

pub(crate) const SIDE: usize = 64;

/// One word for each row, with bit x for column x.
pub(crate) type Rows = [u64; SIDE];

/// The shape of a block: any set of cells within 64x64 that hang together by sides or corners.
///
/// A shape is trimmed to its bounding box, and is placed by that box's top-left corner.
///
/// ```
/// use bytegrid::{Shape, Transform};
///
/// let tee = Shape::parse("###/.#.")?;
/// assert_eq!(tee, Shape::T);
/// assert_eq!(tee.transformed(Transform::RotateRight).to_string(), ".#/##/.#");
/// # Ok::<(), bytegrid::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Shape {
    size: Size,
    rows: Rows,
}

impl Shape {
    /// The longest side that a shape may have.
    pub const MAX_SIDE: u32 = SIDE as u32;

    /// The tetromino `####`.
    pub const I: Self = Self::tetromino(0b1111, 0);
    /// The tetromino `##/##`.
    pub const O: Self = Self::tetromino(0b11, 0b11);
    /// The tetromino `###/.#.`.
    pub const T: Self = Self::tetromino(0b111, 0b010);
    /// The tetromino `.##/##.`.
    pub const S: Self = Self::tetromino(0b110, 0b011);
    /// The tetromino `##./.##`.
    pub const Z: Self = Self::tetromino(0b011, 0b110);
    /// The tetromino `#../###`.
    pub const J: Self = Self::tetromino(0b001, 0b111);
    /// The tetromino `..#/###`.
    pub const L: Self = Self::tetromino(0b100, 0b111);
    /// The seven tetrominoes.
    pub const TETROMINOES: [Self; 7] =
        [Self::I, Self::O, Self::T, Self::S, Self::Z, Self::J, Self::L];

    const fn tetromino(top: u64, bottom: u64) -> Self {
        let mut rows = [0; SIDE];
        (rows[0], rows[1]) = (top, bottom);
        Self { size: Size::new((top | bottom).ilog2() + 1, if bottom == 0 { 1 } else { 2 }), rows }
    }

    /// A full rectangle, from 1x1 to 64x64.
    pub fn rect(size: impl Into<Size>) -> Result<Self> {
        let size = size.into();
        if size.area() == 0 || size.width.max(size.height) > Self::MAX_SIDE {
            return Err(Error::invalid(
                "shape",
                format!("it is {size}, but must be from 1x1 to 64x64"),
            ));
        }
        let mut rows = [0; SIDE];
        rows[..size.height as usize].fill(low_bits(size.width));
        Ok(Self { size, rows })
    }

    /// Reads rows of `#` for a cell and `.` for a gap, parted by `/` or line breaks.
    pub fn parse(text: &str) -> Result<Self> {
        let mut rows = [0; SIDE];
        let mut first_width = None;
        for (y, row) in text.trim().split(['/', '\n']).map(str::trim).enumerate() {
            for (x, letter) in row.chars().enumerate() {
                match letter {
                    _ if x.max(y) >= SIDE => return Err(too_large()),
                    '#' => rows[y] |= 1 << x,
                    '.' => {}
                    _ => {
                        return Err(Error::invalid(
                            "shape",
                            format!("row {} has {letter:?}, not `#` or `.`", y + 1),
                        ));
                    }
                }
            }
            let width = *first_width.get_or_insert(row.len());
            if row.len() != width {
                let cause = format!("row {} is {} long, but row 1 is {width}", y + 1, row.len());
                return Err(Error::invalid("shape", cause));
            }
        }
        Self::from_rows(&rows)
    }

    /// The shape of these cells, whose coordinates must be below 64.
    pub fn from_cells(cells: impl IntoIterator<Item = impl Into<Pos>>) -> Result<Self> {
        let mut rows = [0; SIDE];
        for Pos { x, y } in cells.into_iter().map(Into::into) {
            if x.max(y) >= Self::MAX_SIDE {
                return Err(too_large());
            }
            rows[y as usize] |= 1 << x;
        }
        Self::from_rows(&rows)
    }

    pub(crate) fn from_rows(rows: &Rows) -> Result<Self> {
        if rows.iter().all(|&row| row == 0) {
            return Err(Error::invalid("shape", "it has no cells"));
        }
        let shape = Self::trimmed(rows);
        if !shape.is_connected() {
            return Err(Error::invalid("shape", "its cells do not all touch, by sides or corners"));
        }
        Ok(shape)
    }

    /// For rows that are known to be connected and not empty.
    pub(crate) fn trimmed(rows: &[u64]) -> Self {
        let columns = rows.iter().fold(0, |all, row| all | row);
        let left = columns.trailing_zeros();
        let mut shape = Self { size: Size::new(columns.ilog2() + 1 - left, 0), rows: [0; SIDE] };
        let top = rows.iter().take_while(|&&row| row == 0).count();
        for (y, &row) in rows[top..].iter().enumerate().filter(|(_, row)| **row != 0) {
            shape.rows[y] = row >> left;
            shape.size.height = y as u32 + 1;
        }
        shape
    }

    fn is_connected(&self) -> bool {
        let rows = self.rows();
        let mut reached = [0; SIDE];
        reached[0] = 1 << self.origin().x;
        let mut growing = true;
        while core::mem::take(&mut growing) {
            for y in 0..rows.len() {
                let near =
                    reached[y.saturating_sub(1)] | reached[y] | reached[(y + 1).min(SIDE - 1)];
                let row = (near | near << 1 | near >> 1) & rows[y];
                growing |= core::mem::replace(&mut reached[y], row) != row;
            }
        }
        reached == self.rows
    }

    /// The size of the bounding box.
    pub fn size(&self) -> Size {
        self.size
    }

    /// The first cell in reading order, which holds the block's id.
    pub fn origin(&self) -> Pos {
        Pos::new(self.rows[0].trailing_zeros(), 0)
    }

    /// The number of cells.
    pub fn cell_count(&self) -> u32 {
        self.rows().iter().map(|row| row.count_ones()).sum()
    }

    /// Whether `pos`, counted from the bounding box's top-left corner, is one of the cells.
    pub fn contains(&self, pos: impl Into<Pos>) -> bool {
        let pos = pos.into();
        self.size.contains(pos) && self.rows[pos.y as usize] >> pos.x & 1 != 0
    }

    /// The cells in reading order, counted from the bounding box's top-left corner.
    pub fn positions(&self) -> impl Iterator<Item = Pos> + Clone {
        (0..).zip(self.rows()).flat_map(|(y, &row)| ones(row).map(move |x| Pos::new(x, y)))
    }

    /// The shape turned or mirrored.
    #[must_use]
    pub fn transformed(&self, transform: Transform) -> Self {
        let mut rows = [0; SIDE];
        for pos in self.positions().map(|pos| transform.moved(pos, self.size)) {
            rows[pos.y as usize] |= 1 << pos.x;
        }
        Self { size: transform.resized(self.size), rows }
    }

    pub(crate) fn rows(&self) -> &[u64] {
        &self.rows[..self.size.height as usize]
    }
}

fn too_large() -> Error {
    Error::invalid("shape", "it does not fit in 64x64")
}

impl FromStr for Shape {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::parse(text)
    }
}

/// Writes what [`Shape::parse`] reads.
impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (y, row) in self.rows().iter().enumerate() {
            f.write_str(if y == 0 { "" } else { "/" })?;
            (0..self.size.width)
                .try_for_each(|x| f.write_char(if row >> x & 1 != 0 { '#' } else { '.' }))?;
        }
        Ok(())
    }
}

impl fmt::Debug for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Shape({self})")
    }
}

#[cfg(test)]
mod tests {
    use alloc::string::ToString;

    use super::*;

    #[test]
    fn the_tetrominoes_are_drawn_as_documented() {
        let drawn = ["####", "##/##", "###/.#.", ".##/##.", "##./.##", "#../###", "..#/###"];
        assert_eq!(Shape::TETROMINOES, drawn.map(|text| Shape::parse(text).unwrap()));
        assert_eq!(Shape::S.transformed(Transform::FlipHorizontal), Shape::Z);
    }

    #[test]
    fn margins_are_trimmed_and_corners_connect() {
        assert_eq!(Shape::parse("....\r\n .#.. \r\n..#.\r\n").unwrap().to_string(), "#./.#");
    }

    #[test]
    fn bad_shapes_are_refused_with_the_cause() {
        let long = "#".repeat(65);
        let cases = [
            ("", "no cells"),
            ("#.#", "do not all touch"),
            ("#/./#", "do not all touch"),
            ("##/#", "row 2 is 1 long"),
            ("#\u{1b}", "'\\u{1b}'"),
            (&long, "64x64"),
        ];
        for (text, cause) in cases {
            let message = Shape::parse(text).unwrap_err().to_string();
            assert!(message.contains(cause), "{text:?}: {message}");
        }
    }
}
