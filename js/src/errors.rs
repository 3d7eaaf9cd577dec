//! The library's errors and panics, as values that `package/engine.ts` turns into exceptions.

use std::sync::OnceLock;

use bytegrid::{Error, ErrorKind};
use wasm_bindgen::prelude::*;

use crate::records::object;

pub type Result<T = ()> = std::result::Result<T, Failure>;

pub struct Failure {
    kind: &'static str,
    message: String,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let kind = match error.kind() {
            ErrorKind::NoSuchLayer => "noSuchLayer",
            ErrorKind::State => "state",
            ErrorKind::Conflict => "conflict",
            ErrorKind::UpdateGap => "updateGap",
            ErrorKind::Diverged => "diverged",
            ErrorKind::Format => "format",
            ErrorKind::Damaged => "damaged",
            ErrorKind::Limit => "limit",
            ErrorKind::OutOfMemory => "outOfMemory",
            ErrorKind::AlreadyExists => "alreadyExists",
            ErrorKind::InUse => "inUse",
            ErrorKind::Io => "io",
            ErrorKind::Poisoned => "poisoned",
            _ => "invalid",
        };
        Self { kind, message: error.to_string() }
    }
}

impl From<Failure> for JsValue {
    fn from(failure: Failure) -> Self {
        object! { kind: failure.kind, message: failure.message }
    }
}

pub fn failure(kind: &'static str, message: impl Into<String>) -> Failure {
    Failure { kind, message: message.into() }
}

pub fn invalid(message: impl Into<String>) -> Failure {
    failure("invalid", message)
}

static PANIC: OnceLock<String> = OnceLock::new();

/// A panic cannot unwind here. It ends in a trap, which has no message of its own.
#[wasm_bindgen(start)]
fn keep_the_panic_message() {
    std::panic::set_hook(Box::new(|panic| drop(PANIC.set(panic.to_string()))));
}

#[wasm_bindgen]
pub fn panic_message() -> Option<String> {
    PANIC.get().cloned()
}
