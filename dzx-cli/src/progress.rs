//! Runs a write with a progress bar, and so that Ctrl-C undoes it.

use std::{
    ops::ControlFlow,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use dzx_core::{
    Error,
    files::{Progress, Step, WriteOptions, Written},
};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::console::Console;

/// Work that ends sooner than this shows no bar.
const PATIENCE: Duration = Duration::from_millis(300);

/// Past a limit on file size, a write then fails as on a full disk, and can be undone.
pub fn survive_size_limit() {
    #[cfg(unix)]
    let _ =
        signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Arc::new(AtomicBool::new(false)));
}

/// Calls `write` with `writing` and a listener for progress, then prints its notes.
pub fn watched(
    console: &mut Console,
    writing: WriteOptions,
    write: impl FnOnce(&WriteOptions) -> Result<Written, Error>,
) -> Result<Written, Error> {
    // Until now Ctrl-C could simply end the program.
    let interrupted = Arc::new(AtomicBool::new(false));
    #[cfg(unix)]
    let _ = signal_hook::flag::register(signal_hook::consts::SIGHUP, interrupted.clone());
    for &signal in signal_hook::consts::TERM_SIGNALS {
        let _ = signal_hook::flag::register(signal, interrupted.clone());
    }
    let (start, shown) = (Instant::now(), console.shows_progress());
    let bar: Mutex<Option<(Step, ProgressBar)>> = Mutex::new(None);
    let listen = |progress: Progress| {
        if shown
            && start.elapsed() > PATIENCE
            && let Ok(mut bar) = bar.lock()
        {
            bar.take_if(|(step, _)| *step != progress.step);
            bar.get_or_insert_with(|| (progress.step, new_bar(progress)))
                .1
                .set_position(progress.done);
        }
        if interrupted.load(Ordering::Relaxed) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    };
    let written = write(&WriteOptions { progress: Some(&listen), ..writing });
    drop(bar);
    written.inspect(|written| written.notes.iter().for_each(|note| console.warning(note)))
}

fn new_bar(progress: Progress) -> ProgressBar {
    let template = match progress.step {
        Step::Image => "writing the image {wide_bar} {bytes}/{total_bytes}, {eta} left",
        Step::Files => "writing {wide_bar} {pos}/{len} files",
        Step::Renaming => "renaming {wide_bar} {pos}/{len} files",
    };
    let style =
        ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(progress.total).with_style(style).with_finish(ProgressFinish::AndClear)
}
