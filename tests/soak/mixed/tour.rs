//! The least work that launches every family of kernels on an H100, with one lane to a number and with several.
//! It comes in parts, which compute-sanitizer can watch side by side.

use crate::batch::has_vector_form;
use crate::column::Kind;
use crate::common::float_machine::Function;
use crate::common::library::Way;
use crate::common::operations::{OPERATIONS, operation};
use crate::common::random::Random;
use crate::common::vector::Vector;
use crate::operands::{NEXT_PRIME, PROBAB_PRIME, Shape, near_floats, signed_integers};
use crate::rounds::{self, Route};
use crate::{chains, huge, tensor, whole};

type Part = fn(&mut Random);

pub const PARTS: [(&str, Part); 6] = [
    ("narrow", |random| integers(random, 256)),
    ("wide", |random| integers(random, 3072)),
    ("powers", powers),
    ("floats", floats),
    ("rows", rows),
    ("huge", huge),
];

const ROUTES: [Route; 2] = [Some(Way::Queued), None];
/// More than a warp, and no multiple of one.
const ROWS: usize = 37;

/// Freeing the last vector frees the device memory that is kept for reuse, which initcheck takes as written.
fn on_fresh_memory(check: impl FnOnce() -> usize) {
    drop(Vector::of(&[1.into()]));
    check();
}

fn integers(random: &mut Random, bits: u64) {
    for operation in OPERATIONS.iter().chain([&PROBAB_PRIME]).filter(|operation| !operation.is_word_form()) {
        let bits = if operation.name == PROBAB_PRIME.name { bits.min(521) } else { bits };
        for route in
            ROUTES.into_iter().filter(|way| way.is_some() || has_vector_form(Kind::Integer, operation.name))
        {
            on_fresh_memory(|| rounds::integers(random, operation, Shape::new(ROWS, bits), route));
        }
    }
    let table = signed_integers(random, ROWS, bits);
    on_fresh_memory(|| whole::gather_and_select(random, &table));
    on_fresh_memory(|| whole::reductions(random, ROWS, bits));
    on_fresh_memory(|| whole::groups(random, ROWS, bits));
    on_fresh_memory(|| tensor::round_trip(random, ROWS));
    on_fresh_memory(|| chains::integers(random, Way::Queued, ROWS, bits));
}

fn powers(random: &mut Random) {
    let (own, modulus, base) = ([false; 3], [false, false, true], [true, false, true]);
    for (name, rows, bits, exponent_bits, shared) in [
        ("powm", ROWS, 256, 40, own),
        ("powm", 3, 16_384, 5, own),
        ("powm", ROWS, 512, 40, own),
        // The tensor cores.
        ("powm", 2200, 2048, 3, modulus),
        ("mulmod", 34_000, 1024, 0, modulus),
        // A fixed base.
        ("powm", ROWS, 256, 2048, base),
        ("powm", 8448, 2048, 128, base),
        // Numbers that reach the later stages of the test.
        (PROBAB_PRIME.name, 400, 256, 0, own),
        (PROBAB_PRIME.name, 400, 521, 0, own),
    ] {
        let operation = if name == PROBAB_PRIME.name { &PROBAB_PRIME } else { operation(name) };
        let shape = Shape { exponent_bits, shared, is_ragged: shared == own, ..Shape::new(rows, bits) };
        on_fresh_memory(|| rounds::integers(random, operation, shape, None));
    }
    let square =
        Shape { exponent_bits: 30, shared: modulus, has_square_modulus: true, ..Shape::new(16_896, 2048) };
    on_fresh_memory(|| rounds::integers(random, operation("powm"), square, None));
    on_fresh_memory(|| whole::groups(random, 34_000, 1024));
    on_fresh_memory(|| rounds::integers(random, &NEXT_PRIME, Shape::new(5, 256), None));
}

fn floats(random: &mut Random) {
    for bits in [256, 4096] {
        for (function, route) in
            Function::all().into_iter().flat_map(|function| ROUTES.map(|route| (function, route)))
        {
            on_fresh_memory(|| rounds::floats(random, function, Shape::new(ROWS, bits), route));
        }
        let precision = bits as usize / 64 + 1;
        let table = near_floats(random, ROWS, precision);
        on_fresh_memory(|| whole::gather_and_select(random, &table));
        on_fresh_memory(|| whole::axpy_and_dot(random, ROWS, precision));
        on_fresh_memory(|| chains::floats(random, Way::Queued, ROWS, precision));
        // Many sums get another layout than few.
        for extents in [[5, 1, 3], [5, 7, 3], [60, 60, 1]] {
            on_fresh_memory(|| whole::product(random, extents, precision));
        }
    }
}

fn huge(random: &mut Random) {
    for name in huge::CALLS {
        on_fresh_memory(|| huge::check(random, name, huge::LEAST_BITS));
    }
}

/// Rows that are too wide for registers.
fn rows(random: &mut Random) {
    for (name, route) in ["mul", "fdiv_qr", "sqrtrem"].into_iter().zip(ROUTES.into_iter().cycle()) {
        on_fresh_memory(|| rounds::integers(random, operation(name), Shape::new(3, 40_000), route));
    }
}
