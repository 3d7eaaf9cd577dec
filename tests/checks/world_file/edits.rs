//! Random edits of every kind that a world's file must store.

use bytegrid::world::{Layer, Transaction};
use bytegrid::{Area, Cell, Cut, Error, Flag, Kind, Result, Shape, Side, Terrain};

use super::super::dice::Dice;
use super::contents::GROUND;

/// Makes a few edits. Those that the world refuses are skipped, and the last always changes it.
pub fn edit(dice: &mut Dice<'_>, tx: &mut Transaction<'_>) -> Result<()> {
    for _ in 0..=dice.below(3) {
        if let Err(error @ (Error::Damaged { .. } | Error::Io { .. })) = edit_once(dice, tx) {
            return Err(error);
        }
    }
    let corner = GROUND[0].top_left();
    tx.set(corner, Cell::from_byte(tx.get(corner)?.to_byte().wrapping_add(1)))
}

fn edit_once(dice: &mut Dice<'_>, tx: &mut Transaction<'_>) -> Result<()> {
    let ground = GROUND[usize::from(dice.one_in(4))];
    let (x, y) = (dice.below(ground.width - 8), dice.below(ground.height - 8));
    let size = (1 + dice.below(ground.width - x), 1 + dice.below(ground.height - y));
    let part = Area::new((ground.x + x as i32, ground.y + y as i32), size);
    let (point, area) = (part.top_left(), if dice.one_in(4) { ground } else { part });
    let (mut noise, name, byte) = (dice.noise(), dice.pick(&["a", "b"]), dice.byte());
    let block = tx.blocks_in(ground)?.next().transpose()?.map_or(point, |block| block.origin);
    let count = area.cell_count() as usize;
    match dice.below(20) {
        0 => tx.set(point, Cell::from_byte(byte)),
        1 => tx.fill(area, dice.pick(&Terrain::ALL)),
        2 => tx.fill(area, Cell::from_byte(byte)),
        3 | 4 => {
            let cells: Vec<_> = noise.bytes(count).into_iter().map(Cell::from_byte).collect();
            tx.write(area, Layer::CELLS, &cells)
        }
        5 => tx.set_wall(point, dice.pick(&Side::ALL), true),
        6 | 7 => {
            let layer = tx.layer(name).or_else(|_| tx.add_layer(name, u32::from(byte)))?;
            let kinds = dice.pick(&[1, 2, 9, 200, u32::MAX]);
            tx.write(
                part,
                layer,
                &Vec::from_iter((0..part.cell_count()).map(|_| noise.below(kinds))),
            )
        }
        8 => tx.layer(name).and_then(|layer| tx.set_value(point, layer, u32::from(byte))),
        9 => {
            let layer = tx.edge_layer("doors").or_else(|_| tx.add_edge_layer("doors", false))?;
            tx.fill_edges(area, layer, byte % 4 > 0)
        }
        10 if dice.one_in(2) => tx.rename_layer("a", "b"),
        10 => tx.remove_layer(dice.pick(&["a", "b", "doors"])),
        11 | 12 => {
            let kind = Kind::new(format!("kind {byte}"), dice.pick(&Shape::TETROMINOES));
            let id = tx.declare_kind(kind, 1 + dice.below(2))?;
            let origin = tx.place_kind(point, id)?.origin;
            tx.set_block_data(origin, noise.bytes(byte.into()))
        }
        13 => tx.move_block(block, point).map(drop),
        14 => tx.hit(block).map(drop),
        15 => tx.set_data(point, noise.bytes(byte.into())),
        16 => {
            // The longest passes a batch of a checkpoint.
            let len = if dice.one_in(12) { 300_000 } else { dice.pick(&[0, 10, 5000, 20_000]) };
            tx.set_metadata(name, noise.bytes(len))
        }
        17 => tx.clear(area, Cut::LeaveOut),
        18 => tx.set_flag_name(Flag::F0, name),
        _ => {
            tx.set_bounds(dice.one_in(2).then(|| Area::new((-99, -(1 << 21)), (1 << 25, 1 << 22))))
        }
    }
}
