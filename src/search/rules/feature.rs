//! What a rule can be about.

use alloc::string::String;
use alloc::sync::Arc;

use crate::encoding::cell::Flag;
use crate::encoding::link::BlockId;

/// Something that a cell or an edge can have, for [`Rules`](super::Rules) to avoid or charge for.
///
/// | Made from | Who has it |
/// |---|---|
/// | a [`Flag`] | cells where it is set |
/// | a [`BlockId`] | the cells of blocks with that id |
/// | [`Feature::kind`] | the cells of blocks whose kind has that name, however damaged |
/// | a layer's handle or name | cells, or for an edge layer edges, where it is not zero |
/// | `Feature::compare`, `Feature::parse` | cells or edges where a layer's value passes a test |
#[derive(Clone, Debug, PartialEq)]
pub struct Feature(pub(crate) Subject);

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Subject {
    Flag(Flag),
    Block(BlockId),
    Kind(String),
    #[cfg(feature = "world")]
    Layer(LayerName, Option<super::comparison::ValueTest>),
}

/// How a value becomes a cost.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(not(feature = "world"), expect(dead_code, reason = "only worlds have layers"))]
pub(crate) enum Effect {
    /// This cost where the value is not zero.
    Extra(f64),
    Value,
    Table(Arc<[f64]>),
}

impl Feature {
    /// A block of the kind with this name.
    pub fn kind(name: impl Into<String>) -> Self {
        Self(Subject::Kind(name.into()))
    }

    /// The flag that has this name among a grid's or a world's four, or that is called `flag0` to `flag3`.
    pub fn flag_named(names: [&str; 4], name: &str) -> Option<Self> {
        let all = names.into_iter().chain(["flag0", "flag1", "flag2", "flag3"]);
        let (_, flag) = all.zip(Flag::ALL.iter().cycle()).find(|&(known, _)| known == name)?;
        (!name.is_empty()).then(|| (*flag).into())
    }
}

impl From<Flag> for Feature {
    fn from(flag: Flag) -> Self {
        Self(Subject::Flag(flag))
    }
}

impl From<BlockId> for Feature {
    fn from(id: BlockId) -> Self {
        Self(Subject::Block(id))
    }
}

/// A layer or an edge layer, made from its handle or its name.
#[cfg(feature = "world")]
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LayerName(pub(crate) Naming);

#[cfg(feature = "world")]
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Naming {
    Name(String),
    Id(u64),
}

#[cfg(feature = "world")]
mod layers {
    use super::{Feature, Flag, LayerName, Naming, Subject};
    use crate::error::{Error, Result};
    use crate::search::rules::comparison::{Comparison, ValueTest};
    use crate::world::{EdgeLayer, Layer, Number, Value, View};

    impl Feature {
        /// The cells, or for an edge layer the edges, whose value compares with `number` in this way.
        ///
        /// For a float layer, the number is first rounded to the layer's type. A value of NaN equals NaN,
        /// and is neither above nor below any number.
        ///
        /// ```
        /// use bytegrid::search::{Comparison, Feature, Rules};
        ///
        /// let robot = Rules::default().avoid(Feature::compare("occupancy", Comparison::Greater, 65));
        /// ```
        pub fn compare(
            layer: impl Into<LayerName>,
            comparison: Comparison,
            number: impl Into<Number>,
        ) -> Self {
            Self(Subject::Layer(layer.into(), Some(ValueTest::new(comparison, number.into()))))
        }

        /// Reads a layer's name, a [flag](Self::flag_named), or a test such as `occupancy>65`, and tries them in
        /// that order. The signs are `=`, `!=`, `<`, `<=`, `>` and `>=`.
        pub fn parse(world: &View, text: &str) -> Result<Self> {
            if world.layer_info(text).is_ok() {
                return Ok(text.into());
            } else if let Some(flag) =
                Self::flag_named(Flag::ALL.map(|it| world.flag_name(it)), text)
            {
                return Ok(flag);
            }
            let (name, test) = ValueTest::parse(world, text)?.ok_or_else(|| {
                let name = text.split(['=', '!', '<', '>']).next().unwrap_or(text);
                Error::NoSuchLayer { name: name.into() }
            })?;
            Ok(Self(Subject::Layer(name.into(), Some(test))))
        }
    }

    impl<T: Into<LayerName>> From<T> for Feature {
        fn from(layer: T) -> Self {
            Self(Subject::Layer(layer.into(), None))
        }
    }

    impl From<&str> for LayerName {
        fn from(name: &str) -> Self {
            Self(Naming::Name(name.into()))
        }
    }

    impl From<&String> for LayerName {
        fn from(name: &String) -> Self {
            name.as_str().into()
        }
    }

    impl<T: Value> From<Layer<T>> for LayerName {
        fn from(layer: Layer<T>) -> Self {
            Self(Naming::Id(layer.id))
        }
    }

    impl<T: Value> From<EdgeLayer<T>> for LayerName {
        fn from(layer: EdgeLayer<T>) -> Self {
            Self(Naming::Id(layer.id))
        }
    }
}
