//! A window's calls as the executor sees them. Their operands are the window's values, and their results go to
//! its slab. A call that fails, fails all that read its results.

use std::convert::Infallible;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::run::Execution;
use super::{Cause, Failure, Site};
use crate::cuda::{self, Device, Kernel};
use crate::gmp::Calculator;
use crate::host::{Packed, Results, Task};
use crate::ir::{Call, Fault, Hints, IntRef, Node, Op, Selection, Shape};
use crate::plan::{Facts, cost};
use crate::report::{Route, Statistics};
use crate::runtime::{Executable, hints};

pub struct WindowNode<'r, 'w> {
    run: &'r mut Execution<'w>,
    node: &'r Node,
    wants_stand_in: bool,
}

/// Independent calls whose operands the host has.
struct Calls<'r, 'w>(&'r Execution<'w>, &'r [Call]);

impl<'r, 'w> WindowNode<'r, 'w> {
    pub fn new(run: &'r mut Execution<'w>, node: &'r Node) -> Self {
        WindowNode { run, node, wants_stand_in: false }
    }

    /// They depend on what the device remembers.
    pub fn hints(&self, device: Option<&Device>) -> Hints {
        let Node { op, calls, shared, hints, .. } = self.node;
        let shared = |i: usize| self.run.values.number(calls[0].operands[i]).filter(|_| shared[i]);
        if *op == Op::Powm {
            let (company, wants_stand_in) = (self.run.window.company, self.wants_stand_in);
            Hints {
                company,
                wants_stand_in,
                ..hints::study([0, 2].map(shared), device, hints.has_negative_exponent)
            }
        } else {
            *hints
        }
    }

    fn share(&self, count: usize) -> f64 {
        count as f64 / self.len() as f64
    }
}

impl Executable for WindowNode<'_, '_> {
    type Error = Infallible;

    fn len(&self) -> usize {
        self.node.calls.len()
    }

    fn tally(&self, statistics: &mut Statistics, route: Route, rows: &Selection) {
        statistics.add(route, self.run.entries(rows.iter().map(|row| &self.node.calls[row])));
    }

    fn work(&self, count: usize) -> f64 {
        self.node.work * self.share(count)
    }

    fn device_nanoseconds(&self, device: Option<&Device>, count: usize) -> f64 {
        let bytes = (self.node.upload_bytes() + self.node.download_bytes()) as f64 * self.share(count);
        let kernel = self.shape(device, count).map_or(f64::INFINITY, |shape| match device {
            Some(device) => device.nanoseconds(&shape),
            None => {
                cost::device_nanoseconds(&cost::powm::with_new_base(shape), cost::ASSUMED_MULTIPROCESSORS)
            }
        });
        cost::device_overhead(count, bytes as u64, self.run.has_staged()) + kernel
    }

    fn kernels(&self, device: &Device, count: usize) -> Result<Vec<Kernel>, Route> {
        let shape = self.shape(Some(device), count).ok_or(Route::NoKernel)?;
        device.admits(&shape).then(|| device.kernels(&shape)).ok_or(Route::Watchdog)
    }

    fn shape(&self, device: Option<&Device>, count: usize) -> Option<Shape> {
        Some(Shape { count, hints: self.hints(device), ..self.node.shape()? })
    }

    fn want_stand_in(&mut self, is_wanted: bool) {
        self.wants_stand_in = is_wanted;
    }

    fn compute(&mut self, rows: &Selection) -> Result<(), Infallible> {
        let calls: Vec<_> = rows.iter().map(|row| self.node.calls[row]).collect();
        self.run.fetch_operands(&calls);
        self.run.compute(&calls);
        Ok(())
    }

    fn accept(&mut self, rows: Range<usize>) {
        let calls = &self.node.calls[rows];
        calls.iter().for_each(|call| self.run.values.retire(call));
        self.run.device_calls += calls.len();
        self.run.progress(calls);
    }

    fn refuse(&mut self, count: usize, error: cuda::Error) -> Result<(), Infallible> {
        self.run.run_staged();
        for call in &self.node.calls[..count] {
            self.run.fail(call, Cause::Device(error.clone()));
            self.run.values.retire(call);
        }
        Ok(())
    }

    fn verify(&mut self, rows: &Selection) -> Result<Vec<usize>, Infallible> {
        let mut found = Packed::default();
        for row in rows.iter() {
            let mut results = self.node.calls[row].results().map(|value| self.run.values.number(value));
            found.push(std::array::from_fn(|_| results.next().flatten().unwrap_or_default()));
        }
        let describe = |row: usize| {
            let Site { function, position, .. } = self.run.window.site(&self.node.calls[row]);
            format!("{function}, call {position}")
        };
        let task = Calls(self.run, &self.node.calls);
        Ok(self.run.runtime.verify(&task, (rows, self.work(rows.len())), &found, describe))
    }
}

impl Task for Calls<'_, '_> {
    #[inline]
    fn run<'a>(&'a self, calculator: &'a mut Calculator, row: usize) -> Result<Results<'a>, Fault> {
        calculator.run(self.1[row].op, self.0.values.operands(&self.1[row]))
    }

    fn operands(&self, row: usize) -> Vec<IntRef<'_>> {
        self.0.values.operands(&self.1[row])[..self.1[row].op.operands()].to_vec()
    }
}

impl Execution<'_> {
    /// Finishes independent calls, of any operations, whose operands the host has.
    pub(super) fn compute(&mut self, calls: &[Call]) {
        let work =
            calls.iter().map(|call| cost::host_nanoseconds(call.op, self.values.operand_bits(call))).sum();
        if work < cost::POOL_TASK {
            return self.compute_here(calls);
        }
        let calls: Vec<_> = calls.iter().filter_map(|call| self.prepare(*call)).collect();
        let (rows, done) = (Selection::Range(0..calls.len()), |run: Range<usize>| self.progress(&calls[run]));
        let (runs, faults) = self.runtime.host.run(&Calls(self, &calls), &rows, work, Packed::runs, done);
        let mut rest = calls.iter();
        for Packed { limbs, sizes } in runs {
            let mut end = 0;
            let made = sizes.into_iter().zip(&mut rest).flat_map(|(sizes, call)| call.results().zip(sizes));
            let placed = made.map(|(value, size)| {
                let start = end;
                end += size.unsigned_abs() as usize;
                (value.index(), start, size)
            });
            self.values.slab.insert(limbs, placed);
        }
        faults.into_iter().for_each(|(row, fault)| self.fail(&calls[row], Cause::Domain(fault)));
        calls.iter().for_each(|call| self.values.retire(call));
    }

    /// The levels of a chain are so brief that sharing them out would take longer than they do.
    fn compute_here(&mut self, calls: &[Call]) {
        for &call in calls {
            let Some(call) = self.prepare(call) else { continue };
            let operands = self.values.operands(&call);
            match self
                .interrupt
                .check(Fault::Interrupted)
                .and_then(|()| self.calculator.run(call.op, operands))
            {
                Ok(numbers) => call
                    .results()
                    .zip(&numbers)
                    .for_each(|(value, &it)| self.values.slab.push(value.index(), it)),
                Err(fault) => self.fail(&call, Cause::Domain(fault)),
            }
            self.values.retire(&call);
        }
        self.progress(calls);
    }

    /// The call as the host is to make it. One with an operand that has failed is finished here.
    #[inline]
    fn prepare(&mut self, mut call: Call) -> Option<Call> {
        self.values.settle_choice(&mut call);
        let Some(failure) = self.values.inherited_failure(&call) else { return Some(call) };
        self.record_failure(&call, failure);
        self.values.retire(&call);
        None
    }

    fn fail(&mut self, call: &Call, cause: Cause) {
        self.record_failure(call, Arc::new(Failure { site: self.window.site(call), cause }));
    }

    fn record_failure(&mut self, call: &Call, failure: Arc<Failure>) {
        call.results().for_each(|value| self.values.slab.fail(value.index(), failure.clone()));
        let thread = self.window.site(call).thread;
        if self.failures.get(&thread).is_none_or(|(first, _)| call.number < first.number) {
            self.failures.insert(thread, (*call, failure));
        }
    }

    fn progress(&self, calls: &[Call]) {
        self.finished_calls.fetch_add(calls.iter().map(|call| usize::from(call.covers)).sum(), Relaxed);
    }
}
