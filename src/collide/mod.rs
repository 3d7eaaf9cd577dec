//! Rays, and balls that never tunnel, against blocks, walls and solid terrain.
//!
//! The cost of a sweep follows the cells that it crosses, however many blocks there are.
//!
//! ```
//! use bytegrid::collide::{Collider, Space};
//! use bytegrid::{BlockId, Grid, Shape};
//!
//! let mut grid = Grid::new((28, 18))?;
//! grid.place_block((10, 2), BlockId::new(1)?, &Shape::rect((2, 1))?)?;
//! let collider = Collider::new(Space::new((0.0, 0.0), (20.0, 20.0))?).walls(true);
//!
//! let contact = collider.sweep(&grid, (220.0, 265.0), (220.0, -135.0), 5.0)?.expect("the brick is in the way");
//! assert_eq!((contact.time, contact.normal), (0.5, (0.0, 1.0).into()));
//! assert_eq!(contact.bounce((0.0, -400.0)), (0.0, 400.0).into());
//! for block in contact.blocks() {
//!     grid.hit(block.origin)?;
//! }
//! assert_eq!(grid.count_blocks(), 0);
//! # Ok::<(), bytegrid::Error>(())
//! ```

mod collider;
mod contact;
mod obstacles;
mod path;
mod scene;
mod space;
mod surface;
#[cfg(feature = "world")]
mod world;

pub use self::collider::Collider;
pub use self::contact::Contact;
pub use self::space::{Space, Vec2};
