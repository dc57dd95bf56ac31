//! What deferring a plain call costs, and which calls can repay that.

use super::queueing_nanoseconds;
use crate::op::{Op, Weight, Widths};

/// A call on ready operands is deferred only if it would take GMP this long.
pub const WORTH_DEFERRING: f64 = 5e3;
/// Handing a window to a worker and hearing back from it.
pub const WAIT: f64 = 60e3;
/// A call site that has lost time by deferring runs at once for so many times that loss.
pub const REST_PER_LOSS: f64 = 200.0;
/// The share of a call's time that its overhead may take without anything to make up for it.
pub const NEGLIGIBLE_SHARE: f64 = 0.01;

/// Planning one call, and computing it from a copy.
const PLANNED_CALL: f64 = 800.0;

/// What a deferred call costs beyond its computation, from the call to its delivery.
pub fn overhead(op: Op, operand_bits: Widths) -> f64 {
    PLANNED_CALL + queueing_nanoseconds(op, operand_bits)
}

/// A call whose ready operands and precision have fewer limbs in all is not worth deferring.
pub const fn fewest_limbs(op: Op) -> u32 {
    match (op, op.weight()) {
        (Op::Powm, _) => 4,
        (Op::FloatPowUi, _) | (_, Weight::Heavy) => 16,
        (_, Weight::Medium) => 64,
        (_, Weight::Light) => u32::MAX,
    }
}
