//! Calls among other things: lowered precisions, pending operands, integer calls and failures.

use num_bigint::BigInt;

use super::Trial;
use crate::common::float::Float;
use crate::common::float_machine::{Function, WIDEST};
use crate::common::operations::operation;
use crate::common::{library, scaled};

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
