//! Reducing many values to one.

use std::fmt;
use std::str::FromStr;

use crate::encoding::notation::named;
use crate::error::{Error, Result};
use crate::geometry::Area;
use crate::memory;
use crate::world::any_value::Number;
use crate::world::tile::Leaf;
use crate::world::value::{Value, ValueType};

/// How a [`Zoom`](super::Zoom) chooses one value for a square of cells.
///
/// NaN is no value, so a square's result is NaN only if it has nothing else. The blank value counts
/// like any other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reduce {
    /// The greatest value.
    Max,
    /// The least value.
    Min,
    /// The mean, as an `f64` whatever the layer's type.
    Mean,
    /// The most common value, or the least of those that are equally common.
    Mode,
}

impl Reduce {
    const NAMED: [(&str, Self); 4] =
        [("max", Self::Max), ("min", Self::Min), ("mean", Self::Mean), ("mode", Self::Mode)];
}

impl fmt::Display for Reduce {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(Self::NAMED[*self as usize].0)
    }
}

impl FromStr for Reduce {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        named("reduction", text, Self::NAMED)
    }
}

/// What must be known of some values to reduce them together with others. Values are kept as the
/// words that a layer stores.
#[derive(Clone, Debug, Default)]
pub(super) struct Summary {
    /// The greatest or the least value.
    extreme: Option<u64>,
    /// The number of values, their sum, and their sum times `SMALL`, which cannot overflow.
    sums: (u64, f64, f64),
    /// Values, each with a count. A value may be listed more than once.
    counts: Vec<(u64, u64)>,
}

const SMALL: f64 = 1.0 / (1_u128 << 64) as f64;

impl Summary {
    pub(super) fn clear(&mut self) {
        (self.extreme, self.sums) = Default::default();
        self.counts.clear();
    }

    /// Whether it is small enough to be worth keeping for each tile.
    pub(super) fn is_small(&self) -> bool {
        self.counts.len() <= 256
    }

    /// Lists each value once, with its whole count.
    pub(super) fn compact(&mut self) {
        self.counts.sort_unstable();
        self.counts.dedup_by(|next, kept| {
            let is_same = next.0 == kept.0;
            kept.1 += if is_same { next.1 } else { 0 };
            is_same
        });
    }

    fn count(&mut self, word: u64, times: u64) -> Result<()> {
        match self.counts.last_mut() {
            Some(last) if last.0 == word => last.1 += times,
            _ => {
                let len = self.counts.len();
                if len == self.counts.capacity() {
                    self.compact();
                    // Room for as many again keeps the time spent on sorting in proportion.
                    let more = self.counts.len().max(4096);
                    memory::reserve(&mut self.counts, more)?;
                }
                self.counts.push((word, times));
            }
        }
        Ok(())
    }
}

/// One reduction of one type of values.
#[derive(Clone, Copy, Debug)]
pub(super) struct Reducer {
    pub(super) reduce: Reduce,
    pub(super) value_type: ValueType,
    /// The bits of a stored word that are the value.
    pub(super) mask: u64,
}

impl Reducer {
    pub(super) fn of_whole_values(reduce: Reduce, value_type: ValueType) -> Self {
        Self { reduce, value_type, mask: u64::MAX }
    }

    /// The type of the results.
    pub(super) fn result_type(self) -> ValueType {
        if self.reduce == Reduce::Mean { ValueType::F64 } else { self.value_type }
    }

    /// Adds the values of `piece`, which lies within `leaf`.
    pub(super) fn add(self, summary: &mut Summary, piece: Area, leaf: &Leaf) -> Result<()> {
        let tile = match leaf {
            Leaf::Uniform(word) => return self.add_word(summary, *word, piece.cell_count()),
            Leaf::Bytes(tile) => tile,
        };
        let add = match self.value_type {
            ValueType::Bool | ValueType::U8 | ValueType::Side => Self::add_tile::<u8>,
            ValueType::U16 => Self::add_tile::<u16>,
            ValueType::U32 => Self::add_tile::<u32>,
            ValueType::U64 => Self::add_tile::<u64>,
            ValueType::I8 => Self::add_tile::<i8>,
            ValueType::I16 => Self::add_tile::<i16>,
            ValueType::I32 => Self::add_tile::<i32>,
            ValueType::I64 => Self::add_tile::<i64>,
            ValueType::F32 => Self::add_tile::<f32>,
            ValueType::F64 => Self::add_tile::<f64>,
        };
        add(self, summary, piece, tile)
    }

    fn add_word(self, summary: &mut Summary, word: u64, times: u64) -> Result<()> {
        let word = word & self.mask;
        let number = self.number(word).to_f64();
        match self.reduce {
            _ if number.is_nan() => {}
            Reduce::Max | Reduce::Min => {
                if summary.extreme.is_none_or(|best| self.is_better(word, best)) {
                    summary.extreme = Some(word);
                }
            }
            Reduce::Mean => {
                summary.sums.0 += times;
                summary.sums.1 += number * times as f64;
                summary.sums.2 += number * SMALL * times as f64;
            }
            // A float's two zeroes are one value.
            Reduce::Mode => summary.count(if number == 0.0 { 0 } else { word }, times)?,
        }
        Ok(())
    }

    /// `T` is the type of the tile's values once they are unpacked.
    fn add_tile<T: Value + PartialOrd>(
        self,
        summary: &mut Summary,
        piece: Area,
        tile: &[u8],
    ) -> Result<()> {
        let (mut best, mut sums, mut result) = (None, summary.sums, Ok(()));
        let decode = |bytes: &[u8]| T::from_word(T::WIDTH.get(bytes, 0) & self.mask);
        self.value_type.width().read_rows(tile, piece, |_, row| {
            let all = row.chunks_exact(T::WIDTH.bytes()).map(decode);
            let mut values = all.clone().filter(|value| value.partial_cmp(value).is_some());
            match self.reduce {
                // No comparison with NaN is true, so these loops pass over it without a test.
                Reduce::Max => {
                    let first = best.or_else(|| values.next());
                    best = first.map(|first| all.fold(first, |a, b| if b > a { b } else { a }));
                }
                Reduce::Min => {
                    let first = best.or_else(|| values.next());
                    best = first.map(|first| all.fold(first, |a, b| if b < a { b } else { a }));
                }
                Reduce::Mean => {
                    let add = |(count, sum, small), x| (count + 1, sum + x, small + x * SMALL);
                    sums = values.map(T::to_f64).fold(sums, add);
                }
                Reduce::Mode if result.is_ok() => {
                    let word =
                        |value: T| if value == T::from_word(0) { 0 } else { value.to_word() };
                    result = values.try_for_each(|value| summary.count(word(value), 1));
                }
                Reduce::Mode => {}
            }
        });
        summary.sums = sums;
        best.map_or(result, |best| self.add_word(summary, best.to_word(), 1))
    }

    /// Adds all the values that `other` stands for.
    pub(super) fn merge(self, summary: &mut Summary, other: &Summary) -> Result<()> {
        let (ours, theirs) = (summary.sums, other.sums);
        summary.sums = (ours.0 + theirs.0, ours.1 + theirs.1, ours.2 + theirs.2);
        other.extreme.iter().try_for_each(|&word| self.add_word(summary, word, 1))?;
        other.counts.iter().try_for_each(|&(word, times)| summary.count(word, times))
    }

    /// Returns the result, as a word of the [result's type](Self::result_type).
    pub(super) fn finish(self, summary: &mut Summary) -> u64 {
        let found = match self.reduce {
            Reduce::Max | Reduce::Min => summary.extreme,
            Reduce::Mean => {
                let (count, sum, small) = summary.sums;
                let mean =
                    if sum.is_finite() { sum / count as f64 } else { small / count as f64 / SMALL };
                (!mean.is_nan()).then_some(mean.to_bits())
            }
            Reduce::Mode => {
                summary.compact();
                let wins = |a: (u64, u64), b: (u64, u64)| {
                    a.1 > b.1 || a.1 == b.1 && self.is_better(a.0, b.0)
                };
                let counts = summary.counts.iter().copied();
                counts
                    .reduce(|best, next| if wins(next, best) { next } else { best })
                    .map(|it| it.0)
            }
        };
        found.or_else(|| Number::Float(f64::NAN).to_word(self.result_type())).unwrap_or(0)
    }

    /// Whether `word` is the greater value, for a maximum, or otherwise the lesser.
    fn is_better(self, word: u64, than: u64) -> bool {
        let (low, high) = if self.reduce == Reduce::Max { (than, word) } else { (word, than) };
        match (self.number(low), self.number(high)) {
            (Number::Int(low), Number::Int(high)) => low < high,
            (low, high) => low.to_f64() < high.to_f64(),
        }
    }

    fn number(self, word: u64) -> Number {
        Number::from_word(self.value_type, word)
    }
}
