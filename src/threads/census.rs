//! Counts the program's threads that are in expensive calls. With more threads than cores, the system stops each
//! where it spends its time, so this is the company that a call can have. Threads that wait for a lock are not in it.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use crate::os;

static THREADS: AtomicUsize = AtomicUsize::new(0);
static CALLERS: AtomicUsize = AtomicUsize::new(0);
static HAS_OTHER_THREADS: AtomicBool = AtomicBool::new(false);

thread_local! {
    /// A thread that has jumped out of a call still counts once, until its next call ends.
    static IS_COUNTED: Cell<bool> = const { Cell::new(false) };
    static HAS_CALLED: Cell<bool> = const { Cell::new(false) };
}

/// Returns the count, with the caller.
pub fn enter() -> usize {
    if !HAS_CALLED.replace(true) {
        CALLERS.fetch_add(1, Relaxed);
    }
    let is_new = usize::from(!IS_COUNTED.replace(true));
    (THREADS.fetch_add(is_new, Relaxed) + is_new).max(1)
}

pub fn leave() {
    if IS_COUNTED.replace(false) {
        _ = THREADS.fetch_update(Relaxed, Relaxed, |threads| threads.checked_sub(1));
    }
}

pub fn threads() -> usize {
    THREADS.load(Relaxed)
}

/// The threads that have ever been in such a call. While GMP fills the cores, most of them may wait for a lock
/// whose holder gets no turn, as for Python's GIL; they come back once calls sleep.
pub fn callers() -> usize {
    CALLERS.load(Relaxed)
}

/// Whether any but the main thread has asked.
pub fn has_other_threads() -> bool {
    if !HAS_OTHER_THREADS.load(Relaxed) && !os::on_main_thread() {
        HAS_OTHER_THREADS.store(true, Relaxed);
    }
    HAS_OTHER_THREADS.load(Relaxed)
}

pub fn restart_after_fork() {
    THREADS.store(IS_COUNTED.get().into(), Relaxed);
    CALLERS.store(HAS_CALLED.get().into(), Relaxed);
    HAS_OTHER_THREADS.store(false, Relaxed);
}
