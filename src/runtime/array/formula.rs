//! The ways in which each row of some arrays follows from others: here an operation of the catalogue on the
//! same row of each, and a sum of products. Each says how the device and the host compute it.

use super::slice::{self, HostRows};
use super::{ArrayError, Slice};
use crate::cuda::{self, Device, Kernel, Measurement};
use crate::gmp::Calculator;
use crate::host::Results;
use crate::ir::{
    Bounds, Fault, Hints, IntRef, Op, Precision, Selection, Shape, Sums, View, WIDEST_PRECISION, Widths,
};
use crate::plan::cost;
use crate::report::Route;
use crate::runtime::hints;

pub type RowOutcome<'a> = Result<Results<'a>, Fault>;

pub trait Formula: Sync {
    /// The last call of a row, which bounds its results.
    fn op(&self) -> Op;

    /// The widths of that call's operands.
    fn widths(&self, operands: &[Slice]) -> Widths {
        slice::widths(operands)
    }

    /// How many calls of each kind a row counts as.
    fn calls(&self) -> impl Iterator<Item = (Op, usize)> {
        [(self.op(), 1)].into_iter()
    }

    fn name(&self) -> &'static str {
        self.op().name()
    }

    /// As in [`Executable`](crate::runtime::Executable).
    fn shape(&self, _operands: &[Slice], _count: usize) -> Option<Shape> {
        None
    }

    fn want_stand_in(&mut self, _is_wanted: bool) {}

    /// The kernels that `count` rows need, or why the device cannot take them.
    fn kernels(&self, device: &Device, operands: &[Slice], count: usize) -> Result<Vec<Kernel>, Route>;

    /// Fills the first `count` rows of the `results`. All arrays are on the device.
    fn launch(
        &self,
        device: &'static Device,
        operands: &[Slice],
        count: usize,
        results: &[&cuda::DeviceArray],
    ) -> Result<Vec<Measurement>, cuda::Error>;

    /// Brings to the host what these rows read.
    fn fetch<'a>(&self, operands: &'a [Slice], rows: &Selection) -> Result<Vec<HostRows<'a>>, ArrayError>;

    fn compute<'a>(
        &self,
        calculator: &'a mut Calculator,
        operands: &'a [HostRows<'_>],
        row: usize,
    ) -> RowOutcome<'a>;

    /// The operands that a message about the row shows.
    fn shown<'a>(&self, _operands: &'a [HostRows<'_>], _row: usize) -> Vec<IntRef<'a>> {
        Vec::new()
    }
}

/// `None` if no kernel is wide enough.
pub(super) fn shape(op: Op, operands: &[Slice], widths: Widths, count: usize) -> Option<Shape> {
    let shared = std::array::from_fn(|i| operands.get(i).is_some_and(|slice| slice.len() == 1));
    Some(Shape { shared, ..Shape::new(op, op.class(&widths)?, count, widths) })
}

pub(super) fn only(result: IntRef<'_>) -> Results<'_> {
    [result, IntRef::default(), IntRef::default()]
}

/// An operation on the same row of each operand.
pub struct Elementwise {
    op: Op,
    hints: Hints,
}

impl From<Op> for Elementwise {
    fn from(op: Op) -> Self {
        Elementwise { op, hints: Hints::default() }
    }
}

impl Elementwise {
    /// Fetches what modular powers share, if they take long enough to gain by it.
    pub(super) fn studying(op: Op, operands: &[Slice], count: usize) -> Result<Self, ArrayError> {
        let (Op::Powm, Some((device, _)), Some(shape)) =
            (op, operands[0].array.on_device(), shape(op, operands, slice::widths(operands), count))
        else {
            return Ok(op.into());
        };
        let is_worth_it = shape.shared[2] && device.nanoseconds(&shape) > cost::BRIEF_LAUNCH;
        let fetch = |i: usize| (is_worth_it && shape.shared[i]).then(|| operands[i].fetch_all()).transpose();
        let rows = [fetch(0)?, fetch(2)?];
        let shared = rows.each_ref().map(|rows| Some(rows.as_ref()?.get(0)));
        Ok(Elementwise {
            op,
            hints: hints::study(shared, Some(device), operands[1].array.bounds().may_be_negative),
        })
    }
}

impl Formula for Elementwise {
    fn op(&self) -> Op {
        self.op
    }

    fn shape(&self, operands: &[Slice], count: usize) -> Option<Shape> {
        Some(Shape { hints: self.hints, ..shape(self.op, operands, self.widths(operands), count)? })
    }

    fn want_stand_in(&mut self, is_wanted: bool) {
        self.hints.wants_stand_in = is_wanted;
    }

    fn kernels(&self, device: &Device, operands: &[Slice], count: usize) -> Result<Vec<Kernel>, Route> {
        let shape = self.shape(operands, count).ok_or(Route::NoKernel)?;
        device.admits(&shape).then(|| device.map_kernels(&shape)).ok_or(Route::Watchdog)
    }

    fn launch(
        &self,
        device: &'static Device,
        operands: &[Slice],
        count: usize,
        results: &[&cuda::DeviceArray],
    ) -> Result<Vec<Measurement>, cuda::Error> {
        let shape = self.shape(operands, count).expect("it has kernels");
        device.map(&shape, &slice::parts(operands, count), results)
    }

    fn fetch<'a>(&self, operands: &'a [Slice], rows: &Selection) -> Result<Vec<HostRows<'a>>, ArrayError> {
        operands.iter().map(|slice| slice.fetch(rows)).collect()
    }

    fn compute<'a>(
        &self,
        calculator: &'a mut Calculator,
        operands: &'a [HostRows<'_>],
        row: usize,
    ) -> RowOutcome<'a> {
        calculator.run(
            self.op,
            std::array::from_fn(|i| operands.get(i).map(|rows| rows.get(row)).unwrap_or_default()),
        )
    }

    fn shown<'a>(&self, operands: &'a [HostRows<'_>], row: usize) -> Vec<IntRef<'a>> {
        operands.iter().map(|rows| rows.get(row)).collect()
    }
}

/// The operands are those of its views that are present.
impl Formula for Sums {
    fn op(&self) -> Op {
        Op::FloatAdd
    }

    fn widths(&self, _: &[Slice]) -> Widths {
        let bits = Precision::from_count(self.precision.into()).bits();
        [bits, bits, self.precision.into()]
    }

    fn calls(&self) -> impl Iterator<Item = (Op, usize)> {
        self.views[2].map(|_| Op::FloatMul).into_iter().chain([Op::FloatAdd]).map(|op| (op, self.terms))
    }

    fn name(&self) -> &'static str {
        "a sum of products"
    }

    /// A watchdog is no obstacle, since sums can be split down to one term.
    fn kernels(&self, device: &Device, _: &[Slice], _: usize) -> Result<Vec<Kernel>, Route> {
        (self.precision <= WIDEST_PRECISION).then(|| vec![device.sums_kernel(self)]).ok_or(Route::NoKernel)
    }

    /// It takes all rows, also those that the host has done while the kernel compiled.
    fn launch(
        &self,
        device: &'static Device,
        operands: &[Slice],
        count: usize,
        results: &[&cuda::DeviceArray],
    ) -> Result<Vec<Measurement>, cuda::Error> {
        let arrays: Vec<_> = slice::parts(operands, count).into_iter().map(|(array, _)| array).collect();
        device.sums(self, &arrays, (View::packed(self.columns), results[0]))?;
        Ok(vec![Measurement { bounds: Bounds::up_to(self.widths(operands)[0]), declined: Vec::new() }])
    }

    fn fetch<'a>(&self, operands: &'a [Slice], _: &Selection) -> Result<Vec<HostRows<'a>>, ArrayError> {
        operands.iter().map(Slice::fetch_all).collect()
    }

    fn compute<'a>(
        &self,
        calculator: &'a mut Calculator,
        operands: &'a [HostRows<'_>],
        row: usize,
    ) -> RowOutcome<'a> {
        let (i, j) = (row / self.columns, row % self.columns);
        let [start, left, right] = self
            .with(operands)
            .map(|operand| move |k| operand.map(|(view, rows)| rows.get(view.at([i, j, k]))));
        let terms = (0..self.terms).map(|k| (left(k).unwrap_or_default(), right(k)));
        Ok(only(calculator.sum(start(0).unwrap_or_default(), terms, self.precision)))
    }
}
