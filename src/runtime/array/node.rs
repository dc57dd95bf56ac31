//! A call on arrays as a node for the executor. Its operands and results stay where they are: of those on the
//! device, only the rows that the host computes travel.

use std::ops::Range;
use std::time::Instant;

use super::slice::HostRows;
use super::{Array, ArrayError, Formula, Slice, Storage};
use crate::cuda::{self, Device, Kernel};
use crate::gmp::Calculator;
use crate::host::{InColumns, Packed, Results, Task};
use crate::ir::{Bounds, Fault, IntRef, Selection, Shape, Widths};
use crate::os::settings::{Backend, SETTINGS};
use crate::plan::cost;
use crate::report::{Route, Statistics};
use crate::runtime::Runtime;
use crate::runtime::executor::{self, Executable, Placed};

/// The first row that failed.
pub type Failed = Option<(usize, Fault)>;

struct ArrayNode<'a, F> {
    runtime: &'static Runtime,
    formula: F,
    operands: &'a [Slice],
    widths: Widths,
    results: Vec<Array>,
    failed: Failed,
}

struct ArrayTask<'a, F>(&'a F, Vec<HostRows<'a>>);

impl Runtime {
    /// Makes `length` rows of each result, and waits for them. A row that fails becomes 0.
    pub fn apply(
        &'static self,
        formula: impl Formula,
        operands: &[Slice],
        length: usize,
    ) -> Result<(Vec<Array>, Failed), ArrayError> {
        operands.iter().try_for_each(|slice| slice.array.check().and_then(|()| slice.array.measure()))?;
        let (op, widths) = (formula.op(), formula.widths(operands));
        let bits = &op.result_bits(widths)[..op.results()];
        let results = bits.iter().map(|&bits| self.array(length, bits)).collect::<Result<_, _>>()?;
        let mut node = ArrayNode { runtime: self, formula, operands, widths, results, failed: None };
        let placed = match (&node.results[0].storage, SETTINGS.backend) {
            (Storage::Device(..), _) => self.place(&mut node)?,
            (Storage::Host(_), Backend::Host) => Placed::Host(Route::HostBackend, length),
            (Storage::Host(_), _) => Placed::Host(Route::NoDevice, length),
        };
        match placed {
            Placed::Device(device, count) => node.launch(device, count, bits)?,
            Placed::Host(route, count) => executor::compute(&mut node, &Selection::Range(0..count), route)?,
            Placed::Finished => {}
        }
        Ok((node.results, node.failed))
    }
}

/// The host would have to fetch the operands first, so a kernel that is on disk is worth the wait.
pub(super) fn with_cached_loaded(device: &Device, kernels: Vec<Kernel>) -> Vec<Kernel> {
    let is_due = |kernel: &&Kernel| !device.is_loaded(kernel) && device.is_cached(kernel);
    kernels.iter().filter(is_due).for_each(|kernel| device.load(kernel));
    kernels
}

impl<F: Formula> ArrayNode<'_, F> {
    /// No result is wider than its entry in `bits`.
    fn launch(&mut self, device: &'static Device, count: usize, bits: &[u64]) -> Result<(), ArrayError> {
        let (runtime, start) = (self.runtime, Instant::now());
        let arrays: Vec<_> = self.results.iter().filter_map(|result| Some(result.on_device()?.1)).collect();
        let mut found = match self.formula.launch(device, self.operands, count, &arrays) {
            Ok(found) => found,
            Err(error) if error.is_passing() => return Err(ArrayError::DeviceMemory(error)),
            Err(error) => return runtime.fall_back(self, count, error),
        };
        for ((result, found), &bits) in self.results.iter_mut().zip(&found).zip(bits) {
            result.bounds = result.bounds.union(Bounds { bits: bits.min(found.bounds.bits), ..found.bounds });
        }
        let time = start.elapsed();
        runtime.complete(self, count, found.swap_remove(0).declined).map(|statistics| statistics.charge(time))
    }

    fn task(&self, rows: &Selection) -> Result<ArrayTask<'_, F>, ArrayError> {
        Ok(ArrayTask(&self.formula, self.formula.fetch(self.operands, rows)?))
    }
}

impl<F: Formula> Executable for ArrayNode<'_, F> {
    type Error = ArrayError;

    fn len(&self) -> usize {
        self.results[0].length
    }

    fn tally(&self, statistics: &mut Statistics, route: Route, rows: &Selection) {
        statistics
            .add(route, self.formula.calls().map(|(op, times)| (op, || self.widths, rows.len() * times)));
    }

    fn work(&self, count: usize) -> f64 {
        let work = |(op, times)| times as f64 * cost::host_nanoseconds(op, self.widths);
        count as f64 * self.formula.calls().map(work).sum::<f64>().max(1.0)
    }

    /// It is the host that needs the copies, so the device always gains.
    fn device_nanoseconds(&self, _: Option<&Device>, count: usize) -> f64 {
        let arrays = self.operands.iter().map(|slice| &*slice.array).chain(&self.results);
        -arrays.map(|array| array.copy_nanoseconds(count)).sum::<f64>()
    }

    fn kernels(&self, device: &Device, count: usize) -> Result<Vec<Kernel>, Route> {
        // An empty table is on no device.
        if self.operands.iter().any(|slice| slice.array.on_device().is_none()) {
            return Err(Route::NoKernel);
        }
        Ok(with_cached_loaded(device, self.formula.kernels(device, self.operands, count)?))
    }

    fn shape(&self, _: Option<&Device>, count: usize) -> Option<Shape> {
        self.formula.shape(self.operands, count)
    }

    fn want_stand_in(&mut self, is_wanted: bool) {
        self.formula.want_stand_in(is_wanted);
    }

    fn compute(&mut self, rows: &Selection) -> Result<(), ArrayError> {
        // The host computes all rows of its own arrays at once, and so in place.
        let room = |result: &mut Array| match &mut result.storage {
            Storage::Host(column) => Ok(std::mem::take(column)),
            Storage::Device(..) => self.runtime.column(rows.len(), result.stride),
        };
        let mut columns = self.results.iter_mut().map(room).collect::<Result<Vec<_>, _>>()?;
        let (task, work) = (self.task(rows)?, self.work(rows.len()));
        let (_, faults) =
            self.runtime.host.run(&task, rows, work, |length| InColumns::runs(&mut columns, length), drop);
        // After an interrupt, no row is a result.
        if faults.iter().any(|&(_, fault)| fault == Fault::Interrupted) {
            return Err(ArrayError::Unfinished(Fault::Interrupted));
        }
        self.failed = self.failed.into_iter().chain(faults.first().copied()).min_by_key(|&(row, _)| row);
        for (column, result) in columns.into_iter().zip(&mut self.results) {
            match &mut result.storage {
                Storage::Host(own) => (result.bounds, *own) = (Bounds::of(column.all()), column),
                Storage::Device(..) => result.write_rows(rows, &column)?,
            }
        }
        Ok(())
    }

    fn accept(&mut self, _: Range<usize>) {}

    fn refuse(&mut self, _: usize, error: cuda::Error) -> Result<(), ArrayError> {
        Err(ArrayError::refusal(error))
    }

    fn verify(&mut self, rows: &Selection) -> Result<Vec<usize>, ArrayError> {
        let results = self.results.iter().map(|result| result.fetch(result.spans(rows)));
        let (results, mut found) = (results.collect::<Result<Vec<_>, _>>()?, Packed::default());
        for row in rows.iter() {
            found.push(std::array::from_fn(|i| results.get(i).map(|copy| copy.get(row)).unwrap_or_default()));
        }
        let describe = |row| format!("{} on vectors, element {row}", self.formula.name());
        Ok(self.runtime.verify(&self.task(rows)?, (rows, self.work(rows.len())), &found, describe))
    }
}

impl<F: Formula> Task for ArrayTask<'_, F> {
    #[inline]
    fn run<'a>(&'a self, calculator: &'a mut Calculator, row: usize) -> Result<Results<'a>, Fault> {
        self.0.compute(calculator, &self.1, row)
    }

    fn operands(&self, row: usize) -> Vec<IntRef<'_>> {
        self.0.shown(&self.1, row)
    }
}
