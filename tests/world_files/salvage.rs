//! One bad sector costs little, nothing automatic makes it worse, and `salvage` gets the rest out.

use std::fs;
use std::path::Path;

use bytegrid::world::{Changes, Snapshot, View};
use bytegrid::{Area, BlockId, Damage, Error, Result, Shape, World};

use crate::layout::{self, Kind};
use crate::{assert_refused, cells, furnish, len, noise, quick, scratch, write_noise};

const SECTOR: usize = 512;

/// The bytes of a file, and each of its commits. If it is not closed, the last three are in its log.
fn file_and_history(path: &Path, is_closed: bool) -> Result<(Vec<u8>, Vec<Snapshot>)> {
    let mut world = quick().manual_upkeep().stretch_pages(3).create(path)?;
    let mut history = vec![world.snapshot()];
    for round in 0..6 {
        if round % 2 == 0 {
            furnish(&mut world, round)?;
        } else {
            // Blocks across the edges of tiles, whose pieces could pass for whole blocks.
            let (mut tx, y) = (world.begin()?, 190 + 64 * i32::from(round));
            for x in (0..12).map(|column| 64 * column - 2) {
                tx.place_block((x, y), BlockId::new(99)?, &Shape::parse("####/#..#/#.##/#..#")?)?;
                tx.set_block_data((x, y), noise(x as u64, 90))?;
            }
            tx.set_metadata(&format!("notes {round}"), noise(7, 700))?;
            tx.commit_deferred()?;
        }
        history.push(World::from_bytes(world.to_bytes()?)?.snapshot());
        if round == 2 {
            world.compact()?;
        }
    }
    if is_closed {
        world.compact()?;
    }
    Ok((fs::read(path)?, history))
}

/// Each difference must be something that has become blank, in a place that was reported.
pub fn assert_only_named_losses(
    original: &Snapshot,
    salvaged: &Snapshot,
    lost: &[Damage],
) -> Result<()> {
    let is_named = |what: &str, at: Area| {
        lost.iter().any(|damage| matches!(damage, Damage::Area { part, area, .. } if part.contains(what) && area.covers(at)))
    };
    let is_all_named = |what: &str, at: Area| {
        is_named(what, at) || at.positions().all(|cell| is_named(what, cell.into()))
    };
    let changes = Changes::between(original, salvaged)?;
    for (area, _, new) in changes.cell_entries() {
        assert!(new.to_byte() == 0 && is_all_named("the cells", area), "{area} in {lost:?}");
    }
    for layer in changes.layers() {
        let blank = bytegrid::world::AnyLayer::find(salvaged, layer.name())?.blank();
        assert!(
            layer
                .entries()
                .all(|(area, _, _, new)| new == blank && is_all_named(layer.name(), area))
        );
    }
    for (origin, old, new) in changes.blocks() {
        let old = old.expect("no block appears");
        match new {
            None => assert!(old.footprint.positions().all(|at| is_named("the blocks", at.into()))),
            Some(new) => {
                assert!(new.footprint == old.footprint && new.data.is_none());
                assert!(is_named("data on blocks", origin.into()));
            }
        }
    }
    assert!(
        changes.data().all(|(at, _, new)| new.is_none() && is_named("data on cells", at.into()))
    );
    for (name, _, new) in changes.metadata() {
        assert!(new.is_none() && lost.iter().any(|damage| damage.to_string().contains(name)));
    }
    Ok(())
}

#[test]
fn with_any_one_sector_zeroed_salvage_gives_no_wrong_value_and_names_what_it_lost() -> Result<()> {
    for is_closed in [true, false] {
        let (dir, path) = scratch();
        let (sound, history) = file_and_history(&path, is_closed)?;
        let (rescued, options) = (dir.path().join("rescued"), quick().replace(true).cache(1 << 20));
        let (mut refusals, mut losses) = (0, 0);
        for start in (0..sound.len()).step_by(SECTOR) {
            let mut bytes = sound.clone();
            bytes[start..][..SECTOR].fill(0);
            fs::write(&path, &bytes)?;
            if let Err(error) = options.reader(&path) {
                assert!(!is_closed && error.to_string().contains("salvage the file"), "{error}");
                refusals += 1;
            }
            let report = options.salvage(&path, &rescued)?;
            let salvaged = options.load(&rescued)?;
            let has_repairs = report.lost.iter().any(|lost| matches!(lost, Damage::Area { .. }));
            assert_eq!(salvaged.commit_number(), report.commit + u64::from(has_repairs));
            let original = &history[report.commit as usize];
            assert_only_named_losses(original, &salvaged, &report.lost)?;
            let names_commits =
                report.lost.iter().any(|lost| lost.to_string().contains("commits after"));
            assert!(report.commit == 6 || names_commits, "sector at {start}");
            assert_eq!(salvaged.version() == original.version(), report.lost.is_empty());
            assert!(fs::read(&path)? == bytes);
            losses += usize::from(!report.lost.is_empty());
        }
        println!(
            "of {} sectors, {losses} lose something, and {refusals} stop it opening",
            sound.len() / SECTOR
        );
        assert!(losses > 10);
    }
    Ok(())
}

#[test]
fn salvage_takes_what_is_left_of_a_file_and_never_overwrites_it() -> Result<()> {
    let (dir, path) = scratch();
    let (rescued, (bytes, history)) = (dir.path().join("rescued"), file_and_history(&path, true)?);
    assert_refused(quick().replace(true).salvage(&path, &path), "the damaged file itself");
    fs::write(&path, &bytes[..bytes.len() - 4096])?;
    assert_refused(Snapshot::open(&path), "it is truncated");
    let lost = World::salvage(&path, &rescued)?.lost;
    assert_only_named_losses(&history[6], &Snapshot::open(&rescued)?, &lost)?;
    assert!(matches!(World::salvage(&path, &rescued), Err(Error::AlreadyExists { .. })));
    Ok(())
}

/// Spoils the top node of the cells in a world of 4 MB, commits some metadata, and closes it.
fn spoil_edit_and_close(
    path: &Path,
    spoil: fn(&mut [u8], &layout::Part),
) -> Result<(World, Result<()>)> {
    let mut original = World::new();
    write_noise(&mut original, 1, Area::new((0, 0), (2048, 2048)))?;
    let mut bytes = original.to_bytes()?;
    let top = layout::parts(&bytes).into_iter().rfind(|part| part.kind == Kind::Node).unwrap();
    spoil(&mut bytes, &top);
    fs::write(path, bytes)?;
    let mut world = quick().open(path)?;
    for seed in 0..9 {
        let mut tx = world.begin()?;
        tx.set_metadata("notes", noise(seed, 400_000)).and(tx.commit())?;
    }
    Ok((original, world.close()))
}

fn assert_same_cells(a: &View, b: &View) -> Result<()> {
    let area = Area::new((0, 0), (2048, 2048));
    assert!(cells(a, area)? == cells(b, area)?);
    Ok(())
}

#[test]
fn a_compaction_repairs_a_node_from_its_twin() -> Result<()> {
    let (_dir, path) = scratch();
    let spoilers: [fn(&mut [u8], &layout::Part); 2] =
        [|bytes, top| bytes[top.bytes.start] ^= 1, |bytes, top| bytes[top.twin.unwrap()] ^= 1];
    spoilers.into_iter().try_for_each(|spoil| {
        let (original, closed) = spoil_edit_and_close(&path, spoil)?;
        let repaired = closed.and(Snapshot::open(&path))?;
        repaired.verify().and(assert_same_cells(&repaired, &original))
    })
}

#[test]
fn nothing_automatic_destroys_the_tiles_below_a_damaged_node() -> Result<()> {
    let (dir, path) = scratch();
    let (original, closed) = spoil_edit_and_close(&path, |bytes, top| {
        [top.bytes.start, top.twin.unwrap()].into_iter().for_each(|at| bytes[at + 5] ^= 4);
    })?;
    assert_refused(closed, "could not be compacted");
    assert!(len(&path) > 4_000_000);

    let rescued = dir.path().join("rescued");
    assert_eq!(quick().salvage(&path, &rescued)?.lost, []);
    assert_same_cells(&*World::load(&rescued)?, &original)
}
