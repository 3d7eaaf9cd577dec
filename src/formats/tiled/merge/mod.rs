//! Merging two versions of a map in their text, so that all which neither changed keeps its bytes.
//!
//! 1. Each version is imported, which checks it and gives its tiles.
//! 2. Layers and objects get other ids, so that each id means the same in all three.
//! 3. Each text is cut into parts, and parts with the same id are matched.
//! 4. Tiles are merged cell by cell, and the rest of each part as text.
//! 5. The result is imported too. Unless it has the merged tiles, the sides conflict as a whole.

mod lookalikes;
mod node;
mod parts;
mod renumber;
mod rewrite;
mod things;
mod tiles;
mod tree;
mod version;
mod write;

use std::borrow::Cow;

use self::node::Node;
use self::parts::{Cutting, Key, Parts};
use self::things::{Kind, Things};
use self::tiles::Tiles;
use self::tree::Tree;
use self::version::{Imported, Version};
use self::write::{Writer, checksum};
use super::kept::Syntax;
use crate::error::{Error, Result};
use crate::formats::common::merging::{BASE, Merging, OURS, Stop, THEIRS, side_name};

/// The base is empty if the sides have none in common.
pub(crate) fn merge(texts: [&str; 3], merging: &mut Merging) -> Result<String, Stop> {
    let [base, ours, theirs] = [BASE, OURS, THEIRS].map(|side| {
        Imported::of(texts[side]).map_err(|error| match error {
            Error::Parse { .. } | Error::Invalid { .. } => {
                Error::invalid("Tiled map", format!("{}: {error}", side_name(side)))
            }
            other => other,
        })
    });
    let imported = [base?, ours?, theirs?];
    let syntax = syntax_of(texts[OURS]);
    if texts.iter().any(|text| !text.is_empty() && syntax_of(text) != syntax) {
        let cause = "one is in XML and another in JSON: save all three in one syntax";
        return Err(Error::invalid("maps", cause).into());
    }
    if texts[OURS] == texts[BASE] || texts[THEIRS] == texts[BASE] {
        return Ok(texts[if texts[OURS] == texts[BASE] { THEIRS } else { OURS }].into());
    }
    let is_infinite =
        |side: usize| ["1", "true"].contains(&imported[side].summary.root.text("infinite"));
    if [BASE, THEIRS]
        .into_iter()
        .any(|side| !texts[side].is_empty() && is_infinite(side) != is_infinite(OURS))
    {
        return Err(Stop::because("the map was made finite or infinite, which can move its tiles"));
    }

    let (texts, roots) = parse_with_common_ids(texts, syntax, merging)?;
    let cutting = Cutting::new(syntax, is_infinite(OURS), &roots);
    let version = |side: usize| {
        Parts::cut(&texts[side], &roots[side], cutting)
            .map(|parts| Version::new(parts, &imported[side]))
    };
    let versions = &[version(BASE)?, version(OURS)?, version(THEIRS)?];

    let (tiles, tree) = (Tiles::new(versions, cutting.is_infinite)?, Tree::new(versions, merging)?);
    let (out, written) = Default::default();
    let mut writer = Writer { versions, cutting, tree, tiles, merging, out, written };
    writer.part(&Key::Map, None)?;
    if !reads_back(&writer)? {
        return Err(Stop::because("the two sides' changes to the map's text do not fit together"));
    }
    Ok(writer.out)
}

/// Returns the texts, in which one id now means one layer or object, and their roots.
fn parse_with_common_ids<'a>(
    texts: [&'a str; 3],
    syntax: Syntax,
    merging: &mut Merging,
) -> Result<([Cow<'a, str>; 3], [Node; 3])> {
    let parse =
        |text: &str| if text.is_empty() { Ok(Node::default()) } else { Node::parse(text, syntax) };
    let mut roots = [parse(texts[BASE])?, parse(texts[OURS])?, parse(texts[THEIRS])?];
    let mut texts = texts.map(Cow::from);
    // With no base, nothing shows that two things with one id were added apart.
    if texts[BASE].is_empty() {
        return Ok((texts, roots));
    }
    // A layer's text holds the ids of its objects, so those are settled first.
    for step in [renumber::follow, renumber::separate] {
        for kind in [Kind::Object, Kind::Layer] {
            let things =
                [BASE, OURS, THEIRS].map(|side| Things::new(kind, &texts[side], &roots[side]));
            let ids = step(kind, &things, merging);
            renumber::check_classes(&things, &ids, merging);
            let changed = (0..3).filter(|&side| !ids[side].is_empty());
            let changed: Vec<_> =
                changed.map(|side| (side, things[side].renumbered(&ids[side]))).collect();
            for (side, text) in changed {
                (roots[side], texts[side]) = (parse(&text)?, text.into());
            }
        }
    }
    Ok((texts, roots))
}

fn syntax_of(text: &str) -> Syntax {
    if text.trim_start().starts_with('{') { Syntax::Json } else { Syntax::Xml }
}

/// Whether the merged text is a map with the tiles and the tilesets that were chosen for it.
fn reads_back(writer: &Writer<'_, '_>) -> Result<bool> {
    let map = match Imported::of(&writer.out) {
        Err(Error::Parse { .. } | Error::Invalid { .. }) => return Ok(false),
        other => other?,
    };
    for (layer, areas) in map.layers.iter().zip(&writer.written) {
        for &(area, expected) in areas {
            if checksum(&map.ids(Some(layer), area)?) != expected {
                return Ok(false);
            }
        }
    }
    let chosen = &writer.versions[writer.tiles.tileset_side].imported.summary;
    Ok(map.layers.len() == writer.written.len() && map.summary.has_tilesets_of(chosen))
}
