//! Our part in the life of the process: `fork` and `exit`. Nothing is set up before the first use.

use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::sync::Once;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::{objects, profile};
use crate::engine::{self, Engine};
use crate::queue::{self, Guard};
use crate::report::{self, PROFILE, Process, REPORT};

static ATTACHED: Once = Once::new();
/// The id of the process that first called the library, which may be the parent of this one.
static FIRST_CALLER: AtomicU32 = AtomicU32::new(0);

thread_local! {
    // Without a destructor it outlives the thread's other locals, so an exit handler may fork.
    static HELD_ACROSS_FORK: ManuallyDrop<Cell<Option<Guard>>> = const { ManuallyDrop::new(Cell::new(None)) };
    static MAIN_THREAD: MainThread = const { MainThread };
}

/// Runs after the program's own exit handlers, which may still queue calls.
#[used]
#[unsafe(link_section = ".fini_array")]
static PUBLISH_REPORT: extern "C" fn() = publish_report;

pub fn attach() {
    ATTACHED.call_once(|| {
        note_gmp_call();
        Engine::get();
        // The first pool's threads would set this up, and a child forked meanwhile would wait for them for ever.
        crossbeam_epoch::default_collector();
        // SAFETY: the library is never unloaded.
        unsafe {
            libc::pthread_atfork(Some(before_fork), Some(after_fork_in_parent), Some(after_fork_in_child))
        };
        if unsafe { libc::gettid() == libc::getpid() } {
            MAIN_THREAD.with(|_| {});
        }
    });
}

pub fn note_gmp_call() {
    if FIRST_CALLER.load(Relaxed) == 0 {
        FIRST_CALLER.store(std::process::id(), Relaxed);
        REPORT.anticipate();
    }
}

pub fn is_attached() -> bool {
    ATTACHED.is_completed()
}

/// `exit` drops the calling thread's locals before it runs any handler. That is the only moment
/// sure to precede the destructors that NVRTC registers in the middle of a compile.
struct MainThread;

impl Drop for MainThread {
    fn drop(&mut self) {
        engine::quiesce();
    }
}

extern "C" fn publish_report() {
    let (reports, profiles) = (REPORT.is_made(), PROFILE.is_made());
    if !reports && !profiles {
        return;
    }
    let id = std::process::id();
    let process = Process {
        id,
        program: objects::program(),
        cpu_nanoseconds: profile::process_nanoseconds() as f64,
        called_gmp: FIRST_CALLER.load(Relaxed) == id,
        leads_job: unsafe { libc::getpgrp() } as u32 == id,
        other_gmps: objects::other_gmps(),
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
    HELD_ACROSS_FORK.with(|held| held.set(Some(queue::lock())));
}

extern "C" fn after_fork_in_parent() {
    HELD_ACROSS_FORK.with(|held| held.take());
}

extern "C" fn after_fork_in_child() {
    Engine::get().restart_after_fork();
    report::restart_after_fork();
    if let Some(mut queue) = HELD_ACROSS_FORK.with(|held| held.take()) {
        queue.restart_after_fork();
    }
}
