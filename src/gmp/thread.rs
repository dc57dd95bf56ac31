//! Tells our threads from the program's, whose allocator and signal handlers must never run on ours.

use std::cell::Cell;
use std::mem::MaybeUninit;
use std::ptr;

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::settings::SETTINGS;

/// GMP keeps temporaries on the stack, so our threads get as much as a main thread has.
pub const STACK_BYTES: usize = 8 << 20;

thread_local! {
    static OURS: Cell<bool> = const { Cell::new(false) };
}

/// Marks the calling thread as ours. It must come before the thread's first call into GMP.
pub fn adopt_thread() {
    OURS.set(true);
}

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

/// Runs `action` with every signal blocked. Threads that it spawns inherit the mask.
pub fn with_signals_blocked<T>(action: impl FnOnce() -> T) -> T {
    struct Restore(libc::sigset_t);
    impl Drop for Restore {
        fn drop(&mut self) {
            // SAFETY: the set came from `pthread_sigmask`.
            unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, &self.0, ptr::null_mut()) };
        }
    }

    let (mut all, mut before) = (MaybeUninit::zeroed(), MaybeUninit::zeroed());
    // SAFETY: zeros are a valid set, and neither call can fail with these arguments.
    let _restore = unsafe {
        libc::sigfillset(all.as_mut_ptr());
        libc::pthread_sigmask(libc::SIG_BLOCK, all.as_ptr(), before.as_mut_ptr());
        Restore(before.assume_init())
    };
    action()
}
