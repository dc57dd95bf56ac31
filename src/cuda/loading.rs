//! Keeps `fork` out of the loading of CUDA's libraries. The child would inherit the loader's lists half
//! changed, and locks of libc that its `exit` needs.

use std::sync::{Mutex, MutexGuard};
use std::thread::sleep;
use std::time::Duration;

static LOADING: Mutex<()> = Mutex::new(());

/// A load may itself be waiting for the thread that forks, as when that is in a library's constructor.
const PATIENCE_MILLISECONDS: usize = 5000;

pub type LoadingPaused = MutexGuard<'static, ()>;

pub fn loading<T>(load: impl FnOnce() -> T) -> T {
    let _loading = LOADING.lock();
    load()
}

/// Waits for the load that is under way, and holds back the next.
pub fn pause_loading() -> Option<LoadingPaused> {
    let attempt = |_| LOADING.try_lock().inspect_err(|_| sleep(Duration::from_millis(1))).ok();
    (0..PATIENCE_MILLISECONDS).find_map(attempt)
}
