//! Levels from Tiled, LDtk, spreadsheets and pictures, into worlds and back.
#![cfg(all(feature = "csv", feature = "ldtk", feature = "png", feature = "tiled"))]

mod corpus;
mod csv;
mod csv_labels;
mod ldtk;
mod ldtk_again;
mod merged_again;
mod merged_maps;
mod merged_tables;
mod merged_tiles;
mod pictures;
mod tiled_in;
mod tiled_meaning;
mod tiled_objects;
mod tiled_out;
mod tiled_sharing;
mod worlds;

use std::fmt::Debug;
use std::path::Path;

use bytegrid::formats::{
    self, Destination, ExportOptions, ImportOptions, MergedFile, Report, Source, WorldFormat,
};
use bytegrid::world::{Prefer, Value, View};
use bytegrid::{Area, Result, World, with_value_type};

/// Imports in one commit.
fn import_into(
    world: &mut World,
    source: &Source<'_>,
    set: impl FnOnce(ImportOptions) -> ImportOptions,
) -> Result<Report> {
    let (mut tx, options) = (world.begin()?, set(ImportOptions::new()));
    let result = formats::import(&mut tx, source, &options);
    // After an error too, which must leave nothing to commit.
    tx.commit().and(result)
}

fn import_with(
    source: &Source<'_>,
    set: impl FnOnce(ImportOptions) -> ImportOptions,
) -> Result<World> {
    let mut world = World::new();
    import_into(&mut world, source, |options| set(options.set_bounds(true)))?;
    Ok(world)
}

fn import(bytes: impl AsRef<[u8]>) -> Result<World> {
    import_with(&Source::bytes(bytes.as_ref()), |options| options)
}

fn import_file(path: impl AsRef<Path>) -> Result<World> {
    import_with(&Source::file(path)?, |options| options)
}

fn export_with(
    world: &View,
    format: WorldFormat,
    set: impl FnOnce(ExportOptions) -> ExportOptions,
) -> Result<Vec<u8>> {
    let (mut bytes, options) = (Vec::new(), set(ExportOptions::new().format(format)));
    formats::export(world, Destination::Stream(&mut bytes), &options).map(|_| bytes)
}

fn export_text(world: &View, format: WorldFormat) -> String {
    String::from_utf8(export_with(world, format, |options| options).unwrap()).unwrap()
}

fn export_file(
    world: &View,
    path: &Path,
    set: impl FnOnce(ExportOptions) -> ExportOptions,
) -> Result<Report> {
    let options = set(ExportOptions::new().replace(true));
    formats::export(world, Destination::File(path), &options)
}

fn names(world: &View) -> Vec<&str> {
    world.layers().iter().map(|layer| layer.name()).collect()
}

/// A layer's values in an area, in reading order.
fn values_in(world: &View, name: &str, area: Area) -> Vec<f64> {
    with_value_type!(world.layer_info(name).unwrap().value_type(), T => {
        let layer = world.layer::<T>(name).unwrap();
        area.positions().map(|point| world.value(point, layer).unwrap().to_f64()).collect()
    })
}

fn values(world: &View, name: &str) -> Vec<f64> {
    values_in(world, name, world.bounds().unwrap())
}

fn merge_for(prefer: Prefer, files: [impl AsRef<[u8]>; 3]) -> Result<MergedFile> {
    let [base, ours, theirs] = files.each_ref().map(|bytes| Source::bytes(bytes.as_ref()));
    formats::merge(&base, &ours, &theirs, prefer)
}

/// The text of a merge of a base, ours and theirs, which must have no conflict.
#[track_caller]
fn merged(files: [&str; 3]) -> String {
    let merged = merge_for(Prefer::Ours, files).unwrap();
    assert_eq!(merged.conflicts, []);
    String::from_utf8(merged.bytes).unwrap()
}

/// Checks that a merge has a conflict with these words. Returns its text with each side preferred.
#[track_caller]
fn conflicting(files: [&str; 3], words: &str) -> [String; 2] {
    [Prefer::Ours, Prefer::Theirs].map(|prefer| {
        let MergedFile { bytes, conflicts, .. } = merge_for(prefer, files).unwrap();
        assert!(conflicts.iter().any(|one| one.to_string().contains(words)), "{conflicts:?}");
        String::from_utf8(bytes).unwrap()
    })
}

/// The text as Windows, an old Mac and Notepad save it.
fn as_saved(text: &str) -> [Vec<u8>; 5] {
    [
        format!("\u{FEFF}{}", text.replace('\n', "\r\n")).into(),
        text.replace('\n', "\r").into(),
        format!("\n \n{}\n\n", text.replace('\n', " \n")).into(),
        format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        format!("{text}\x1A").into(),
    ]
}

#[track_caller]
fn assert_refused<T: Debug>(result: Result<T>, words: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(words), "{message:?} does not say {words:?}");
}
