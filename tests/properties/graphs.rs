//! Programs: calls that depend on each other, among everything else that may happen to a pending value.

use num_bigint::BigInt;

use crate::common::machine::{Machine, Variable};
use crate::common::operations::{OPERATIONS, WIDEST_CLASS, is_word, operation};
use crate::common::random::Random;
use crate::common::{backend_is_cuda, library, scaled};
use crate::{CLASSES, start};

struct Program<'a> {
    machine: &'a mut Machine,
    random: &'a mut Random,
    variables: Vec<Variable>,
    /// Fresh values have up to this many bits, and results grow to a few times that.
    bits: u64,
}

impl Program<'_> {
    fn value(&mut self) -> BigInt {
        let any = self.random.0.u64(..=self.bits);
        let tiny = self.random.0.u64(..4);
        let bits = self.random.pick(&[tiny, any, any, any, self.bits - tiny, self.bits / 2, self.bits]);
        self.random.signed(bits)
    }

    /// The variable that plays `letter`, given a new value if its own would make the call too slow.
    fn operand(&mut self, letter: char) -> Variable {
        let variable = self.random.pick(&self.variables);
        let known = self.machine.known(variable);
        let longest_exponent = scaled([8, 24, 300]);
        if "pc".contains(letter) || "ek".contains(letter) && known.value.bits() > longest_exponent {
            let exponent_bits = self.random.0.u64(..=longest_exponent);
            let sign = if letter == 'e' { self.random.pick(&[1, 1, 1, 1, 1, -1]) } else { 1 };
            return self.machine.variable(&(self.random.operand(letter, self.bits, exponent_bits) * sign));
        }
        let spent = known.failed && self.random.0.bool();
        if spent || known.value.bits() > if letter == 'd' { 4 } else { 2 } * self.bits {
            let value = self.value();
            self.machine.overwrite(variable, &value);
        }
        variable
    }

    fn call(&mut self) {
        let operation = &OPERATIONS[self.random.0.usize(..OPERATIONS.len())];
        let letters = operation.variables();
        let variables: Vec<_> = letters.chars().map(|letter| self.operand(letter)).collect();
        if self.machine.is_defined(operation, &variables) && self.is_affordable(letters, &variables) {
            self.machine.call(operation, &variables);
        }
    }

    /// Choosing a later operand may have put a long value in the variable that is the exponent.
    fn is_affordable(&self, letters: &str, variables: &[Variable]) -> bool {
        let mut exponents = letters.chars().zip(variables).filter(|&(letter, _)| letter == 'e');
        exponents.all(|(_, &variable)| self.machine.known(variable).value.bits() <= 300)
    }

    /// About one step in `calm` waits for the queue or ends a window.
    fn step(&mut self, calm: u32) {
        let [x, y] = [(); 2].map(|()| self.random.pick(&self.variables));
        let value = self.value();
        if self.random.0.u32(..calm) == 0 {
            match self.random.0.u8(..5) {
                0 => _ = self.machine.flush(),
                1 | 2 if !self.machine.known(x).failed => self.machine.read(x),
                _ => drop(library::pending()),
            }
        }
        match self.random.0.u8(..12) {
            0 => self.machine.overwrite(x, &value),
            1 => self.machine.replace(x, &value),
            2 if x != y => self.machine.swap(x, y),
            _ => self.call(),
        }
    }
}

fn run_programs(widths: &[u64], steps: usize) {
    let (mut machine, mut random) = start();
    for &bits in widths {
        for (variables, calm) in [(3, 4), (8, 20), (8, 1000), (100, 100)] {
            let mut program =
                Program { machine: &mut machine, random: &mut random, variables: Vec::new(), bits };
            for _ in 0..variables {
                let value = program.value();
                program.variables.push(program.machine.variable(&value));
            }
            (0..steps).for_each(|_| program.step(calm));
            machine.finish();
        }
    }
}

#[test]
fn random_programs_on_narrow_numbers() {
    run_programs(&[8, 64, 130, 256, 600], scaled([50, 1000, 10_000]));
}

#[test]
fn random_programs_on_numbers_in_and_beyond_every_class() {
    run_programs(&[&CLASSES[2..], &[WIDEST_CLASS + 1000]].concat(), scaled([15, 100, 1500]));
}

#[test]
fn every_aliasing_of_ready_and_of_pending_operands() {
    let (mut machine, mut random) = start();
    for operation in OPERATIONS {
        let arity = operation.variables().len();
        for pattern in 0..arity.pow(arity as u32) {
            for pending in [false, true] {
                let pool: Vec<_> =
                    (0..arity as u64).map(|i| machine.variable(&random.natural(70 + i))).collect();
                for &variable in pool.iter().filter(|_| pending) {
                    machine.call(self::operation("add"), &[variable; 3]);
                }
                let mut variables: Vec<_> =
                    (0..arity).map(|i| pool[pattern / arity.pow(i as u32) % arity]).collect();
                for (letter, variable) in operation.variables().chars().zip(&mut variables) {
                    if is_word(letter) {
                        *variable = machine.variable(&random.operand(letter, 70, 5));
                    }
                }
                if machine.is_defined(operation, &variables) {
                    machine.call(operation, &variables);
                }
            }
        }
        machine.finish();
    }
}

#[test]
fn a_failure_zeroes_its_dependants_in_later_windows_and_nothing_else() {
    let (mut machine, mut random) = start();
    let [x, zero, failed, dependant, sound] =
        [random.natural(300), 0.into(), 1.into(), 2.into(), 3.into()].map(|value| machine.variable(&value));
    machine.call(operation("sub"), &[zero, x, x]);
    machine.call(operation("mod"), &[failed, x, zero]);
    for _ in 0..3 {
        machine.call(operation("add"), &[dependant, failed, x]);
        machine.call(operation("add"), &[sound, sound, x]);
        machine.swap(failed, dependant);
        library::pending();
    }
    machine.read(sound);
    machine.flush();
    assert_eq!(machine.known(failed).value, BigInt::ZERO);
    // Once delivered, it is an ordinary zero.
    machine.call(operation("add"), &[sound, failed, x]);
    machine.finish();
}

#[test]
fn a_long_chain_needs_no_deep_stack() {
    let (mut machine, mut random) = start();
    // On the device, each link is a launch.
    let links = if backend_is_cuda() { scaled([60, 3000, 30_000]) } else { 300_000 };
    let [x, factor, modulus] = [100, 100, 127].map(|bits| machine.variable(&random.natural(bits)));
    for _ in 0..links / 3 {
        machine.call(operation("mul"), &[x, x, factor]);
        machine.call(operation("add_ui"), &[x, x, factor]);
        machine.call(operation("mod"), &[x, x, modulus]);
    }
    machine.finish();
}

#[test]
fn a_loop_that_reuses_its_temporary_fills_several_windows() {
    let (mut machine, mut random) = start();
    let inputs: Vec<_> = (0..101).map(|_| machine.variable(&random.signed(250))).collect();
    let [temporary, modulus] = [0, 255].map(|bits| machine.variable(&random.natural(bits)));
    for i in 0..scaled([300, 100_000, 400_000]) {
        let result = machine.variable(&BigInt::ZERO);
        machine.call(operation("mul"), &[temporary, inputs[i % 101], inputs[i % 7]]);
        machine.call(operation("sub"), &[temporary, inputs[i % 7], temporary]);
        machine.call(operation("mod"), &[result, temporary, modulus]);
    }
    machine.finish();
}
