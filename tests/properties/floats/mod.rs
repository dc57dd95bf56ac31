//! Queued float calls beside GMP's own, on operands that strain every cut, carry and cancellation.
//! Each test prints how many calls the device ran.

mod calls;
mod programs;

use crate::common::float::Float;
use crate::common::float_machine::{FloatMachine, Function, WIDEST};
use crate::common::machine::Variable;
use crate::common::random::Random;
use crate::common::{backend_is_cuda, library, scaled};

/// The limbs that kernels are compiled for.
const CLASSES: [usize; 7] = [6, 10, 18, 36, 72, 144, 288];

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
