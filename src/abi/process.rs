//! Our part in the life of the process: loading, the first use, `fork` and `exit`.

use std::cell::Cell;
use std::io::{self, StderrLock};
use std::mem::ManuallyDrop;
use std::sync::LazyLock;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU32};

use super::{objects, profile, stacks};
use crate::os::settings::SETTINGS;
use crate::os::{SignalsBlocked, note_unbound_cores, on_main_thread, pool, with_signals_blocked};
use crate::queue::{self, Paused, Queue};
use crate::report::{self, PROFILE, Process, REPORT};
use crate::runtime::{self, LoadingPaused, Runtime};
use crate::threads;

static IS_ATTACHED: AtomicBool = AtomicBool::new(false);
/// The id of the process that first called the library, which may be the parent of this one.
static FIRST_CALLER: AtomicU32 = AtomicU32::new(0);

/// What no other thread may be in the middle of when a child is forked.
struct Locks {
    _error: StderrLock<'static>,
    /// `None` in a signal handler that has interrupted its holder.
    queue: Option<Queue>,
    scheduler: Paused,
    _loading: Option<LoadingPaused>,
    _signals: Option<SignalsBlocked>,
}

thread_local! {
    // Without a destructor it outlives the thread's other locals, so an exit handler may fork.
    static HELD_ACROSS_FORK: ManuallyDrop<Cell<Option<Locks>>> = const { ManuallyDrop::new(Cell::new(None)) };
    static MAIN_THREAD: MainThread = const { MainThread };
}

/// Fork handlers nest, with the first registered innermost. The program's may then use the queue, or take a
/// mutex under which its other threads do.
#[used]
#[unsafe(link_section = ".init_array")]
static LOAD: extern "C" fn() = load;

/// Runs after the program's own exit handlers, which may still queue calls.
#[used]
#[unsafe(link_section = ".fini_array")]
static PUBLISH_REPORT: extern "C" fn() = publish_report;

extern "C" fn load() {
    note_unbound_cores();
    // Both of these allocate, so a replacement for malloc has its own fork handlers inside ours.
    watch_for_exit();
    drop((queue::lock_with_signals_blocked(queue::ALL), queue::pause()));
    // SAFETY: the library is never unloaded.
    unsafe { libc::pthread_atfork(Some(before_fork), Some(after_fork_in_parent), Some(after_fork_in_child)) };
}

/// Comes before any use of the settings, the queue or the runtime.
#[inline]
pub fn attach() {
    if !is_attached() {
        with_signals_blocked(set_up);
    }
}

/// A child forked in the middle of a one-time set-up would wait for its end for ever. So all of those
/// happen here, under the lock that `fork` takes.
#[cold]
fn set_up() {
    watch_for_exit();
    let _queue = queue::lock_with_signals_blocked(queue::ALL);
    note_gmp_call();
    LazyLock::force(&SETTINGS);
    LazyLock::force(&objects::SPANS);
    Runtime::get();
    IS_ATTACHED.store(true, Release);
}

/// The loader holds its lock while it runs a library's constructors, and a new thread needs that lock. So
/// work stays with its caller until one has come from elsewhere; looking every time would cost too much.
pub fn may_wait_for_threads() -> bool {
    static IS_LOADED: AtomicBool = AtomicBool::new(false);
    if !IS_LOADED.load(Relaxed) && !with_signals_blocked(objects::is_called_by_loader) {
        IS_LOADED.store(true, Relaxed);
    }
    IS_LOADED.load(Relaxed)
}

pub fn note_gmp_call() {
    if FIRST_CALLER.load(Relaxed) == 0 {
        FIRST_CALLER.store(std::process::id(), Relaxed);
        REPORT.anticipate();
    }
}

pub fn is_attached() -> bool {
    IS_ATTACHED.load(Acquire)
}

fn watch_for_exit() {
    if on_main_thread() {
        let _ = MAIN_THREAD.try_with(|_| {});
    }
}

/// `exit` drops the calling thread's locals before it runs any handler. That is the only moment
/// sure to precede the destructors that CUDA registers while it starts.
struct MainThread;

impl Drop for MainThread {
    fn drop(&mut self) {
        // A handler may close standard error, also in a program that never called GMP.
        REPORT.anticipate();
        PROFILE.anticipate();
        runtime::quiesce();
    }
}

extern "C" fn publish_report() {
    let (reports, profiles) = (REPORT.is_made(), PROFILE.is_made());
    if !reports && !profiles {
        return;
    }
    let _unsanitized = crate::os::Unsanitized::begin();
    let id = std::process::id();
    let process = Process {
        id,
        program: objects::program(),
        cpu_nanoseconds: profile::process_nanoseconds() as f64,
        called_gmp: FIRST_CALLER.load(Relaxed) == id,
        leads_job: unsafe { libc::getpgrp() } as u32 == id,
        other_gmps: super::bundled::other_gmps(),
        locate: objects::locate,
    };
    if profiles {
        profile::publish(&process);
    }
    if reports {
        report::publish(&process);
    }
}

extern "C" fn before_fork() {
    let (_signals, _loading) = (SignalsBlocked::new(), runtime::pause_loading());
    let queue = (!queue::is_held_here()).then(|| queue::lock_with_signals_blocked(queue::ALL));
    let locks = Locks { scheduler: queue::pause(), _error: io::stderr().lock(), queue, _loading, _signals };
    HELD_ACROSS_FORK.with(|held| held.set(Some(locks)));
}

extern "C" fn after_fork_in_parent() {
    HELD_ACROSS_FORK.with(|held| held.take());
}

extern "C" fn after_fork_in_child() {
    let mut locks = HELD_ACROSS_FORK.with(|held| held.take());
    threads::restart_after_fork();
    if is_attached() {
        pool::restart_after_fork();
        Runtime::get().restart_after_fork();
        queue::restart_after_fork();
        report::restart_after_fork();
    }
    if let Some(Locks { queue: Some(queue), scheduler, .. }) = &mut locks {
        stacks::forget_others(queue);
        queue.restart_after_fork(scheduler);
    }
}
