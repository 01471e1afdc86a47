//! Ctrl-C and SIGTERM. The first lets training save a checkpoint, and any other ends the process.

use std::io::{self, Write};
use std::sync::atomic::{AtomicU8, Ordering::SeqCst};
use std::sync::{Arc, OnceLock};

use crate::train::Checkpoints;

/// Training puts its checkpoints here.
pub static CHECKPOINTS: OnceLock<Arc<Checkpoints>> = OnceLock::new();
/// As a shell reports the signal.
static STATUS: AtomicU8 = AtomicU8::new(130);

pub fn listen() {
    // Without a handler a signal still stops the run; it only leaves a draft behind.
    let _ = ctrlc::try_set_handler(|| stop(130));
    // Once this is caught, a limit on a file's size fails the write instead of ending the process.
    #[cfg(unix)]
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Arc::default());
    #[cfg(unix)]
    if let Ok(mut signals) = signal_hook::iterator::Signals::new([signal_hook::consts::SIGTERM]) {
        std::thread::spawn(move || signals.forever().for_each(|_| stop(143)));
    }
}

pub fn status() -> u8 {
    STATUS.load(SeqCst)
}

fn stop(status: u8) {
    STATUS.store(status, SeqCst);
    if CHECKPOINTS
        .get()
        .is_some_and(|checkpoints| checkpoints.ask_to_stop())
    {
        let _ = writeln!(
            io::stderr(),
            "\nsaving a checkpoint after this step; interrupt again to stop at once"
        );
        return;
    }
    crate::store::remove_drafts();
    std::process::exit(status.into());
}
