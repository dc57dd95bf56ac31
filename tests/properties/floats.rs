//! Queued float calls beside GMP's own, on operands that strain every cut, carry and cancellation.
//! Each test prints how many calls the device ran.

use num_bigint::BigInt;

use crate::common::float::Float;
use crate::common::float_machine::{FloatMachine, Function, WIDEST};
use crate::common::machine::Variable;
use crate::common::operations::operation;
use crate::common::random::Random;
use crate::common::{backend_is_cuda, library, scaled};

/// The limbs that kernels are compiled for.
const CLASSES: [usize; 7] = [6, 10, 18, 36, 72, 144, 288];

/// The precisions that nearly fill a class, fill it and overflow it, and those of 2^n bits.
fn precisions() -> Vec<usize> {
    let edges = CLASSES.iter().flat_map(|&limbs| limbs - 2..=limbs).filter(|&precision| precision < WIDEST);
    let all = edges.chain([2, 3, 13, 33, 49, 65, 129, WIDEST - 1, WIDEST]).collect();
    scaled([vec![2, 5, 17, 65, WIDEST], vec![2, 3, 4, 5, 6, 16, 17, WIDEST], all])
}

/// How many calls of one function to make at a precision.
fn count(precision: usize) -> usize {
    scaled([2 + 100 / precision, 1 + 6000 / precision.pow(2).max(20), 1000 + 20_000 / precision.max(4)])
}

struct Trial {
    machine: FloatMachine,
    random: Random,
    earlier_calls: u64,
}

impl Trial {
    fn start() -> Self {
        let (integers, random) = crate::start();
        Trial { machine: FloatMachine::new(integers), random, earlier_calls: library::stats().device_calls }
    }

    /// Mostly the same; else a lower one, or any in the class, which makes an operand longer than the result.
    fn precision_beside(&mut self, precision: usize) -> usize {
        let class = CLASSES.into_iter().find(|&limbs| limbs > precision).expect("a class");
        let top = scaled([class - 1, class - 1, 4 * class]).min(WIDEST);
        let [lower, any] = [precision, top].map(|most| self.random.0.usize(2..=most));
        self.random.pick(&[precision, precision, precision, lower, any])
    }

    /// The `unsigned long` for a call on `u`.
    fn word(&mut self, function: Function, u: &Float) -> u64 {
        let (limb, few, bits) = (self.random.limb(), self.random.0.u64(..200), self.random.0.u32(..64));
        if function.parameters.contains('n') {
            self.random.pick(&[few, few, few / 32 * 64, limb, limb / 64 * 64])
        } else if function.parameters.contains('e') {
            // A long exponent takes a product for each bit, and must not overflow the result's.
            let most = (1 << 60) / (u.exponent.unsigned_abs() + 1);
            let long = if self.random.0.u8(..scaled([200, 200, 8])) == 0 { limb >> bits } else { few };
            self.random.pick(&[few % 4, few % 4, few % 16, long]).min(most)
        } else {
            limb
        }
    }

    /// Queues a call on new variables, with any aliasing. Operands that would fail are drawn again.
    fn call(&mut self, function: Function, precision: usize) {
        let precisions = [(); 2].map(|()| self.precision_beside(precision));
        let [mut u, v] = self.random.float_pair(precision, precisions);
        let mut word = self.word(function, &u);
        if function.parameters.contains('k') && self.random.0.u8(..4) != 0 {
            (u, word) = (u.shifted(1 - v.exponent), v.limbs.last().map_or(0, |&top| top));
        }
        let floats = &[u, v][..function.floats()];
        if function.fails_on(floats, word) {
            return self.call(function, precision);
        }
        let mut operands: Vec<_> =
            floats.iter().zip(precisions).map(|(x, p)| self.machine.variable(p, x)).collect();
        if self.random.0.u8(..16) == 0 {
            operands[0] = operands[floats.len() - 1];
        }
        let result =
            if self.random.0.u8(..4) == 0 { self.random.pick(&operands) } else { self.used(precision) };
        self.machine.call(function, result, &operands, word);
    }

    fn call_if_defined(&mut self, function: Function, result: Variable, operands: &[Variable]) {
        let floats: Vec<_> = operands.iter().map(|&operand| self.machine.known(operand).fields()).collect();
        let word = self.word(function, &floats[0]);
        if !function.fails_on(&floats, word) {
            self.machine.call(function, result, operands, word);
        }
    }

    /// A destination that already holds something.
    fn used(&mut self, precision: usize) -> Variable {
        self.machine.variable(precision, &Float::new(true, 7, vec![0xbad; 3]))
    }

    fn call_on(&mut self, name: &str, precision: usize, floats: &[Float], word: u64) -> Variable {
        let operands: Vec<_> =
            floats.iter().map(|x| self.machine.variable(x.limbs.len().max(3) - 1, x)).collect();
        let result = self.used(precision);
        self.machine.call(Function::named(name), result, &operands, word);
        result
    }
}

impl Drop for Trial {
    fn drop(&mut self) {
        let calls = library::stats().device_calls - self.earlier_calls;
        println!("{calls} calls ran on the device");
        assert!(calls > 0 || !backend_is_cuda() || std::thread::panicking());
    }
}

/// Neighbouring precisions share a flush, and so a launch.
fn sweep(names: &[&str], weight: usize) {
    let mut trial = Trial::start();
    for precisions in precisions().chunks(3) {
        let mut calls: Vec<_> = precisions.iter().flat_map(|&p| vec![p; weight * count(p)]).collect();
        for name in names {
            trial.random.0.shuffle(&mut calls);
            calls.iter().for_each(|&precision| trial.call(Function::named(name), precision));
            trial.machine.finish();
        }
    }
}

#[test]
fn copies_and_shifts_at_every_precision() {
    sweep(&["set", "neg", "abs", "mul_2exp", "div_2exp", "mul_ui"], 1);
}

#[test]
fn sums_at_every_precision() {
    sweep(&["add"], 4);
}

#[test]
fn differences_and_comparisons_at_every_precision() {
    sweep(&["sub", "sub", "sub", "cmp"], 1);
}

#[test]
fn sums_with_a_word_at_every_precision() {
    sweep(&["add_ui", "add_ui", "sub_ui", "ui_sub"], 1);
}

#[test]
fn products_and_powers_at_every_precision() {
    sweep(&["mul", "pow_ui"], 1);
}

/// Here a short product leaves out the most that it can. Each is alone, since a warp falls back as a whole.
#[test]
fn the_lowest_words_of_a_product_may_carry_into_the_result() {
    let mut trial = Trial::start();
    for precision in [5, 9] {
        let ones = Float::new(false, 0, vec![u64::MAX; precision]);
        trial.call_on("mul", precision, &[ones.clone(), ones], 0);
        trial.machine.finish();
    }
}

#[test]
fn quotients_at_every_precision() {
    sweep(&["div", "div_ui", "ui_div"], 1);
}

#[test]
fn roots_at_every_precision() {
    sweep(&["sqrt"], 1);
}

/// Just below an exact result, the last limb of an operand decides every limb, and each estimate is too large.
#[test]
fn quotients_and_roots_on_either_side_of_an_exact_one() {
    let mut trial = Trial::start();
    for precision in precisions() {
        for _ in 0..count(precision).div_ceil(20) {
            let [x, y] = [(); 2].map(|()| {
                let bits = trial.random.0.u64(2..=64 * (precision as u64 + 1).min(WIDEST as u64 / 2));
                trial.random.natural(bits)
            });
            for offset in [-1, 0, 1] {
                let low = trial.random.0.i64(-3..=3);
                trial.call_on(
                    "div",
                    precision,
                    &[Float::scaled(&(&x * &y + offset), low), Float::scaled(&y, 1)],
                    0,
                );
                trial.call_on("sqrt", precision, &[Float::scaled(&(&x * &x + offset), 2 * low)], 0);
            }
        }
        trial.machine.finish();
    }
}

#[test]
fn exponents_and_counts_may_fill_their_words() {
    let mut trial = Trial::start();
    let one = Float::new(false, 1, vec![1]);
    let near_one =
        [one.clone().with_sign(true), Float::new(false, 1, vec![3, 0, 1]), Float::new(true, 0, vec![!0; 4])];
    for word in [(1 << 31) + 1, 1 << 32, (1 << 38) - 1, 1 << 63, u64::MAX - 63, u64::MAX] {
        for u in near_one.iter().chain([&Float::default()]) {
            for name in ["pow_ui", "mul_2exp", "div_2exp"] {
                trial.call_on(name, 3, std::slice::from_ref(u), word);
            }
        }
        let far = [(word / 8) as i64, -((word / 8) as i64)].map(|limbs| near_one[1].clone().shifted(limbs));
        for name in ["add", "sub", "mul", "div", "cmp"] {
            trial.call_on(name, 3, &far, 0);
            trial.call_on(name, 3, &[far[1].clone(), one.clone()], 0);
        }
        far.into_iter().for_each(|u| _ = trial.call_on("sqrt", 3, &[u], 0));
    }
    trial.machine.finish();
}

/// The host takes what is one limb too wide, and the device everything else.
#[test]
fn the_widest_operands_meet_the_narrowest_results() {
    let mut trial = Trial::start();
    for function in Function::all() {
        for (precision, limbs) in [(2, WIDEST + 1), (WIDEST, 1), (2, WIDEST + 2), (WIDEST + 1, 1)] {
            let mut operand = || Float::scaled(&trial.random.natural(64 * limbs as u64), -1);
            let floats: Vec<_> = (0..function.floats()).map(|_| operand()).collect();
            trial.call_on(function.name, precision, &floats, 3);
        }
    }
    trial.machine.finish();
}

/// A variable then holds more limbs than its precision, and some calls in place leave them all.
#[test]
fn a_lowered_precision_cuts_as_in_gmp() {
    let mut trial = Trial::start();
    for _ in 0..scaled([4, 40, 2000]) {
        for function in Function::all() {
            let precision = trial.random.pick(&[5, 5, 17]);
            let lowered = trial.random.0.usize(2..precision);
            let [u, v] = trial.random.float_pair(lowered, [precision; 2]);
            let v = if trial.random.0.u8(..4) == 0 { Float::default() } else { v };
            let mut variables = [&u, &v, &u].map(|x| trial.machine.variable(precision, x));
            if trial.random.0.bool() {
                trial.machine.call(Function::named("neg"), variables[0], &[variables[2]], 0);
            }
            trial.random.0.shuffle(&mut variables[..2]);
            let result = trial.random.pick(&variables);
            trial.machine.set_precision_raw(result, lowered);
            trial.call_if_defined(function, result, &variables[..function.floats()]);
            if trial.random.0.bool() {
                trial.machine.set_precision_raw(result, precision);
            }
        }
    }
    trial.machine.finish();
}

/// Results feed later calls, so a kernel knows only a bound on its operands; integer calls run among them.
fn run_chains(precisions: &[usize], variables: usize, steps: usize) {
    let mut trial = Trial::start();
    let pool = |trial: &mut Trial| -> Vec<_> {
        let variable = |&precision| trial.machine.variable(precision, &trial.random.float(precision));
        precisions.iter().cycle().take(variables).map(variable).collect()
    };
    let pools: Vec<_> = (0..scaled([1, 4, 64])).map(|_| pool(&mut trial)).collect();
    let integers = [3, 200, 250]
        .map(|bits| trial.machine.integers.variable(&(trial.random.natural(bits) | BigInt::from(1))));
    for _ in 0..steps {
        let function = trial.random.pick(&Function::all());
        for pool in &pools {
            let [result, x, y] = [(); 3].map(|()| trial.random.pick(pool));
            trial.call_if_defined(function, result, &[x, y][..function.floats()]);
            // Left alone, values drift apart or die out.
            if trial.machine.known(result).fields().exponent.abs() > 300 || trial.random.0.u8(..12) == 0 {
                let value = trial.random.float(trial.machine.known(result).precision());
                trial.machine.overwrite(result, &value);
            }
        }
        match trial.random.0.u8(..100) {
            0 => trial.machine.flush(),
            1 => trial.machine.read(trial.random.pick(&pools[0])),
            2 => _ = library::pending(),
            3..15 => trial.machine.integers.call(operation("mulmod"), &[0, 0, 1, 2].map(|i| integers[i])),
            _ => {}
        }
    }
    trial.machine.finish();
}

#[test]
fn chains_of_narrow_floats_among_integers() {
    run_chains(&[2, 3, 4], 6, scaled([60, 400, 2000]));
}

#[test]
fn chains_of_floats_of_many_precisions_among_integers() {
    let precisions: &[_] = scaled([&[3, 16], &[3, 4, 12, 16], &[2, 5, 9, 17, 33, 65, 129, WIDEST]]);
    run_chains(precisions, 2 * precisions.len(), scaled([60, 150, 1000]));
}

#[test]
fn one_bad_float_call_is_named_and_spares_the_rest() {
    let mut trial = Trial::start();
    let (zero, minus_two) = (Float::default(), Float::new(true, 1, vec![2]));
    let half = scaled([20, 100, 5000]);
    for (name, floats, word, cause) in [
        ("div", vec![minus_two.clone(), zero.clone()], 0, "division by zero"),
        ("div", vec![zero.clone(), zero.clone()], 0, "division by zero"),
        ("div_ui", vec![minus_two.clone()], 0, "division by zero"),
        ("ui_div", vec![zero], 5, "division by zero"),
        ("sqrt", vec![minus_two], 0, "square root of a negative number"),
    ] {
        (0..half).for_each(|_| trial.call(Function::named(name), 4));
        let failed = trial.call_on(name, 4, &floats, word);
        (0..half).for_each(|_| trial.call(Function::named(name), 4));
        // Whatever is computed from it fails too, even where its value would not matter.
        let sound = trial.used(4);
        for function in Function::all() {
            for (operands, word) in [([failed, sound], 0), ([sound, failed], 1)] {
                let (result, operands) = (trial.used(4), &operands[..function.floats()]);
                if operands.contains(&failed) {
                    trial.machine.call(function, result, operands, word);
                }
            }
        }
        trial.machine.finish();
        let expected = format!("mpf_{name}_gpu, call {} since the last flush: {cause}", half + 1);
        assert_eq!(library::last_error(), expected);
    }
}
