//! Positions, sizes, rectangles and the ways to turn them.

mod area;
mod point;
mod pos;
mod position;
mod rect;
mod scope;
mod side;
mod size;
mod transform;

pub use self::area::Area;
pub use self::point::Point;
pub use self::pos::Pos;
pub use self::position::Position;
#[cfg(feature = "world")]
pub(crate) use self::position::Unsigned;
pub use self::rect::Rect;
pub use self::scope::Scope;
pub use self::side::Side;
pub use self::size::Size;
pub use self::transform::Transform;
