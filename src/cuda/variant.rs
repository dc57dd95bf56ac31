//! Which kernel serves a group of calls, and how to launch it.

use crate::op::Op;
use crate::plan::Shape;

#[derive(Clone, Copy, Debug)]
pub struct Card {
    pub multiprocessors: u32,
    pub capability: (u32, u32),
    pub shared_bytes_per_block: u32,
}

/// A file in kernels/ and the macros that it is compiled with.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Kernel {
    pub file: &'static str,
    pub defines: Vec<(&'static str, u32)>,
}

#[derive(Clone, Debug)]
pub struct Variant {
    pub kernel: Kernel,
    pub blocks: u32,
    pub threads: u32,
    pub shared_bytes: u32,
    pub scratch_bytes: usize,
}

/// Words per lane, and lanes per number.
type Layout = (u32, u32);

const THREADS: u32 = 128;
const RESIDENT_BLOCKS: u32 = 4;

const LINEAR: [Layout; 1] = [(4, 8)];
const QUADRATIC: [Layout; 7] = [(8, 1), (8, 2), (8, 4), (16, 4), (16, 8), (16, 16), (16, 32)];
const POWM: [Layout; 8] = [(8, 1), (16, 1), (16, 2), (16, 4), (12, 8), (16, 8), (12, 16), (16, 16)];
const POWM_FEW: [Layout; 8] = [(8, 1), (4, 4), (4, 8), (4, 16), (6, 16), (4, 32), (6, 32), (8, 32)];

pub fn select(shape: &Shape, card: &Card) -> Variant {
    let fitting = |layouts: &[Layout]| {
        *layouts.iter().find(|(words, lanes)| 32 * words * lanes >= shape.class).expect("a layout per class")
    };
    let blocks_for = |(_, lanes): Layout| (shape.count as u32 * lanes).div_ceil(THREADS);
    let layout = match shape.op {
        Op::Set | Op::Add | Op::Sub => LINEAR[0],
        Op::Mul | Op::Mod => fitting(&QUADRATIC),
        Op::Powm if blocks_for(fitting(&POWM_FEW)) <= 3 * card.multiprocessors => fitting(&POWM_FEW),
        Op::Powm => fitting(&POWM),
    };
    let (mut blocks, mut scratch_bytes) = (blocks_for(layout), 0);
    if shape.op == Op::Powm {
        blocks = blocks.min(RESIDENT_BLOCKS * card.multiprocessors);
        scratch_bytes = (blocks * THREADS * 4 * layout.0) as usize * table_entries(shape.operand_bits[1]);
    }
    Variant { kernel: kernel(shape.op, layout), blocks, threads: THREADS, shared_bytes: 0, scratch_bytes }
}

/// Every kernel that [`select`] can choose.
#[cfg(test)]
pub fn all() -> Vec<Kernel> {
    let layouts = |op| match op {
        Op::Set | Op::Add | Op::Sub => LINEAR.to_vec(),
        Op::Mul | Op::Mod => QUADRATIC.to_vec(),
        Op::Powm => [&POWM, &POWM_FEW[1..]].concat(),
    };
    Op::ALL.iter().flat_map(|&op| layouts(op).into_iter().map(move |layout| kernel(op, layout))).collect()
}

fn kernel(op: Op, (words, lanes): Layout) -> Kernel {
    let (file, option) = match op {
        Op::Set => ("set.cu", None),
        Op::Add | Op::Sub => ("add.cu", Some(("SUBTRACT", u32::from(op == Op::Sub)))),
        Op::Mul => ("mul.cu", None),
        Op::Mod => ("mod.cu", None),
        Op::Powm => ("powm.cu", Some(("BLOCKS", RESIDENT_BLOCKS))),
    };
    let layout = [("WORDS", words), ("LANES", lanes), ("THREADS", THREADS)];
    Kernel { file, defines: layout.into_iter().chain(option).collect() }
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
