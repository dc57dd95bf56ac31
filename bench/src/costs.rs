//! What gmpgpu costs on the host, each cost beside the least that the same work could take.
//! The process must use the host back end, since `auto` does not queue a cheap call.

use std::time::Instant;

use anyhow::{Result, ensure};

use crate::batch::{Batch, Job, Operation};
use crate::library::{Binary, GMP, Gmpgpu, Int};

/// Makes a fixed number of calls, and returns the seconds that they took.
pub type Round = Box<dyn FnMut() -> Result<f64>>;

pub struct Comparison {
    pub name: String,
    pub baseline_name: &'static str,
    pub calls_per_round: usize,
    pub gmpgpu: Round,
    pub baseline: Round,
}

pub fn comparisons(gmpgpu: Gmpgpu) -> Vec<Comparison> {
    let mut all = Vec::new();
    for pending in [false, true] {
        all.extend(
            [("add", 64), ("mul", 64), ("add", 1024)].map(|(f, bits)| forwarded(gmpgpu, f, bits, pending)),
        );
    }
    all.extend([64, 1024, 2048].map(|bits| queued(gmpgpu, bits)));
    all.extend([1024, 2048].map(|bits| host_powm(gmpgpu, bits)));
    all
}

/// A plain call on ready values, perhaps while an unrelated value is pending.
fn forwarded(gmpgpu: Gmpgpu, function: &str, bits: usize, pending: bool) -> Comparison {
    const CALLS: usize = 20_000;
    let symbol = format!("__gmpz_{function}");
    let (ours, theirs): (Binary, Binary) =
        unsafe { (gmpgpu.library.function(&symbol), GMP.function(&symbol)) };
    let queue: Binary = unsafe { gmpgpu.library.function("mpz_mul_gpu") };

    let round = |function: Binary| -> Round {
        let (a, b) = (Int::random(bits, 1), Int::random(bits, 2));
        let (mut result, mut expected, mut bystander) = (Int::zero(), Int::zero(), Int::zero());
        unsafe { theirs(&mut expected, &a, &b) };
        Box::new(move || {
            if pending {
                unsafe { queue(&mut bystander, &a, &b) };
            }
            let start = Instant::now();
            (0..CALLS).for_each(|_| unsafe { function(&mut result, &a, &b) });
            let elapsed = start.elapsed();
            gmpgpu.flush()?;
            ensure!(result.limbs() == expected.limbs(), "a forwarded call differs from GMP's");
            Ok(elapsed.as_secs_f64())
        })
    };
    Comparison {
        name: format!("forwarded {function}, {bits} bits{}", if pending { ", others pending" } else { "" }),
        baseline_name: "GMP",
        calls_per_round: CALLS,
        gmpgpu: round(ours),
        baseline: round(theirs),
    }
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
    }
}
