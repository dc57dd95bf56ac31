//! Some rows of a mapped call, at one width, as a node for the executor. The host's way to compute a row is the
//! compiled function, whose time it measures as it goes.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use super::launch::result_bits;
use super::operand::PIECE_ROWS;
use super::results::Piece;
use super::{Compiled, Execution, Operand, Role};
use crate::cuda::{self, Device, Kernel};
use crate::ir::{Fault, Inputs, Selection};
use crate::os::{Interrupt, Load, share};
use crate::plan::cost;
use crate::report::{self, Route, Statistics};
use crate::runtime::{ArrayError, Executable, report_mismatch};

/// Each thread gets about this many runs, since rows may differ widely in their time.
const RUNS_EACH: usize = 8;

pub(super) struct MapNode<'e, 'c, C> {
    pub execution: &'e mut Execution<'c, C>,
    pub rows: Selection,
    pub width: u64,
}

/// Some of a selection's rows, their results, and those of them that failed.
type Run = (Range<usize>, Inputs, Vec<usize>);

impl<C: Compiled> Execution<'_, C> {
    /// Calls the compiled function on the host's threads.
    fn call_rows(&self, rows: &Selection, counts: bool) -> Result<Vec<Run>, ArrayError> {
        let (count, spent, interrupt) = (rows.len(), AtomicU64::new(0), Interrupt::current());
        let operands = self.call.read(rows, Operand::on_host)?;
        let call = self.call.compiled.bind(&operands);
        let fair = count.div_ceil(RUNS_EACH * self.runtime.host.threads());
        let length = self.one_row().map_or(fair / RUNS_EACH, |one_row| (cost::HOST_SLICE / one_row) as usize);
        let length = length.clamp(1, fair.clamp(1, PIECE_ROWS));
        let compute = |first: usize| {
            let (start, run, mut results) =
                (Instant::now(), first..count.min(first + length), Inputs::default());
            let mut wanted = run.clone().map(|index| rows.get(index)).take_while(|_| !interrupt.is_raised());
            let failed = call(&mut wanted, &mut results);
            spent.fetch_add(start.elapsed().as_nanos() as u64, Relaxed);
            self.progress.finish(if counts { run.len() } else { 0 });
            (run, results, failed)
        };
        let is_slight =
            self.one_row().is_some_and(|one_row| one_row * (count as f64) < 2.0 * cost::POOL_HANDOFF);
        let runs = share(
            if is_slight { Load::Slight } else { Load::Arithmetic },
            (0..count).step_by(length),
            compute,
        );
        interrupt.check(ArrayError::Unfinished(Fault::Interrupted))?;
        let spent = spent.into_inner();
        self.call.function.host_nanoseconds.fetch_add(spent, Relaxed);
        self.timed.0.fetch_add(spent, Relaxed);
        self.timed.1.fetch_add(count as u64, Relaxed);
        Ok(runs)
    }

    /// Those of the device's `rows` that the compiled function answers otherwise. They are told of if `is_reported`.
    pub(super) fn wrong_rows(
        &mut self,
        rows: &Selection,
        is_reported: bool,
    ) -> Result<Vec<usize>, ArrayError> {
        let kept = self.results.resident.as_ref().map_or(&[][..], |(arrays, _)| arrays);
        let fetched =
            kept.iter().map(|array| array.as_ref().map(|array| array.fetch(array.spans(rows))).transpose());
        let (fetched, mut wrong) = (fetched.collect::<Result<Vec<_>, _>>()?, Vec::new());
        let (operands, columns) = (self.call.read(rows, Operand::on_host)?, self.results.columns);
        for (run, expected, failed) in self.call_rows(rows, false)? {
            for (place, row) in run.map(|index| rows.get(index)).enumerate() {
                let pair = |column: usize| {
                    let resident = fetched
                        .get(column)
                        .and_then(Option::as_ref)
                        .filter(|_| self.results.is_resident(row));
                    let found = resident.map_or_else(|| self.results.get(column, row), |rows| rows.get(row));
                    (found, expected.get(place * columns + column).filter(|_| !failed.contains(&row)))
                };
                let Some((found, expected)) = (0..columns).map(pair).find(|&(found, it)| Some(found) != it)
                else {
                    continue;
                };
                wrong.push(row);
                if is_reported {
                    let variables =
                        self.call.function.signature.columns().filter(|&(role, ..)| role != Role::Table);
                    let shown = Vec::from_iter(variables.map(|(.., column)| operands[column].get(row)));
                    let expected = expected.map_or("no result".into(), |number| format!("{number:?}"));
                    let finding = format_args!("the device gave {found:?} and GMP {expected}");
                    report_mismatch(&format!("{}, element {row}", self.call.function.name), finding, &shown);
                }
            }
        }
        Ok(wrong)
    }
}

impl<C: Compiled> Executable for MapNode<'_, '_, C> {
    type Error = ArrayError;

    fn len(&self) -> usize {
        self.rows.len()
    }

    fn tally(&self, statistics: &mut Statistics, route: Route, rows: &Selection) {
        statistics.add_function(route, self.execution.call.function.name, self.width, rows.len());
    }

    fn work(&self, count: usize) -> f64 {
        self.execution.one_row().unwrap_or(1.0) * count as f64
    }

    fn device_nanoseconds(&self, device: Option<&Device>, count: usize) -> f64 {
        let results =
            self.execution.call.function.signature.results().map(|(kind, _)| result_bits(kind, self.width));
        let bits = results.sum::<u64>()
            + self
                .execution
                .call
                .operands
                .iter()
                .filter(|it| it.len() > 1)
                .map(|it| it.bits().0)
                .sum::<u64>();
        let multiprocessors = device.map_or(cost::ASSUMED_MULTIPROCESSORS, Device::multiprocessors);
        cost::map::device_nanoseconds(self.work(1), count, count as u64 * bits / 8, multiprocessors)
    }

    /// The layout goes by all the rows, so that it stays the same while the host takes some.
    fn kernels(&self, device: &Device, _: usize) -> Result<Vec<Kernel>, Route> {
        let call = self.execution.call;
        Ok(vec![call.function.kernel(device, self.width, self.execution.round_rows, call.precision)])
    }

    fn compute(&mut self, rows: &Selection) -> Result<(), ArrayError> {
        let rows = self.rows.pick(rows);
        for (run, numbers, failed) in self.execution.call_rows(&rows, true)? {
            let results = &mut self.execution.results;
            results.insert(&rows.pick(&Selection::Range(run)), Piece::Host(numbers));
            results.failed = results.failed.into_iter().chain(failed).min();
        }
        Ok(())
    }

    fn accept(&mut self, rows: Range<usize>) {
        self.execution.progress.finish(rows.len());
    }

    fn refuse(&mut self, _: usize, error: cuda::Error) -> Result<(), ArrayError> {
        Err(if error.is_passing() { ArrayError::DeviceMemory(error) } else { ArrayError::NoDevice(error) })
    }

    fn verify(&mut self, sample: &Selection) -> Result<Vec<usize>, ArrayError> {
        let wrong = self.execution.wrong_rows(&self.rows.pick(sample), true)?;
        report::VERIFIED.add(sample.len() as u64);
        Ok(sample.iter().filter(|&index| wrong.binary_search(&self.rows.get(index)).is_ok()).collect())
    }
}
