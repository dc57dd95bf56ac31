//! The fuzzer's bytes as choices, so that a changed byte changes one thing.

use fastrand::Rng;
use num_bigint::BigInt;

use super::common::random::Random;

/// It goes on with zeros.
pub struct Input<'a>(pub &'a [u8]);

impl Input<'_> {
    pub fn is_spent(&self) -> bool {
        self.0.is_empty()
    }

    pub fn byte(&mut self) -> u8 {
        self.0.split_off_first().copied().unwrap_or(0)
    }

    /// The bound is at most 256.
    pub fn below(&mut self, bound: usize) -> usize {
        usize::from(self.byte()) % bound
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    pub fn text(&mut self, alphabet: &str, most: usize) -> String {
        (0..self.below(most + 1)).map(|_| char::from(self.pick(alphabet.as_bytes()))).collect()
    }

    /// For the limbs of a number, which steer little.
    pub fn random(&mut self) -> Random {
        Random(Rng::with_seed(self.byte().into()))
    }

    pub fn integer(&mut self, widths: &[u64]) -> BigInt {
        let bits = self.pick(widths);
        self.random().signed(bits)
    }
}
