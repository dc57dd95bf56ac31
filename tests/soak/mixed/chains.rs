//! Loops whose calls feed each other through a reused temporary, and end in accumulations.

use crate::batch::flush;
use crate::column::{Column, Function, Kind, plain};
use crate::common::library::{self, GMPGPU, Way};
use crate::common::random::Random;
use crate::operands::{near_floats, signed_integers};

/// The columns. The first three have a row for each turn of the loop.
const X: usize = 0;
const Y: usize = 1;
const TERM: usize = 2;
const TEMPORARY: usize = 3;
const SUM: usize = 4;
const PRODUCT: usize = 5;
const MODULUS: usize = 6;

type Step = (&'static str, [usize; 3]);

pub fn integers(random: &mut Random, way: Way, turns: usize, bits: u64) -> usize {
    let mut steps = Vec::new();
    for _ in 0..random.0.u8(1..5) {
        let name = random.pick(&["mul", "mul", "mul", "add", "sub", "xor", "and", "ior", "gcd"]);
        let (state, other) = (random.pick(&[X, Y]), random.pick(&[X, Y, TERM]));
        steps.push((name, [TEMPORARY, state, other]));
        steps.push((random.pick(&["mod", "mod", "tdiv_r", "fdiv_r", "cdiv_r"]), [state, TEMPORARY, MODULUS]));
    }
    steps.push((random.pick(&["addmul", "submul"]), [SUM, X, Y]));
    steps.extend([("mul", [TEMPORARY, PRODUCT, TERM]), ("mod", [PRODUCT, TEMPORARY, MODULUS])]);
    let columns = [turns, turns, turns, 1, 1, 1, 1].map(|rows| signed_integers(random, rows, bits));
    check(way, &steps, &columns)
}

pub fn floats(random: &mut Random, way: Way, turns: usize, precision: usize) -> usize {
    let mut steps = Vec::new();
    for _ in 0..random.0.u8(1..5) {
        let (state, other) = (random.pick(&[X, Y]), random.pick(&[X, Y, TERM]));
        steps.push(("mul", [TEMPORARY, state, other]));
        steps.push((random.pick(&["add", "sub"]), [state, TEMPORARY, random.pick(&[X, Y, TERM])]));
    }
    steps.extend([("abs", [TEMPORARY, X, X]), ("sqrt", [TERM, TEMPORARY, TEMPORARY])]);
    check(way, &steps, &[turns, turns, turns, 1].map(|rows| near_floats(random, rows, precision)))
}

fn check(way: Way, steps: &[Step], ours: &[Column]) -> usize {
    let (kind, turns): (Kind, usize) = (ours[X].kind, ours[X].rows);
    let right = Vec::from_iter(ours.iter().map(|column| column.select(0..column.rows)));
    let run = |columns: &[Column], find: &dyn Fn(&str) -> Function| {
        let steps =
            Vec::from_iter(steps.iter().map(|(name, places)| (find(name), places.map(|i| &columns[i]))));
        for turn in 0..turns {
            steps.iter().for_each(|(function, arguments)| _ = function.on_row(arguments, turn));
        }
    };
    run(ours, &|name| Function::new(&GMPGPU, &way.symbol(kind.prefix(), name)));
    library::pending();
    run(&right, &|name| plain(kind.prefix(), name));
    if way == Way::Queued {
        flush();
    }
    for (ours, right) in ours.iter().zip(&right) {
        ours.wait();
        ours.check(right, &[]);
    }
    turns * steps.len()
}
