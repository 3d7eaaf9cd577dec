//! An animated picture of how an area changed.

use std::io::Write;

use super::canvas::{Canvas, unwritable};
use super::layer::SharedLegend;
use super::{Drawing, LayerDrawing};
use crate::error::{Error, Result};
use crate::geometry::Area;
use crate::world::{Selection, Snapshot};

const MAX_FRAMES: usize = 10_000;
/// How long a frame is shown, and how long the last is, in tenths of a second.
const FRAME_TIME: u16 = 1;
const LAST_FRAME_TIME: u16 = 10;

/// A world's kept commits as an animated PNG, at ten frames a second.
///
/// ```
/// use bytegrid::render::TimeLapse;
/// use bytegrid::world::Keep;
/// use bytegrid::{Area, Terrain, World};
///
/// let mut world = World::new();
/// world.keep_history(Keep::all())?;
/// for x in 0..8 {
///     let mut tx = world.begin()?;
///     tx.set_terrain((x, 0), Terrain::Lava)?;
///     tx.commit()?;
/// }
///
/// let film = TimeLapse::new(&world, 0, 3)?;
/// assert_eq!(film.commits(), [0, 3, 6, 8]);
/// film.within(Area::new((0, 0), (8, 1))).write_png(Vec::new())?;
/// # Ok::<(), bytegrid::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct TimeLapse {
    last: Snapshot,
    commits: Vec<u64>,
    area: Option<Area>,
    layer: Option<String>,
    scale: Option<u32>,
}

impl TimeLapse {
    /// Has a frame for the commit `first`, one for each `every` commits after that, and one for `last`.
    ///
    /// In place of a commit that is not kept, it takes the nearest earlier one that is, unless that has a
    /// frame already. It is an error to ask for more than 10,000 frames.
    pub fn new(last: &Snapshot, first: u64, every: u64) -> Result<Self> {
        last.as_of(first)?;
        if every == 0 {
            return Err(Error::invalid(
                "time-lapse",
                "its frames must be at least one commit apart",
            ));
        }
        let mut kept = vec![first, last.oldest_commit()?, last.commit_number()];
        kept.extend(last.tags().map(|(_, commit)| commit));
        for entry in last.history(&Selection::all())?.since(first) {
            kept.push(entry?.commit());
        }
        kept.retain(|&commit| commit >= first);
        kept.sort_unstable();
        let same_frame =
            |a: &u64, b: &u64| (a - first).div_ceil(every) == (b - first).div_ceil(every);
        let commits: Vec<_> =
            kept.chunk_by(same_frame).map(|frame| frame[frame.len() - 1]).collect();
        if commits.len() > MAX_FRAMES {
            let cause = format!(
                "it would have {} frames, and can have {MAX_FRAMES}: put them more commits apart",
                commits.len()
            );
            return Err(Error::invalid("time-lapse", cause));
        }
        Ok(Self { last: last.clone(), commits, area: None, layer: None, scale: None })
    }

    /// The area to draw. By default it takes in the bounds of every frame, or else its extent.
    pub fn within(self, area: impl Into<Option<Area>>) -> Self {
        Self { area: area.into(), ..self }
    }

    /// Draws this layer instead of the cells, with one legend for all the frames. The last commit must
    /// have it, and it is blank in the frames that have none of that name.
    pub fn layer<'a>(self, name: impl Into<Option<&'a str>>) -> Self {
        Self { layer: name.into().map(Into::into), ..self }
    }

    /// The pixels for each side of a cell, which are otherwise chosen as for [one picture](Drawing::write_png).
    pub fn scale(self, pixels: impl Into<Option<u32>>) -> Self {
        Self { scale: pixels.into(), ..self }
    }

    /// The commit that each frame shows.
    pub fn commits(&self) -> &[u64] {
        &self.commits
    }

    /// Returns the area that will be drawn.
    pub fn area(&self) -> Result<Area> {
        let widen = |area: Area, frame: Result<Snapshot>| {
            let frame = frame?;
            let own = frame.bounds().map_or_else(|| frame.extent(), |bounds| Ok(Some(bounds)))?;
            Ok::<_, Error>(area.union(own.unwrap_or_default()))
        };
        match self.area.map_or_else(|| self.frames().try_fold(Area::default(), widen), Ok)? {
            area if area.is_empty() => {
                Err(Error::invalid("region", "it has no cells: name one that has"))
            }
            area => Ok(area),
        }
    }

    /// Writes the animation, holding one frame in memory at a time.
    pub fn write_png(&self, mut out: impl Write) -> Result<()> {
        let area = self.area()?;
        let Some(name) = &self.layer else {
            return self.encode(&mut out, |frame| {
                let window = frame.window(area)?;
                self.scale.into_iter().fold(Drawing::new(&window), Drawing::scale).paint()
            });
        };
        let last = LayerDrawing::new(&self.last, name, area)?;
        let legend = SharedLegend::new(
            self.scale.into_iter().fold(last, LayerDrawing::scale),
            self.frames(),
        )?;
        self.encode(&mut out, |frame| legend.paint(frame))
    }

    fn frames(&self) -> impl Iterator<Item = Result<Snapshot>> {
        self.commits.iter().map(|&commit| self.last.as_of(commit))
    }

    fn encode(
        &self,
        out: &mut dyn Write,
        paint: impl Fn(&Snapshot) -> Result<Canvas>,
    ) -> Result<()> {
        let mut canvases = self.frames().map(|frame| paint(&frame?));
        let first = canvases.next().expect("there is always a frame for the first commit")?;
        let mut encoder = first.encoder(out);
        encoder.set_animated(self.commits.len() as u32, 0).map_err(unwritable)?;
        let mut writer = encoder.write_header().map_err(unwritable)?;
        for (number, canvas) in (1..).zip([Ok(first)].into_iter().chain(canvases)) {
            let time = if number == self.commits.len() { LAST_FRAME_TIME } else { FRAME_TIME };
            writer.set_frame_delay(time, 10).map_err(unwritable)?;
            writer.write_image_data(canvas?.pixels.as_flattened()).map_err(unwritable)?;
        }
        writer.finish().map_err(unwritable)
    }
}
