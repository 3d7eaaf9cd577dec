//! The `bytegrid` command. It holds no grid logic: only arguments, output and progress.

mod args;
mod change;
mod exchange;
mod inspect;
mod interrupt;
mod make;
mod open;
mod progress;
mod streams;
mod usage;

use std::io::ErrorKind;
use std::process::ExitCode;

use anyhow::Result;
use clap::CommandFactory;

use crate::args::{Cli, Command};

fn main() -> ExitCode {
    let cli = usage::parse();
    let must_finish = matches!(cli.command, Command::Edit(_));
    match run(cli) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if is_closed_pipe(&error) && !must_finish => ExitCode::SUCCESS,
        Err(error) => {
            streams::note(format_args!("error: {error:#}{}", remedy(&error)));
            ExitCode::FAILURE
        }
    }
}

fn run(Cli { command, json }: Cli) -> Result<()> {
    interrupt::clean_up_on_signals();
    match command {
        Command::New(args) => make::new(&args),
        Command::Mines(args) => make::mines(&args),
        Command::Maze(args) => make::maze(&args),
        Command::Import(args) => exchange::import(&args),
        Command::Export(args) => exchange::export(&args),
        Command::Diff(args) => exchange::diff(&args),
        Command::Info { file } => inspect::info(&file, json),
        Command::Stats { file, three_bv } => inspect::stats(&file, three_bv, json),
        Command::Get { file, pos } => inspect::get(&file, pos, json),
        Command::Show { file, region } => inspect::show(&file, region),
        Command::Verify { file } => inspect::verify(&file, json),
        Command::Path(args) => inspect::path(&args, json),
        Command::Edit(target) => change::edit(&target),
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
        _ => "",
    }
}
