//! The device's part of a round: the launch, and what becomes of each row that it does not finish.

use std::time::{Duration, Instant};

use super::Compiled;
use super::launch::{Launched, have_all_finished, result_bits};
use super::node::MapNode;
use super::results::Piece;
use crate::cuda::{self, Device, Kernel, Outcome};
use crate::ir::{Fault, Selection};
use crate::os::settings::{Backend, SETTINGS};
use crate::plan::cost;
use crate::report::Route;
use crate::runtime::{ArrayError, Executable, executor};

/// The rows of a new kernel that are compared with the compiled function's, which may stem from another text.
const PROBES: usize = 4;

impl<C: Compiled> MapNode<'_, '_, C> {
    /// Finishes the first `count` rows, or leaves them to later rounds.
    pub(super) fn launch(
        mut self,
        device: &'static Device,
        count: usize,
        bits: u64,
    ) -> Result<(), ArrayError> {
        let (runtime, function, start) =
            (self.execution.runtime, self.execution.call.function, Instant::now());
        let row_bits =
            function.signature.results().map(|(kind, _)| result_bits(kind, self.width) + 128).sum::<u64>();
        let row_bytes =
            (row_bits + self.execution.call.operands.len() as u64 * (self.width + 128)) as usize / 8;
        let most = (device.memory() / cost::WORKERS / row_bytes.max(1)).clamp(1, count);
        self.execution.rounds.push((self.rows.pick(&Selection::Range(most..count)), bits));
        self.rows = self.rows.pick(&Selection::Range(0..most));

        let kernel = self.kernels(device, most).expect("any width has a kernel").remove(0);
        let outcomes = match self.run_kernel(device, &kernel) {
            Ok(outcomes) => outcomes,
            Err(ArrayError::Lost(error) | ArrayError::NoDevice(error) | ArrayError::DeviceMemory(error)) => {
                return self.fall_back(error, bits);
            }
            Err(error) => return Err(error),
        };
        let time = start.elapsed();
        let is_smooth = have_all_finished(&outcomes);
        let with = |wanted: &[Outcome]| match is_smooth {
            true if wanted.contains(&Outcome::Finished) => self.rows.clone(),
            true => Selection::Range(0..0),
            false => self.rows.keep(|index| wanted.contains(&outcomes[index])),
        };
        let [finished, outgrown, stopped] =
            [Outcome::Finished, Outcome::Outgrown, Outcome::Stopped].map(|it| with(&[it]));
        let ended = with(&[Outcome::Finished, Outcome::LeftToHost]);
        if !self.passes_probe(&kernel, &finished)? {
            self.execution.rounds.push((self.rows, bits));
            return Ok(());
        }
        let wider = function.widen(self.width, bits, outgrown.len(), most);
        self.execution.rounds.push((outgrown, wider));
        let kept =
            outcomes.iter().filter(|outcome| matches!(outcome, Outcome::Finished | Outcome::LeftToHost));
        let declined =
            kept.zip(0..).filter(|(outcome, _)| **outcome == Outcome::LeftToHost).map(|(_, index)| index);
        let (declined, count) = (if is_smooth { Vec::new() } else { declined.collect() }, ended.len());
        self.rows = ended;
        runtime.complete(&mut self, count, declined)?.charge(time);

        if stopped.len() > cost::map::STRAGGLERS * runtime.host.threads()
            && cost::map::is_worth_repeating(most, stopped.len())
        {
            self.execution.rounds.push((stopped, bits));
        } else if stopped.len() > 0 {
            let route = if device.has_watchdog() { Route::Watchdog } else { Route::HostIsFaster };
            let all = Selection::Range(0..stopped.len());
            self.rows = stopped;
            executor::compute(&mut self, &all, route)?;
        }
        Ok(())
    }

    fn fall_back(mut self, error: cuda::Error, bits: u64) -> Result<(), ArrayError> {
        match error {
            cuda::Error::Interrupted => Err(ArrayError::Unfinished(Fault::Interrupted)),
            cuda::Error::Compiler(log) => {
                self.execution.rounds.push((self.rows, bits));
                self.execution.call.function.refuse_for_log(&log)
            }
            _ => {
                let (runtime, count) = (self.execution.runtime, self.rows.len());
                runtime.fall_back(&mut self, count, error)
            }
        }
    }

    /// Sends the rows, runs them, and takes their results.
    fn run_kernel(&mut self, device: &'static Device, kernel: &Kernel) -> Result<Vec<Outcome>, ArrayError> {
        let (runtime, call, progress) =
            (self.execution.runtime, self.execution.call, &self.execution.progress);
        let operands = call.read(&self.rows, |operand, rows| operand.on_device(runtime, rows))?;
        // The first launch of rows that lie in their own places keeps the results that are to be vectors.
        let is_in_place = matches!(&self.rows, Selection::Range(rows) if rows.start == 0);
        let keeps =
            is_in_place && self.execution.results.resident.is_none() && call.is_vector.contains(&true);
        let (count, mut shown, mut stragglers) =
            (self.rows.len(), 0, Stragglers::new(runtime.host.threads()));
        let goes_on = |ended: usize| {
            let ended = ended.clamp(shown, count);
            progress.finish(ended - std::mem::replace(&mut shown, ended));
            stragglers.may_stay(count - ended)
        };
        let length = if keeps { call.count } else { count };
        let launched =
            runtime.launch_function((call.function, kernel), device, operands, (count, length), goes_on);
        progress.reopen(shown);
        let Launched { results, outcomes } = launched?.map_err(ArrayError::NoDevice)?;

        let stays = |column: usize| keeps && call.is_vector[column];
        let copies = results
            .iter()
            .enumerate()
            .map(|(column, array)| (!stays(column)).then(|| array.read(0..count)).transpose());
        let piece =
            self.execution.results.insert(&self.rows, Piece::Device(copies.collect::<Result<_, _>>()?));
        if keeps {
            let kept = results.into_iter().enumerate().map(|(column, array)| stays(column).then_some(array));
            self.execution.results.resident = Some((kept.collect(), piece));
        }
        Ok(outcomes)
    }

    /// Refuses the function if a new kernel is wrong about some of the rows that it has `finished`.
    fn passes_probe(&mut self, kernel: &Kernel, finished: &Selection) -> Result<bool, ArrayError> {
        let function = self.execution.call.function;
        if finished.len() == 0 || function.is_probed(kernel) {
            return Ok(true);
        }
        let mut probes = Vec::from_iter(
            (0..PROBES).map(|probe| finished.get(probe * (finished.len() - 1) / (PROBES - 1))),
        );
        probes.dedup();
        let Some(&row) = self.execution.wrong_rows(&Selection::List(probes), SETTINGS.verify > 0.0)?.first()
        else {
            function.set_probed(kernel);
            return Ok(true);
        };
        let cause = format!(
            "its embedded text gave another result than the compiled function for element {row}; compile \
             GMPGPU_FUNCTION again after any change, and look for undefined behaviour"
        );
        function.refuse(cause).map(|()| false)
    }
}

/// Tells when the last rows of a launch had better move to the host.
struct Stragglers {
    start: Instant,
    few: usize,
    few_since: Option<Duration>,
}

impl Stragglers {
    fn new(threads: usize) -> Self {
        let few = if SETTINGS.backend == Backend::Auto { cost::map::STRAGGLERS * threads } else { 0 };
        Stragglers { start: Instant::now(), few, few_since: None }
    }

    fn may_stay(&mut self, left: usize) -> bool {
        let now = self.start.elapsed();
        left > self.few || now <= self.few_since.get_or_insert(now).mul_f64(1.0 + cost::map::GRACE)
    }
}
