//! What each way in would gain, which to take, and why none helps if none does.

use super::summary::Profile;
use super::{ByWay, Parallelism, WAYS, WayIn};
use crate::plan::cost;
use crate::report::text::{bits, share, time};

/// A smaller gain is within the model's error.
const WORTHWHILE: f64 = 1.25;
/// A way that asks more of the user has to be this many times as good.
const WORTH_MORE_WORK: f64 = 2.0;

/// Loading the first kernels, pinning the first buffers, and closing the device at the exit.
const AROUND_FIRST_USE: f64 = 240e6;
/// The time for which a run does without the device.
const START: f64 = cost::WORTH_STARTING + cost::DEVICE_START + AROUND_FIRST_USE;

#[derive(Clone, Copy)]
pub enum Obstacle {
    /// Queued calls do not pass the profile.
    Queues,
    OutsideGmp,
    Serial,
    NoKernel,
    Small,
}

impl WayIn {
    pub fn name(self) -> &'static str {
        ["swap", "defer", "threads", "queue"][self as usize]
    }

    /// Whoever links the library gets huge calls on the device too.
    pub fn total(self, figures: ByWay) -> f64 {
        figures[WayIn::Swap as usize] + if self == WayIn::Swap { 0.0 } else { figures[self as usize] }
    }

    pub fn effort(self) -> &'static str {
        match self {
            WayIn::Swap => "run the program as it is",
            WayIn::Defer => "recompile it",
            WayIn::Threads => "run its loop on thousands of threads",
            WayIn::Queue => "change its source",
        }
    }

    fn advice(self) -> &'static str {
        match self {
            WayIn::Swap => "The time goes to single calls on huge numbers. Run `gmpgpu run -- PROGRAM`.",
            WayIn::Defer => {
                "Many expensive results are made before the first is read. Recompile with \
                 `pkg-config --cflags --libs gmpgpu-defer`."
            }
            WayIn::Threads => {
                "The program's threads make many independent, expensive calls. With thousands of threads, those run \
                 as batches: use `gmpgpu run --threads 4096 -- PROGRAM` for OpenMP, or enlarge the program's own pool."
            }
            WayIn::Queue => {
                "No number passes through GMP from one expensive call to the next, but each answer is read at \
                 once, so deferring is not enough. Unless an answer decides or feeds the next call, make the \
                 calls in one loop, with _gpu added, and read the answers after gmpgpu_flush()."
            }
        }
    }
}

impl Obstacle {
    pub fn name(self) -> &'static str {
        ["queues", "outside_gmp", "serial", "no_kernel", "small"][self as usize]
    }
}

impl Profile<'_> {
    pub fn moved(&self, way: WayIn) -> f64 {
        self.rows.iter().map(|row| way.total(row.moved)).sum::<f64>().min(self.in_gmp)
    }

    /// With the device started. It has to beat all of the program's threads together.
    pub fn long_run_speedup(&self, way: WayIn) -> f64 {
        self.speedup_after(way, 0.0)
    }

    /// Of this very run. GMP has the work until the device is ready.
    pub fn speedup(&self, way: WayIn) -> f64 {
        self.speedup_after(way, START)
    }

    fn speedup_after(&self, way: WayIn, start: f64) -> f64 {
        let saving = self.moved(way) - way.total(self.on_device) * self.threads;
        let share_after_start = (1.0 - start * self.threads / self.moved(way).max(1.0)).max(0.0);
        (self.in_all / (self.in_all - saving * share_after_start).max(1.0)).max(1.0)
    }

    /// Those to advise, the easiest first. A program with one thread would have to be made safe for many.
    pub fn ways(&self) -> &'static [WayIn] {
        match self.parallelism {
            Parallelism::OneThread => &[WayIn::Swap, WayIn::Defer, WayIn::Queue],
            Parallelism::Threads => &WAYS,
            Parallelism::OpenMp => &[WayIn::Swap, WayIn::Threads, WayIn::Defer, WayIn::Queue],
        }
    }

    pub fn verdict(&self) -> Result<WayIn, Obstacle> {
        if self.queues {
            return Err(Obstacle::Queues);
        }
        self.ways().iter().copied().find(|&way| self.is_enough(way)).ok_or_else(|| self.obstacle())
    }

    fn is_enough(&self, way: WayIn) -> bool {
        let best = self.ways().iter().map(|&way| self.long_run_speedup(way)).fold(1.0, f64::max);
        self.long_run_speedup(way) >= WORTHWHILE.max(best / WORTH_MORE_WORK)
    }

    fn obstacle(&self) -> Obstacle {
        let expensive: f64 = self.rows.iter().map(|row| row.expensive).sum();
        match self.rows.first() {
            _ if self.in_all <= WORTHWHILE * (self.in_all - self.in_gmp) => Obstacle::OutsideGmp,
            _ if expensive > self.in_gmp / 2.0 => Obstacle::Serial,
            Some(row) if row.nanoseconds > cost::defer::WORTH_DEFERRING * row.calls as f64 => {
                Obstacle::NoKernel
            }
            _ => Obstacle::Small,
        }
    }

    pub fn advice(&self) -> Vec<String> {
        let mut advice: Vec<_> = self.process.advice().collect();
        match self.verdict() {
            Ok(way) => {
                advice.push(format!("Use {}. {}", way.name(), way.advice()));
                if way == WayIn::Queue && self.is_enough(WayIn::Threads) {
                    advice.push(
                        "Or put that loop under `#pragma omp parallel for`, and use `gmpgpu run --threads 4096`.".into(),
                    );
                }
                if self.speedup(way) * WORTH_MORE_WORK < self.long_run_speedup(way) {
                    advice.push(format!(
                        "The first {} or so of such work pass before the device is ready, so a longer run gains more.",
                        time(START)
                    ));
                }
            }
            Err(obstacle) => advice.push(self.explain(obstacle)),
        }
        advice
    }

    fn explain(&self, obstacle: Obstacle) -> String {
        let reason = match obstacle {
            Obstacle::Queues => {
                return "The program already queues or defers calls, and those are missing here. \
                        `gmpgpu run --report` shows them."
                    .into();
            }
            Obstacle::OutsideGmp => format!("GMP has only {} of the time.", share(self.in_gmp, self.in_all)),
            Obstacle::Serial => {
                "The expensive calls are few, or each needs the result of an earlier one. The device \
                 pays only if many such chains run side by side."
                    .into()
            }
            Obstacle::NoKernel => {
                let (function, size) = self.rows[0].kind;
                let size = if size == 0 { String::new() } else { format!(" at {} bits", bits(size)) };
                format!("The device has nothing for {function}{size}, which takes the most time.")
            }
            Obstacle::Small => {
                "The calls are too cheap to send one by one. If the program takes thousands of numbers \
                 through the same steps, a gmpgpu_vec or gmpgpu_fvec can keep them on the device."
                    .into()
            }
        };
        format!("No way in would help. {reason}")
    }
}
