//! Drawing a layer at several commits, so that a value has the same colour in all of them.

use super::LayerDrawing;
use super::legend::Legend;
use crate::error::{Error, Result};
use crate::render::canvas::Canvas;
use crate::world::{Number, Snapshot, View};

/// When the frames have more different values than this, every other one is dropped. Those that are left
/// are still so many that the legend is a heat map, which has a colour for any value.
const MOST_VALUES: usize = 1 << 18;

pub(in crate::render) struct SharedLegend<'a> {
    last: LayerDrawing<'a>,
    legend: Legend<'a>,
}

impl<'a> SharedLegend<'a> {
    /// Reads every frame, to learn its values. `last` gives the layer, the area and the scale.
    pub(in crate::render) fn new(
        last: LayerDrawing<'a>,
        frames: impl Iterator<Item = Result<Snapshot>>,
    ) -> Result<Self> {
        let number = |word| Number::from_word(last.layer.value_type, word).to_f64();
        let mut values = Vec::new();
        for frame in frames {
            let mut found = last.squares_in(&*frame?)?;
            found.dedup();
            values.append(&mut found);
            values.sort_by(|&a, &b| number(a).total_cmp(&number(b)).then(a.cmp(&b)));
            values.dedup();
            while values.len() > MOST_VALUES {
                values = values.iter().step_by(2).chain(values.last()).copied().collect();
            }
        }
        Ok(Self { last, legend: Legend::new(last.layer, &values, last.are_ids) })
    }

    pub(in crate::render) fn paint(&self, frame: &View) -> Result<Canvas> {
        self.last.paint(&self.last.squares_in(frame)?, &self.legend)
    }
}

impl LayerDrawing<'_> {
    /// Returns the value of each square of this drawing, as the layer of the same name has them in `frame`.
    fn squares_in(&self, frame: &View) -> Result<Vec<u64>> {
        let name = self.layer.name();
        let is_left_out = frame.layers_left_out().any(|other| other == name);
        let layer = match frame.layer_info(name) {
            Err(_) if !is_left_out => {
                return Ok(vec![self.layer.blank; self.layout()?.squares.area() as usize]);
            }
            found => found?,
        };
        if (layer.value_type, layer.on_edges) != (self.layer.value_type, false) {
            let commit = frame.commit_number();
            let cause = format!("{name:?} had another type at commit {commit}: start after that");
            return Err(Error::invalid("layer", cause));
        }
        LayerDrawing { world: frame, layer, ..*self }.squares()
    }
}
