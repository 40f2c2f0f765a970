//! A progress bar that appears only on a terminal, and only once a run feels slow.

use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

const PATIENCE: Duration = Duration::from_secs(1);
const FRAME: Duration = Duration::from_millis(100);

/// Runs `work`, which calls its argument once for each of `files` files. Until the first call
/// there is only a spinner.
pub fn with_bar<T>(verb: &str, files: usize, work: impl FnOnce(&(dyn Fn() + Sync)) -> T) -> T {
    if !io::stderr().is_terminal() {
        return work(&|| ());
    }
    let style = |count: &str| {
        let template = format!("{{spinner}} {verb}{count}, {{elapsed}}");
        let style = ProgressStyle::with_template(&template);
        style.unwrap_or(ProgressStyle::default_bar()).progress_chars("=> ")
    };
    let bar = &ProgressBar::with_draw_target(Some(files as u64), ProgressDrawTarget::hidden());
    thread::scope(|scope| {
        let (running, ended) = mpsc::channel::<()>();
        scope.spawn(move || {
            if ended.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
                bar.set_style(style(""));
                bar.set_draw_target(ProgressDrawTarget::stderr());
                while ended.recv_timeout(FRAME) == Err(RecvTimeoutError::Timeout) {
                    let count = " [{bar:30}] {pos}/{len} files";
                    bar.set_style(style(if bar.position() == 0 { "" } else { count }));
                    bar.tick();
                }
                bar.finish_and_clear();
            }
        });
        let result = work(&|| bar.inc(1));
        drop(running);
        result
    })
}
