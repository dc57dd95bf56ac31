//! What a plain call on small, ready values costs beyond GMP's own. A hook decides by the operands' lengths
//! alone, so these calls take the same way on every back end, with a GPU or without.

use std::cell::RefCell;
use std::ffi::{CStr, c_int, c_long};
use std::ptr;
use std::rc::Rc;
use std::time::Instant;

use anyhow::{Result, ensure};

use crate::costs::{Comparison, Round};
use crate::library::{Binary, GMP, Gmpgpu, Int, Library};
use Argument::*;

const CALLS: usize = 1_000;

#[derive(Clone, Copy)]
enum Argument {
    /// The first or second integer destination.
    Z(usize),
    /// The first or second buffer for limbs or text.
    Buffer(usize),
    /// The float destination.
    F,
    /// An integer of one or two limbs, and the same as limbs and as a float.
    Integer(usize),
    Limbs(usize),
    Float(usize),
    /// An integer that owns no limbs, and so may be cleared again and again.
    Empty,
    Word(usize),
    Text(&'static CStr),
}

/// A function without its prefix, and its arguments.
type Row = (&'static str, &'static [Argument]);

/// The calls whose way may depend on whether other values are pending.
const WATCHFUL: &[Row] = &[
    ("mpz_add", &[Z(0), Integer(1), Integer(1)]),
    ("mpz_mul", &[Z(0), Integer(1), Integer(1)]),
    ("mpz_swap", &[Integer(1), Integer(2)]),
    ("mpz_clear", &[Empty]),
    ("mpz_clears", &[Empty, Empty, Word(0)]),
    ("gmp_sprintf", &[Buffer(0), Text(c"%Zd"), Integer(1)]),
    (
        "gmp_snprintf",
        &[Buffer(0), Word(99), Text(c"step %d of %s: %Zd\n"), Word(7), Text(c"ten"), Integer(2)],
    ),
];

/// One or more for each test that a hook makes.
const OTHERS: &[Row] = &[
    ("mpz_addmul", &[Z(0), Integer(1), Integer(2)]),
    ("mpz_tdiv_q", &[Z(0), Integer(2), Integer(1)]),
    ("mpz_fdiv_qr", &[Z(0), Z(1), Integer(2), Integer(1)]),
    ("mpz_mod", &[Z(0), Integer(2), Integer(1)]),
    ("mpz_sqrt", &[Z(0), Integer(1)]),
    ("mpz_pow_ui", &[Z(0), Integer(1), Word(3)]),
    ("mpz_ui_pow_ui", &[Z(0), Word(7), Word(9)]),
    ("mpz_powm", &[Z(0), Integer(1), Integer(1), Integer(2)]),
    ("mpz_powm_ui", &[Z(0), Integer(2), Word(3), Integer(1)]),
    ("mpz_fac_ui", &[Z(0), Word(12)]),
    ("mpz_bin_uiui", &[Z(0), Word(20), Word(7)]),
    ("mpz_bin_ui", &[Z(0), Integer(1), Word(2)]),
    ("mpz_fib_ui", &[Z(0), Word(50)]),
    ("mpz_get_str", &[Buffer(0), Word(10), Integer(1)]),
    ("mpz_set_str", &[Z(0), Text(c"1234567890123"), Word(10)]),
    ("mpf_add", &[F, Float(2), Float(1)]),
    ("mpf_mul", &[F, Float(2), Float(1)]),
    ("mpf_div", &[F, Float(2), Float(1)]),
    ("mpf_sqrt", &[F, Float(2)]),
    ("mpf_get_str", &[Buffer(0), Buffer(1), Word(10), Word(12), Float(1)]),
    ("mpn_add_n", &[Buffer(0), Limbs(2), Limbs(2), Word(2)]),
    ("mpn_mul", &[Buffer(0), Limbs(2), Word(2), Limbs(1), Word(1)]),
    ("mpn_mul_n", &[Buffer(0), Limbs(2), Limbs(2), Word(2)]),
    ("mpn_sqr", &[Buffer(0), Limbs(2), Word(2)]),
    ("mpn_tdiv_qr", &[Buffer(0), Buffer(1), Word(0), Limbs(2), Word(2), Limbs(1), Word(1)]),
    ("mpn_sqrtrem", &[Buffer(0), Buffer(1), Limbs(2), Word(2)]),
    ("mpn_get_str", &[Buffer(0), Word(10), Limbs(1), Word(1)]),
    ("mpn_set_str", &[Buffer(0), Text(c"\x01\x02\x03"), Word(3), Word(10)]),
];

/// As a program that is built to defer makes them.
const DEFERRED: &[&str] =
    &["mpz_add", "mpz_mul", "mpz_addmul", "mpz_mod", "mpz_pow_ui", "mpf_add", "mpf_mul"];

#[derive(Clone, Copy, PartialEq)]
enum Way {
    Plain,
    OthersPending,
    Deferred,
}

/// For a process that has not queued anything yet.
pub fn with_nothing_pending(gmpgpu: Gmpgpu) -> Result<Vec<Comparison>> {
    let rows = WATCHFUL.iter().chain(OTHERS);
    let deferred = rows.clone().filter(|(name, _)| DEFERRED.contains(name)).map(|row| (row, Way::Deferred));
    rows.map(|row| (row, Way::Plain)).chain(deferred).map(|(&row, way)| compare(gmpgpu, row, way)).collect()
}

pub fn with_others_pending(gmpgpu: Gmpgpu) -> Result<Vec<Comparison>> {
    WATCHFUL.iter().map(|&row| compare(gmpgpu, row, Way::OthersPending)).collect()
}

/// All sides work on the same memory, whose alignment would otherwise count.
fn compare(gmpgpu: Gmpgpu, (name, arguments): Row, way: Way) -> Result<Comparison> {
    let symbol = format!("__g{}", name.trim_start_matches('g'));
    let pending = way == Way::OthersPending;
    let (our_symbol, remark) = match way {
        Way::Plain => (symbol.clone(), ""),
        Way::OthersPending => (symbol.clone(), ", others pending"),
        Way::Deferred => (format!("gmpgpu_deferred_{name}"), ", built to defer"),
    };
    let queue: Binary = unsafe { gmpgpu.library.function("mpz_mul_gpu") };
    let operands = Rc::new(RefCell::new(Operands::new()));
    let (_, expected) = operands.borrow_mut().run(unsafe { GMP.function(&symbol) }, arguments);
    let round = |library: Library, symbol: &str| -> Round {
        let (function, operands, expected) =
            (unsafe { library.function(symbol) }, operands.clone(), expected.clone());
        let (factor, mut bystander) = (Int::random(64, 3), Int::zero());
        Box::new(move || {
            if pending {
                unsafe { queue(&mut bystander, &factor, &factor) };
            }
            let (seconds, results) = operands.borrow_mut().run(function, arguments);
            if pending {
                gmpgpu.flush()?;
            }
            ensure!(results == expected, "{name} differs from GMP's");
            Ok(seconds)
        })
    };
    Ok(Comparison {
        name: format!("{name}{remark}"),
        baseline_name: "GMP",
        calls_per_round: CALLS,
        gmpgpu: round(gmpgpu.library, &our_symbol),
        baseline: round(*GMP, &symbol),
        past_the_entry: Some(round(Library::open(c"libgmp.so.10")?, &symbol)),
    })
}

/// Arguments beyond a function's own do no harm.
type Function = unsafe extern "C" fn(usize, ...);

#[repr(C)]
struct Mpf {
    precision: c_int,
    size: c_int,
    exponent: c_long,
    limbs: *const u64,
}

struct Operands {
    inputs: [Int; 2],
    outputs: [Int; 2],
    empty: Int,
    buffers: [[u64; 16]; 2],
}

impl Operands {
    fn new() -> Self {
        let inputs = [Int::random(64, 1), Int::random(128, 2)];
        Self { inputs, outputs: [Int::zero(), Int::zero()], empty: Int::zero(), buffers: [[0; 16]; 2] }
    }

    /// Returns the seconds of a round, and all that it may have written.
    fn run(&mut self, function: Function, arguments: &[Argument]) -> (f64, Vec<Vec<u64>>) {
        self.outputs.iter_mut().for_each(Int::erase);
        self.buffers = [[0; 16]; 2];
        let float = |size, limbs| Mpf { precision: 2, size, exponent: 1, limbs };
        let floats = [1, 2].map(|size| float(size, self.inputs[size as usize - 1].limbs().as_ptr()));
        let mut output = float(0, self.buffers[0].as_mut_ptr());
        let mut words = [0; 7];
        for (word, argument) in words.iter_mut().zip(arguments) {
            *word = match *argument {
                Z(index) => (&raw mut self.outputs[index]).expose_provenance(),
                Buffer(index) => (&raw mut self.buffers[index]).expose_provenance(),
                F => (&raw mut output).expose_provenance(),
                Integer(limbs) => (&raw mut self.inputs[limbs - 1]).expose_provenance(),
                Limbs(limbs) => self.inputs[limbs - 1].limbs().as_ptr().expose_provenance(),
                Float(limbs) => ptr::from_ref(&floats[limbs - 1]).expose_provenance(),
                Empty => (&raw mut self.empty).expose_provenance(),
                Word(word) => word,
                Text(text) => text.as_ptr().expose_provenance(),
            };
        }
        let ([a, b, c, d, e, f, g], start) = (words, Instant::now());
        (0..CALLS).for_each(|_| unsafe { function(a, b, c, d, e, f, g) });
        let seconds = start.elapsed().as_secs_f64();
        let integers = self.inputs.iter().chain(&self.outputs).map(|integer| integer.limbs().to_vec());
        (seconds, integers.chain(self.buffers.map(Vec::from)).collect())
    }
}
