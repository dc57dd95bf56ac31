//! Gets work done, for the queue, vectors and huge numbers: places it on the host or the device, starts
//! the device and its kernels when they are worth it, and falls back to the host when they fail.

mod accelerator;
mod array;
mod crew;
mod elementwise;
mod errand;
mod huge;
mod run;
mod scatter;
mod staging;
mod values;
mod verify;
mod window;

use std::io;
use std::sync::atomic::AtomicUsize;
use std::sync::{LazyLock, OnceLock};
use std::thread::{self, JoinHandle};

use rayon::ThreadPool;

pub use crate::host::{Failed, Rule};
pub use array::{Array, ArrayError};
pub use elementwise::Slice;
pub use run::{Finished, Link};
pub use window::{Cause, Failure, Outcome, Site, Window};

pub use crate::cuda::{LoadingPaused, pause_loading, quiesce};
use crate::gmp;
use crate::host::Host;
use crate::plan::ValueId;
use crate::settings::SETTINGS;
use accelerator::Accelerator;
use crew::{Crew, Hand};

pub struct Engine {
    host: Host,
    accelerator: Accelerator,
    /// The threads that run errands.
    runners: OnceLock<Option<ThreadPool>>,
    crews: huge::Crews,
    /// How many arrays exist.
    arrays: AtomicUsize,
    /// Replaces this engine in a forked child, where its threads are gone and its locks may be held.
    heir: OnceLock<Box<Engine>>,
}

impl Engine {
    fn new(accelerator: Accelerator) -> Self {
        Engine {
            host: Host::new(SETTINGS.threads),
            accelerator,
            runners: OnceLock::new(),
            crews: huge::Crews::new(),
            arrays: AtomicUsize::new(0),
            heir: OnceLock::new(),
        }
    }

    pub fn get() -> &'static Engine {
        static FIRST: LazyLock<Engine> = LazyLock::new(|| Engine::new(Accelerator::default()));
        let mut engine = &*FIRST;
        while let Some(heir) = engine.heir.get() {
            engine = heir;
        }
        engine
    }

    pub fn restart_after_fork(&self) {
        self.heir.get_or_init(|| Box::new(Engine::new(self.accelerator.after_fork())));
    }

    /// Runs a window on the calling thread, which must be one of ours.
    pub fn run(&'static self, window: &Window, wanted: &[ValueId], link: &impl Link) -> Finished {
        run::run(self, window, wanted, link)
    }

    /// Starts the device if the settings allow one, and says where batches can run.
    pub fn describe(&'static self) -> String {
        let device = self.send(|| self.accelerator.describe()).wait();
        let threads = self.host.threads();
        let host = format!("host: {threads} thread{}", if threads == 1 { "" } else { "s" });
        device.unwrap_or(host)
    }
}

/// Starts one of our threads: no signal reaches it, and GMP allocates on it with malloc.
pub fn spawn<T: Send + 'static>(
    name: &str,
    work: impl FnOnce() -> T + Send + 'static,
) -> io::Result<JoinHandle<T>> {
    gmp::with_signals_blocked(|| {
        thread::Builder::new().name(name.into()).stack_size(gmp::STACK_BYTES).spawn(|| {
            gmp::adopt_thread();
            work()
        })
    })
}
