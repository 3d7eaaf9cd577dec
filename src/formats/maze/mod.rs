//! Micromouse mazes, in their three forms.

mod drawn;
mod lattice;
mod listed;
mod write;

pub(super) use self::drawn::is_drawn;
pub(super) use self::listed::{is_binary, is_nearly_binary, is_numeric};
pub(super) use self::write::{list_dropped, write};
use crate::encoding::flag_names::MAZE_FLAGS;
use crate::encoding::text::Text;
use crate::error::Result;
use crate::grid::Grid;

pub(super) fn read(bytes: &[u8]) -> Result<Grid> {
    let mut grid = if is_binary(bytes) {
        listed::read_binary(bytes)?
    } else {
        listed::check_not_nearly_binary(bytes)?;
        let text = Text::decode(bytes);
        if listed::has_six_numbers(&text) {
            listed::read_numeric(&text)?
        } else {
            drawn::read(&text)?
        }
    };
    MAZE_FLAGS.into_iter().try_for_each(|(flag, name)| grid.set_flag_name(flag, name))?;
    Ok(grid)
}
