//! What a block id stands for.

use alloc::string::String;

use crate::encoding::link::BlockId;
use crate::encoding::shape::Shape;

/// What a hit does to a block.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum OnHit {
    /// It is removed.
    #[default]
    Break,
    /// Nothing: it cannot be broken.
    Nothing,
    /// It takes another id, and keeps its cells. This is how damage is stored.
    Become(BlockId),
}

/// A kind of block: an entry of the [`Catalog`](crate::Catalog).
///
/// ```
/// use bytegrid::{Kind, OnHit, Shape};
///
/// let steel = Kind::new("steel", Shape::rect((4, 1))?).with_colour([160, 170, 180]).with_on_hit(OnHit::Nothing);
/// assert_eq!(steel.shape.size().width, 4);
/// # Ok::<(), bytegrid::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Kind {
    /// A name of up to 255 bytes. It need not be unique.
    pub name: String,
    /// The usual shape. A block of this kind may be placed in any other.
    pub shape: Shape,
    /// Red, green and blue.
    pub colour: [u8; 3],
    /// The application's tag, of up to 255 bytes, for what the block drops. Empty for nothing.
    pub effect: String,
    /// What a hit does.
    pub on_hit: OnHit,
}

impl Kind {
    /// A brick-red kind that breaks at one hit and drops nothing.
    pub fn new(name: impl Into<String>, shape: Shape) -> Self {
        Self {
            name: name.into(),
            shape,
            colour: [200, 90, 70],
            effect: String::new(),
            on_hit: OnHit::Break,
        }
    }

    /// The same kind in another colour.
    #[must_use]
    pub fn with_colour(self, colour: [u8; 3]) -> Self {
        Self { colour, ..self }
    }

    /// The same kind with another effect.
    #[must_use]
    pub fn with_effect(self, effect: impl Into<String>) -> Self {
        Self { effect: effect.into(), ..self }
    }

    /// The same kind with another response to a hit.
    #[must_use]
    pub fn with_on_hit(self, on_hit: OnHit) -> Self {
        Self { on_hit, ..self }
    }
}
