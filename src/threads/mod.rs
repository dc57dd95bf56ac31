//! Plain calls from many threads. An expensive call joins a batch and sleeps until its results are made, so nothing
//! is ever pending. This is the caller's side: whether to join, and the sleep.

mod census;
mod prime;
mod sleep;

use std::time::Instant;

pub use prime::has_small_factor;
pub use sleep::Results;

use crate::ir::{IntRef, Op, Widths, op};
use crate::os::settings::{Backend, SETTINGS};
use crate::plan::cost::threads::{self as cost, Crowd};
use crate::plan::cost::{host_nanoseconds, is_batching_forced};
use crate::report;
use crate::runtime::Runtime;
use crate::runtime::threads::Arrival;

/// A call that the device could take, and that cannot fail. Its thread counts as part of the crowd until it ends.
pub struct ExpensiveCall<'a> {
    /// GMP's name for it.
    function: &'static str,
    op: Op,
    operands: &'a [IntRef<'a>],
    widths: Widths,
    /// What it would take GMP.
    work: f64,
    /// The threads that are in such calls now, and those that may soon be.
    threads: usize,
    hoped_for: usize,
    is_called_by_loader: fn() -> bool,
}

impl<'a> ExpensiveCall<'a> {
    /// `team` gives the size of the caller's OpenMP team.
    pub fn begin(
        function: &'static str,
        op: Op,
        operands: &'a [IntRef<'a>],
        team: impl FnOnce() -> usize,
        is_called_by_loader: fn() -> bool,
    ) -> Option<Self> {
        let is_usual = |(position, operand): (usize, &IntRef<'_>)| {
            op.is_count(position) || !operand.is_zero() && !op.may_fail_on(position, operand.size().signum())
        };
        let widths = op::widths(operands.iter().enumerate().map(|(i, &operand)| op.measure(i, operand)));
        let work = host_nanoseconds(op, widths);
        let is_expensive = work >= cost::WORTH_A_SLEEP || is_batching_forced();
        if !is_expensive || !operands.iter().enumerate().all(is_usual) || op.class(&widths).is_none() {
            return None;
        }
        let threads = census::enter();
        Some(ExpensiveCall {
            function,
            op,
            operands,
            widths,
            work,
            threads,
            hoped_for: threads.max(team()),
            is_called_by_loader,
        })
    }

    /// False for most calls of a program with one thread, which so needs nothing set up.
    pub fn may_join(&self) -> bool {
        match is_batching_forced() {
            true => self.hoped_for > 1 || census::has_other_threads(),
            false => self.hoped_for > 1 || self.is_wide_power(),
        }
    }

    /// Its results, unless GMP is to make the call.
    pub fn join(&self) -> Option<Results> {
        let arrival = self.admit()?;
        match self.op {
            Op::ProbabPrime => prime::test(self, arrival),
            _ => sleep::in_batch(self, arrival, self.operands, self.work),
        }
    }

    /// Has GMP make a call that might have joined. A power that has a core to itself shows how fast that is.
    pub fn leave_to<T>(&self, by_gmp: impl FnOnce() -> T) -> T {
        let start = (self.op == Op::Powm && self.hoped_for <= SETTINGS.cores).then(Instant::now);
        let value = by_gmp();
        if let Some(start) = start.filter(|_| census::threads() <= SETTINGS.cores) {
            Runtime::get().pace().observe(1, self.work, start.elapsed().as_nanos() as f64);
        }
        value
    }

    pub fn end(self) {
        census::leave();
    }

    fn is_wide_power(&self) -> bool {
        self.op == Op::Powm && self.widths[2] > cost::LONE_POWER_BITS
    }

    fn admit(&self) -> Option<Arrival> {
        let ExpensiveCall { threads, hoped_for, .. } = *self;
        let (runtime, crowd) = (Runtime::get(), Crowd { threads: hoped_for, cores: SETTINGS.cores });
        let (op, widths) = match self.op {
            Op::ProbabPrime => (Op::Powm, cost::fermat_test(self.widths[0])),
            op => (op, self.widths),
        };
        let arrival = || Arrival { op, widths, threads, hoped_for, latency: crowd.on_device(op, widths) };
        match SETTINGS.backend {
            Backend::Cuda => return (!runtime.has_left_device()).then(arrival),
            Backend::Host => return None,
            Backend::Auto if !runtime.may_have_device() => return None,
            Backend::Auto => {}
        }
        let (work, account) = (runtime.pace().get() * host_nanoseconds(op, widths), &runtime.threads.account);
        let is_ready = || {
            hoped_for.max(census::callers()) >= cost::LARGE_CROWD
                || runtime.has_device()
                || account.has_waited_enough(crowd.on_host(self.work) / hoped_for as f64)
        };
        let arrival = (hoped_for > crowd.cores || self.is_wide_power()).then(arrival);
        let arrival = arrival.filter(|arrival| crowd.is_promising(work, arrival.latency) && is_ready());
        if arrival.is_none() {
            report::threads::count_unbatched(threads, self.work);
        }
        arrival.filter(|_| !account.is_resting())
    }
}

/// Only the calling thread lives on in a child, and no leader.
pub fn restart_after_fork() {
    census::restart_after_fork();
    sleep::abandon();
}
