//! Positions, sizes, rectangles and the ways to turn them.

mod pos;
mod rect;
mod scope;
mod side;
mod size;
mod transform;

pub use self::pos::Pos;
pub use self::rect::Rect;
pub use self::scope::Scope;
pub use self::side::Side;
pub use self::size::Size;
pub use self::transform::Transform;
