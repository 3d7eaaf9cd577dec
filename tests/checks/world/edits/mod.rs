//! One random edit, made on a transaction and on its model.

mod blocks;
mod cells;
mod copies;
mod history;
mod layers;
mod schema;

use std::fmt::Debug;

use bytegrid::world::Transaction;
use bytegrid::{Area, Error, Point, Result};

use super::super::dice::Dice;
use super::model::Model;
use super::story::Story;

pub struct Editor<'a, 'dice, 'world> {
    pub dice: &'a mut Dice<'dice>,
    pub tx: &'a mut Transaction<'world>,
    /// Means nothing after an edit that was refused.
    pub model: Model,
    pub story: &'a Story,
}

impl Editor<'_, '_, '_> {
    /// Returns whether the edit was made.
    pub fn edit(&mut self) -> bool {
        match self.dice.below(40) {
            0..3 => self.set_cell(),
            3..5 => self.fill(),
            5..7 => self.set_walls(),
            7 => self.write_cells(),
            8..10 => self.set_data(),
            10..20 if !self.model.layers.is_empty() => self.edit_layer(),
            10..22 => self.edit_table(),
            22..26 => self.place_block(),
            26..29 => self.edit_block(),
            29 => self.edit_catalog(),
            30 => self.set_names(),
            31 => self.set_bounds(),
            32 => self.clear(),
            33..35 => self.paste(),
            35 => self.put_window(),
            36..39 => self.apply(),
            _ => self.restore(),
        }
    }

    /// Holds what the world said to what the model does. Only the budget may refuse an edit that the
    /// model allows.
    #[track_caller]
    fn agree<T: Debug + PartialEq>(
        &mut self,
        result: Result<T>,
        on_model: impl FnOnce(&mut Model) -> Option<T>,
    ) -> bool {
        match (result, on_model(&mut self.model)) {
            (Ok(found), expected) => {
                assert_eq!(Some(found), expected);
                true
            }
            (Err(Error::TransactionTooLarge { .. }), _) | (Err(_), None) => false,
            (Err(error), Some(_)) => panic!("a good edit was refused: {error}"),
        }
    }

    fn point(&mut self) -> Point {
        self.story.stage.point(self.dice, self.model.writable())
    }

    fn area(&mut self) -> Area {
        self.story.stage.area(self.dice, self.model.writable())
    }

    fn bytes(&mut self) -> Vec<u8> {
        vec![self.dice.below(3) as u8; self.dice.pick(&[0, 1, 1, 9, 3000])]
    }
}
