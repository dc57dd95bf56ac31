//! The host-side costs in brief, for machines that have no cargo to run criterion.

use std::time::{Duration, Instant};

use anyhow::Result;
use gmpgpu_bench::calls;
use gmpgpu_bench::costs::{self, Comparison};
use gmpgpu_bench::library::Gmpgpu;
use serde::{Deserialize, Serialize};

use crate::table::{Table, figure};
use crate::timing::median;
use crate::worker::{Backend, Request, Worker};

const LEAST_ROUNDS: usize = 5;
const TIME_FOR_A_PLAIN_CALL: Duration = Duration::from_millis(50);
const TIME_FOR_A_BATCH: Duration = Duration::from_millis(100);

#[derive(Serialize, Deserialize)]
pub struct Cost {
    name: String,
    baseline_name: String,
    nanoseconds: f64,
    baseline_nanoseconds: f64,
    past_the_entry_nanoseconds: Option<f64>,
}

/// A plain call does the same every time, so its best round is the least disturbed one.
pub fn measure(gmpgpu: Gmpgpu) -> Result<Vec<Cost>> {
    let best = |rounds: Vec<f64>| rounds.into_iter().fold(f64::INFINITY, f64::min);
    let mut all = take_turns(calls::with_nothing_pending(gmpgpu)?, TIME_FOR_A_PLAIN_CALL, best)?;
    all.extend(take_turns(calls::with_others_pending(gmpgpu)?, TIME_FOR_A_PLAIN_CALL, best)?);
    for comparison in costs::of_the_queue(gmpgpu) {
        all.extend(take_turns(vec![comparison], TIME_FOR_A_BATCH, |rounds| {
            median(rounds, |&seconds| seconds)
        })?);
    }
    Ok(all)
}

/// All sides of all comparisons take turns, so that a change in the machine's speed affects them alike.
fn take_turns(
    mut comparisons: Vec<Comparison>,
    time_each: Duration,
    pick: fn(Vec<f64>) -> f64,
) -> Result<Vec<Cost>> {
    let mut rounds = vec![[const { Vec::new() }; 3]; comparisons.len()];
    let end = Instant::now() + time_each * comparisons.len() as u32;
    while rounds[0][0].len() < LEAST_ROUNDS || Instant::now() < end {
        for (comparison, rounds) in comparisons.iter_mut().zip(&mut rounds) {
            let sides = [&mut comparison.gmpgpu, &mut comparison.baseline];
            for (side, rounds) in sides.into_iter().chain(&mut comparison.past_the_entry).zip(rounds) {
                rounds.push(1e9 * side()? / comparison.calls_per_round as f64);
            }
        }
    }
    let costs =
        comparisons.into_iter().zip(rounds).map(|(comparison, [ours, theirs, past_the_entry])| Cost {
            name: comparison.name,
            baseline_name: comparison.baseline_name.to_owned(),
            nanoseconds: pick(ours),
            baseline_nanoseconds: pick(theirs),
            past_the_entry_nanoseconds: comparison.past_the_entry.map(|_| pick(past_the_entry)),
        });
    Ok(costs.collect())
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
            "entry_ns",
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
            cost.past_the_entry_nanoseconds
                .map_or(String::new(), |past| format!("{:.1}", cost.nanoseconds - past)),
            figure(cost.nanoseconds / cost.baseline_nanoseconds),
            cost.baseline_name,
        ]);
    }
    Ok(table)
}
