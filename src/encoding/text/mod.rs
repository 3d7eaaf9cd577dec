//! Text as people save it: bytes become text here, and text becomes lines.

mod decode;
mod line;
mod lines;
#[cfg(feature = "mmap")]
mod piped;

pub(crate) use self::decode::Text;
pub(crate) use self::line::{Line, is_blank};
pub(crate) use self::lines::Lines;
#[cfg(feature = "mmap")]
pub(crate) use self::piped::PipedLines;
