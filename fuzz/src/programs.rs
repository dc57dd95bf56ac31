//! Plays a program on a few integers and floats, through the machines of the property tests.

use num_bigint::BigInt;

use super::common::float_machine::{FloatMachine, Function, WIDEST};
use super::common::library::{self, Way};
use super::common::machine::{Machine, Variable};
use super::common::operations::{OPERATIONS, Operation, is_operand, operation};
use super::input::Input;

const VARIABLES: usize = 6;
const WIDTHS: [u64; 16] = [0, 1, 2, 5, 31, 63, 64, 65, 127, 128, 200, 255, 256, 257, 512, 1030];
/// An operand that has grown beyond this is given a new value.
const MOST_BITS: u64 = 2100;
const MOST_EXPONENT_BITS: u64 = 65;
const PRECISIONS: [usize; 12] = [2, 2, 3, 3, 4, 5, 5, 6, 9, 10, 17, WIDEST + 1];
const WAYS: [Way; 6] = [Way::Queued, Way::Queued, Way::Queued, Way::Deferred, Way::Deferred, Way::Plain];

pub fn play(bytes: &[u8]) {
    let mut program = Program { machine: FloatMachine::new(Machine::take_turn()), input: Input(bytes) };
    let mut random = program.input.random();
    for variable in 0..VARIABLES {
        program.machine.integers.variable(&random.signed(50 * variable as u64));
        program.machine.variable(2 + variable, &random.float(2 + variable));
    }
    while !program.input.is_spent() {
        program.step();
    }
    program.flush();
}

struct Program<'a> {
    machine: FloatMachine,
    input: Input<'a>,
}

impl Program<'_> {
    fn step(&mut self) {
        match self.input.below(20) {
            0..7 => {
                let operation = &OPERATIONS[self.input.below(OPERATIONS.len())];
                let variables =
                    Vec::from_iter(operation.variables().chars().map(|letter| self.operand(letter)));
                self.call(operation, &variables);
            }
            7..11 => self.call_on_floats(),
            11..13 => self.accumulate(),
            13..15 => self.handle_integer(),
            15..17 => self.handle_float(),
            17 => _ = library::pending(),
            18 => self.fill_window(),
            _ => self.flush(),
        }
    }

    fn flush(&mut self) {
        self.machine.integers.excuse_all();
        self.machine.flush();
    }

    fn variable(&mut self) -> Variable {
        self.input.below(VARIABLES)
    }

    fn operand(&mut self, letter: char) -> Variable {
        let value = match letter {
            'p' => self.input.below(6),
            'c' => self.input.below(256) * self.input.pick(&[1, 8]),
            _ => return self.variable(),
        };
        self.machine.integers.variable(&value.into())
    }

    fn call(&mut self, operation: &'static Operation, variables: &[Variable]) {
        let integers = &mut self.machine.integers;
        for (letter, &variable) in operation.variables().chars().zip(variables) {
            let most = if letter == 'e' { MOST_EXPONENT_BITS } else { MOST_BITS };
            if is_operand(letter) && integers.known(variable).value.bits() > most {
                integers.overwrite(variable, &self.input.integer(&WIDTHS[..8]));
            }
        }
        if integers.is_defined(operation, variables) {
            integers.call_by(self.input.pick(&WAYS), operation, variables);
        }
    }

    /// A run of steps that the plan may fuse, or turn into a tree.
    fn accumulate(&mut self) {
        let [total, temporary, modulus] = [(); 3].map(|()| self.variable());
        let (kind, reduction) = (self.input.below(4), self.input.pick(&["mod", "tdiv_r", "fdiv_r"]));
        for _ in 0..self.input.below(24) {
            let term = self.variable();
            match kind {
                0 => {
                    let name = self.input.pick(&["add", "sub", "addmul", "submul", "addmul_ui"]);
                    let first = if name.contains("mul") { temporary } else { total };
                    self.call(operation(name), &[total, first, term]);
                }
                1 => self.call(operation("mul"), &[total, term, total]),
                2 => self.call(operation("mulmod"), &[total, total, term, modulus]),
                _ => {
                    self.call(operation("mul"), &[temporary, total, term]);
                    self.call(operation(reduction), &[total, temporary, modulus]);
                }
            }
        }
    }

    /// The bound on this result alone is more than a window holds, or any kernel.
    fn fill_window(&mut self) {
        let integers = &mut self.machine.integers;
        let [zero, count] = [0, 1 << 30].map(|value| integers.variable(&BigInt::from(value)));
        integers.call(operation("mul_2exp"), &[zero, zero, count]);
    }

    fn handle_integer(&mut self) {
        let [x, y] = [(); 2].map(|()| self.variable());
        let integers = &mut self.machine.integers;
        match self.input.below(4) {
            0 if !integers.known(x).failed => integers.read(x),
            1 if x != y => integers.swap(x, y),
            2 => integers.replace(x, &self.input.integer(&WIDTHS)),
            _ => integers.overwrite(x, &self.input.integer(&WIDTHS)),
        }
    }

    fn call_on_floats(&mut self) {
        let function = self.input.pick(&Function::all());
        let [result, x, y] = [(); 3].map(|()| self.variable());
        let word = match function.parameters {
            "rfe" | "rfn" => self.input.byte().into(),
            _ => self.input.random().limb(),
        };
        self.machine.call_by(self.input.pick(&WAYS), function, result, &[x, y][..function.floats()], word);
        // GMP lets an exponent overflow.
        if self.machine.known(result).fields().exponent.abs() > 1 << 52 {
            self.machine.overwrite(result, &self.input.random().float(2));
        }
    }

    fn handle_float(&mut self) {
        let [x, y] = [(); 2].map(|()| self.variable());
        let (machine, precision) = (&mut self.machine, self.input.pick(&PRECISIONS));
        match self.input.below(7) {
            0 if !machine.has_failed(x) => machine.read(x),
            1 if !machine.has_failed(x) => machine.set_precision(x, precision),
            2 | 3 => machine.set_precision_raw(x, precision.min(machine.known(x).allocated())),
            4 if x != y => machine.swap(x, y),
            5 => machine.replace(x, precision, &self.input.random().float(precision)),
            _ => {
                let precisions = [x, y].map(|variable| machine.known(variable).precision());
                let [u, v] = self.input.random().float_pair(precision, precisions);
                machine.overwrite(x, &u);
                machine.overwrite(y, &v);
            }
        }
    }
}
