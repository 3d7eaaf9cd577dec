//! History in a file: what it costs, how it expires, and who sees it.

use std::fs;
use std::path::Path;
use std::time::{Duration, SystemTime};

use bytegrid::search::WorldSearcher;
use bytegrid::world::{Changes, Entry, Keep, Layer, Reader, Reduce, Selection, Zoom};
use bytegrid::{Area, Cell, Result, Snapshot, Terrain, World};
use rand_pcg::Pcg64Mcg;
use rand_pcg::rand_core::{Rng, SeedableRng};

use crate::{
    assert_refused, assert_same, cells, furnish, lava_at, len, noise, noisy_cells, quick, scratch,
    write_noise,
};

const DAY: Duration = Duration::from_secs(86_400);

pub fn commits(now: &Snapshot, selection: &Selection) -> Result<Vec<u64>> {
    now.history(selection)?.map(|entry| entry.map(|entry| entry.commit())).collect()
}

fn has(path: &Path, bytes: &[u8]) -> bool {
    fs::read(path).unwrap().windows(bytes.len()).any(|window| window == bytes)
}

fn day(number: u32) -> SystemTime {
    SystemTime::UNIX_EPOCH + DAY * (20_000 + number)
}

/// Sets random cells of a square at the origin, each in a commit of its own by one of many authors.
pub fn scribble(world: &mut World, side: u32, count: u32) -> Result<()> {
    let mut random = Pcg64Mcg::seed_from_u64(world.commit_number());
    for _ in 0..count {
        let mut tx = world.begin()?;
        let at = ((random.next_u32() % side) as i32, (random.next_u32() % side) as i32);
        let value = (u32::from(tx.get(at)?.to_byte()) + 1 + random.next_u32() % 31) % 32;
        tx.set(at, Cell::from_byte(value as u8))?;
        tx.set_author(&format!("user{}", random.next_u32() % 100_000))?;
        let commit = tx.commit_number() + 1;
        tx.set_time(
            day(0) + Duration::from_millis(15 * commit + u64::from(random.next_u32() % 15)),
        )?;
        tx.commit_deferred()?;
    }
    Ok(())
}

#[test]
fn every_kind_of_edit_can_be_read_back_from_the_log_a_checkpoint_and_a_backup() -> Result<()> {
    let (dir, path) = scratch();
    let mut world = quick().manual_upkeep().create(&path)?;
    world.keep_history(Keep::all())?;
    let mut snapshots = vec![world.snapshot()];
    for round in 0..4 {
        furnish(&mut world, round)?;
        snapshots.push(world.snapshot());
        if round == 1 {
            world.checkpoint()?;
        }
    }
    let mut tx = world.begin()?;
    tx.remove_layer("heat 1")?;
    tx.clear(Area::ALL, bytegrid::Cut::LeaveOut)?;
    tx.commit()?;
    snapshots.push(world.snapshot());

    let check = |now: Snapshot| -> Result<()> {
        for (commit, then) in (0..).zip(&snapshots) {
            assert_same(&*now.as_of(commit)?, then);
        }
        for (entry, pair) in now.history(&Selection::all())?.zip(snapshots.windows(2).rev()) {
            assert_eq!(entry?.changes()?, Changes::between(&pair[0], &pair[1])?);
        }
        assert_eq!(commits(&now, &Selection::all())?, [5, 4, 3, 2, 1]);
        now.verify()
    };
    check(world.snapshot())?;
    check(Reader::open(&path)?.latest()?)?;
    check(World::from_bytes(world.to_bytes()?)?.snapshot())?;
    world.compact()?;
    check(world.snapshot())?;

    let backup = dir.path().join("backup");
    world.as_of(3)?.save(&backup)?;
    let earlier = Snapshot::open(&backup)?;
    assert_eq!(commits(&earlier, &Selection::all())?, [3, 2, 1]);
    assert_same(&*earlier.as_of(1)?, &snapshots[1]);
    world.without_past().save(&backup)?;
    assert_refused(Snapshot::open(&backup)?.as_of(1), "keeps no history");
    Ok(())
}

#[test]
fn an_edit_of_one_cell_takes_at_most_twelve_bytes() -> Result<()> {
    const EDITS: u32 = 60_000;
    let ((_dir, path), all) = (scratch(), Area::new((0, 0), (192, 192)));
    let mut world = quick().manual_upkeep().log(1 << 20).create(&path)?;
    world.keep_history(Keep::all())?;
    let mut kept = Vec::new();
    for _ in 0..6 {
        kept.push((world.commit_number(), cells(&world, all)?));
        scribble(&mut world, all.width, EDITS / 6)?;
    }
    world.compact()?;
    let added = len(&path) - world.without_past().to_bytes()?.len() as u64;
    assert!(added <= 12 * u64::from(EDITS), "{added} bytes");
    assert!(world.history_size()?.abs_diff(added) < added / 20);
    // Each tile has had enough edits to get a keyframe.
    for (commit, then) in kept {
        assert!(cells(&*world.as_of(commit)?, all)? == then, "commit {commit}");
    }
    Ok(())
}

#[test]
fn a_wide_fill_keeps_the_old_tiles_by_reference() -> Result<()> {
    let ((_dir, path), noisy) = (scratch(), Area::new((0, 0), (1024, 1024)));
    let mut world = quick().manual_upkeep().create(&path)?;
    write_noise(&mut world, 1, noisy)?;
    world.keep_history(Keep::all())?;
    let before = len(&path);
    let mut tx = world.begin()?;
    tx.fill(Area::new((0, 0), (2048, 2048)), Cell::from_byte(1))?;
    tx.commit()?;
    world.checkpoint()?;
    assert!(len(&path) < before + (1 << 18), "the old tiles were written again");
    assert!(cells(&*world.as_of(1)?, noisy)? == noisy_cells(1, noisy));
    assert_eq!(world.as_of(1)?.get((2000, 5))?, Cell::default());
    assert_eq!(commits(&world, &Selection::area(Area::new((2000, 5), (1, 1))))?, [2]);
    Ok(())
}

#[test]
fn with_a_size_limit_the_file_levels_off() -> Result<()> {
    const LIMIT: u64 = 256 << 10;
    let ((_dir, path), tile) = (scratch(), Area::new((0, 0), (64, 64)));
    let options = quick().manual_upkeep().log(64 << 10).dead(64 << 10);
    let mut world = options.create(&path)?;
    world.keep_history(Keep::all().at_most(LIMIT))?;
    let mut peaks = [0; 2];
    for round in 0..20 * LIMIT / 4096 {
        write_noise(&mut world, round, tile)?;
        while world.upkeep(Duration::MAX)? {}
        let peak = &mut peaks[(round / (10 * LIMIT / 4096)) as usize];
        *peak = len(&path).max(*peak);
    }
    assert!(peaks[1] <= peaks[0] + peaks[0] / 10 && peaks[1] < 8 * LIMIT, "{peaks:?}");
    world.close()?;

    let now = Snapshot::open(&path)?;
    let (oldest, size) = (now.oldest_commit()?, now.history_size()?);
    assert!((LIMIT * 3 / 4..=LIMIT).contains(&size) && len(&path) < 2 * LIMIT, "{size}");
    assert!(cells(&*now.as_of(oldest)?, tile)? == noisy_cells(oldest - 1, tile));
    assert_refused(now.as_of(oldest - 1), &format!("the oldest commit that is kept is {oldest}"));
    Ok(())
}

#[test]
fn age_counts_from_the_commit_before_the_newest() -> Result<()> {
    let mut world = World::new();
    world.keep_history(Keep::for_time(3 * DAY))?;
    let mut commit_on = |time: Option<SystemTime>| {
        let x = world.commit_number() as i32;
        let mut tx = lava_at(&mut world, x)?;
        time.map_or(Ok(()), |time| tx.set_time(time))?;
        tx.commit()?;
        world.oldest_commit()
    };
    let oldest: Vec<_> =
        (0..7).map(|number| commit_on(Some(day(number)))).collect::<Result<_>>()?;
    assert_eq!(oldest, [0, 0, 0, 0, 0, 1, 2]);
    assert_refused(commit_on(Some(day(5))), "before that of commit 7");

    assert_eq!(world.as_of(day(4) + DAY / 2)?.commit_number(), 5);
    assert_eq!(world.as_of(day(1))?.commit_number(), 2);
    assert_refused(world.as_of(day(1) - Duration::from_micros(1)), "which is 2");
    let since =
        world.history(&Selection::all())?.since(day(5)).map(|entry| entry.map(|it| it.time()));
    assert_eq!(since.collect::<Result<Vec<_>>>()?, [day(6), day(5)]);
    Ok(())
}

#[test]
fn one_wrong_clock_erases_nothing() -> Result<()> {
    let mut world = World::new();
    world.keep_history(Keep::for_time(DAY))?;
    for x in 0..6 {
        let mut tx = lava_at(&mut world, x)?;
        if x == 2 {
            tx.set_time(SystemTime::now() + 3650 * DAY)?;
        }
        tx.commit()?;
    }
    assert_eq!(world.oldest_commit()?, 0);
    Ok(())
}

#[test]
fn what_is_forgotten_is_nowhere_in_the_file() -> Result<()> {
    let ((_dir, path), tile) = (scratch(), Area::new((0, 0), (64, 64)));
    let mut world = quick().create(&path)?;
    world.keep_history(Keep::all())?;
    // Noise does not deflate, so each secret is stored as it is.
    let secrets = [noise(1, 40), noise(2, 5000), noise(3, 4096)];
    let mut tx = world.begin()?;
    tx.set_data((5, 5), &secrets[0])?;
    tx.set_metadata("key", &secrets[1])?;
    tx.write(tile, Layer::CELLS, &noisy_cells(3, tile))?;
    tx.commit()?;
    let mut tx = world.begin()?;
    tx.set_data((5, 5), [])?;
    tx.set_metadata("key", [])?;
    tx.fill(tile, Cell::default())?;
    let removal = tx.commit()?;
    lava_at(&mut world, 1)?.commit()?;

    world.compact()?;
    assert!(secrets.iter().all(|secret| has(&path, secret)));
    world.forget_before(removal)?;
    assert!(!secrets.iter().any(|secret| has(&path, &secret[..7])));
    assert_eq!(commits(&world, &Selection::all())?, [3]);
    assert_eq!(world.as_of(removal)?.count(tile, Terrain::Lava)?, 0);
    assert_refused(world.as_of(1), "the oldest commit that is kept is 2");
    Ok(())
}

#[test]
fn lazy_commits_that_are_saved_together_are_one_entry() -> Result<()> {
    let (_dir, path) = scratch();
    let mut world = quick().manual_upkeep().save_within(Duration::MAX).create(&path)?;
    world.keep_history(Keep::all())?;
    let reader = Reader::open(&path)?;
    (0..3).try_for_each(|x| lava_at(&mut world, x)?.commit_lazy().map(drop))?;
    assert_eq!(commits(&world, &Selection::all())?, [3]);
    assert!(commits(&reader.latest()?, &Selection::all())?.is_empty());

    let mut tx = lava_at(&mut world, 3)?;
    tx.set_author("alice")?;
    tx.commit_lazy()?;
    let now = reader.latest()?;
    let entries: Vec<Entry> = now.history(&Selection::all())?.collect::<Result<_>>()?;
    let found: Vec<_> = entries.iter().map(|entry| (entry.commit(), entry.author())).collect();
    assert_eq!(found, [(4, Some("alice")), (3, None)]);
    assert_eq!(entries[1].changes()?.cell_count()?, 3);
    assert_refused(now.as_of(2), "the history goes from 0 to 3");
    Ok(())
}

#[test]
fn a_layer_that_is_left_out_is_kept_only_at_tags() -> Result<()> {
    let ((dir, path), area) = (scratch(), Area::new((0, 0), (8, 8)));
    let mut world = quick().create(&path)?;
    world.keep_history(Keep::all().except_layer("heat"))?;
    for tick in 1..=3_u8 {
        let mut tx = lava_at(&mut world, tick.into())?;
        let heat = tx.layer_or_add("heat", 0_u8)?;
        tx.set_value((1, 1), heat, tick)?;
        tx.commit()?;
        if tick == 1 {
            world.tag("first")?;
        }
    }
    let heat = world.layer::<u8>("heat")?;
    assert_eq!(world.as_of(1)?.value((1, 1), heat)?, 1);
    let then = world.as_of(2)?;
    assert_eq!(then.layers_left_out().collect::<Vec<_>>(), ["heat"]);
    assert_refused(then.layer::<u8>("heat"), "kept only at tags");
    assert!(
        then.value((1, 1), heat).is_err() && Changes::between(&then, &world)?.layers().is_empty()
    );

    // A copy that lacks the layer would never be sent it, so it must not pass for a replica.
    then.save(dir.path().join("copy"))?;
    assert_refused(quick().mirror(dir.path().join("copy"), &world), "replica");

    for selection in [Selection::area(area), Selection::all()] {
        let mut tx = world.begin()?;
        tx.restore_within(&selection, &then)?;
        assert_eq!((tx.value((1, 1), heat)?, tx.count(area, Terrain::Lava)?), (3, 2));
    }
    world.keep_history(Keep::all())?;
    assert_refused(world.as_of(2)?.layer::<u8>("heat"), "kept only at tags");
    Ok(())
}

#[test]
fn the_past_of_a_fork_does_not_reach_the_cache_of_its_file() -> Result<()> {
    let ((_dir, path), tile) = (scratch(), Area::new((0, 0), (64, 64)));
    let mut world = quick().manual_upkeep().create(&path)?;
    world.keep_history(Keep::all())?;
    write_noise(&mut world, 1, tile)?;
    let mut fork = world.fork();
    write_noise(&mut world, 2, tile)?;
    world.checkpoint()?;
    write_noise(&mut fork, 3, tile)?;
    write_noise(&mut fork, 4, tile)?;
    assert!(cells(&*fork.as_of(2)?, tile)? == noisy_cells(3, tile));
    assert!(cells(&world, tile)? == noisy_cells(2, tile));
    Ok(())
}

#[test]
fn labels_have_limits() -> Result<()> {
    let mut world = World::new();
    let mut tx = world.begin()?;
    tx.set_author(&"a".repeat(255))?;
    tx.set_note(&"n".repeat(65_535))?;
    assert_refused(tx.set_author(&"a".repeat(256)), "255");
    assert_refused(tx.set_author("alice\0 is not my name"), "a NUL");
    assert_refused(tx.set_note(&"n".repeat(65_536)), "65535");
    assert_refused(tx.set_time(SystemTime::UNIX_EPOCH - DAY), "1970");
    assert_refused(tx.set_time(day(3_000_000)), "9999");
    drop(tx);
    assert_refused(world.keep_history(Keep::all().except_layer("")), "empty");
    Ok(())
}

#[test]
fn a_past_snapshot_is_an_ordinary_one() -> Result<()> {
    let ((_dir, path), area) = (scratch(), Area::new((0, 0), (256, 256)));
    let mut world = quick().manual_upkeep().create(&path)?;
    world.keep_history(Keep::all())?;
    let mut snapshots = Vec::new();
    for length in [50, 200, 120] {
        let mut tx = world.begin()?;
        tx.fill(area, Terrain::Grass)?;
        tx.fill(Area::new((100, -length), (1, 2 * length as u32)), Terrain::Rock)?;
        tx.commit()?;
        snapshots.push(world.snapshot());
    }
    world.checkpoint()?;

    // The searcher and the zoom keep what they have worked out, and trust commit numbers to tell what is stale.
    let (mut searcher, points) = (WorldSearcher::default(), Vec::from_iter(area.positions()));
    let mut zoom = Zoom::terrain(&world, area, 4, Reduce::Max)?;
    for commit in [1, 3, 2, 1, 2] {
        let (then, kept) = (world.as_of(commit)?, &snapshots[commit as usize - 1]);
        let cost = |searcher: &mut WorldSearcher, view: &Snapshot| {
            searcher.route(view, (0, 0), (200, 0)).map(|route| route.map(|route| route.cost))
        };
        assert_eq!(cost(&mut searcher, &then)?, cost(&mut WorldSearcher::default(), kept)?);
        zoom.update(&then)?;
        let fresh = Zoom::terrain(kept, area, 4, Reduce::Max)?;
        assert!((0..64).all(|y| zoom.get((25, y)) == fresh.get((25, y))));
        let mut gathered = vec![Cell::default(); points.len()];
        then.values_at(&points, Layer::CELLS, &mut gathered)?;
        assert!(gathered == cells(kept, area)?);
        then.verify()?;

        let mut replica = World::new();
        replica.catch_up(&then)?;
        assert_same(&replica, kept);
        replica.catch_up(&world)?;
        assert_same(&replica, &world);
    }
    Ok(())
}
