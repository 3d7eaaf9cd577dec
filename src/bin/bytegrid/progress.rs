//! Progress on standard error, shown only on a terminal and cleared afterwards.

use std::panic::RefUnwindSafe;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

fn styled(bar: ProgressBar, what: &'static str, template: &str) -> ProgressBar {
    let style =
        ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    bar.with_style(style).with_message(what).with_finish(ProgressFinish::AndClear)
}

/// For work of a known length. With none, it counts bytes.
pub fn bar(what: &'static str, len: Option<u64>) -> ProgressBar {
    match len {
        Some(len) => styled(ProgressBar::new(len), what, "{msg} {wide_bar} {percent}% {eta}"),
        None => styled(ProgressBar::new_spinner(), what, "{spinner} {msg} {bytes}"),
    }
}

/// Shows a bar while `work` runs, and gives it a way to tell how much is done of how much.
pub fn track<T>(what: &'static str, work: impl FnOnce(Tracker) -> T) -> T {
    let bar = bar(what, Some(1));
    let shared = bar.clone();
    let result = work(Box::new(move |done, total| {
        shared.set_length(total);
        shared.set_position(done);
    }));
    bar.finish_and_clear();
    result
}

pub type Tracker = Box<dyn Fn(u64, u64) + Send + Sync + RefUnwindSafe>;

/// Shows a spinner while `work` runs.
pub fn spin<T>(what: &'static str, work: impl FnOnce() -> T) -> T {
    let spinner = styled(ProgressBar::new_spinner(), what, "{spinner} {msg} {elapsed}");
    if !spinner.is_hidden() {
        spinner.enable_steady_tick(Duration::from_millis(150));
    }
    let result = work();
    spinner.finish_and_clear();
    result
}
