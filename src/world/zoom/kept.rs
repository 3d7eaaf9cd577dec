//! Keeping the last few zooms.

use std::borrow::Cow;

use super::{Reduce, Zoom};
use crate::error::Result;
use crate::geometry::Area;
use crate::world::{AnyLayer, View};

const MAX_KEPT: usize = 8;
/// A zoom of more squares is not kept.
const MAX_KEPT_SQUARES: u64 = 1 << 22;

/// The last eight zooms that were asked for, of up to 2^22 squares each. It is for a caller that gives its
/// arguments afresh each time, and so cannot keep a [`Zoom`] and update it.
#[derive(Clone, Debug, Default)]
pub struct Zooms {
    /// Newest first.
    kept: Vec<Zoom>,
}

impl Zooms {
    /// Like [`Zoom::new`], but a zoom that it has kept is only updated. [`AnyLayer::CELLS`] stands for
    /// the [terrain](Zoom::terrain).
    pub fn get(
        &mut self,
        view: &View,
        layer: AnyLayer,
        area: Area,
        factor: u32,
        reduce: Reduce,
    ) -> Result<Cow<'_, Zoom>> {
        let is_wanted = |zoom: &Zoom| {
            (zoom.layer, zoom.area, zoom.division.side, zoom.reducer.reduce)
                == (layer, area, factor, reduce)
        };
        let zoom = match self.kept.iter().position(is_wanted).map(|at| self.kept.remove(at)) {
            Some(mut zoom) => zoom.update(view).map(|_| zoom)?,
            None if layer == AnyLayer::CELLS => Zoom::terrain(view, area, factor, reduce)?,
            None => Zoom::new(view, layer, area, factor, reduce)?,
        };
        if zoom.squares.cell_count() > MAX_KEPT_SQUARES {
            return Ok(Cow::Owned(zoom));
        }
        self.kept.truncate(MAX_KEPT - 1);
        self.kept.insert(0, zoom);
        Ok(Cow::Borrowed(&self.kept[0]))
    }
}
