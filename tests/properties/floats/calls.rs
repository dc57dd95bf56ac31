//! Independent calls: every function at every precision, and the operands at the ends of its range.

use super::{CLASSES, Trial};
use crate::common::float::Float;
use crate::common::float_machine::{Function, WIDEST};
use crate::common::scaled;

/// The precisions that nearly fill a class, fill it and overflow it, and those of 2^n bits.
fn precisions() -> Vec<usize> {
    let edges = CLASSES.iter().flat_map(|&limbs| limbs - 2..=limbs).filter(|&precision| precision < WIDEST);
    let all = edges.chain([2, 3, 13, 33, 49, 65, 129, WIDEST - 1, WIDEST]).collect();
    scaled([vec![2, 5, 17, 65, WIDEST], vec![2, 3, 4, 5, 6, 16, 17, 35, 65, 72, WIDEST], all])
}

/// How many calls of one function to make at a precision.
fn count(precision: usize) -> usize {
    scaled([2 + 100 / precision, 1 + 6000 / precision.pow(2).max(20), 1000 + 20_000 / precision.max(4)])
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
