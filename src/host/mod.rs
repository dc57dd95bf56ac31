//! The host back end: GMP on a private pool of threads.

mod rows;

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};
use std::time::Instant;

use rayon::ThreadPool;
use rayon::prelude::*;

pub use rows::{Failed, Rule};

use crate::cost::{self, HostPace};
use crate::gmp::{self, Calculator};
use crate::interrupt::Interrupt;
use crate::number::{Int, IntRef, Limb};
use crate::op::{Fault, MAX_ARITY, Op};
use crate::spares::Spares;

/// One call, with zeros for the operands that its operation lacks.
pub type Task<'a> = (Op, [IntRef<'a>; MAX_ARITY]);

pub struct Host {
    threads: usize,
    /// Started by the first batch that needs it; `None` if the system has no threads to give.
    pool: OnceLock<Option<ThreadPool>>,
    pace: HostPace,
    spares: Mutex<Spares<Vec<Limb>>>,
}

impl Host {
    pub fn new(threads: usize) -> Self {
        Host { threads, pool: OnceLock::new(), pace: HostPace::new(), spares: Mutex::default() }
    }

    pub fn threads(&self) -> usize {
        self.threads
    }

    /// The expected wall time of `calls` that the cost model puts at `work` on one core.
    pub fn nanoseconds(&self, work: f64, calls: usize) -> f64 {
        cost::host_wall(work * self.pace.get(), calls, self.threads)
    }

    /// Runs the independent tasks of `items`, which cost `work`, and returns all their results in
    /// order. `done` hears of each slice of them as it finishes.
    pub fn run<'a, T: Sync>(
        &self,
        items: &[T],
        work: f64,
        task: impl Fn(&T) -> Task<'a> + Sync,
        done: impl Fn(&[T]) + Sync,
    ) -> Vec<Result<Int, Fault>> {
        let (spent, interrupt) = (AtomicU64::new(0), Interrupt::current());
        let run_slice = |calculator: &mut Calculator, slice: &[T]| {
            let start = Instant::now();
            let mut results = Vec::with_capacity(slice.len());
            for (op, operands) in slice.iter().map(&task) {
                let numbers =
                    if interrupt.is_raised() { Ok(Default::default()) } else { calculator.run(op, operands) };
                results.extend((0..op.results()).map(|i| numbers.map(|numbers| numbers[i].into())));
            }
            spent.fetch_add(start.elapsed().as_nanos() as u64, Relaxed);
            done(slice);
            results
        };
        let slice_length = (cost::POOL_TASK * items.len() as f64 / work).ceil().max(1.0) as usize;
        let results = match self.pool_for(items.len(), work) {
            Some(pool) => pool.install(|| {
                let slices = items.par_chunks(slice_length).with_max_len(1);
                slices.map_init(Calculator::new, run_slice).flatten_iter().collect()
            }),
            None => run_slice(&mut Calculator::new(), items),
        };
        if !interrupt.is_raised() {
            self.pace.observe(items.len(), work, spent.into_inner() as f64);
        }
        results
    }

    /// The pool, if `tasks` that cost `work` in all repay waking it.
    fn pool_for(&self, tasks: usize, work: f64) -> Option<&ThreadPool> {
        let worth_sharing = tasks > 1 && work > 2.0 * cost::POOL_HANDOFF;
        worth_sharing.then(|| self.pool())?
    }

    pub fn pool(&self) -> Option<&ThreadPool> {
        self.pool.get_or_init(|| gmp::pool("gmpgpu-host", self.threads)).as_ref()
    }
}
