//! Width classes. A kernel is compiled for one class and serves every call that fits it.

use super::Op;

const CLASSES: [u32; 8] = [256, 512, 1024, 2048, 3072, 4096, 6144, 8192];
const WIDEST_FOR_EUCLID: u64 = 16_384;
/// Every prime in a batch takes a turn for each repetition that any call asks for.
const MOST_REPETITIONS: u64 = 1000;

impl Op {
    /// The narrowest class, in bits, that holds operands of these sizes, if there is one.
    pub fn class(self, operand_bits: &[u64]) -> Option<u32> {
        let needed = match self {
            Op::Set => operand_bits[0].div_ceil(2),
            Op::Add | Op::Sub => operand_bits[0].max(operand_bits[1]).div_ceil(2),
            Op::Mul => operand_bits[0].max(operand_bits[1]),
            Op::Mod => operand_bits[0].div_ceil(2).max(operand_bits[1]),
            Op::Powm => operand_bits[0].div_ceil(2).max(operand_bits[2]),
            Op::Gcd | Op::GcdExt | Op::Lcm | Op::Invert | Op::Jacobi => {
                let class = operand_bits[0].max(operand_bits[1]).max(CLASSES[0].into()).next_power_of_two();
                return (class <= WIDEST_FOR_EUCLID).then_some(class as u32);
            }
            // GMP proves numbers of one limb prime, within bounds that change from version to version.
            Op::ProbabPrime if operand_bits[0] > 64 && operand_bits[1] <= MOST_REPETITIONS => operand_bits[0],
            _ => return None,
        };
        CLASSES.into_iter().find(|&class| needed <= u64::from(class))
    }
}
