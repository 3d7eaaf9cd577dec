//! The policy that says how much history a world keeps.

use std::collections::BTreeSet;
use std::time::Duration;

use crate::encoding::reader::Reader;
use crate::error::{Error, Result};
use crate::world::schema::{MAX_LAYERS, check_name};
use crate::world::wire::Put;

/// How much history a world keeps, for [`World::keep_history`](crate::World::keep_history).
///
/// The oldest commits expire by themselves once they pass either limit.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Keep {
    age: Option<Duration>,
    max_size: Option<u64>,
    excepted: BTreeSet<String>,
}

impl Keep {
    /// Every commit, for ever.
    pub fn all() -> Self {
        Self { age: None, max_size: None, excepted: BTreeSet::new() }
    }

    /// The commits of this much time.
    ///
    /// Age counts from the commit before the newest. So nothing expires while the world is not being
    /// changed, and one wrong reading of the clock erases nothing.
    pub fn for_time(age: Duration) -> Self {
        Self { age: Some(age), ..Self::all() }
    }

    /// Keeps no more than about this many bytes. The size is checked at each checkpoint, compaction and
    /// close, and in memory after every few commits.
    pub fn at_most(self, bytes: u64) -> Self {
        Self { max_size: Some(bytes), ..self }
    }

    /// Leaves out the layer with this name, such as one that a simulation rewrites at each tick. Only
    /// [tags](crate::World::tag) then have its past values.
    pub fn except_layer(mut self, name: &str) -> Self {
        self.excepted.insert(name.into());
        self
    }

    /// The limit on age, if there is one.
    pub fn age(&self) -> Option<Duration> {
        self.age
    }

    /// The limit on size in bytes, if there is one.
    pub fn max_size(&self) -> Option<u64> {
        self.max_size
    }

    /// The names of the layers that are left out.
    pub fn excepted_layers(&self) -> impl Iterator<Item = &str> {
        self.excepted.iter().map(String::as_str)
    }

    pub(super) fn without_size_limit(&self) -> Self {
        Self { max_size: None, ..self.clone() }
    }

    pub(super) fn excepts(&self, name: &str) -> bool {
        self.excepted.contains(name)
    }

    pub(super) fn check(&self) -> Result<()> {
        if self.excepted.len() > MAX_LAYERS {
            let cause = format!("at most {MAX_LAYERS} layers can be left out");
            return Err(Error::invalid("history", cause));
        }
        self.excepted_layers().try_for_each(check_name)
    }

    pub(super) fn encode(&self, out: &mut Vec<u8>) {
        out.option(self.age, |out, age| {
            out.varint(age.as_secs());
            out.varint(age.subsec_nanos().into());
        });
        out.option(self.max_size, Put::varint);
        out.list(self.excepted.iter(), |out, name| out.put_text(name));
    }

    pub(super) fn decode(input: &mut Reader<'_>) -> Option<Self> {
        let age = input.option(|input| {
            Duration::from_secs(input.varint()?).checked_add(Duration::from_nanos(input.varint()?))
        })?;
        let max_size = input.option(Reader::varint)?;
        let names = input.list(MAX_LAYERS, |input| input.text().map(String::from))?;
        Some(Self { age, max_size, excepted: names.into_iter().collect() })
    }
}
