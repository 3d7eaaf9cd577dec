//! Minesweeper on the cell byte.
//!
//! A game is three flags, so it is saved, mapped and committed like any grid. Counts are not
//! stored: pass [`MINE`] to [`Grid::count_neighbours`](crate::Grid::count_neighbours) or
//! [`Grid::count_neighbours_into`](crate::Grid::count_neighbours_into). Walls and terrain play no part.
//!
//! ```
//! use bytegrid::Grid;
//! use bytegrid::mines::{self, Placement, Status};
//!
//! let mut board = Grid::new((9, 9))?;
//! let all = board.bounds();
//! mines::place(&mut board, all, Placement::new(10, 7).clear_around((4, 4)))?;
//!
//! let opening = mines::reveal(&mut board, (4, 4))?;
//! assert!(opening.count >= 9);
//! assert_eq!(board.count_neighbours((4, 4), mines::MINE)?, 0);
//! assert_ne!(mines::status(&board, all)?, Status::Lost);
//! # Ok::<(), bytegrid::Error>(())
//! ```

mod cascade;
mod flags;
mod limit;
mod place;
mod play;
mod three_bv;

pub use self::cascade::{Revealed, reveal_from};
pub use self::flags::{FLAG_NAMES, MARKED, MINE, REVEALED, is_minefield};
pub use self::place::{Placement, place, positions};
pub use self::play::{Status, chord, reveal, status, toggle_mark};
pub use self::three_bv::three_bv;
