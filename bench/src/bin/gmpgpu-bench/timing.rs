//! How often a measurement is repeated, and which of its runs is reported.

use anyhow::Result;
use gmpgpu_bench::library::Run;

#[derive(Clone, Copy)]
pub struct Effort {
    /// One run this long is steady enough by itself.
    pub long_seconds: f64,
    pub least_seconds: f64,
}

pub const USUAL_EFFORT: Effort = Effort { long_seconds: 0.7, least_seconds: 0.02 };
/// A median needs this many runs in its `least_seconds`, or else `FEWEST_RUNS` that have taken `PATIENCE` seconds.
const LEAST_RUNS: usize = 7;
const FEWEST_RUNS: usize = 3;
const PATIENCE: f64 = 0.1;

/// The runs of one measurement. The first counts only if it is long.
#[derive(Clone)]
pub struct Series {
    effort: Effort,
    runs: Vec<Run>,
}

impl Series {
    pub fn new(effort: Effort) -> Self {
        Self { effort, runs: Vec::new() }
    }

    pub fn push(&mut self, run: Run) {
        // In `auto` a kernel can still arrive: start again whenever more of the work moves to the device.
        if self.runs.first().is_some_and(|first| run.device_share > first.device_share + 0.25) {
            self.runs.clear();
        }
        self.runs.push(run);
    }

    pub fn is_complete(&self) -> bool {
        let Some((first, later)) = self.runs.split_first() else { return false };
        // A wait for the compiler does not make a run long.
        let work = if first.device_share > 0.0 { first.kernel_seconds } else { first.seconds };
        let spent: f64 = later.iter().map(|run| run.seconds).sum();
        work >= self.effort.long_seconds
            || (later.len() >= FEWEST_RUNS && spent >= PATIENCE)
            || (later.len() >= LEAST_RUNS && spent >= self.effort.least_seconds)
    }

    pub fn median(mut self) -> Run {
        let counted = self.runs.split_off(usize::from(self.runs.len() > 1));
        median(counted, |run| run.seconds)
    }
}

pub fn median_run(mut run: impl FnMut() -> Result<Run>) -> Result<Run> {
    let mut series = Series::new(USUAL_EFFORT);
    while !series.is_complete() {
        series.push(run()?);
    }
    Ok(series.median())
}

/// The lower of the middle two, since noise only slows a run.
pub fn median<T>(mut values: Vec<T>, key: impl Fn(&T) -> f64) -> T {
    values.sort_by(|a, b| key(a).total_cmp(&key(b)));
    values.swap_remove((values.len() - 1) / 2)
}
