//! Our part in the life of the process: `fork` and `exit`. Nothing is set up before the first use.

use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::sync::Once;

use crate::engine::{self, Engine};
use crate::queue::{self, Guard};
use crate::report;

static ATTACHED: Once = Once::new();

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
    report::publish();
}

extern "C" fn before_fork() {
    HELD_ACROSS_FORK.with(|held| held.set(Some(queue::lock())));
}

extern "C" fn after_fork_in_parent() {
    HELD_ACROSS_FORK.with(|held| held.take());
}

extern "C" fn after_fork_in_child() {
    Engine::get().restart_after_fork();
    report::reset();
    if let Some(mut queue) = HELD_ACROSS_FORK.with(|held| held.take()) {
        queue.restart_after_fork();
    }
}
