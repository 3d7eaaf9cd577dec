//! How large a file is once it has been closed.

use bytegrid::{Area, Result, Terrain, World};

use crate::{len, quick, scratch, write_noise};

fn closed_len(fill: impl FnOnce(&mut World) -> Result<()>) -> Result<u64> {
    let (_dir, path) = scratch();
    let mut world = quick().create(&path)?;
    fill(&mut world).and(world.close())?;
    println!("{} bytes", len(&path));
    Ok(len(&path))
}

#[test]
fn an_empty_world_takes_at_most_16_kib() -> Result<()> {
    assert!(closed_len(|_| Ok(()))? <= 16 << 10);
    let emptied = closed_len(|world| {
        [Terrain::Lava, Terrain::Grass].into_iter().try_for_each(|terrain| {
            let mut tx = world.begin()?;
            tx.fill(Area::new((-9, -9), (999, 999)), terrain).and(tx.commit()).map(drop)
        })
    });
    assert!(emptied? <= 16 << 10);
    Ok(())
}

#[test]
fn random_cells_take_at_most_two_percent_more_than_their_bytes() -> Result<()> {
    let band = |row| Area::new((0, row as i32 * 256), (2048, 256));
    for checkpoints in [false, true] {
        let len = closed_len(|world| {
            (0..8).try_for_each(|row| {
                write_noise(world, row, band(row))?;
                if checkpoints { world.checkpoint() } else { Ok(()) }
            })
        })?;
        assert!(len as f64 <= 1.02 * 2048.0 * 2048.0);
    }
    Ok(())
}

#[test]
fn a_hundred_scattered_patches_take_at_most_600_kib() -> Result<()> {
    for off_the_tiles in [0, 23] {
        let along =
            |i: u64, step: u64| (i * step % 1_000_003) as i32 / 64 * 64 - 500_032 + off_the_tiles;
        let patch = |i| Area::new((along(i, 618_033), along(i, 414_213)), (64, 64));
        let len = closed_len(|world| {
            (0..100).try_for_each(|i| write_noise(world, i, patch(i)).map(drop))
        })?;
        assert!(len <= 600 << 10);
    }
    Ok(())
}
