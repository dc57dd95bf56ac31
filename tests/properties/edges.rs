//! The kinds of operand that big-number libraries get wrong, at the edges of every width class.

use num_bigint::BigInt;
use num_integer::Integer;

use crate::common::machine::Machine;
use crate::common::operations::{Call, OPERATIONS, Operation, WIDEST_CLASS, operation};
use crate::common::random::{Random, power_of_two};
use crate::common::{library, scaled};
use crate::{CLASSES, batches, start};

pub fn ones(bits: u64) -> BigInt {
    power_of_two(bits) - 1
}

/// Numbers of exactly `bits` bits, odd and even, to divide by or to carry through.
pub fn awkward(random: &mut Random, bits: u64) -> Vec<BigInt> {
    let top = power_of_two(bits - 1);
    let root = ones(bits / 2);
    vec![
        ones(bits),
        &top + 1,
        &root * &root,
        random.natural(bits) | BigInt::from(1),
        -(ones(32) << (bits - 32) | BigInt::from(1)),
        top,
        1 - ones(bits),
        (random.natural(bits / 2) | BigInt::from(1)) << bits.div_ceil(2),
    ]
}

/// Numbers that leave a remainder of nearly 0 or nearly `m`, or that a power or a sum takes there.
pub fn neighbours(m: &BigInt, class: u64) -> Vec<BigInt> {
    let m = BigInt::from(m.magnitude().clone());
    vec![
        0.into(),
        1.into(),
        (-1).into(),
        &m - 1,
        &m + 1,
        -&m,
        &m * &m + 3,
        &m * &m - 1,
        m.sqrt(),
        &m - power_of_two(class) % &m,
        (&m << m.bits()) - 1,
        -ones(2 * m.bits()),
        m,
    ]
}

/// Pairs each awkward number, as the last operand, with each of its neighbours as the others.
fn edge_cases(random: &mut Random, operation: &Operation, bits: u64, class: u64) -> Vec<Vec<BigInt>> {
    let letters: Vec<_> = operation.operands().collect();
    let last_number = letters.iter().rposition(|letter| "anmd".contains(*letter));
    let mut cases = Vec::new();
    for m in awkward(random, bits) {
        for neighbour in neighbours(&m, class) {
            let operand = |(position, letter)| match letter {
                'e' | 'k' => random.pick(&[0, 1, 2, 2, 3, 5]).into(),
                'u' => random.pick(&[0, 1, 2, 1 << 32, 1 << 63, u64::MAX]).into(),
                's' => random.pick(&[0, 1, -1, -2, 1 << 32, i64::MAX, i64::MIN]).into(),
                'p' | 'c' => random.operand(letter, bits, 0),
                _ if Some(position) == last_number => m.clone(),
                'd' => neighbour.clone(),
                _ if neighbour.bits() > bits + 1 => &neighbour >> (neighbour.bits() - bits),
                _ => neighbour.clone(),
            };
            cases.push(letters.iter().copied().enumerate().map(operand).collect());
        }
    }
    cases
}

/// Without a GPU, time allows all the cases only of narrow numbers. Word forms share their kernels.
fn keep_a_sample(random: &mut Random, operation: &Operation, cases: &mut Vec<Vec<BigInt>>, bits: u64) {
    let total_bits = if operation.is_word_form() { 1 << 16 } else { 1 << 18 };
    random.0.shuffle(cases);
    cases.truncate(scaled([10, total_bits / bits as usize, usize::MAX]));
}

/// A batch takes a faster path if all its moduli are odd, so the cases run apart by parity, then mixed.
fn check_by_parity(machine: &mut Machine, operation: &'static Operation, cases: &[Vec<BigInt>], class: u64) {
    let modulus = operation.operands().position(|letter| letter == 'm');
    let odd: Vec<_> =
        cases.iter().filter(|case| modulus.is_some_and(|m| case[m].is_odd())).cloned().collect();
    for cases in [&odd, cases].into_iter().filter(|cases| !cases.is_empty()) {
        batches::check_on_every_variant(machine, operation, cases, class);
    }
}

#[test]
fn awkward_operands_in_every_class() {
    let (mut machine, mut random) = start();
    for operation in OPERATIONS {
        for class in CLASSES {
            let widths = [class, class - 1, class - 31, class - 53, class / 2 + 1];
            let mut cases: Vec<_> =
                widths.iter().flat_map(|&bits| edge_cases(&mut random, operation, bits, class)).collect();
            keep_a_sample(&mut random, operation, &mut cases, class);
            check_by_parity(&mut machine, operation, &cases, class);
        }
    }
}

#[test]
fn awkward_operands_between_and_beyond_the_classes() {
    let (mut machine, mut random) = start();
    for operation in OPERATIONS {
        for bits in [32, 33, 64, 65, 96, 544, 576, 971, WIDEST_CLASS + 1, 20_000] {
            let mut cases =
                edge_cases(&mut random, operation, bits, bits.next_power_of_two().max(CLASSES[0]));
            keep_a_sample(&mut random, operation, &mut cases, bits);
            machine.check_batch(operation, &cases, cases.len());
        }
    }
}

#[test]
fn every_width_around_each_class_boundary_in_one_flush() {
    let (mut machine, mut random) = start();
    for operation in OPERATIONS {
        let reach = scaled([1, if operation.is_word_form() { 1 } else { 33 }, 130]);
        let around = CLASSES.into_iter().flat_map(|class| class - reach..=class + reach);
        let mut cases: Vec<_> =
            (1..=2 * reach).chain(around).map(|bits| random.operands(operation, bits, 3)).collect();
        random.0.shuffle(&mut cases);
        machine.batch(operation, &cases, cases.len());
    }
    machine.finish();
}

#[test]
fn known_answers() {
    let (mut machine, _) = start();
    let table: [(&str, &[i128], i128); 12] = [
        ("powm", &[1100946504954263218833, 2, 1766730974551267606529], 1662573381987388132102),
        ("powm", &[-7, 3, -10], 7),
        ("powm", &[0, 2, (1 << 96) - 1], 0),
        ("powm", &[5, 0, 1], 0),
        ("powm", &[5, 0, -1], 0),
        ("powm", &[0, 0, 5], 1),
        ("powm", &[3, -1, 10], 7),
        ("powm", &[3, 1 << 100, 2], 1),
        ("powm", &[6, 2, 36], 0),
        ("powm_ui", &[2, u64::MAX as i128, 3], 2),
        ("mod", &[-1, -(1 << 64)], (1 << 64) - 1),
        ("sub_ui", &[0, u64::MAX as i128], -(u64::MAX as i128)),
    ];
    for (name, operands, answer) in table {
        let result = machine.batch(operation(name), &[operands.iter().map(|&x| x.into()).collect()], 1);
        machine.flush();
        assert_eq!(machine.known(result).value, answer.into(), "{name} of {operands:?}");
    }
}

#[test]
fn exponents_of_every_length_share_a_batch() {
    let (mut machine, mut random) = start();
    let powm = operation("powm");
    for class in scaled([&CLASSES[..1], &CLASSES[..1], &CLASSES[..]]) {
        let lengths = (0..70).chain([95, 96, 97, 319, 320, 321, 1535, 1536, 1537, 4095, 4096]);
        let mut cases: Vec<_> = lengths.map(|bits| random.operands(powm, *class, bits)).collect();
        random.0.shuffle(&mut cases);
        machine.check_batch(powm, &cases, cases.len());
        cases.iter_mut().for_each(|case| case[2] = &case[2] / 4 * 2);
        machine.check_batch(powm, &cases, cases.len());
    }
}

#[test]
fn negative_exponents_invert_the_base_or_fail() {
    let (mut machine, mut random) = start();
    let powm = operation("powm");
    let mut cases: Vec<_> = (1..100).map(|i| random.operands(powm, 11 * i, 9)).collect();
    cases.iter_mut().step_by(2).for_each(|case| case[1] *= -1);
    machine.check_batch(powm, &cases, cases.len());
}

#[test]
fn one_bad_call_is_named_and_spares_the_rest() {
    let (mut machine, mut random) = start();
    let half = scaled([50, 5000, 5000]);
    for operation in OPERATIONS {
        let Some(modulus) = operation.operands().position(|letter| letter == 'm') else { continue };
        let good: Vec<_> = (0..37).map(|_| random.operands(operation, 200, 4)).collect();
        let mut bad = good[0].clone();
        bad[modulus] = BigInt::ZERO;
        (operation.confine)(&mut bad);
        if Call::new(operation, bad.clone()).results.is_some() {
            continue;
        }
        machine.batch(operation, &good, half);
        machine.batch(operation, &[bad], 1);
        machine.check_batch(operation, &good, half);
        let (name, position) = (operation.name, half + 1);
        let expected = format!("mpz_{name}_gpu, call {position} since the last flush: division by zero");
        assert_eq!(library::last_error(), expected);
    }
}
