//! A search for primes among random odd numbers, from `mpz_t` to the answers, beside GMP on all threads.

use std::ffi::c_int;
use std::time::Instant;

use anyhow::{Result, ensure};
use gmpgpu_bench::batch::seed;
use gmpgpu_bench::library::{GMP, Gmpgpu, Int};
use gmpgpu_bench::vector::Vector;
use rayon::prelude::*;

use crate::table::{Table, figure, percent};
use crate::timing::{median, median_run};
use crate::{Options, chosen};

const REPETITIONS: c_int = 25;
/// GMP tests about this many of the numbers.
const SAMPLE: usize = 30_000;

type Form = fn(Gmpgpu, &[Int], &mut [c_int]) -> Result<()>;

fn as_vector(gmpgpu: Gmpgpu, numbers: &[Int], answers: &mut [c_int]) -> Result<()> {
    let mut vector = Vector::new(gmpgpu);
    vector.set_ints(numbers)?;
    vector.test_primality(REPETITIONS, answers)
}

fn queued(gmpgpu: Gmpgpu, numbers: &[Int], answers: &mut [c_int]) -> Result<()> {
    let test: unsafe extern "C" fn(*const Int, c_int, *mut c_int) =
        unsafe { gmpgpu.library.function("mpz_probab_prime_p_gpu") };
    numbers.iter().zip(answers).for_each(|(number, answer)| unsafe { test(number, REPETITIONS, answer) });
    gmpgpu.flush()
}

/// GMP's answers for these items, and its median rate.
fn by_gmp(numbers: &[Int], items: &[usize]) -> (Vec<c_int>, f64) {
    let test: unsafe extern "C" fn(*const Int, c_int) -> c_int =
        unsafe { GMP.function("__gmpz_probab_prime_p") };
    let run = |_| {
        let start = Instant::now();
        // Short tasks, since a prime takes a thousand times as long as most numbers.
        let answers =
            items.par_iter().with_max_len(16).map(|&item| unsafe { test(&numbers[item], REPETITIONS) });
        (answers.collect(), items.len() as f64 / start.elapsed().as_secs_f64())
    };
    median((0..3).map(run).collect(), |&(_, rate)| rate)
}

pub fn run(options: &Options) -> Result<Table> {
    let (gmpgpu, description) = options.backend.open()?;
    // The library keeps its buffers while any vector has elements, as one does in a search that goes on.
    let mut resident = Vector::new(gmpgpu);
    resident.set_limbs(&[0], 1)?;
    let threads = rayon::current_num_threads();
    let mut table = Table::new(
        &format!("probab_prime_p per second, {REPETITIONS} reps, on {description}; GMP on {threads} threads"),
        &[
            "form",
            "bits",
            "count",
            "primes",
            "device_%",
            "end_to_end",
            "kernel   ",
            "gmp_all",
            "end_to_end_x_gmp_all",
        ],
    );
    for bits in chosen(&options.bits, &[1024]) {
        for count in chosen(&options.counts, &[1_000_000]) {
            let numbers: Vec<_> =
                (0..count).into_par_iter().map(|item| Int::random(bits, seed(0, item))).collect();
            let items = Vec::from_iter((0..count - 1).step_by((count / SAMPLE).max(1)).chain([count - 1]));
            let (expected, gmp_rate) = by_gmp(&numbers, &items);
            let mut answers = vec![0; count];
            for (name, form) in [("vector", as_vector as Form), ("queued", queued)] {
                let run = median_run(|| {
                    answers.fill(-1);
                    let run = gmpgpu.time(count, || form(gmpgpu, &numbers, &mut answers))?;
                    for (&item, &answer) in items.iter().zip(&expected) {
                        ensure!(
                            answers[item] == answer,
                            "{name}: item {item} of {bits} bits differs from GMP's"
                        );
                    }
                    options.backend.prove(run)
                })?;
                let rate = count as f64 / run.seconds;
                table.push([
                    name.to_owned(),
                    bits.to_string(),
                    count.to_string(),
                    answers.iter().filter(|&&answer| answer > 0).count().to_string(),
                    percent(run.device_share),
                    figure(rate),
                    figure(run.kernel_rate(count)),
                    figure(gmp_rate),
                    figure(rate / gmp_rate),
                ]);
            }
        }
    }
    Ok(table)
}
