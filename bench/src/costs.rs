//! What gmpgpu costs on the host, each cost beside the least that the same work could take.
//! The process must use the host back end, since `auto` does not queue a cheap call.

use anyhow::Result;

use crate::batch::{Batch, Job, Operation};
use crate::library::Gmpgpu;

/// Makes a fixed number of calls, and returns the seconds that they took.
pub type Round = Box<dyn FnMut() -> Result<f64>>;

pub struct Comparison {
    pub name: String,
    pub baseline_name: &'static str,
    pub calls_per_round: usize,
    pub gmpgpu: Round,
    pub baseline: Round,
    /// The GMP behind libgmpgpu, called directly. Its inner calls may still pass through our exports.
    pub past_the_entry: Option<Round>,
}

/// The costs of queued calls; [`crate::calls`] has those of plain ones.
pub fn of_the_queue(gmpgpu: Gmpgpu) -> Vec<Comparison> {
    let queueing = [64, 1024, 2048].map(|bits| queued(gmpgpu, bits));
    queueing.into_iter().chain([1024, 2048].map(|bits| host_powm(gmpgpu, bits))).collect()
}

/// The caller's time in a queued call. A round is short enough that it never has to wait for the queue.
fn queued(gmpgpu: Gmpgpu, bits: usize) -> Comparison {
    let job = Job::new(Operation::Mul, bits, 4096);
    let (mut ours, theirs, mut arena) = (Batch::new(job.clone()), Batch::new(job.clone()), Vec::new());
    Comparison {
        name: format!("queued mul, {bits} bits"),
        baseline_name: "copy of the operands",
        calls_per_round: job.count,
        gmpgpu: Box::new(move || ours.run(&gmpgpu).map(|_| ours.queueing_seconds)),
        baseline: Box::new(move || Ok(theirs.copy_operands(&mut arena))),
        past_the_entry: None,
    }
}

/// A whole batch on the host back end, from the first call to the return of the flush.
fn host_powm(gmpgpu: Gmpgpu, bits: usize) -> Comparison {
    let threads = rayon::current_num_threads();
    let job = Job::new(Operation::Powm, bits, 16 * threads);
    let (mut ours, mut theirs) = (Batch::new(job.clone()), Batch::new(job.clone()));
    Comparison {
        name: format!("host powm, {bits} bits, {threads} threads"),
        baseline_name: "GMP loop",
        calls_per_round: job.count,
        gmpgpu: Box::new(move || Ok(ours.run(&gmpgpu)?.seconds)),
        baseline: Box::new(move || Ok(theirs.run_plain())),
        past_the_entry: None,
    }
}
