//! Patches keep a replica equal, undo exactly, and never leave a grid unsound. Redraw tracking
//! covers every change.

use bytegrid::{Flag, Grid, Patch, Size};

use super::dice::Dice;
use super::edits::{edit, world};

pub fn check(bytes: &[u8]) {
    check_at(Dice::new(bytes).size(), bytes);
}

pub fn check_at(size: Size, bytes: &[u8]) {
    let mut dice = Dice::new(bytes);
    let (mut grid, mut model) = world(&mut dice, size);
    let (mut replica, mut history) = (grid.clone(), Vec::new());
    grid.record_edits(true);
    grid.track_redraws(true);
    for _ in 0..6 {
        let before = grid.clone();
        (0..dice.below(4)).for_each(|_| edit(&mut dice, grid.view_mut(), &mut model, true));
        let patch = grid.take_patch().unwrap();
        assert_eq!(patch, Patch::between(&before, &grid).unwrap());
        assert_eq!(patch.is_empty(), before == grid);

        let changes = grid.take_redraws();
        let look = |grid: &Grid, pos| {
            (
                grid[pos],
                grid.walls(pos).unwrap(),
                grid.block_at(pos)
                    .unwrap()
                    .map(|block| (block, grid.catalog().get(block.id).cloned())),
            )
        };
        for pos in
            grid.bounds().positions().filter(|&pos| !changes.iter().any(|rect| rect.contains(pos)))
        {
            assert_eq!(look(&grid, pos), look(&before, pos), "{pos} is not among {changes:?}");
        }

        replica.apply(&Patch::from_bytes(&patch.to_bytes()).unwrap()).unwrap();
        assert!(replica == grid && replica.cell_bytes() == grid.cell_bytes());
        assert!(patch.is_empty() || replica.apply(&patch).is_err());
        history.push((before, patch));
    }
    // Undoing out of turn may be refused, but must do no harm.
    history.iter().for_each(|(_, patch)| apply_harmlessly(&mut grid, &patch.inverted()));
    for (before, patch) in history.iter().rev() {
        replica.apply(&patch.inverted()).unwrap();
        assert_eq!(replica, *before);
    }
}

/// Arbitrary bytes, and a real patch with changes, each with its checksum repaired.
pub fn check_bytes(bytes: &[u8]) {
    let mut dice = Dice::new(bytes);
    let size = Size::new(1 + dice.below(20), 1 + dice.below(20));
    let (before, mut model) = world(&mut dice, size);
    let mut after = before.clone();
    (0..=dice.below(3)).for_each(|_| edit(&mut dice, after.view_mut(), &mut model, true));
    let mut changed = Patch::between(&before, &after).unwrap().to_bytes();
    changed.truncate(changed.len() - 4);
    for _ in 0..=dice.below(3) {
        let at = dice.below(changed.len() as u32) as usize;
        changed[at] = dice.byte();
    }
    let _ = Patch::from_bytes(bytes);
    for mut message in [changed, [b"\x89BGP\x01", bytes].concat()] {
        message.extend(crc32fast::hash(&message).to_le_bytes());
        if let Ok(patch) = Patch::from_bytes(&message) {
            assert_eq!(patch.to_bytes(), message, "a patch has one encoding");
            apply_harmlessly(&mut before.clone(), &patch);
        }
    }
}

fn apply_harmlessly(grid: &mut Grid, patch: &Patch) {
    let before = grid.clone();
    if grid.apply(patch).is_err() {
        return assert_eq!(*grid, before);
    }
    // What can be rebuilt through the checked constructors is sound.
    let mut rebuilt = Grid::from_layers(
        grid.size(),
        grid.cell_bytes().to_vec(),
        grid.brick_bytes().map(<[u8]>::to_vec),
    )
    .unwrap();
    grid.walls_in(grid.bounds())
        .unwrap()
        .for_each(|(pos, side)| rebuilt.set_wall(pos, side, true).unwrap());
    Flag::ALL
        .into_iter()
        .for_each(|flag| rebuilt.set_flag_name(flag, grid.flag_name(flag)).unwrap());
    rebuilt.set_metadata(grid.metadata()).unwrap();
    rebuilt.set_catalog(grid.catalog().clone()).unwrap();
    assert_eq!(rebuilt, *grid);
    rebuilt.apply(&patch.inverted()).unwrap();
    assert_eq!(rebuilt, before);
}
