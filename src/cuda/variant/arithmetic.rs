//! The kernels for sums, products and quotients.

use super::{Kernel, Layout, Variant, blocks_for, fitting};
use crate::op::Op;
use crate::plan::Shape;

const LINEAR: Layout = (4, 8);
const QUADRATIC: [Layout; 7] = [(8, 1), (8, 2), (8, 4), (16, 4), (16, 8), (16, 16), (16, 32)];

pub fn select(shape: &Shape) -> Variant {
    let (file, layout) = match shape.op {
        Op::Set => ("set.cu", LINEAR),
        Op::Add | Op::Sub => ("add.cu", LINEAR),
        Op::Mul => ("mul.cu", fitting(&QUADRATIC, shape.class)),
        Op::Mod => ("mod.cu", fitting(&QUADRATIC, shape.class)),
        op => unreachable!("{op:?} has no class, or belongs to another family"),
    };
    let variant = Variant::new(Kernel::new(file, layout, &[]), blocks_for(shape.count, layout));
    Variant { option: u32::from(shape.op == Op::Sub), ..variant }
}

#[cfg(test)]
pub fn all() -> Vec<Kernel> {
    let linear = ["set.cu", "add.cu"].map(|file| Kernel::new(file, LINEAR, &[]));
    let quadratic = ["mul.cu", "mod.cu"].map(|file| QUADRATIC.map(|layout| Kernel::new(file, layout, &[])));
    [&linear, quadratic.as_flattened()].concat()
}
