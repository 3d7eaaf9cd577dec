//! Edit scripts, with one command a line.
//!
//! | Command | Does |
//! |---|---|
//! | `terrain X,Y NAME`, `terrain X,Y,WxH NAME` | sets the terrain of a cell or a rectangle |
//! | `wall X,Y SIDE on`, `wall X,Y SIDE off` | sets the wall `up`, `right`, `down` or `left` |
//! | `flags X,Y N` | sets all four flags, from 0 to 15 |
//! | `place X,Y ID WxH`, `place X,Y ID .##/##.` | places a block by its bounding box's top-left corner |
//! | `remove X,Y` | removes the block that covers the cell |
//! | `commit` | makes the edits so far durable |
//!
//! In a world, coordinates may be negative, and there are more commands:
//!
//! | Command | Does |
//! |---|---|
//! | `layer NAME TYPE [BLANK]`, `edge-layer NAME TYPE [BLANK]` | adds a layer, whose blank value is otherwise zero |
//! | `rename-layer NAME NAME`, `remove-layer NAME` | renames or removes a layer of either kind |
//! | `set NAME X,Y VALUE`, `set NAME X,Y,WxH VALUE` | sets a layer's value on a cell or an area |
//! | `edge NAME X,Y SIDE VALUE` | sets an edge layer's value |
//! | `data X,Y TEXT`, `block-data X,Y TEXT` | puts data on the cell, or on the block that covers it |
//! | `meta NAME TEXT` | stores metadata |
//! | `clear X,Y`, `clear X,Y,WxH` | makes everything there blank, and removes each block that it touches |
//! | `bounds X,Y,WxH`, `bounds none` | sets or removes the bounds |
//! | `author TEXT`, `note TEXT` | says who makes the commit in hand, and why, for the world's history |
//! | `commit deferred` | commits without waiting for the disk |
//! | `tag NAME` | tags the last commit |
//!
//! Letter case, extra spaces, blank lines and lines that start with `#` make no difference, except
//! in a layer's or metadata's NAME and in TEXT. A name with spaces goes in double quotes, within
//! which `\"` is a quote and `\\` a backslash. TEXT is the rest of the line, less the spaces at its
//! ends, and with none the data is removed. A line may have 8,192 bytes, or 2 MiB in a world.

mod edit;
#[cfg(feature = "mmap")]
mod grid;
mod lines;
mod words;
#[cfg(feature = "world")]
mod world;

#[cfg(feature = "mmap")]
pub use self::grid::run;
#[cfg(feature = "world")]
pub use self::world::run_on_world;
