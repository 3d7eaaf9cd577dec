//! Progress on standard error, shown only on a terminal and cleared afterwards.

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
