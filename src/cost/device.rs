//! How long a launch takes on the device.

use std::ops::RangeInclusive;

use crate::op::{Op, Weight};
use crate::plan::Shape;

/// Multiply-adds of 32-bit words in a nanosecond: by one multiprocessor, and on one number.
const MULTIPROCESSOR_RATE: f64 = 50.0;
const NUMBER_RATE: f64 = 2.8;
/// The multiply-adds that take as long as the memory traffic of a sum, for each of its words.
const MOVED_WORD: f64 = 27.0;
/// Nanoseconds that one number takes by its length: in Euclid's algorithm, and through all tests for a prime.
const EUCLID_WORD: f64 = 2200.0;
const PRIME_WORD_SQUARED: f64 = 9500.0;
/// Nanoseconds that even the shortest term of a sum waits for its factors and its addition.
const TERM_LATENCY: f64 = 1500.0;
/// Nanoseconds that each word of a float's quotient or root waits for the one before.
const FOUND_WORD: f64 = 230.0;

/// Where tensor cores speed up products modulo one number. Below, memory is the limit.
pub const TENSOR_MULMOD_CLASSES: RangeInclusive<u32> = 1024..=8192;

pub fn device_nanoseconds(shape: &Shape, multiprocessors: u32) -> f64 {
    let words = f64::from(shape.class / 32);
    let products = |count: f64| (count * words + MOVED_WORD) * words;
    let [a, b, _] = shape.operand_bits;
    let words_of = |bits: u64| (bits as f64 / 32.0).max(8.0);
    let work = match shape.op {
        op if op.weight() == Weight::Light => MOVED_WORD * words,
        Op::Mul | Op::AddMul | Op::SubMul => products(0.8),
        Op::MulMod if shape.shared[2] && TENSOR_MULMOD_CLASSES.contains(&shape.class) => products(1.3),
        Op::MulMod => products(2.25),
        Op::PowUi => products(1.0 + 1.3 * f64::from(b.max(1).ilog2())),
        Op::Sqrt | Op::FloatSqrt => products(2.1),
        Op::SqrtRem => products(2.8),
        Op::FloatMul => (0.9 * words_of(a.min(b)).min(words) + MOVED_WORD) * words,
        Op::FloatDiv => (1.9 * words_of(b) + MOVED_WORD) * words,
        Op::FloatPowUi => products(1.5 * f64::from(b.max(1).ilog2())),
        Op::Powm => return super::powm::fastest(shape, multiprocessors, true).nanoseconds,
        Op::Gcd | Op::Jacobi => 15.0 * words * words,
        Op::Invert | Op::Lcm => 25.0 * words * words,
        Op::GcdExt => 32.0 * words * words,
        // For random odd numbers, of which one in eight gets past trial division.
        Op::ProbabPrime => 0.3 * words * words * f64::from(shape.class),
        // The divisions: a row of the divisor for each word of the quotient.
        _ => {
            let divisor = words_of(b);
            1.9 * divisor * (2.0 * words - divisor) + MOVED_WORD * words
        }
    };
    let latency = match shape.op {
        Op::Gcd | Op::GcdExt | Op::Lcm | Op::Invert | Op::Jacobi => EUCLID_WORD * words,
        Op::ProbabPrime => PRIME_WORD_SQUARED * words * words,
        Op::FloatDiv | Op::FloatSqrt => FOUND_WORD * words,
        _ => work / NUMBER_RATE,
    };
    let throughput = MULTIPROCESSOR_RATE * f64::from(multiprocessors);
    latency.max(work * shape.count as f64 / throughput)
}

/// One term of each of `count` sums of products of floats, at a precision in limbs.
pub fn term_nanoseconds(precision: u32, count: usize, multiprocessors: u32) -> f64 {
    let words = f64::from(2 * precision);
    let work = (0.9 * words + MOVED_WORD) * words;
    let latency = TERM_LATENCY + work / NUMBER_RATE;
    latency.max(work * count as f64 / (MULTIPROCESSOR_RATE * f64::from(multiprocessors)))
}
