//! World files with changed bytes and repaired checksums are refused, or are sound.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use bytegrid::testing::NoSync;
use bytegrid::world::{Keep, Selection};
use bytegrid::{Area, Result, Snapshot, Terrain, WorldOptions};

use super::super::dice::Dice;
use super::contents::{Contents, GROUND};
use super::edits::edit;
use super::layout::{self, Kind};

pub fn check(bytes: &[u8]) {
    let (mut dice, dir) = (Dice::new(bytes), tempfile::tempdir().unwrap());
    let (path, changed) = (dir.path().join("world"), dir.path().join("changed"));
    let options = WorldOptions::new().disk(Arc::new(NoSync)).manual_upkeep().stretch_pages(3);
    let options = options.cache(1 << 20).replace(true);
    let sound = sound_file(&mut dice, &options, &path).unwrap();
    let parts = layout::parts(&sound);
    for _ in 0..8 {
        let mut file = sound.clone();
        for _ in 0..=dice.below(2) {
            let part = dice.pick(&parts);
            let reach = if part.kind == Kind::Header { 96 } else { dice.pick(&[8, 100, 1 << 20]) };
            let at = part.bytes.start + dice.below(part.bytes.len().min(reach) as u32) as usize;
            let any = dice.byte();
            file[at] = dice.pick(&[any, 0, 0xFF, file[at] ^ 1, file[at].wrapping_add(3)]);
            if part.kind == Kind::Header {
                file[at ^ 4096] = file[at];
            }
        }
        layout::reseal(&mut file, &parts);
        fs::write(&changed, file).unwrap();
        read_every_way(&mut dice, &options, &changed, &path);
    }
}

/// A file with tiles and, more often than not, a pending log. Half of them have history.
fn sound_file(dice: &mut Dice<'_>, options: &WorldOptions, path: &Path) -> Result<Vec<u8>> {
    let mut world = options.create(path)?;
    world.keep_history(dice.one_in(2).then(|| Keep::all().at_most(1 << 20)))?;
    for round in 0..3 + dice.below(4) {
        let mut tx = world.begin()?;
        edit(dice, &mut tx)?;
        tx.commit()?;
        if round == 2 {
            world.checkpoint()?;
        }
    }
    Ok(fs::read(path).unwrap())
}

fn read_the_past(now: &Snapshot) {
    for selection in [Selection::all(), Selection::area(GROUND[0])] {
        for entry in now.history(&selection).into_iter().flatten().flatten().take(8) {
            let _ = (entry.changes(), now.as_of(entry.time()).and_then(|then| Contents::of(&then)));
        }
    }
    let _ = now.to_bytes();
}

/// Nothing may panic, and a file that verifies must be copied, changed and closed without loss.
fn read_every_way(dice: &mut Dice<'_>, options: &WorldOptions, path: &Path, copy: &Path) {
    let Ok(snapshot) = options.reader(path).and_then(|reader| reader.latest()) else { return };
    read_the_past(&snapshot);
    let contents = Contents::of(&snapshot.without_past()).ok();
    let _ = (snapshot.extent(), snapshot.count(Area::ALL, Terrain::Lava), snapshot.count_blocks());
    let is_sound = snapshot.verify().is_ok();
    if is_sound {
        options.save(copy, &snapshot.without_past()).unwrap();
        assert!(Contents::of(&options.load(copy).unwrap()).ok() == contents);
    }
    let changed = options.open(path).and_then(|mut world| {
        let mut tx = world.begin()?;
        // The changed bytes may have set bounds that leave no room for the edits.
        let _ = edit(dice, &mut tx);
        tx.commit()?;
        world.compact()?;
        world.close()
    });
    if is_sound {
        changed.and_then(|()| options.load(path)).unwrap();
    }
}
