//! Runs a write with a progress bar, and so that Ctrl-C undoes it.

use std::{
    ops::ControlFlow,
    sync::{
        Mutex,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use dzx_core::source::{Error, Progress, Step, Writing, Written};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::console::Console;

/// Work that ends sooner than this shows no bar.
const PATIENCE: Duration = Duration::from_millis(300);

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Calls `write` with `writing` and a listener for progress, then prints its notes.
pub fn watched(
    console: &mut Console,
    writing: Writing,
    write: impl FnOnce(&Writing) -> Result<Written, Error>,
) -> Result<Written, Error> {
    // Until now Ctrl-C could simply end the program. A second write finds the handler in place.
    let _ = ctrlc::set_handler(|| INTERRUPTED.store(true, Ordering::Relaxed));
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
        if INTERRUPTED.load(Ordering::Relaxed) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    };
    let written = write(&Writing { progress: Some(&listen), ..writing });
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
