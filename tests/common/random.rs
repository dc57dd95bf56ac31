//! Seeded operands, most of them built to strain carries and quotient estimates.

use std::env;

use fastrand::Rng;
use num_bigint::{BigInt, Sign};

use super::operations::Operation;

pub struct Random(pub Rng);

pub fn power_of_two(exponent: u64) -> BigInt {
    BigInt::from(1) << exponent
}

impl Random {
    /// Prints its seed, which the test runner shows beside a failure.
    pub fn from_environment() -> Self {
        let seed = env::var("GMPGPU_TEST_SEED");
        let seed = seed.map_or(1, |seed| seed.parse().expect("GMPGPU_TEST_SEED is a decimal number"));
        println!("GMPGPU_TEST_SEED={seed}");
        Random(Rng::with_seed(seed))
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.0.usize(..choices.len())].clone()
    }

    /// A number of exactly `bits` bits.
    pub fn natural(&mut self, bits: u64) -> BigInt {
        if bits == 0 {
            return BigInt::ZERO;
        }
        let mut words = vec![0; bits.div_ceil(32) as usize];
        match self.0.u8(..3) {
            0 => words.fill_with(|| self.0.u32(..)),
            1 => words.fill_with(|| self.pick(&[0, 0, 1, 1 << 31, u32::MAX - 1, u32::MAX, u32::MAX])),
            _ => self.fill_with_runs(&mut words),
        }
        let top = words.last_mut().unwrap();
        *top = (*top | 1 << 31) >> (bits.wrapping_neg() % 32);
        BigInt::new(Sign::Plus, words)
    }

    /// Long runs of ones and of zeros.
    fn fill_with_runs(&mut self, words: &mut [u32]) {
        let run_words = self.0.usize(1..=words.len());
        let mut run = self.pick(&[0, u32::MAX]);
        for word in words {
            *word = run;
            if self.0.usize(..run_words) == 0 {
                *word ^= u32::MAX << self.0.u32(..32);
                run = !run;
            }
        }
    }

    pub fn signed(&mut self, bits: u64) -> BigInt {
        let magnitude = self.natural(bits);
        if self.0.u8(..3) == 0 { -magnitude } else { magnitude }
    }

    /// An operand for the parameter `letter` of a call that is `bits` wide. A modulus is odd.
    pub fn operand(&mut self, letter: char, bits: u64, exponent_bits: u64) -> BigInt {
        match letter {
            'd' => {
                let bits = self.pick(&[bits, bits + 1, 2 * bits]);
                self.signed(bits)
            }
            'm' => self.signed(bits) | BigInt::from(1),
            'e' => self.natural(exponent_bits),
            'k' => self.natural(exponent_bits.min(64)),
            'u' => self.natural(bits.min(64)),
            's' => self.signed(bits.min(63)),
            'p' => self.0.u64(..=(1024 / bits).max(3)).into(),
            'c' => {
                let any = self.0.u64(..=2 * bits);
                self.pick(&[0, 1, bits - 1, bits, any / 32 * 32, any, any, any]).into()
            }
            _ => self.signed(bits),
        }
    }

    pub fn operands(&mut self, operation: &Operation, bits: u64, exponent_bits: u64) -> Vec<BigInt> {
        operation.operands().map(|letter| self.operand(letter, bits, exponent_bits)).collect()
    }
}
