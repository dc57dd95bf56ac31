//! axpy on vectors that are already on the device, and gemm from `mpf_t` to `mpf_t`, beside GMP on all threads.

use std::time::Instant;

use anyhow::{Result, ensure};
use gmpgpu_bench::batch::seed;
use gmpgpu_bench::float::{Float, FloatVector};
use gmpgpu_bench::library::{Gmpgpu, Run};
use rayon::prelude::*;

use crate::table::{Table, figure, percent};
use crate::timing::median_run;
use crate::worker::Backend;
use crate::{Options, chosen};

const WIDTHS: [usize; 3] = [256, 1024, 4096];
/// CUMP's axpy in millions per second at `WIDTHS`, on a full H100 (CUDA 13.0), kernel time.
const CUMP: [f64; 3] = [7800.0, 2120.0, 128.0];
/// The precision times the length of a vector: five times an H100's cache.
const VECTOR_BYTES: usize = 256 << 20;
/// GMP follows one element of axpy in this many.
const SAMPLED: usize = 61;
/// The report counts an `mpf_mul` and an `mpf_add` for each term.
const CALLS_PER_TERM: usize = 2;

#[derive(Clone, Copy)]
struct Case {
    gmpgpu: Gmpgpu,
    backend: Backend,
    bits: usize,
    signed: bool,
}

struct Measured {
    terms: usize,
    run: Run,
    /// Terms per second.
    by_gmp: f64,
}

impl Case {
    fn float(self, position: usize, item: usize) -> Float {
        Float::random(self.bits, self.signed, seed(position, item))
    }

    fn floats(self, position: usize, items: impl IntoParallelIterator<Item = usize>) -> Vec<Float> {
        items.into_par_iter().map(|item| self.float(position, item)).collect()
    }

    fn vector(self, floats: &[Float]) -> Result<FloatVector> {
        FloatVector::new(self.gmpgpu, self.bits, floats)
    }

    fn axpy(self, count: usize) -> Result<Measured> {
        let (alpha, x, mut results) = (self.float(3, 0), self.floats(0, 0..count), self.floats(1, 0..count));
        let (x, mut y, mut runs) = (self.vector(&x)?, self.vector(&results)?, 0);
        let run = median_run(|| {
            runs += 1;
            self.backend.prove(self.gmpgpu.time(CALLS_PER_TERM * count, || y.axpy(&alpha, &x))?)
        })?;
        y.get(&mut results)?;

        let items = Vec::from_iter((0..count).rev().step_by(SAMPLED));
        let (x, mut y) = (self.floats(0, items.clone()), self.floats(1, items.clone()));
        let start = Instant::now();
        for _ in 0..runs {
            let pairs = y.par_iter_mut().zip(&x);
            pairs.for_each_init(|| Float::zero(self.bits), |t, (y, x)| y.add_product(&alpha, x, t));
        }
        let by_gmp = (runs * items.len()) as f64 / start.elapsed().as_secs_f64();
        ensure!(items.iter().zip(&y).all(|(&item, y)| results[item] == *y), "axpy differs from GMP's");
        Ok(Measured { terms: count, run, by_gmp })
    }

    fn gemm(self, n: usize) -> Result<Measured> {
        let [a, b, c, mut results] = [0, 1, 2, 4].map(|position| self.floats(position, 0..n * n));
        let scalars @ [alpha, beta] = &[0, 1].map(|item| self.float(3, item));

        let rows = Vec::from_iter((0..n).rev().step_by(n.div_ceil(2 * rayon::current_num_threads())));
        let start = Instant::now();
        let row = |i: &usize| self.row_by_gmp(scalars, &a[i * n..][..n], &b, &c[i * n..][..n]);
        let expected: Vec<_> = rows.par_iter().with_max_len(1).map(row).collect();
        let by_gmp = (rows.len() * n * n) as f64 / start.elapsed().as_secs_f64();

        let run = median_run(|| {
            let run = self.gmpgpu.time(CALLS_PER_TERM * n * n * (n + 2), || {
                let mut c = self.vector(&c)?;
                c.gemm(alpha, &self.vector(&a)?, &self.vector(&b)?, beta)?;
                c.get(&mut results)
            })?;
            for (&i, expected) in rows.iter().zip(&expected) {
                let found = &mut results[i * n..][..n];
                ensure!(found == expected, "row {i} of gemm differs from GMP's");
                found.fill_with(|| Float::zero(self.bits));
            }
            self.backend.prove(run)
        })?;
        Ok(Measured { terms: n * n * n, run, by_gmp })
    }

    /// It goes along the rows of `b`, which suits the cache and leaves each sum in its order.
    fn row_by_gmp(self, [alpha, beta]: &[Float; 2], a: &[Float], b: &[Float], c: &[Float]) -> Vec<Float> {
        let zeros = || Vec::from_iter(c.iter().map(|_| Float::zero(self.bits)));
        let (mut sums, mut results, t) = (zeros(), zeros(), &mut Float::zero(self.bits));
        for (a, b) in a.iter().zip(b.chunks(c.len())) {
            sums.iter_mut().zip(b).for_each(|(sum, b)| sum.add_product(a, b, t));
        }
        for ((result, sum), c) in results.iter_mut().zip(&sums).zip(c) {
            result.add_product(alpha, sum, t);
            result.add_product(beta, c, t);
        }
        results
    }
}

pub fn run(options: &Options) -> Result<Table> {
    let (gmpgpu, description) = options.backend.open()?;
    let case = |bits, signed| Case { gmpgpu, backend: options.backend, bits, signed };
    // Side by side, so that the kernels compile together.
    chosen(&options.bits, &WIDTHS).into_par_iter().try_for_each(|bits| {
        let one = [case(bits, false).float(0, 0)];
        case(bits, false).vector(&one)?.axpy(&one[0], &case(bits, false).vector(&one)?)
    })?;
    // The library keeps its buffers while any vector has elements.
    let _resident = case(64, false).vector(&[Float::zero(64)])?;

    let threads = rayon::current_num_threads();
    let mut table = Table::new(
        &format!("Millions of products summed per second on {description}; GMP on {threads} threads"),
        &[
            "routine",
            "bits",
            "signs",
            "elements",
            "device_%",
            "ms",
            "kernel",
            "end_to_end",
            "kernel_x_cump",
            "gmp_all",
            "end_to_end_x_gmp_all",
        ],
    );
    let mut push = |routine: &str, case: Case, count: usize, cump: Option<f64>, measured: Measured| {
        let Measured { terms, run, by_gmp } = measured;
        let (kernel, whole) = (run.kernel_rate(terms).map(|rate| rate / 1e6), terms as f64 / run.seconds);
        table.push([
            routine.to_owned(),
            case.bits.to_string(),
            if case.signed { "mixed" } else { "like" }.to_owned(),
            count.to_string(),
            percent(run.device_share),
            figure(run.seconds * 1e3),
            figure(kernel),
            figure(whole / 1e6),
            figure(kernel.zip(cump).map(|(ours, theirs)| ours / theirs)),
            figure(by_gmp / 1e6),
            figure(whole / by_gmp),
        ]);
    };
    for bits in chosen(&options.bits, &WIDTHS) {
        let cump = WIDTHS.iter().position(|&width| width == bits && description.contains("H100"));
        for count in chosen(&options.counts, &[VECTOR_BYTES / bits.max(256).div_ceil(8)]) {
            for case in [case(bits, false), case(bits, true)] {
                push("axpy", case, count, cump.map(|column| CUMP[column]), case.axpy(count)?);
            }
        }
    }
    for case in chosen(&options.bits, &[1024]).into_iter().map(|bits| case(bits, true)) {
        for n in chosen(&options.counts, &[1 << 20]).into_iter().map(usize::isqrt) {
            push("gemm", case, n * n, None, case.gemm(n)?);
        }
    }
    Ok(table)
}
