//! One way into a world and one way out, for every format, and what the formats share.
#![cfg_attr(
    not(all(feature = "csv", feature = "ldtk", feature = "png", feature = "tiled")),
    allow(dead_code, reason = "each format uses only some of what they share")
)]

pub(crate) mod export;
pub(crate) mod format;
pub(crate) mod import;
#[cfg(any(feature = "ldtk", feature = "tiled"))]
pub(crate) mod json;
pub(crate) mod number;
pub(crate) mod sheet;
pub(crate) mod source;
pub(crate) mod target;
mod window;

use self::format::WorldFormat;
use crate::geometry::Area;

/// What an [`import`](import::import) or an [`export`](export::export) did.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// The format that was read or written.
    pub format: WorldFormat,
    /// The area round the cells.
    pub area: Area,
    /// The layers, in the file's order.
    pub layers: Vec<String>,
    /// What the user should know, such as what was left out. Each is safe to print.
    pub notes: Vec<String>,
}

impl Report {
    fn new(format: WorldFormat) -> Self {
        Self { format, area: Area::default(), layers: Vec::new(), notes: Vec::new() }
    }

    /// Adds a note that lists some names, if there are any.
    pub(crate) fn note_names(&mut self, what: &str, names: impl IntoIterator<Item: AsRef<str>>) {
        self.notes.extend(listed(names).map(|names| format!("{what}: {names}")));
    }
}

/// The first few names, quoted, or `None` if there are none.
pub(crate) fn listed(names: impl IntoIterator<Item: AsRef<str>>) -> Option<String> {
    let mut names = names.into_iter();
    let quoted =
        names.by_ref().take(8).map(|name| crate::encoding::notation::quoted(name.as_ref()));
    let first = quoted.reduce(|list, name| list + ", " + &name)?;
    Some(match names.count() {
        0 => first,
        more => format!("{first} and {more} more"),
    })
}
