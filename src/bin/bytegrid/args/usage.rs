//! Reading the arguments, and reporting wrong ones without echoing their control characters.

use std::ffi::OsString;
use std::fmt::Display;

use clap::error::ErrorKind;
use clap::{CommandFactory, Parser};

use super::Cli;

/// Exits after printing help, the version or a usage error.
pub fn parse() -> Cli {
    Cli::try_parse().unwrap_or_else(|error| {
        // `clap` quotes arguments as they are, so the message comes from a run on escaped ones.
        let escaped = Cli::try_parse_from(std::env::args_os().map(escape)).err();
        escaped.unwrap_or_else(|| clap::Error::new(error.kind()).with_cmd(&Cli::command())).exit()
    })
}

/// Exits with a usage error that the parser could not know of.
pub fn refuse(message: impl Display) -> ! {
    Cli::command().error(ErrorKind::InvalidValue, message).exit()
}

fn escape(argument: OsString) -> OsString {
    let text = argument.to_string_lossy();
    if text.contains(char::is_control) { text.escape_debug().to_string().into() } else { argument }
}
