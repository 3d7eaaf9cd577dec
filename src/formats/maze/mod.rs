//! Micromouse mazes, in their three forms.

mod drawn;
pub(crate) mod flags;
mod lattice;
mod listed;
mod write;

pub(super) use self::lattice::is_drawn;
pub(super) use self::listed::{is_binary, is_numeric};
pub(super) use self::write::{list_dropped, write};
use super::text;
use crate::error::Result;
use crate::grid::Grid;

pub(super) fn read(bytes: &[u8]) -> Result<Grid> {
    let mut grid = if is_binary(bytes) {
        listed::read_binary(bytes)?
    } else {
        listed::check_not_nearly_binary(bytes)?;
        let text = text::decode(bytes)?;
        if is_numeric(&text) { listed::read_numeric(&text)? } else { drawn::read(&text)? }
    };
    flags::NAMES.into_iter().try_for_each(|(flag, name)| grid.set_flag_name(flag, name))?;
    Ok(grid)
}
