//! The first pass over a table, which finds its size and type, and whether its marks are clear.

use super::field::Mark;
use super::table::{Place, Table};
use crate::error::{Error, Result};
use crate::formats::exchange::number::{Number, range_of};
use crate::formats::exchange::target::check_layer_size;
use crate::geometry::Size;
use crate::world::ValueType::{self, *};

#[derive(Default)]
pub(super) struct Survey {
    pub(super) size: Size,
    /// The range of the whole numbers and 0.
    least: i128,
    most: i128,
    /// Whether any number is plain digits, and whether any needs a float.
    has_ints: bool,
    has_floats: bool,
    needs_f64: bool,
    /// The first number with a point or a comma: which it has, where it is, and how it is written.
    first_mark: Option<(bool, Place, String)>,
    /// Whether any number's mark can only be a decimal one.
    is_decimal: bool,
}

impl Survey {
    /// If `named` is a float type, that settles whether `1,234` has decimals.
    pub(super) fn of(table: &mut Table<'_>, named: Option<ValueType>) -> Result<Self> {
        let mut survey = Self::default();
        while table.next_row()? {
            survey.size = Size::new(table.row.len() as u32, survey.size.height + 1);
            check_layer_size(survey.size)?;
            for (index, &(number, mark)) in table.row.iter().enumerate() {
                survey.add(number);
                mark.map_or(Ok(()), |mark| survey.add_mark(table, index, mark))?;
            }
        }
        // Semicolons come with decimal commas, and the other separators with decimal points. The
        // other mark is in doubt. So is a semicolon's comma, if the numbers without one are whole.
        let is_in_doubt = |is_comma: bool| match table.separator {
            b';' => survey.has_ints,
            _ => is_comma,
        };
        match &survey.first_mark {
            Some((is_comma, place, written))
                if !survey.is_decimal
                    && is_in_doubt(*is_comma)
                    && !matches!(named, Some(F32 | F64)) =>
            {
                let remedy = "name a float type if they are decimals, or save with no such marks";
                Err(table
                    .error(*place, format!("{written} may have decimals or thousands: {remedy}")))
            }
            _ => Ok(survey),
        }
    }

    #[inline]
    fn add(&mut self, number: Number) {
        match number {
            Number::Int(int) => {
                (self.least, self.most, self.has_ints) =
                    (self.least.min(int), self.most.max(int), true);
            }
            // A whole number is one however it is written, as `3.0` or as `3e2`.
            Number::Float(float) if float.fract() == 0.0 && float.abs() <= (1_u64 << 53) as f64 => {
                (self.least, self.most) =
                    (self.least.min(float as i128), self.most.max(float as i128));
            }
            Number::Float(float) => {
                self.has_floats = true;
                self.needs_f64 = self.needs_f64 || !fits_f32(float);
            }
        }
    }

    fn add_mark(&mut self, table: &Table<'_>, index: usize, mark: Mark) -> Result<()> {
        let refuse = |cause: &str| {
            Err(table.error(table.place(index), format!("{} {cause}", table.written(index))))
        };
        if mark.is_comma && table.separator == b',' {
            return refuse("has a comma, as do the gaps between fields: use points or semicolons");
        }
        let first = || (mark.is_comma, table.place(index), table.written(index));
        if self.first_mark.get_or_insert_with(first).0 != mark.is_comma {
            return refuse(
                "has another mark than the numbers before it: use points or commas alone",
            );
        }
        self.is_decimal |= !mark.may_group;
        Ok(())
    }

    /// The smallest type that holds every number.
    pub(super) fn value_type(&self) -> Result<ValueType> {
        let is_within = |(least, most)| least <= self.least && self.most <= most;
        let found = match self.has_floats {
            false => [U8, I8, U16, I16, U32, I32, U64, I64]
                .into_iter()
                .find(|&int| range_of(int).is_some_and(is_within)),
            true if !self.needs_f64 && is_within((-1 << 24, 1 << 24)) => Some(F32),
            true => is_within((-1 << 53, 1 << 53)).then_some(F64),
        };
        found.ok_or_else(|| {
            let cause = "no type holds all its numbers exactly: name the type f64 to round them";
            Error::invalid("CSV", cause)
        })
    }
}

/// Whether an `f32` is this very number, or prints as it.
fn fits_f32(float: f64) -> bool {
    // Any six digits survive, and most tables have no more, so most are spared the printing.
    let has_six_digits = |scale: f64| {
        let digits = (float * scale).round();
        digits.abs() < 1e6 && digits / scale == float
    };
    let narrow = float as f32;
    f64::from(narrow) == float
        || float.is_nan()
        || [1e2, 1e4, 1e6].into_iter().any(has_six_digits)
        || format!("{narrow:e}").parse() == Ok(float)
}
