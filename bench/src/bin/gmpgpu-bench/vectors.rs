//! Operations on vectors that are already on the device, beside CGBN and the bandwidth of a copy.

use std::ffi::c_int;

use anyhow::{Context, Result, ensure};
use gmpgpu_bench::batch::{checked_items, seed};
use gmpgpu_bench::library::{Binary, GMP, Gmpgpu, Int, Run, Unary, fill_randomly};
use gmpgpu_bench::vector::Vector;
use rayon::prelude::*;

use crate::table::{Table, figure, percent};
use crate::timing::median_run;
use crate::worker::Backend;
use crate::{Options, chosen, copy};

const WIDTHS: [usize; 3] = [1024, 2048, 4096];
/// The size of a vector of the plain width: five times an H100's cache.
const VECTOR_BYTES: usize = 256 << 20;
const GMPGPU_ERROR_DOMAIN: c_int = 1;

#[derive(Clone, Copy, PartialEq)]
enum Input {
    A,
    B,
    /// Of twice the width.
    Wide,
    /// Of one element.
    Modulus,
}

struct Operation {
    name: &'static str,
    inputs: &'static [Input],
    results: usize,
    /// What an element must read and write, in units of the width.
    payload: f64,
    /// CGBN's millions per second at `WIDTHS`, on a full H100 (CUDA 13.0), kernel time.
    cgbn: Option<[f64; 3]>,
}

#[rustfmt::skip]
const OPERATIONS: [Operation; 7] = {
    use Input::*;
    [
        Operation { name: "add", inputs: &[A, B], results: 1, payload: 3.0, cgbn: None },
        Operation { name: "mul", inputs: &[A, B], results: 1, payload: 4.0, cgbn: Some([3649.0, 1293.0, 343.0]) },
        Operation { name: "tdiv_qr", inputs: &[Wide, B], results: 2, payload: 5.0, cgbn: Some([607.0, 300.0, 103.0]) },
        Operation { name: "sqrt", inputs: &[Wide], results: 1, payload: 3.0, cgbn: Some([902.0, 487.0, 184.0]) },
        Operation { name: "mulmod", inputs: &[A, B, Modulus], results: 1, payload: 3.0, cgbn: None },
        Operation { name: "gcd", inputs: &[A, B], results: 1, payload: 2.0, cgbn: Some([54.9, 21.1, 6.8]) },
        Operation { name: "invert", inputs: &[A, B], results: 1, payload: 3.0, cgbn: Some([13.9, 5.8, 2.2]) },
    ]
};

impl Operation {
    /// As for a vector, an element without an inverse gives 0.
    fn by_gmp(&self, inputs: &[Int]) -> [Int; 2] {
        type Division = unsafe extern "C" fn(*mut Int, *mut Int, *const Int, *const Int);
        type Inversion = unsafe extern "C" fn(*mut Int, *const Int, *const Int) -> c_int;
        let (mut first, mut second, symbol) = (Int::zero(), Int::zero(), format!("__gmpz_{}", self.name));
        unsafe {
            match (self.name, inputs) {
                ("tdiv_qr", [n, d]) => GMP.function::<Division>(&symbol)(&mut first, &mut second, n, d),
                ("invert", [a, modulus]) => {
                    if GMP.function::<Inversion>(&symbol)(&mut first, a, modulus) == 0 {
                        first.erase();
                    }
                }
                ("mulmod", [a, b, modulus]) => {
                    GMP.function::<Binary>("__gmpz_mul")(&mut second, a, b);
                    GMP.function::<Binary>("__gmpz_mod")(&mut first, &second, modulus);
                }
                (_, [a]) => GMP.function::<Unary>(&symbol)(&mut first, a),
                _ => GMP.function::<Binary>(&symbol)(&mut first, &inputs[0], &inputs[1]),
            }
        }
        [first, second]
    }
}

/// The inputs of one width.
struct Operands {
    gmpgpu: Gmpgpu,
    bits: usize,
    count: usize,
    vectors: Vec<Vector>,
}

impl Operands {
    fn new(gmpgpu: Gmpgpu, bits: usize, count: usize) -> Result<Self> {
        let mut operands = Self { gmpgpu, bits, count, vectors: Vec::new() };
        let inputs = [Input::A, Input::B, Input::Wide, Input::Modulus];
        operands.vectors =
            inputs.into_par_iter().map(|input| operands.vector(input)).collect::<Result<_>>()?;
        Ok(operands)
    }

    /// The bits of each element, and the length.
    fn shape(&self, input: Input) -> (usize, usize) {
        match input {
            Input::Wide => (2 * self.bits, self.count),
            Input::Modulus => (self.bits, 1),
            _ => (self.bits, self.count),
        }
    }

    fn vector(&self, input: Input) -> Result<Vector> {
        let (bits, length) = self.shape(input);
        let width = bits.div_ceil(64);
        let (mut limbs, mut vector) = (vec![0; length * width], Vector::new(self.gmpgpu));
        let elements = limbs.par_chunks_mut(width).enumerate();
        elements.for_each(|(item, limbs)| fill_randomly(limbs, bits, seed(input as usize, item)));
        vector.set_limbs(&limbs, width).map(|()| vector)
    }

    fn element(&self, input: Input, item: usize) -> Int {
        let (bits, length) = self.shape(input);
        Int::random(bits, seed(input as usize, item % length))
    }

    /// One call, with a check of its sample.
    fn run(&self, operation: &Operation) -> Result<Run> {
        let inputs = Vec::from_iter(operation.inputs.iter().map(|&input| &self.vectors[input as usize]));
        let mut results = Vec::from_iter((0..operation.results).map(|_| Vector::new(self.gmpgpu)));
        let run =
            self.gmpgpu.time(self.count, || match Vector::apply(operation.name, &mut results, &inputs) {
                // A fifth of random odd pairs have a common factor.
                GMPGPU_ERROR_DOMAIN if operation.name == "invert" => Ok(()),
                status => self.gmpgpu.check(status),
            })?;
        let items = checked_items(self.count);
        let samples = results.iter().map(|result| result.sample(&items)).collect::<Result<Vec<_>>>()?;
        for (row, &item) in items.iter().enumerate() {
            let inputs = Vec::from_iter(operation.inputs.iter().map(|&input| self.element(input, item)));
            let mut pairs = samples.iter().zip(operation.by_gmp(&inputs));
            ensure!(
                pairs.all(|(ours, theirs)| ours[row].limbs() == theirs.limbs()),
                "element {item} differs from GMP's"
            );
        }
        Ok(run)
    }

    fn describe(&self, operation: &Operation) -> String {
        format!("in {} on {} elements of {} bits", operation.name, self.count, self.bits)
    }
}

pub fn run(options: &Options) -> Result<Table> {
    let (gmpgpu, description) = options.backend.open()?;
    let sizes = Vec::from_iter(chosen(&options.bits, &WIDTHS).into_iter().flat_map(|bits| {
        chosen(&options.counts, &[VECTOR_BYTES / bits.max(64).div_ceil(8)])
            .into_iter()
            .map(move |count| (bits, count))
    }));
    let largest = sizes.iter().map(|(bits, count)| bits.div_ceil(8) * count).max().expect("there are sizes");
    let ceiling = (options.backend == Backend::Cuda).then(|| copy::bandwidth(2 * largest)).transpose()?;

    let all = sizes.into_par_iter().map(|(bits, count)| Operands::new(gmpgpu, bits, count));
    let all = all.collect::<Result<Vec<_>>>()?;
    let rows =
        Vec::from_iter(OPERATIONS.iter().flat_map(|operation| all.iter().map(move |on| (operation, on))));
    // Side by side, so that the kernels compile together.
    rows.par_iter().with_max_len(1).try_for_each(|(operation, on)| {
        on.run(operation).map(drop).with_context(|| on.describe(operation))
    })?;

    let copy = ceiling.map(|rate| format!("; a copy reads plus writes {} GB/s", figure(rate / 1e9)));
    let mut table = Table::new(
        &format!("Millions of elements per second on {description}{}", copy.unwrap_or_default()),
        &[
            "operation",
            "bits",
            "count",
            "device_%",
            "kernel",
            "end_to_end",
            "kernel_x_cgbn",
            "kernel_gb_s",
            "%_of_copy",
        ],
    );
    for (operation, on) in rows {
        let run = median_run(|| options.backend.prove(on.run(operation)?));
        let run = run.with_context(|| on.describe(operation))?;
        let millions = run.kernel_rate(on.count).map(|rate| rate / 1e6);
        let column = WIDTHS.iter().position(|&bits| bits == on.bits && description.contains("H100"));
        let cgbn = operation.cgbn.zip(column).map(|(rates, column)| rates[column]);
        let bytes = run.kernel_rate(on.count).map(|rate| rate * operation.payload * on.bits as f64 / 8.0);
        table.push([
            operation.name.to_owned(),
            on.bits.to_string(),
            on.count.to_string(),
            percent(run.device_share),
            figure(millions),
            figure(on.count as f64 / run.seconds / 1e6),
            figure(millions.zip(cgbn).map(|(ours, theirs)| ours / theirs)),
            figure(bytes.map(|bytes| bytes / 1e9)),
            percent(bytes.zip(ceiling).map(|(bytes, ceiling)| bytes / ceiling)),
        ]);
    }
    Ok(table)
}
