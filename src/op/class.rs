//! Width classes. A kernel is compiled for one class and serves every call that fits it.

use super::Op;

const CLASSES: [u32; 8] = [256, 512, 1024, 2048, 3072, 4096, 6144, 8192];

impl Op {
    /// The narrowest class, in bits, that holds operands of these sizes, if there is one.
    pub fn class(self, operand_bits: &[u64]) -> Option<u32> {
        let needed = match self {
            Op::Set => operand_bits[0].div_ceil(2),
            Op::Add | Op::Sub => operand_bits[0].max(operand_bits[1]).div_ceil(2),
            Op::Mul => operand_bits[0].max(operand_bits[1]),
            Op::Mod => operand_bits[0].div_ceil(2).max(operand_bits[1]),
            Op::Powm => operand_bits[0].div_ceil(2).max(operand_bits[2]),
            _ => return None,
        };
        CLASSES.into_iter().find(|&class| needed <= u64::from(class))
    }
}
