//! The kernels for modular exponentiation.

use super::{Card, Kernel, Layout, THREADS, Variant, blocks_for, fitting};
use crate::plan::Shape;

const RESIDENT_BLOCKS: u32 = 4;

const POWM: [Layout; 8] = [(8, 1), (16, 1), (16, 2), (16, 4), (12, 8), (16, 8), (12, 16), (16, 16)];
const POWM_FEW: [Layout; 8] = [(8, 1), (4, 4), (4, 8), (4, 16), (6, 16), (4, 32), (6, 32), (8, 32)];

pub fn select(shape: &Shape, card: &Card) -> Variant {
    let few = fitting(&POWM_FEW, shape.class);
    let is_few = blocks_for(shape.count, few) <= 3 * card.multiprocessors;
    let layout = if is_few { few } else { fitting(&POWM, shape.class) };
    let blocks = blocks_for(shape.count, layout).min(RESIDENT_BLOCKS * card.multiprocessors);
    let scratch_bytes = (blocks * THREADS * 4 * layout.0) as usize * table_entries(shape.operand_bits[1]);
    Variant { scratch_bytes, ..Variant::new(kernel(layout), blocks) }
}

#[cfg(test)]
pub fn all() -> Vec<Kernel> {
    POWM.iter().chain(&POWM_FEW[1..]).copied().map(kernel).collect()
}

fn kernel(layout: Layout) -> Kernel {
    Kernel::new("powm.cu", layout, &[("BLOCKS", RESIDENT_BLOCKS)])
}

/// As `window_width` in kernels/power.cuh.
fn table_entries(exponent_bits: u64) -> usize {
    let width = match exponent_bits {
        0..=20 => 1,
        21..=96 => 3,
        97..=320 => 4,
        321..=1536 => 5,
        _ => 6,
    };
    (1 << width) + 1
}
