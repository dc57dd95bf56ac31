//! Work that a caller hands to one of our threads. CUDA and GMP run there, out of reach of the
//! program's allocator, signal handlers and CUDA context; the work owns all that it touches, so the
//! caller may `longjmp` out of the wait.

use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::time::{Duration, Instant};

use rayon::ThreadPool;

use super::Engine;
use crate::interrupt::Interrupt;
use crate::{cost, gmp, report};

pub struct Errand<T>(Receiver<T>);

impl Engine {
    pub fn send<T: Send + 'static>(&'static self, work: impl FnOnce() -> T + Send + 'static) -> Errand<T> {
        let (sender, receiver) = mpsc::sync_channel(1);
        let work = Interrupt::carried(work);
        self.runners().spawn(move || drop(sender.send(work())));
        Errand(receiver)
    }

    /// For brief work that borrows, and may share itself out. No signal handler can cut this wait short.
    pub fn lend<T: Send>(&'static self, work: impl FnOnce() -> T + Send) -> T {
        gmp::with_signals_blocked(|| self.runners().install(work))
    }

    fn runners(&'static self) -> &'static ThreadPool {
        gmp::memory::guard();
        let start =
            || gmp::with_signals_blocked(|| self.runners.get_or_init(|| gmp::side_pool("gmpgpu-vector")));
        let Some(runners) = self.runners.get().unwrap_or_else(start) else {
            report::abort(format_args!("cannot start threads for vectors"))
        };
        runners
    }
}

impl<T> Errand<T> {
    /// Most errands end sooner than a sleeping thread would wake, so it looks for a while first.
    pub fn wait(self) -> T {
        let give_up = Instant::now() + Duration::from_nanos(cost::WORTH_WATCHING as u64);
        loop {
            match self.0.try_recv() {
                Err(TryRecvError::Empty) if Instant::now() < give_up => std::thread::yield_now(),
                early => {
                    return early.or_else(|_| self.0.recv()).expect("a panic on a runner ends the process");
                }
            }
        }
    }
}
