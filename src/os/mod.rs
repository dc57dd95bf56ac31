//! Living in someone else's process: threads, locks, signals, waits that a handler may jump out of, and settings.

#![allow(unsafe_code)]

mod affinity;
mod broadcast;
mod detached;
mod interrupt;
mod latch;
pub mod limits;
mod loader;
mod loan;
mod lock;
mod message;
pub mod pool;
mod sanitizer;
pub mod settings;
mod share;
mod signals;
mod spares;
mod survivor;
mod thread;
mod watcher;

pub use affinity::note_unbound_cores;
pub use broadcast::Broadcast;
pub use detached::ask_detached;
pub use interrupt::Interrupt;
pub use latch::{Latch, LatchGuard};
pub use limits::is_privileged;
pub use loader::{library_folders, origin};
pub use loan::{Loan, lending};
pub use lock::{BareGuard, Condvar, Guard, Guards, Lock, this_thread};
pub use message::{abort, warn};
pub use sanitizer::{IS_INSTRUMENTED, Unsanitized};
pub use share::{Load, SHARED_COPY_BYTES, append, copy, copying_alone, prepare_to_fill, reserve, share};
pub use signals::{SignalsBlocked, with_signals_blocked, with_signals_open};
pub use spares::{Spares, buffer, recycle};
pub use survivor::expect_cuda_threads;
pub use thread::{
    has_stack_room, is_standing_in, on_main_thread, on_our_thread, own_stack, stand_in, stand_in_briefly,
};
pub use watcher::{WATCH_PERIOD, watched};
