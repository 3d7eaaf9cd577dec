//! Drawing grids and layers, for a terminal or as a picture.
//!
//! Flags with the names that the [formats](crate::formats) give them are drawn as what they are:
//! mines, starts and goals, swamps and trees.
//!
//! ```
//! use bytegrid::render::Drawing;
//! use bytegrid::{Grid, Terrain};
//!
//! let mut grid = Grid::new((2, 1))?;
//! grid.set_terrain((1, 0), Terrain::Water)?;
//! grid.enclose()?;
//! assert_eq!(Drawing::new(&grid).to_text()?, "┏━━━━━━━┓\n┃    ~~~┃\n┗━━━━━━━┛\n");
//! # Ok::<(), bytegrid::Error>(())
//! ```

#[cfg(feature = "png")]
mod canvas;
mod drawing;
#[cfg(feature = "png")]
mod font;
#[cfg(feature = "world")]
mod layer;
#[cfg(feature = "png")]
mod overview;
mod palette;
#[cfg(feature = "png")]
mod picture;
mod terminal;
#[cfg(all(feature = "png", feature = "world"))]
mod time_lapse;

pub use self::drawing::Drawing;
#[cfg(feature = "world")]
pub use self::layer::LayerDrawing;
#[cfg(all(feature = "png", feature = "world"))]
pub use self::time_lapse::TimeLapse;
