//! A shared pixel canvas. Anyone may paint over HTTP, but moderation is only on standard input.
//!
//! The arguments are the world's file and the address to listen on. A painter's name is taken on trust, and
//! nothing limits how fast one paints. A public service would take the name from a login.

mod canvas;
mod http;

use std::sync::Arc;
use std::{env, io, thread};

use anyhow::{Result, bail};
use tokio::net::TcpListener;

use self::canvas::Canvas;

const COMMANDS: &str =
    "who AREA, revert AREA NAME..., mark AREA CASE or case X,Y, where an area is X,Y,WxH";

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let argument = |index, default: &str| env::args().nth(index).unwrap_or(default.into());
    let canvas = Arc::new(Canvas::open(&argument(1, "canvas.bworld"))?);
    let listener = TcpListener::bind(argument(2, "127.0.0.1:8080")).await?;
    println!("listening on http://{}", listener.local_addr()?);
    eprintln!("to moderate, type {COMMANDS}");

    let router = http::router(canvas.clone());
    thread::spawn(move || {
        for line in io::stdin().lines().map_while(Result::ok) {
            println!("{}", moderate(&canvas, &line).unwrap_or_else(|it| format!("error: {it}")));
        }
    });
    Ok(axum::serve(listener, router).await?)
}

/// Runs a moderator's command, and returns one line in which the names are quoted and escaped.
fn moderate(canvas: &Canvas, line: &str) -> Result<String> {
    Ok(match line.split_whitespace().collect::<Vec<_>>()[..] {
        ["who", area] => format!("{:?}", canvas.painters(area.parse()?)?),
        ["revert", area, ref authors @ ..] => {
            let (paints, skipped) = canvas.revert(area.parse()?, authors)?;
            format!(
                "found {paints} paints by {authors:?}, and left {skipped} that were painted over"
            )
        }
        ["mark", area, case] => {
            canvas.mark(area.parse()?, case.parse()?)?;
            "marked".into()
        }
        ["case", cell] => canvas.case(cell.parse()?)?.to_string(),
        _ => bail!("type {COMMANDS}"),
    })
}
