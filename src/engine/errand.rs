//! Work that a caller hands to one of our threads. CUDA and GMP run there, out of reach of the
//! program's allocator, signal handlers and CUDA context; the work owns all that it touches, so the
//! caller may `longjmp` out of the wait.

use std::sync::{Arc, Mutex};

use rayon::ThreadPool;

use super::Engine;
use crate::bell::Bell;
use crate::interrupt::Interrupt;
use crate::{gmp, report};

pub struct Errand<T>(Arc<(Bell, Mutex<Option<T>>)>);

impl Engine {
    /// The caller's signals must be blocked.
    pub fn send<T: Send + 'static>(&'static self, work: impl FnOnce() -> T + Send + 'static) -> Errand<T> {
        let errand = Errand(Arc::default());
        let (shared, work) = (errand.0.clone(), Interrupt::carried(work));
        self.runners().spawn(move || {
            let (bell, result) = &*shared;
            *result.lock().unwrap() = Some(work());
            bell.ring();
        });
        errand
    }

    /// For brief work that borrows, and may share itself out. No signal handler can cut this wait short.
    pub fn lend<T: Send>(&'static self, work: impl FnOnce() -> T + Send) -> T {
        // Our thread may run it while waiting inside the errand of a caller who has given up.
        gmp::with_signals_blocked(|| self.runners().install(Interrupt::carried(work)))
    }

    fn runners(&'static self) -> &'static ThreadPool {
        gmp::memory::guard();
        let Some(runners) = self.runners.get_or_init(|| gmp::side_pool("gmpgpu-vector")) else {
            report::abort(format_args!("cannot start threads for vectors"))
        };
        runners
    }
}

impl<T> Errand<T> {
    pub fn wait(self) -> T {
        let (bell, result) = &*self.0;
        gmp::with_signals_open(|| bell.wait());
        result.lock().unwrap().take().expect("the bell rings after the result is stored")
    }
}
