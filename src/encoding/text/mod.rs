//! Text as people save it: bytes become text here, and text becomes lines.

mod decode;
mod line;
mod lines;
#[cfg(any(feature = "mmap", feature = "world"))]
mod piped;
#[cfg(any(feature = "csv", feature = "tiled"))]
mod stream;

pub(crate) use self::decode::Text;
pub(crate) use self::line::{Line, is_blank};
pub(crate) use self::lines::Lines;
#[cfg(feature = "tiled")]
pub(crate) use self::lines::find_either;
#[cfg(any(feature = "mmap", feature = "world"))]
pub(crate) use self::piped::PipedLines;
#[cfg(any(feature = "csv", feature = "tiled"))]
pub(crate) use self::stream::TextStream;
