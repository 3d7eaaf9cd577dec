//! The `bytegrid` command. It holds no grid logic: only arguments, output and progress.

mod args;
mod commands;
mod interrupt;
mod open;
mod progress;
mod report;
mod sketch;
mod streams;
mod times;

use std::io::ErrorKind;
use std::process::ExitCode;

use anyhow::Result;
use clap::CommandFactory;

use crate::args::{Cli, Command, Mirror};
use crate::commands::{
    change, copy, diff, export, get, history, import, info, make, merge, path, revert, show, stats,
    tag,
};

fn main() -> ExitCode {
    let cli = args::parse();
    let must_finish =
        matches!(cli.command, Command::Edit(_) | Command::Mirror(Mirror { follow: true, .. }));
    match run(cli) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if is_closed_pipe(&error) && !must_finish => ExitCode::SUCCESS,
        Err(error) => {
            streams::note(format_args!("error: {error:#}{}", remedy(&error)));
            ExitCode::FAILURE
        }
    }
}

fn run(Cli { command, json, as_of }: Cli) -> Result<()> {
    interrupt::clean_up_on_signals();
    if let Some(revision) = as_of {
        let Some(file) = command.file_to_read() else {
            args::refuse("--as-of is for the commands that read one commit of one world");
        };
        open::expect_world(file, "--as-of")?;
        open::read_worlds_as_of(revision);
    }
    match command {
        Command::New(args) => make::new(&args),
        Command::Mines(args) => make::mines(&args),
        Command::Maze(args) => make::maze(&args),
        Command::Import(args) => import::import(&args, json),
        Command::Export(args) => export::export(&args),
        Command::Diff(args) => diff::diff(&args, json),
        Command::Merge(args) => merge::merge(&args, json),
        Command::Backup(args) => copy::backup(&args, json),
        Command::Salvage(args) => copy::salvage(&args, json),
        Command::Mirror(args) => copy::mirror(&args, json),
        Command::Info { file } => info::info(&file, json),
        Command::Verify { file } => info::verify(&file, json),
        Command::Stats(args) => stats::stats(&args, json),
        Command::Get { file, cell } => get::get(&file, &cell, json),
        Command::Meta { file, name } => get::meta(&file, &name, json),
        Command::Show(args) => show::show(&args, json),
        Command::Path(args) => path::path(&args, json),
        Command::Edit(target) => change::edit(&target, json),
        Command::Tag(args) => tag::tag(&args, json),
        Command::History(args) => history::history(&args, json),
        Command::Log(args) => history::log(&args, json),
        Command::Revert(args) => revert::revert(&args, json),
        Command::Compact { file } => change::compact(&file, json),
        Command::Apply { target, patch } => change::apply(&target, &patch),
        Command::AddBricks { file } => change::add_bricks(&file),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "bytegrid", &mut script);
            streams::print(String::from_utf8(script)?)
        }
    }
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let cause = match error.downcast_ref() {
        Some(bytegrid::Error::Stream(cause)) => Some(cause),
        _ => error.downcast_ref::<std::io::Error>(),
    };
    cause.is_some_and(|cause| cause.kind() == ErrorKind::BrokenPipe)
}

/// The option that gets round an error, which the library cannot know of.
fn remedy(error: &anyhow::Error) -> &'static str {
    let cause = match error.downcast_ref() {
        Some(bytegrid::Error::Script { cause, .. }) => Some(&**cause),
        other => other,
    };
    match cause {
        Some(bytegrid::Error::AlreadyExists { .. }) => ": pass --force to replace it",
        Some(bytegrid::Error::Lossy { .. }) => ": pass --lossy to write it anyway",
        Some(bytegrid::Error::TransactionTooLarge { .. }) => ", or raise --memory",
        Some(bytegrid::Error::MemoryLimit { .. }) => "; --memory sets that limit",
        Some(bytegrid::Error::NoSuchLayer { .. }) => ": `bytegrid info` lists the layers",
        Some(bytegrid::Error::Diverged { .. }) => ": pass --force to replace it",
        _ => "",
    }
}
