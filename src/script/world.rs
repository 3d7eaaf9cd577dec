//! Running a script on a world.

use std::io::{self, BufRead};

use super::edit::{Edit, is_area};
use super::lines::{Commit, Script};
use crate::error::{Error, Result};
use crate::geometry::{Area, Point};
use crate::grid::brick_layer::Cut;
use crate::world::{AnyLayer, AnyValue, Transaction, View, World};

/// It leaves room for the most data that a cell can hold.
const MAX_LINE: usize = 2 << 20;

/// Runs a script on a world as it arrives. The end of input commits what is pending.
///
/// Once each commit is durable, `committed` is told how many there have been. A deferred commit counts, but
/// is not told of. A bad line is an [`Error::Script`], and leaves the world at its last commit.
///
/// ```
/// use bytegrid::{World, script};
///
/// let mut world = World::new();
/// let text = "layer heat f32 20\nset heat -3,4 35.5\ndata -3,4 Hot, very hot\n";
/// script::run_on_world(&mut world, text.as_bytes(), |_| Ok(()))?;
/// assert_eq!(world.value((-3, 4), world.layer::<f32>("heat")?)?, 35.5);
/// assert_eq!(world.data((-3, 4))?.as_deref(), Some(&b"Hot, very hot"[..]));
/// # Ok::<(), bytegrid::Error>(())
/// ```
pub fn run_on_world(
    world: &mut World,
    input: impl BufRead,
    committed: impl FnMut(u64) -> io::Result<()>,
) -> Result<()> {
    let transact = |script: &mut Script<_>| {
        if script.tag(|name| world.tag(name))? {
            return Ok(None);
        }
        let mut tx = world.begin()?;
        let kind = script.edits(|words| edit(&mut tx, words))?;
        if kind == Commit::Durable { tx.commit() } else { tx.commit_deferred() }.map(|_| Some(kind))
    };
    Script::new(input, MAX_LINE).run(transact, committed)
}

fn edit(tx: &mut Transaction<'_>, words: &[&str]) -> Result<()> {
    match Edit::<Point, Area>::parse(words)? {
        Some(Edit::Terrain(point, terrain)) => tx.set_terrain(point, terrain),
        Some(Edit::Fill(area, terrain)) => tx.fill(area, terrain),
        Some(Edit::Wall(point, side, on)) => tx.set_wall(point, side, on),
        Some(Edit::Flags(point, flags)) => tx.set_flags(point, flags),
        Some(Edit::Place(point, id, shape)) => tx.place_block(point, id, &shape).map(drop),
        Some(Edit::Remove(point)) => {
            tx.remove_block(point)?.map(drop).ok_or(Error::NoBlock { point })
        }
        None => edit_beyond_a_grid(tx, words),
    }
}

fn edit_beyond_a_grid(tx: &mut Transaction<'_>, words: &[&str]) -> Result<()> {
    match *words {
        [word @ ("layer" | "edge-layer"), name, value_type, ref blank @ ..] => {
            let value_type = value_type.parse()?;
            let blank = blank
                .first()
                .map_or(AnyValue::new(value_type, 0), |text| AnyValue::parse(value_type, text));
            tx.add_any_layer(name, blank?, word == "edge-layer")
        }
        ["rename-layer", name, new_name] => tx.rename_layer(name, new_name),
        ["remove-layer", name] => tx.remove_layer(name),
        ["set", name, place, value] => match layer_and_value(tx, name, false, value)? {
            (layer, value) if is_area(place) => layer.fill(tx, place.parse()?, value),
            (layer, value) => layer.set(tx, place.parse::<Point>()?, value),
        },
        ["edge", name, cell, side, value] => {
            let ((layer, value), cell) =
                (layer_and_value(tx, name, true, value)?, cell.parse::<Point>()?);
            layer.side(Some(side.parse()?)).set(tx, cell, value)
        }
        ["data", cell, text] => tx.set_data(cell.parse::<Point>()?, text),
        ["block-data", cell, text] => tx.set_block_data(cell.parse::<Point>()?, text),
        ["meta", name, text] => tx.set_metadata(name, text),
        ["clear", area] if is_area(area) => tx.clear(area.parse()?, Cut::LeaveOut),
        ["clear", cell] => tx.clear(cell.parse::<Point>()?.into(), Cut::LeaveOut),
        ["tag", _] => Err(Error::invalid("tag", "it names a commit, so put `commit` before it")),
        ["author", text] => tx.set_author(text),
        ["note", text] => tx.set_note(text),
        ["bounds", "none"] => tx.set_bounds(None),
        ["bounds", area] => tx.set_bounds(area.parse::<Area>()?),
        _ => unreachable!("every form has an arm here or in `Edit::parse`"),
    }
}

/// Returns the layer or edge layer with this name, and `text` as one of its values.
fn layer_and_value(
    view: &View,
    name: &str,
    on_edges: bool,
    text: &str,
) -> Result<(AnyLayer, AnyValue)> {
    let info = view.layer_info(name)?;
    info.expect(info.value_type(), on_edges)?;
    Ok((info.into(), AnyValue::parse(info.value_type(), text)?))
}
