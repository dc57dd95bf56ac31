//! The host-side costs in brief, for machines that have no cargo to run criterion.

use std::time::{Duration, Instant};

use anyhow::Result;
use gmpgpu_bench::costs::comparisons;
use gmpgpu_bench::library::Gmpgpu;
use serde::{Deserialize, Serialize};

use crate::table::{Table, figure};
use crate::timing::median;
use crate::worker::{Backend, Request, Worker};

const LEAST_ROUNDS: usize = 5;
const LEAST_TIME: Duration = Duration::from_millis(100);

#[derive(Serialize, Deserialize)]
pub struct Cost {
    name: String,
    baseline_name: String,
    nanoseconds: f64,
    baseline_nanoseconds: f64,
}

/// The sides take turns, so that a change in the machine's speed affects both.
pub fn measure(gmpgpu: Gmpgpu) -> Result<Vec<Cost>> {
    let mut costs = Vec::new();
    for mut comparison in comparisons(gmpgpu) {
        let (mut ours, mut theirs, start) = (Vec::new(), Vec::new(), Instant::now());
        while ours.len() < LEAST_ROUNDS || start.elapsed() < LEAST_TIME {
            ours.push((comparison.gmpgpu)()?);
            theirs.push((comparison.baseline)()?);
        }
        let per_call = |rounds| 1e9 * median(rounds, |&seconds| seconds) / comparison.calls_per_round as f64;
        costs.push(Cost {
            nanoseconds: per_call(ours),
            baseline_nanoseconds: per_call(theirs),
            name: comparison.name,
            baseline_name: comparison.baseline_name.to_owned(),
        });
    }
    Ok(costs)
}

pub fn run() -> Result<Table> {
    let costs: Vec<Cost> = Worker::start(Backend::Host)?.ask(&Request::Costs)?;
    let mut table = Table::new(
        "Nanoseconds per call on the host",
        &[
            &format!("{:40}", "call"),
            "gmpgpu_ns",
            "baseline_ns",
            "extra_ns",
            "x_baseline",
            &format!("{:20}", "baseline"),
        ],
    );
    for cost in costs {
        table.push([
            cost.name,
            figure(cost.nanoseconds),
            figure(cost.baseline_nanoseconds),
            format!("{:.1}", cost.nanoseconds - cost.baseline_nanoseconds),
            figure(cost.nanoseconds / cost.baseline_nanoseconds),
            cost.baseline_name,
        ]);
    }
    Ok(table)
}
