//! A batch of calls to one operation, run by gmpgpu or by plain GMP. Operands depend only on the job, so
//! every process builds the same batch; each run by gmpgpu is checked against GMP on a sample.

use std::time::Instant;

use anyhow::{Result, ensure};
use clap::ValueEnum;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::library::{Binary, GMP, Gmpgpu, Int, Library, Ternary};

const CHECKED_ITEMS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ValueEnum)]
pub enum Operation {
    Powm,
    Mul,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Operand {
    Base,
    Exponent,
    Modulus,
    Factor,
}

impl Operation {
    /// GMP's name without `mpz_`, and the inputs in order.
    pub fn signature(self) -> (&'static str, &'static [Operand]) {
        use Operand::*;
        match self {
            Self::Powm => ("powm", &[Base, Exponent, Modulus]),
            Self::Mul => ("mul", &[Factor, Factor]),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job {
    pub operation: Operation,
    pub bits: usize,
    pub count: usize,
    /// The operands that are the same in every call.
    pub shared: Vec<Operand>,
    pub exponent_bits: usize,
}

impl Job {
    /// Calls on distinct operands, all of full width.
    pub fn new(operation: Operation, bits: usize, count: usize) -> Self {
        Self { operation, bits, count, shared: Vec::new(), exponent_bits: bits }
    }

    fn column(&self, position: usize, operand: Operand) -> Vec<Int> {
        let count = if self.shared.contains(&operand) { 1 } else { self.count };
        let bits = match operand {
            Operand::Exponent => self.exponent_bits,
            Operand::Base => self.bits - 1, // Below the modulus, as residues are.
            _ => self.bits,
        };
        let seed = |item: usize| ((position as u64) << 48) + item as u64;
        (0..count).into_par_iter().map(|item| Int::random(bits, seed(item))).collect()
    }
}

/// One run of a batch by gmpgpu.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Run {
    /// From the first call to the return of the flush.
    pub seconds: f64,
    /// From the first call to the return of the last.
    pub queueing_seconds: f64,
    pub kernel_seconds: f64,
    /// The fraction of the calls that ran on the device, by the library's statistics.
    pub device_share: f64,
}

#[derive(Clone, Copy)]
enum Function {
    Binary(Binary),
    Ternary(Ternary),
}

impl Function {
    fn find(library: Library, symbol: &str, inputs: usize) -> Self {
        match inputs {
            2 => Self::Binary(unsafe { library.function(symbol) }),
            3 => Self::Ternary(unsafe { library.function(symbol) }),
            _ => unreachable!("no operation has {inputs} inputs"),
        }
    }

    #[inline]
    fn call(self, result: &mut Int, columns: &[Vec<Int>], item: usize) {
        let input = |position: usize| columns[position].get(item).unwrap_or(&columns[position][0]);
        match self {
            Self::Binary(function) => unsafe { function(result, input(0), input(1)) },
            Self::Ternary(function) => unsafe { function(result, input(0), input(1), input(2)) },
        }
    }
}

pub struct Batch {
    job: Job,
    /// A column for each input; one that is shared has a single entry.
    columns: Vec<Vec<Int>>,
    results: Vec<Int>,
    plain: Function,
    /// GMP's results for the sample, computed before the first run.
    expected: Vec<(usize, Int)>,
}

impl Batch {
    pub fn new(job: Job) -> Self {
        let (name, operands) = job.operation.signature();
        Self {
            columns: operands.iter().enumerate().map(|(at, &operand)| job.column(at, operand)).collect(),
            results: (0..job.count).map(|_| Int::zero()).collect(),
            plain: Function::find(*GMP, &format!("__gmpz_{name}"), operands.len()),
            expected: Vec::new(),
            job,
        }
    }

    /// Queues every call, flushes, and checks the sample.
    pub fn run(&mut self, gmpgpu: &Gmpgpu) -> Result<Run> {
        let (name, operands) = self.job.operation.signature();
        let queued = Function::find(gmpgpu.library, &format!("mpz_{name}_gpu"), operands.len());
        if self.expected.is_empty() {
            self.expected = self.sample();
        }
        // What an earlier run left must not pass for this run's result.
        self.expected.iter().for_each(|&(item, _)| self.results[item].erase());

        let before = gmpgpu.stats();
        let start = Instant::now();
        for (item, result) in self.results.iter_mut().enumerate() {
            queued.call(result, &self.columns, item);
        }
        let queueing = start.elapsed();
        gmpgpu.flush()?;
        let elapsed = start.elapsed();
        let after = gmpgpu.stats();

        for (item, expected) in &self.expected {
            let right = self.results[*item].limbs() == expected.limbs();
            ensure!(right, "item {item} differs from GMP's result in {:?}", self.job);
        }
        Ok(Run {
            seconds: elapsed.as_secs_f64(),
            queueing_seconds: queueing.as_secs_f64(),
            kernel_seconds: after.kernel_seconds - before.kernel_seconds,
            device_share: (after.device_calls - before.device_calls) as f64 / self.job.count as f64,
        })
    }

    /// The seconds that a plain GMP loop takes when it is spread over the current thread pool.
    pub fn run_plain(&mut self) -> f64 {
        let start = Instant::now();
        let calls = self.results.par_iter_mut().enumerate();
        calls.for_each(|(item, result)| self.plain.call(result, &self.columns, item));
        start.elapsed().as_secs_f64()
    }

    /// The seconds that it takes to copy every call's operands into `arena`.
    pub fn copy_operands(&self, arena: &mut Vec<u64>) -> f64 {
        arena.clear();
        let start = Instant::now();
        for item in 0..self.job.count {
            for operand in self.columns.iter().filter_map(|column| column.get(item)) {
                arena.extend_from_slice(operand.limbs());
            }
        }
        std::hint::black_box(arena);
        start.elapsed().as_secs_f64()
    }

    fn sample(&self) -> Vec<(usize, Int)> {
        let count = self.job.count;
        let mut items = fastrand::Rng::with_seed(count as u64).choose_multiple(0..count, CHECKED_ITEMS - 2);
        items.extend([0, count - 1]);
        let by_gmp = |item| {
            let mut result = Int::zero();
            self.plain.call(&mut result, &self.columns, item);
            (item, result)
        };
        items.into_par_iter().map(by_gmp).collect()
    }
}
