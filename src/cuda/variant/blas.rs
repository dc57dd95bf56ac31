//! The kernel that all BLAS routines on floats are made of.

use super::{Kernel, Layout, Variant, blocks_for, fitting};

/// A float has up to two limbs more than the bits that were asked for, which are mostly a power of two.
pub const FLOAT_LAYOUTS: [Layout; 7] = [(12, 1), (20, 1), (18, 2), (18, 4), (18, 8), (18, 16), (18, 32)];

/// For `count` sums of products at a precision in limbs, as kernels/float/blas.cuh describes them.
pub fn sums(precision: u32, count: usize) -> Variant {
    let layout = fitting(&FLOAT_LAYOUTS, 64 * (precision + 1));
    Variant::new(kernel(layout), blocks_for(count, layout))
}

#[cfg(test)]
pub fn all() -> Vec<Kernel> {
    FLOAT_LAYOUTS.map(kernel).into()
}

fn kernel(layout: Layout) -> Kernel {
    Kernel::new("float/blas.cu", layout, &[])
}
