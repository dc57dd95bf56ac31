//! A mapped function whose host side is the caller's own, as Python's is. The caller asks where its rows should
//! go, and takes back those that a launch has not finished.

use std::time::Instant;

use super::Function;
use super::launch::{Launched, have_all_finished};
use crate::cuda::{self, Device, Outcome};
use crate::ir::Fault;
use crate::os::settings::{Backend, SETTINGS};
use crate::plan::cost;
use crate::report::{self, Route, Statistics};
use crate::runtime::accelerator::Placement;
use crate::runtime::{Array, ArrayError, Runtime, Slice, verify};

/// No float is made, so any will do.
const PRECISION: u32 = 2;

#[repr(C)]
#[derive(Clone, Copy)]
pub enum Advice {
    Host,
    Device,
    /// The device is getting ready.
    NotYet,
    /// Nothing in this call will reach the device.
    HostForGood,
}

#[repr(u8)]
#[derive(Clone, Copy)]
pub enum Verdict {
    Finished,
    LeftToHost,
    /// It may be tried again, with the bits that the launch has returned.
    Again,
    /// It is finished, and `GMPGPU_VERIFY` has picked it.
    Sampled,
}

impl Runtime {
    /// For `count` rows with operands of up to `bits`, which take the caller's one thread `one_row` each.
    pub fn advise(
        &'static self,
        function: &Function,
        count: usize,
        bits: u64,
        one_row: f64,
    ) -> Result<Advice, ArrayError> {
        let Some(width) =
            function.width(bits).filter(|_| self.may_have_device() || SETTINGS.backend == Backend::Cuda)
        else {
            return Ok(Advice::HostForGood);
        };
        if function.is_refused()? {
            return Ok(Advice::HostForGood);
        }
        let saving = |device: Option<&Device>| {
            let multiprocessors = device.map_or(cost::ASSUMED_MULTIPROCESSORS, Device::multiprocessors);
            cost::map::python_saving(one_row, count, multiprocessors, device.map_or(1.0, Device::slowdown))
        };
        Ok(
            match self
                .accelerator
                .place(0.0, saving, |device| Ok(vec![function.kernel(device, width, count, PRECISION)]))
            {
                Placement::Device(_) => Advice::Device,
                Placement::NotYet => Advice::NotYet,
                Placement::Host(Route::HostIsFaster | Route::DeviceNotReady) => Advice::Host,
                Placement::Host(_) => Advice::HostForGood,
                Placement::Refused(error) => return Err(ArrayError::NoDevice(error)),
            },
        )
    }

    /// The function's results come first among its parameters, and start as 0. `bits` becomes what the rows need
    /// that are to be tried again. Without results, all rows are left to the host.
    pub fn launch_foreign(
        &'static self,
        function: &Function,
        operands: Vec<Slice>,
        bits: &mut u64,
        verdicts: &mut [Verdict],
    ) -> Result<Option<Vec<Array>>, ArrayError> {
        operands.iter().try_for_each(|slice| slice.array.check())?;
        let (count, start) = (verdicts.len(), Instant::now());
        let is_possible =
            count > 0 && operands.iter().all(|slice| slice.array.is_on_device()) && !function.is_refused()?;
        let Some((device, width)) =
            self.accelerator.running().zip(function.width(*bits)).filter(|_| is_possible)
        else {
            return Ok(None);
        };
        let zeros = vec![self.constant(0)?.into(); function.signature.results().count()];
        let kernel = function.kernel(device, width, count, PRECISION);
        let Launched { results, outcomes } = match self.launch_function(
            (function, &kernel),
            device,
            [zeros, operands].concat(),
            (count, count),
            |_| true,
        )? {
            Ok(launched) => launched,
            Err(cuda::Error::Interrupted) => return Err(ArrayError::Unfinished(Fault::Interrupted)),
            Err(cuda::Error::Compiler(log)) => return function.refuse_for_log(&log).map(|()| None),
            Err(error) => {
                return match self.accelerator.fall_back(error) {
                    Placement::Refused(error) => Err(ArrayError::NoDevice(error)),
                    _ => Ok(None),
                };
            }
        };
        verdicts.fill(Verdict::Finished);
        let mixed = if have_all_finished(&outcomes) { &[] } else { &outcomes[..] };
        let tally = |wanted| mixed.iter().filter(|&&outcome| outcome == wanted).count();
        let finished = count - (mixed.len() - tally(Outcome::Finished));
        let is_worth_repeating = cost::map::is_worth_repeating(count, tally(Outcome::Stopped));
        for (verdict, outcome) in verdicts.iter_mut().zip(mixed) {
            *verdict = match outcome {
                Outcome::Finished => Verdict::Finished,
                Outcome::Outgrown => Verdict::Again,
                Outcome::Stopped if is_worth_repeating => Verdict::Again,
                Outcome::Stopped | Outcome::LeftToHost => Verdict::LeftToHost,
            };
        }
        for row in verify::sample(count).filter(|&row| outcomes[row] == Outcome::Finished) {
            verdicts[row] = Verdict::Sampled;
            report::VERIFIED.add(1);
        }
        if let outgrown @ 1.. = tally(Outcome::Outgrown) {
            *bits = function.widen(width, bits.next_multiple_of(64), outgrown, count);
        }
        let mut statistics = Statistics::default();
        statistics.add_function(Route::Device, function.name, width, finished);
        statistics.charge(start.elapsed());
        Ok(Some(results))
    }
}
