//! How long a launch takes on the device.

use crate::op::Op;
use crate::plan::Shape;

/// Multiply-adds of 32-bit words in a nanosecond: by one multiprocessor, and on one number.
const MULTIPROCESSOR_RATE: f64 = 50.0;
const NUMBER_RATE: f64 = 2.8;
/// Nanoseconds that one number takes by its length: in Euclid's algorithm, and through all tests for a prime.
const EUCLID_WORD: f64 = 2200.0;
const PRIME_WORD_SQUARED: f64 = 9500.0;

pub fn device_nanoseconds(shape: &Shape, multiprocessors: u32) -> f64 {
    let words = f64::from(shape.class / 32);
    let work = match shape.op {
        Op::Set | Op::Add | Op::Sub => 8.0 * words,
        Op::Mul => words * words,
        Op::Mod => 4.0 * words * words,
        Op::Powm => 2.4 * words * words * (shape.operand_bits[1] + 16) as f64,
        Op::Gcd | Op::Jacobi => 15.0 * words * words,
        Op::Invert | Op::Lcm => 25.0 * words * words,
        Op::GcdExt => 32.0 * words * words,
        // For random odd numbers, of which one in eight gets past trial division.
        Op::ProbabPrime => 0.3 * words * words * f64::from(shape.class),
        _ => 4.0 * words * words,
    };
    let latency = match shape.op {
        Op::Gcd | Op::GcdExt | Op::Lcm | Op::Invert | Op::Jacobi => EUCLID_WORD * words,
        Op::ProbabPrime => PRIME_WORD_SQUARED * words * words,
        _ => work / NUMBER_RATE,
    };
    let throughput = MULTIPROCESSOR_RATE * f64::from(multiprocessors);
    latency.max(work * shape.count as f64 / throughput)
}
