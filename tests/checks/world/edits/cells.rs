//! Edits to cells, walls and the data on cells.

use bytegrid::world::Layer;
use bytegrid::{Area, Cell, Cut, Flag, Pattern, Side, Terrain};

use super::super::model::{Model, Spot, require};
use super::Editor;

impl Editor<'_, '_, '_> {
    pub fn set_cell(&mut self) -> bool {
        let (point, cell) = (self.point(), Cell::from_byte(self.dice.byte()));
        let (terrain, flag) = (self.dice.pick(&Terrain::ALL), self.dice.pick(&Flag::ALL));
        let (result, paint) = match self.dice.below(4) {
            0 => (self.tx.set(point, cell), cell.into()),
            1 => (self.tx.set_terrain(point, terrain), terrain.into()),
            2 => (self.tx.set_flags(point, cell.flags()), Pattern::ANY.with_flags_of(cell)),
            _ => {
                let on = cell.flag(flag);
                (self.tx.set_flag(point, flag, on), Pattern::ANY.with_flag(flag, on))
            }
        };
        self.agree(result, |model| model.replace(point.into(), Pattern::ANY, paint).map(drop))
    }

    pub fn fill(&mut self) -> bool {
        let (area, from, to) = (self.area(), self.dice.pattern(), self.dice.pattern());
        if self.dice.one_in(2) {
            let result = self.tx.replace(area, from, to);
            return self.agree(result, |model| model.replace(area, from, to));
        }
        let result = self.tx.fill(area, to);
        self.agree(result, |model| model.replace(area, Pattern::ANY, to).map(drop))
    }

    pub fn write_cells(&mut self) -> bool {
        let area = self.area();
        let bytes = self.dice.noise().bytes(area.cell_count() as usize);
        let cells: Vec<_> = bytes.into_iter().map(Cell::from_byte).collect();
        let result = self.tx.write(area, Layer::CELLS, &cells);
        self.agree(result, |model| {
            area.positions().zip(cells).for_each(|(point, cell)| model.set_cell(point, cell));
            model.allows(area)
        })
    }

    pub fn set_walls(&mut self) -> bool {
        let (side, on) = (self.dice.pick(&Side::ALL), !self.dice.one_in(3));
        if self.dice.one_in(2) {
            let point = self.point();
            let result = self.tx.set_wall(point, side, on);
            return self.agree(result, |model| {
                model.walls.set(Spot::edge(point, side), on);
                model.allows(point)
            });
        }
        let area = self.area();
        let result = self.tx.set_border(area, on);
        self.agree(result, |model| {
            for spot in Spot::all_in(area, true) {
                if area.contains(spot.point()) != area.contains(spot.other_point()) {
                    model.walls.set(spot, on);
                }
            }
            model.allows(area)
        })
    }

    pub fn set_data(&mut self) -> bool {
        let (point, data) = (self.point(), self.bytes());
        let result = self.tx.set_data(point, &data);
        self.agree(result, |model| {
            model.data.set(Spot::cell(point), data);
            model.allows(point)
        })
    }

    pub fn clear(&mut self) -> bool {
        let area = if self.dice.one_in(8) { self.model.writable() } else { self.area() };
        let cut = self.dice.pick(&[Cut::LeaveOut, Cut::Refuse]);
        let result = self.tx.clear(area, cut);
        self.agree(result, |model| {
            model.retain(|spot| !spot.touches(area));
            model.clear_blocks(area, cut).and(model.allows(area))
        })
    }
}

impl Model {
    fn replace(&mut self, area: Area, from: Pattern, to: Pattern) -> Option<u64> {
        self.allows(area)?;
        let points: Vec<_> =
            area.positions().filter(|&point| from.matches(self.cell(point))).collect();
        points.iter().for_each(|&point| self.set_cell(point, to.apply(self.cell(point))));
        Some(points.len() as u64)
    }

    pub fn clear_blocks(&mut self, area: Area, cut: Cut) -> Option<()> {
        require(cut == Cut::LeaveOut || !self.blocks.iter().any(|block| block.is_cut_by(area)))?;
        self.blocks.retain(|block| !block.touches(area));
        Some(())
    }
}
