//! What an export will write in either syntax: which layers, and which of their cells.

use std::collections::BTreeSet;
use std::path::Path;

use super::fresh;
use super::map::{DOCUMENT, Origin, Syntax, changed};
use super::paths::Move;
use crate::encoding::notation::quoted;
use crate::error::{Error, Result};
use crate::formats::exchange::export::Export;
use crate::formats::exchange::format::extension;
use crate::formats::exchange::number::{Number, range_of};
use crate::formats::exchange::sheet::Sheet;
use crate::formats::exchange::target::check_layer_size;
use crate::geometry::{Area, Point};
use crate::world::{LayerInfo, ValueType};

/// The side of a chunk, as Tiled makes them.
const CHUNK: i64 = 16;
/// The most chunks in a layer.
const MAX_CHUNKS: usize = 1 << 22;

pub(super) struct Plan<'a> {
    pub(super) syntax: Syntax,
    pub(super) is_infinite: bool,
    /// The cells that are written. For a finite map they are all of it.
    pub(super) area: Area,
    /// The cell that is the map's tile (0, 0).
    at: Point,
    /// The layer for each tile layer of the document, unless that has been removed.
    pub(super) kept: Vec<Option<TileLayer<'a>>>,
    /// The layers that go above the document's.
    pub(super) added: Vec<TileLayer<'a>>,
    moved: Option<Move>,
}

pub(super) struct TileLayer<'a> {
    sheet: Sheet<'a>,
    /// Its name in the map, if that is not what the document has.
    pub(super) name: Option<&'a str>,
}

impl<'a> Plan<'a> {
    /// The plan, and the document to fill.
    pub(super) fn new(job: &mut Export<'a>) -> Result<(Self, Vec<u8>)> {
        let (world, options) = (job.world, job.options);
        let asked = job.path.and_then(|path| match extension(path).as_str() {
            "tmx" | "xml" => Some(Syntax::Xml),
            "tmj" | "json" => Some(Syntax::Json),
            _ => None,
        });
        let origin = usable_origin(job, asked)?;
        let kept = origin.iter().flat_map(|origin| &origin.layers).map(|(id, name)| {
            let layers = || world.layers().iter().filter(|layer| is_integer(layer));
            let layer =
                layers().find(|layer| layer.id == *id).or(layers().find(|l| l.name == *name))?;
            let renamed = layer.name.rsplit('/').next().filter(|_| layer.name != *name);
            Some(TileLayer { sheet: Sheet::new(world, layer).ok()?, name: renamed })
        });
        let kept: Vec<_> = kept.collect();
        let added = added_layers(job, &kept, origin.is_some())?;
        let layers = || kept.iter().flatten().chain(&added);
        job.report.layers.extend(layers().map(|layer| layer.sheet.name.to_owned()));

        let (origin, document) = match origin {
            Some(origin) => (origin, world.metadata(DOCUMENT)?.ok_or_else(changed)?.to_vec()),
            None => {
                let is_finite = options.area.or(world.bounds()).is_some()
                    || layers().any(|layer| !matches!(layer.sheet.blank(), Number::Int(-1 | 0)));
                let area = is_finite.then(|| job.region()).transpose()?;
                fresh::document(job, asked.unwrap_or(Syntax::Xml), area)?
            }
        };
        let mut area = origin.size.map(|size| Area::new(origin.at, size)).unwrap_or_default();
        match options.area {
            Some(_) => area = job.region()?,
            None => {
                for layer in layers() {
                    area = area.union(layer.sheet.extent()?);
                }
            }
        }
        job.report.area = area;
        let mut at = origin.at.into();
        if origin.size.is_some() {
            check_layer_size(area.size())?;
            if !area.is_empty() && std::mem::replace(&mut at, area.top_left()) != at {
                check_nothing_moves(job, &document)?;
            }
        }
        let to =
            job.path.and_then(|path| Some(std::path::absolute(path).ok()?.parent()?.to_owned()));
        let moved =
            origin.folder.zip(to).and_then(|(from, to)| Move::between(Path::new(&from), &to));
        let is_infinite = origin.size.is_none();
        Ok((Self { syntax: origin.syntax, is_infinite, area, at, kept, added, moved }, document))
    }

    /// The path that leads to the same file from where the map is going, if it has to change.
    pub(super) fn rebase(&self, path: &str) -> Option<String> {
        self.moved.as_ref()?.rebase(path)
    }

    /// The chunks of a layer that have any tile, in the map's coordinates and in reading order.
    pub(super) fn chunks(&self, layer: &TileLayer<'_>) -> Result<Vec<Area>> {
        let mut corners = BTreeSet::new();
        for filled in layer.sheet.filled(self.area)? {
            let starts = |cells: std::ops::Range<i64>, at: i32| {
                let first = (cells.start - i64::from(at)).div_euclid(CHUNK) * CHUNK;
                (first..cells.end - i64::from(at)).step_by(CHUNK as usize)
            };
            for y in starts(filled.rows(), self.at.y) {
                for x in starts(filled.columns(), self.at.x) {
                    corners.insert((y, x));
                    if corners.len() > MAX_CHUNKS {
                        return Err(Error::invalid("region", "a layer has over 2^30 cells in it"));
                    }
                }
            }
        }
        let mut chunks = Vec::new();
        for (y, x) in corners {
            let (chunk, mut has_tile) = (Area::spanning(x..x + CHUNK, y..y + CHUNK), false);
            self.for_each_row(layer, chunk, &mut |ids| {
                has_tile |= ids.iter().any(|&id| id != 0);
                Ok(())
            })?;
            chunks.extend(has_tile.then_some(chunk));
        }
        Ok(chunks)
    }

    /// Gives each row of global tile ids in a part of the map. Beyond the plan's area they are 0.
    pub(super) fn for_each_row(
        &self,
        TileLayer { sheet, .. }: &TileLayer<'_>,
        part: Area,
        each: &mut dyn FnMut(&[u32]) -> Result<()>,
    ) -> Result<()> {
        let part = Area::new(self.at.offset(part.x, part.y), part.size());
        let inside = part.intersection(self.area);
        let mut ids = vec![0; part.width as usize];
        // A layer whose blank is -1 holds the numbers of tiles in a tileset, which start at 0.
        let first_id = i128::from(sheet.blank() == Number::Int(-1));
        let (top, bottom) = if inside.is_empty() {
            (part.bottom(), part.bottom())
        } else {
            (inside.y.into(), inside.bottom())
        };
        (part.y.into()..top).try_for_each(|_| each(&ids))?;
        sheet.for_each_row(inside, &mut |words| {
            for (id, &word) in ids[inside.x.abs_diff(part.x) as usize..].iter_mut().zip(words) {
                let number = Number::from_word(sheet.value_type, word);
                let fitted = if let Number::Int(int) = number {
                    (int + first_id).try_into().ok()
                } else {
                    None
                };
                *id = fitted.ok_or_else(|| {
                    let cause = format!(
                        "{} has the value {number}, which is no tile id",
                        quoted(sheet.name)
                    );
                    Error::invalid("layer", cause)
                })?;
            }
            each(&ids)
        })?;
        ids.fill(0);
        (bottom..part.bottom()).try_for_each(|_| each(&ids))
    }
}

fn is_integer(layer: &LayerInfo) -> bool {
    !layer.on_edges && layer.value_type != ValueType::Side && range_of(layer.value_type).is_some()
}

/// What ties the world to the map that it came from, unless it is to be written as a new one.
fn usable_origin(job: &Export<'_>, asked: Option<Syntax>) -> Result<Option<Origin>> {
    let Some(origin) = Origin::of(job.world)? else { return Ok(None) };
    let remedy = match origin.syntax {
        _ if job.options.tileset.is_some() && job.options.lossy => return Ok(None),
        _ if job.options.tileset.is_some() => "it has its own tilesets, so name none",
        syntax if asked.is_none_or(|asked| asked == syntax) => return Ok(Some(origin)),
        Syntax::Xml => "it goes back in the XML that it came in, so end the file's name in .tmx",
        Syntax::Json => "it goes back in the JSON that it came in, so end the file's name in .tmj",
    };
    let cause = format!(
        "this world is a Tiled map: {remedy}. A lossy export with a tileset has its tiles alone"
    );
    Err(Error::invalid("export", cause))
}

/// The layers that the document lacks. To a map that came from Tiled, only layers of its own type are
/// added unasked, since others are more likely costs or heights than tiles.
fn added_layers<'a>(
    job: &mut Export<'a>,
    kept: &[Option<TileLayer<'_>>],
    was_map: bool,
) -> Result<Vec<TileLayer<'a>>> {
    let (world, named) = (job.world, job.options.layer.as_deref());
    if named.map(|name| world.layer_info(name)).transpose()?.is_some_and(|layer| !is_integer(layer))
    {
        return Err(Error::invalid("layer", "only integers on cells can be tiles"));
    }
    let is_new = |layer: &&LayerInfo| kept.iter().flatten().all(|kept| kept.sheet.id() != layer.id);
    let (added, left): (Vec<_>, Vec<_>) =
        world.layers().iter().filter(is_new).partition(|layer| match named {
            Some(name) => layer.name == name,
            None => is_integer(layer) && (!was_map || layer.value_type == ValueType::U32),
        });
    if added.is_empty() && !was_map {
        return Err(Error::invalid(
            "export",
            "the world has no layer of integers to write as tiles",
        ));
    }
    job.report.note_names("left out the layers", left.iter().map(|layer| layer.name()));
    let tile_layer = |layer: &'a LayerInfo| {
        Ok(TileLayer { sheet: Sheet::new(world, layer)?, name: Some(layer.name()) })
    };
    added.into_iter().map(tile_layer).collect()
}

/// Objects and images are placed in pixels from the map's corner, so they would not follow the tiles.
fn check_nothing_moves(job: &Export<'_>, document: &[u8]) -> Result<()> {
    let text = String::from_utf8_lossy(document);
    if job.options.lossy || !["objectgroup", "imagelayer"].iter().any(|kind| text.contains(kind)) {
        return Ok(());
    }
    let dropped =
        "the places of its objects and images, since the map's top-left corner would move".into();
    Err(Error::Lossy { format: "tiled", dropped })
}
