//! What can reach what: floods, regions, distances, routes and lines of sight that respect walls.
//!
//! A [`Searcher`] answers them all by one [`Movement`] rule, straight from the packed bytes of any
//! kind of grid. Memory and time follow the area searched, so a short route is as quick on a file
//! of 2^40 cells as on a small grid.
//!
//! ```
//! use bytegrid::search::{Movement, Searcher};
//! use bytegrid::{Grid, Scope, Side};
//!
//! let mut grid = Grid::new((3, 2))?;
//! grid.set_wall((0, 0), Side::Right, true)?;
//!
//! let mut searcher = Searcher::new(Movement::new());
//! let route = searcher.route(&grid, (0, 0), (2, 0), Scope::ALL)?.expect("there is a way round");
//! assert_eq!(route.cost, 4.0);
//! assert_eq!(searcher.flood(&grid, (0, 0), Scope::ALL)?.cell_count(), 6);
//! # Ok::<(), bytegrid::Error>(())
//! ```

mod best_first;
mod distances;
mod flood;
mod ground;
mod jump;
mod jump_tiles;
mod meter;
mod movement;
mod regions;
mod route;
mod searcher;
mod sight;

pub use self::distances::Distances;
pub use self::flood::Flood;
pub use self::movement::Movement;
pub use self::regions::Regions;
pub use self::route::Route;
pub use self::searcher::Searcher;
