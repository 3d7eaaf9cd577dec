//! Leaving no temporary file behind when the command is told to stop.

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::low_level::emulate_default_handler;

/// From now on, a signal to stop first removes any unfinished file, and then ends the process as it
/// would have. If that cannot be set up, signals end the process at once.
pub fn clean_up_on_signals() {
    let (is_ready, ready) = std::sync::mpsc::channel();
    let watch = move || {
        // Signals are caught only once there is a thread to act on them.
        let Ok(wait) = catch_signals() else { return };
        let _ = is_ready.send(());
        let signal = wait();
        bytegrid::remove_unfinished_files();
        let _ = emulate_default_handler(signal);
    };
    if std::thread::Builder::new().stack_size(64 << 10).spawn(watch).is_ok() {
        let _ = ready.recv();
    }
}

/// Returns a function that waits for the first signal.
#[cfg(unix)]
fn catch_signals() -> std::io::Result<impl FnOnce() -> i32> {
    let wanted = [SIGINT, SIGTERM, signal_hook::consts::SIGHUP];
    let mut signals = signal_hook::iterator::Signals::new(
        wanted.into_iter().filter(|&signal| !is_ignored(signal)),
    )?;
    Ok(move || signals.forever().next().unwrap_or(SIGTERM))
}

/// `nohup`, and a script that starts a job in the background, ask for a signal to be ignored.
#[cfg(unix)]
#[allow(unsafe_code)]
fn is_ignored(signal: i32) -> bool {
    // SAFETY: all zeroes is a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}

/// On Windows, `signal-hook` can only set a flag.
#[cfg(not(unix))]
fn catch_signals() -> std::io::Result<impl FnOnce() -> i32> {
    use std::sync::Arc;
    use std::sync::atomic::{AtomicUsize, Ordering};

    let caught = Arc::new(AtomicUsize::new(0));
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register_usize(signal, caught.clone(), signal as usize)?;
    }
    Ok(move || {
        while caught.load(Ordering::Relaxed) == 0 {
            std::thread::sleep(std::time::Duration::from_millis(50));
        }
        caught.load(Ordering::Relaxed) as i32
    })
}
