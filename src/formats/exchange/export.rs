//! Exporting any format.

use std::fmt;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use super::format::WorldFormat;
use super::{Report, window};
use crate::error::{Error, Result};
use crate::geometry::Area;
use crate::store::write_atomically;
use crate::world::View;

/// Where an [`export`] goes.
#[non_exhaustive]
pub enum Destination<'a> {
    /// A file, which appears whole or not at all.
    File(&'a Path),
    /// A stream. Writes to it are buffered.
    Stream(&'a mut dyn Write),
}

/// How to [`export`]. Start from the default, and set fields.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ExportOptions {
    /// The format, which otherwise comes [from the file's extension](WorldFormat::for_path).
    pub format: Option<WorldFormat>,
    /// The cells to write. By default they are the bounds, or else the extent.
    pub region: Option<Area>,
    /// The layer to write as CSV, as PNG or as tiles. CSV and `png-values` need none if the world
    /// has only one, and CSV gives the terrain if it has none.
    pub layer: Option<String>,
    /// The tileset file of a Tiled map, for a world that never was one.
    pub tileset: Option<PathBuf>,
    /// A picture's pixels for each side of a cell.
    pub scale: Option<u32>,
    /// Whether to drop what the format cannot hold, which is otherwise an [error](Error::Lossy).
    pub lossy: bool,
    /// Whether a file that is already there may be replaced.
    pub replace: bool,
}

/// Writes a world, or a part of it, in any format that can be written.
///
/// ```
/// # #[cfg(feature = "csv")] {
/// use bytegrid::formats::{self, Destination, ExportOptions, WorldFormat};
/// use bytegrid::{Area, World};
///
/// let mut world = World::new();
/// let mut tx = world.begin()?;
/// let heat = tx.add_layer("heat", 20_u8)?;
/// tx.set_value((0, 0), heat, 35)?;
///
/// let mut options = ExportOptions::default();
/// options.format = Some(WorldFormat::Csv);
/// options.region = Some(Area::new((-1, -1), (2, 2)));
/// let mut text = Vec::new();
/// formats::export(&tx, Destination::Stream(&mut text), &options)?;
/// assert_eq!(text, b"20,20\n20,35\n");
/// # }
/// # Ok::<(), bytegrid::Error>(())
/// ```
pub fn export(
    world: &View,
    destination: Destination<'_>,
    options: &ExportOptions,
) -> Result<Report> {
    let path = match destination {
        Destination::File(path) => Some(path),
        Destination::Stream(_) => None,
    };
    let format = options.format.or_else(|| WorldFormat::for_path(path?)).ok_or_else(|| {
        let extensions = ".tmx, .tmj, .csv, .png, .bgrid, .map, .maze or .mines";
        Error::invalid("format", format!("name one, or end the file's name in {extensions}"))
    })?;
    let mut job = Export { world, options, path, report: Report::new(format) };
    match destination {
        // A grid file is saved in place, so that its holes stay holes.
        Destination::File(path) if format == WorldFormat::Grid => window::save(&mut job, path)?,
        Destination::File(path) => write_atomically(path, options.replace, |out| job.write(out))?,
        Destination::Stream(out) => job.write(out)?,
    }
    Ok(job.report)
}

/// An export that is under way.
pub(crate) struct Export<'a> {
    pub(crate) world: &'a View,
    pub(crate) options: &'a ExportOptions,
    pub(crate) path: Option<&'a Path>,
    pub(crate) report: Report,
}

impl Export<'_> {
    /// The cells to write, of which there is at least one.
    pub(crate) fn region(&mut self) -> Result<Area> {
        let region = match self.options.region.or(self.world.bounds()) {
            Some(region) => region,
            None => self.world.extent()?.unwrap_or_default(),
        };
        let cause = match self.world.bounds().unwrap_or(Area::ALL) {
            _ if region.is_empty() => "it has no cells: name one that has".into(),
            bounds if !bounds.covers(region) => {
                format!("{region} leaves the world, which is {bounds}")
            }
            _ => {
                self.report.area = region;
                return Ok(region);
            }
        };
        Err(Error::invalid("region", cause))
    }

    fn write(&mut self, out: &mut dyn Write) -> Result<()> {
        let mut out = BufWriter::with_capacity(1 << 16, out);
        match self.report.format {
            WorldFormat::Text(format) => window::write_text(self, format, &mut out)?,
            WorldFormat::Grid => window::write_grid(self, &mut out)?,
            WorldFormat::Ldtk => {
                return Err(Error::invalid("format", "ldtk can be read, but not written"));
            }
            #[cfg(feature = "tiled")]
            WorldFormat::Tiled => crate::formats::tiled::export(self, &mut out)?,
            #[cfg(feature = "csv")]
            WorldFormat::Csv => crate::formats::csv::export(self, &mut out)?,
            #[cfg(feature = "png")]
            WorldFormat::Png => crate::formats::png::draw(self, &mut out)?,
            #[cfg(feature = "png")]
            WorldFormat::PngValues => crate::formats::png::export(self, &mut out)?,
            #[allow(unreachable_patterns, reason = "it is for the features that are off")]
            other => return Err(other.missing()),
        }
        Ok(out.flush()?)
    }
}

impl fmt::Debug for Destination<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) => f.debug_tuple("File").field(path).finish(),
            Self::Stream(_) => f.debug_tuple("Stream").finish_non_exhaustive(),
        }
    }
}
