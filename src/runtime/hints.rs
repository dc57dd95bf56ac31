//! Looks at the operands that a node's modular powers share.

use crate::cuda::Device;
use crate::gmp;
use crate::ir::{Hints, IntRef, WIDEST_IN_REGISTERS};

/// The base and the modulus are given if all rows share them.
pub fn study(
    [base, modulus]: [Option<IntRef<'_>>; 2],
    device: Option<&Device>,
    has_negative_exponent: bool,
) -> Hints {
    let modulus = modulus.filter(|modulus| (2..=WIDEST_IN_REGISTERS.into()).contains(&modulus.bits()));
    Hints {
        has_negative_exponent,
        has_square_modulus: modulus.is_some_and(|it| it.low_limb() % 2 == 1 && gmp::is_square(it.limbs)),
        fixed_base: device
            .zip(base.zip(modulus))
            .and_then(|(device, (base, modulus))| device.recall(base, modulus)),
        ..Hints::default()
    }
}
