//! Tells our threads from the program's, whose allocator and signal handlers must never run on ours.

use std::cell::Cell;
use std::ffi::c_int;

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::signals;
use crate::settings::SETTINGS;

/// GMP keeps temporaries on the stack, so our threads get as much as a main thread has.
pub const STACK_BYTES: usize = 8 << 20;

const FE_DFL_ENV: isize = -1;

unsafe extern "C" {
    safe fn fesetenv(environment: isize) -> c_int;
}

thread_local! {
    static OURS: Cell<bool> = const { Cell::new(false) };
}

/// Marks the calling thread as ours. It must come before the thread's first call into GMP.
pub fn adopt_thread() {
    OURS.set(true);
    signals::block_for_good();
    // It has inherited the rounding and the traps of the thread that started it.
    fesetenv(FE_DFL_ENV);
}

#[inline]
pub fn on_our_thread() -> bool {
    OURS.get()
}

/// A pool of our threads, if the system has them to give. They inherit the caller's blocked signals.
pub fn pool(name: &'static str, threads: usize) -> Option<ThreadPool> {
    let builder = ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES);
    builder.thread_name(move |_| name.into()).start_handler(|_| adopt_thread()).build().ok()
}

/// A small pool, for work that memory limits: copying is no faster on more threads, and each
/// compile takes a few hundred megabytes.
pub fn side_pool(name: &'static str) -> Option<ThreadPool> {
    pool(name, SETTINGS.threads.min(8))
}
