//! Which colour and letter stand for which of a layer's values.

use crate::render::palette::{self, Rgb, blend};
use crate::with_value_type;
use crate::world::value::Word;
use crate::world::{LayerInfo, Value};

/// Colours that are easy to tell apart. Their number is the most values that get one each.
const DISTINCT: [Rgb; 16] = [
    [66, 122, 206],
    [238, 140, 48],
    [72, 168, 88],
    [214, 62, 66],
    [150, 104, 204],
    [240, 208, 72],
    [64, 192, 204],
    [232, 128, 190],
    [142, 96, 70],
    [168, 206, 96],
    [36, 64, 128],
    [250, 190, 150],
    [24, 104, 84],
    [134, 32, 72],
    [176, 196, 240],
    [112, 112, 122],
];
/// From cold to hot. Each is lighter than the last, so the order shows without colour too.
const HEAT: [Rgb; 5] =
    [[32, 24, 84], [112, 40, 132], [204, 68, 92], [246, 148, 48], [252, 240, 160]];
/// For what is not a finite number, in a heat map.
const NO_NUMBER: Rgb = [150, 156, 168];
/// A heat map in text has a digit for each tenth of its range.
const STEPS: u8 = 10;

pub(super) struct Legend<'a> {
    layer: &'a LayerInfo,
    scale: Scale,
}

enum Scale {
    /// The stored values, from the least up.
    Few(Vec<u64>),
    Heat {
        least: f64,
        most: f64,
        has_no_number: bool,
    },
}

/// How one value is drawn: its colour, and its two letters in text.
pub(super) type Swatch = (Rgb, [char; 2]);

impl<'a> Legend<'a> {
    pub(super) fn new(layer: &'a LayerInfo, words: &[u64]) -> Self {
        let mut legend = Self { layer, scale: Scale::Few(Vec::new()) };
        let mut few = Vec::new();
        let is_few = words.iter().all(|word| {
            if !few.contains(word) {
                few.push(*word);
            }
            few.len() <= DISTINCT.len()
        });
        legend.scale = if is_few {
            few.sort_by(|&a, &b| legend.number(a).total_cmp(&legend.number(b)));
            Scale::Few(few)
        } else {
            let numbers = words.iter().map(|&word| legend.number(word));
            let finite = numbers.clone().filter(|number| number.is_finite());
            let (least, most) = (finite.clone().reduce(f64::min), finite.reduce(f64::max));
            let has_no_number = numbers.clone().any(|number| !number.is_finite());
            Scale::Heat { least: least.unwrap_or(0.0), most: most.unwrap_or(0.0), has_no_number }
        };
        legend
    }

    pub(super) fn swatch(&self, word: u64) -> Swatch {
        match self.scale {
            Scale::Few(_) if word == self.layer.blank => (palette::OPENED, ['.', ' ']),
            Scale::Few(ref few) => {
                let others = few.iter().filter(|&&other| other != self.layer.blank);
                let index = others.take_while(|&&other| other != word).count();
                (DISTINCT[index % DISTINCT.len()], [char::from(b'A' + index as u8); 2])
            }
            Scale::Heat { .. } if !self.number(word).is_finite() => (NO_NUMBER, ['?'; 2]),
            // Halves, so that the range of any two floats is finite.
            Scale::Heat { least, most, .. } => {
                heat((self.number(word) / 2.0 - least / 2.0) / (most / 2.0 - least / 2.0))
            }
        }
    }

    /// Each swatch and what it stands for. In a heat map, that is the start of each tenth, and the end.
    pub(super) fn entries(&self) -> Vec<(Swatch, String)> {
        let value_type = self.layer.value_type();
        match self.scale {
            Scale::Few(ref few) => {
                let label =
                    |word| with_value_type!(value_type, T => T::from_word(word).to_string());
                let short = |word| Some(label(word)).filter(|label| label.len() <= 20);
                let entry = |&word| {
                    (
                        self.swatch(word),
                        short(word).unwrap_or_else(|| rounded(self.number(word), 0.0)),
                    )
                };
                few.iter().map(entry).collect()
            }
            Scale::Heat { least, most, has_no_number } => {
                let step = |step| {
                    let part = f64::from(step) / f64::from(STEPS);
                    (heat(part), rounded(least * (1.0 - part) + most * part, most - least))
                };
                let no_number = has_no_number.then(|| ((NO_NUMBER, ['?'; 2]), "nan or inf".into()));
                (0..=STEPS).map(step).chain(no_number).collect()
            }
        }
    }

    fn number(&self, word: u64) -> f64 {
        with_value_type!(self.layer.value_type(), T => T::from_word(word).to_f64())
    }
}

/// The swatch for a part of the range, from 0 to 1.
fn heat(part: f64) -> Swatch {
    let percent = (part * 400.0) as u32;
    let low = (percent / 100).min(3);
    let digit = char::from(b'0' + ((part * f64::from(STEPS)) as u8).min(STEPS - 1));
    (blend(HEAT[low as usize], HEAT[low as usize + 1], (percent - 100 * low).min(100)), [digit; 2])
}

/// A number with the decimals that show a thousandth of `range`.
fn rounded(number: f64, range: f64) -> String {
    let decimals = (3.0 - range.log10()).ceil().max(0.0);
    if decimals > 9.0 || number.abs() >= 1e12 {
        return format!("{number:.4e}");
    }
    let text = format!("{number:.0$}", decimals as usize);
    if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.').into() } else { text }
}
