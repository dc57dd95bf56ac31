//! How long a launch takes on the device.

use crate::op::Op;
use crate::plan::Shape;

/// Multiply-adds of 32-bit words in a nanosecond: by one multiprocessor, and on one number.
const MULTIPROCESSOR_RATE: f64 = 50.0;
const NUMBER_RATE: f64 = 2.8;

pub fn device_nanoseconds(shape: &Shape, multiprocessors: u32) -> f64 {
    let words = f64::from(shape.class / 32);
    let work = match shape.op {
        Op::Set | Op::Add | Op::Sub => 8.0 * words,
        Op::Mul => words * words,
        Op::Mod => 4.0 * words * words,
        Op::Powm => 2.4 * words * words * (shape.operand_bits[1] + 16) as f64,
        _ => 4.0 * words * words,
    };
    let throughput = MULTIPROCESSOR_RATE * f64::from(multiprocessors);
    (work / NUMBER_RATE).max(work * shape.count as f64 / throughput)
}
