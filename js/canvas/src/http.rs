//! The public side of the server: the page, updates for its replica, and paints.

use std::net::SocketAddr;
use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, Path, Request, State};
use axum::http::{Method, StatusCode};
use axum::routing::post;
use axum::{Router, middleware};
use bytegrid::world::Version;
use bytegrid::{Area, ErrorKind};
use tower_http::services::ServeDir;

use crate::canvas::{BOUNDS, Canvas, WHITE};

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/page");
const PACKAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../dist");
const MAX_BODY: usize = 256;
const MAX_NAME: usize = 32;
const MAX_VIEWPORT_SIDE: u32 = 256;

type Answer<T> = Result<T, StatusCode>;

pub fn router(canvas: Arc<Canvas>) -> Router {
    Router::new()
        .route("/update/{viewport}", post(update))
        .route("/paint/{cell}/{colour}", post(paint))
        .nest_service("/bytegrid", ServeDir::new(PACKAGE))
        .fallback_service(ServeDir::new(PAGE))
        .layer(DefaultBodyLimit::max(MAX_BODY))
        .layer(middleware::map_request(refuse_other_sites))
        .with_state(canvas)
}

/// The body is the version of the client's replica.
async fn update(
    State(canvas): State<Arc<Canvas>>,
    Path(viewport): Path<String>,
    version: Bytes,
) -> Answer<Vec<u8>> {
    let is_small = |area: &Area| area.width.max(area.height) <= MAX_VIEWPORT_SIDE;
    let viewport = required(viewport.parse().ok().filter(is_small))?;
    let version = required(Version::from_bytes(&version).ok())?;
    blocking(move || canvas.update(version, viewport)).await
}

/// The body is the painter's name, which a moderator must be able to type as one word.
async fn paint(
    State(canvas): State<Arc<Canvas>>,
    Path((cell, colour)): Path<(String, String)>,
    name: String,
) -> Answer<()> {
    let cell = required(cell.parse().ok().filter(|&cell| BOUNDS.contains(cell)))?;
    let colour = required(u32::from_str_radix(&colour, 16).ok().filter(|&rgb| rgb <= WHITE))?;
    let is_word = name.bytes().all(|letter| letter.is_ascii_alphanumeric());
    required((is_word && (1..=MAX_NAME).contains(&name.len())).then_some(()))?;
    blocking(move || canvas.paint(cell, colour, &name)).await
}

/// Another site could make a browser post here, or could point a name of its own at this server.
async fn refuse_other_sites(request: Request) -> Answer<Request> {
    let header = |name| request.headers().get(name).and_then(|value| value.to_str().ok());
    let host = header("host").unwrap_or_default();
    let is_address = host.replace("localhost", "127.0.0.1").parse::<SocketAddr>().is_ok();
    let is_own_page = header("origin") == Some(&format!("http://{host}"));
    match is_address && (is_own_page || request.method() == Method::GET) {
        true => Ok(request),
        false => Err(StatusCode::FORBIDDEN),
    }
}

fn required<T>(checked: Option<T>) -> Answer<T> {
    checked.ok_or(StatusCode::BAD_REQUEST)
}

/// Runs a call that may wait for the disk, on a thread of its own. The client gets only the status of an
/// error, since its text may name the secret layer.
async fn blocking<T: Send + 'static>(
    call: impl FnOnce() -> bytegrid::Result<T> + Send + 'static,
) -> Answer<T> {
    match tokio::task::spawn_blocking(call).await.expect("the call does not panic") {
        Ok(answer) => Ok(answer),
        Err(error) if error.kind() == ErrorKind::Diverged => Err(StatusCode::CONFLICT),
        Err(error) => {
            eprintln!("error: {error}");
            Err(StatusCode::INTERNAL_SERVER_ERROR)
        }
    }
}
